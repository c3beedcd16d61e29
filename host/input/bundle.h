/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A bundle is a tar file of samples and of the binaries that they need;
 * docs/internals/file-format.md has its layout. It is read in place and never
 * unpacked, so no name in it can cause a write.
 */
#ifndef TP_INPUT_BUNDLE_H
#define TP_INPUT_BUNDLE_H

#include "host/symbols/source.h"
#include "lib/samplefile/reader.h"

/* Whether `path` is a regular file that starts as a bundle does. */
bool tp_bundle_recognise(const char *path);

/*
 * Feeds the bundle's samples to `reader`, and offers its binaries to `finder`,
 * which may be NULL. Messages call the file `name`.
 */
int tp_bundle_read_path(struct tp_finder *finder, struct tp_reader *reader,
			const char *path, const char *name,
			struct tp_error *error);

struct tp_bundle_writer;

/* Borrows `fd`, and never seeks in it. The caller frees *writer. */
int tp_bundle_writer_open(struct tp_bundle_writer **writer, int fd);
void tp_bundle_writer_free(struct tp_bundle_writer *writer);

/* Adds a sample file, a session folder, or the samples of another bundle. */
int tp_bundle_add_samples(struct tp_bundle_writer *writer, const char *path,
			  struct tp_error *error);
/*
 * Adds all files found for this image that the bundle lacks so far. Returns
 * how many that is, or a negative errno.
 */
int tp_bundle_add_code(struct tp_bundle_writer *writer, struct tp_code *code);
/* Adds what tp_binary_source() found for this binary and file. */
int tp_bundle_add_source(struct tp_bundle_writer *writer,
			 const struct tp_binary *binary, const char *file,
			 const struct tp_source *source);
int tp_bundle_finish(struct tp_bundle_writer *writer);

#endif
