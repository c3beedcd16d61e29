/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Names for the frames of a sample file. A finder knows where to look for
 * files, and a tp_code stands for one recorded image. Nothing is searched for
 * or read until a query needs it, and a file is used only if it is the build
 * that ran. Queries don't fail: what cannot be named stays unnamed, and the
 * log is told why, once.
 *
 * The finder owns every tp_code, tp_binary and string that it gives out, until
 * tp_finder_free(). Strings may hold any bytes. One thread at a time.
 */
#ifndef TP_SYMBOLS_SYMBOLS_H
#define TP_SYMBOLS_SYMBOLS_H

#include "lib/base/error.h"
#include "lib/samplefile/format.h"
#include "lib/symbols/binary.h"

struct tp_code;
struct tp_finder;

/* Copies `log`, which may be NULL. NULL: out of memory. */
struct tp_finder *tp_finder_new(const struct tp_log *log);
/* May give the log a last warning. */
void tp_finder_free(struct tp_finder *finder); /* NULL is harmless */

/* Any folder, or one file. Sysroots are searched in the order given. */
int tp_finder_add_sysroot(struct tp_finder *finder, const char *path,
			  struct tp_error *error);
/* A file that the caller found: searched alike, but left out of messages. */
int tp_finder_add_file(struct tp_finder *finder, const char *path);
/* NULL past the last. */
const char *tp_finder_sysroot(const struct tp_finder *finder, size_t index);
/* May be called for several kernels; each is used where it matches. */
int tp_finder_add_vmlinux(struct tp_finder *finder, const char *path,
			  struct tp_error *error);

/*
 * Copies `image`; `kernel_release` may be NULL. Cheap: the images of one
 * build share their tables. NULL: out of memory.
 */
struct tp_code *tp_code_new(struct tp_finder *finder,
			    const struct tp_image *image,
			    const char *kernel_release);
/* What the board recorded. Repeats are harmless, also after queries. */
int tp_code_add_section(struct tp_code *code, const struct tp_section *section);
int tp_code_add_symbol(struct tp_code *code, const struct tp_symbol *symbol);

/*
 * The queries take a frame's offset and flags as the reader gives them.
 * Without TICKPROF_FRAME_EXACT they answer for the call before that offset.
 */

/*
 * Always fills `function`, whose start is an offset like the frame's. If it
 * has no name, its start is that of the function when the machine code shows
 * it, and otherwise `offset`; add the image's base for a file offset.
 */
void tp_code_function(struct tp_code *code, uint32_t offset, uint64_t flags,
		      struct tp_function *function);
/* As tp_binary_line() and tp_binary_inlines(). */
bool tp_code_line(struct tp_code *code, uint32_t offset, uint64_t flags,
		  struct tp_line *line);
size_t tp_code_inlines(struct tp_code *code, uint32_t offset, uint64_t flags,
		       struct tp_line chain[TP_MAX_INLINES]);

/*
 * The binary that holds exactly this offset, and its link address there.
 * NULL when there is no such file.
 */
struct tp_binary *tp_code_locate(struct tp_code *code, uint32_t offset,
				 uint64_t *address);

/*
 * Opens whatever ELF file is at `path`, unchecked, with the debug file that
 * belongs to it.
 */
int tp_finder_open_path(struct tp_finder *finder, const char *path,
			struct tp_binary **binary, struct tp_error *error);

#endif
