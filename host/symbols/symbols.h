/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Names for the frames of a sample file. A finder knows where to look for
 * files, and a tp_code stands for one recorded image. Nothing is searched for
 * or read until a query needs it, and a file is used only if it is the build
 * that ran. Queries don't fail: what cannot be named stays unnamed, and the
 * log is told why, once, by tp_finder_flush_warnings().
 *
 * The finder owns every tp_code, tp_binary and string that it gives out, until
 * tp_finder_free(). Strings may hold any bytes. One thread at a time.
 */
#ifndef TP_SYMBOLS_SYMBOLS_H
#define TP_SYMBOLS_SYMBOLS_H

#include "host/symbols/binary.h"
#include "lib/base/error.h"
#include "lib/samplefile/format.h"

struct tp_code;
struct tp_finder;

/* Copies `log`, which may be NULL. NULL: out of memory. */
struct tp_finder *tp_finder_new(const struct tp_log *log);
/* Flushes any warnings that are still held back. */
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

/* Maps a file that holds packed binaries, until the finder is freed. */
int tp_finder_map_bundle(struct tp_finder *finder, const char *path,
			 struct tp_blob *bytes);
/*
 * Offers a compressed file within such a mapping, under the key that
 * tp_code_for_each_file() gave it. `name` is for messages.
 */
int tp_finder_add_packed(struct tp_finder *finder, const char *key,
			 const char *name, struct tp_blob bytes);
const struct tp_log *tp_finder_log(const struct tp_finder *finder);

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
 * it, and otherwise `offset`, or in memory that holds no ELF file the start of a
 * region. Add the image's base for a file offset.
 */
void tp_code_function(struct tp_code *code, uint32_t offset, uint64_t flags,
		      struct tp_function *function);
/* False too if its file cannot be found. */
bool tp_code_is_go(struct tp_code *code);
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

/* The ELF file that some code came from, as a board would have recorded it. */
struct tp_home {
	struct tp_image image;
	uint32_t offset;
};

/* Whether the image is a file that the board did not know as ELF. */
bool tp_code_may_be_archive(const struct tp_code *code);
/* The library that is stored at this offset in such a file. */
bool tp_code_find_member(struct tp_code *code, uint32_t offset,
			 struct tp_home *home);
/*
 * These two are for code that `program` ran in anonymous memory. Either it lies
 * where the program's own is linked, as a loader for huge pages leaves it, or the
 * program is a packer's, and the code is that of the original.
 */
bool tp_code_own_offset(struct tp_code *program, uint64_t address,
			uint32_t *offset);
bool tp_code_find_original(struct tp_code *program, uint64_t address,
			   struct tp_home *home);

enum tp_naming {
	TP_NAMING_NOT_ASKED,
	TP_NAMING_FOUND,
	TP_NAMING_FAILED,
};

/* Counts samples that were taken in the image, until the next flush. */
void tp_code_weigh(struct tp_code *code, uint64_t weight,
		   enum tp_naming naming);
bool tp_finder_holds_warnings(const struct tp_finder *finder);
/*
 * Warns of what the queries so far have missed, heaviest first. Images with
 * under 1% of `total` share a line.
 */
void tp_finder_flush_warnings(struct tp_finder *finder, uint64_t total);

/* The path of the image's file on this machine, or NULL. */
const char *tp_code_path(struct tp_code *code);

struct tp_found_file {
	const char
		*key; /* of its build: a relative path, such as build-id/HEX */
	const char *name; /* of the image */
	size_t index; /* among the files of that build */
	struct tp_blob bytes;
};

/*
 * Looks everywhere, and visits every file that the image's names and lines need.
 * A callback's non-zero result ends the visit and is returned.
 */
int tp_code_for_each_file(struct tp_code *code,
			  int (*visit)(void *data,
				       const struct tp_found_file *file),
			  void *data);

/*
 * Opens whatever ELF file is at `path`, unchecked, with the debug file that
 * belongs to it.
 */
int tp_finder_open_path(struct tp_finder *finder, const char *path,
			struct tp_binary **binary, struct tp_error *error);

#endif
