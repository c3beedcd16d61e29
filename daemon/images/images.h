/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The images that a source has announced, kept so that each new segment can
 * describe them again. A source prunes the table when it grows. Past IMAGES_MAX
 * images in use at once, frames in further ones are stored as "[unknown]".
 */
#ifndef TICKPROFD_IMAGES_H
#define TICKPROFD_IMAGES_H

#include <sys/stat.h>

#include "lib/elf/elf.h"
#include "lib/samplefile/writer.h"

#define IMAGES_MAX 8192

struct images;

struct images *images_new(void); /* NULL: out of memory */
void images_free(struct images *images);

/*
 * Copies an image into the table. An id of 0 asks for a private one; the id is
 * returned, or a negative errno. `fd`, if not negative, is the image's file,
 * and is only borrowed to read its build id. The kernel's and modules' build
 * ids and sections come from /sys.
 */
int images_add(struct images *images, const struct tp_image *description,
	       int fd);
/* Keeps the name of a function that can't be asked for later. */
int images_add_symbol(struct images *images, const struct tp_symbol *symbol);

/* True once the table has grown enough since it was last pruned. */
bool images_want_pruning(const struct images *images);
/* Drops the files that `keep` refuses, and modules that others have replaced. */
void images_prune(struct images *images, bool (*keep)(void *data, uint32_t id),
		  void *data);

/* What `description` points to lasts until the end of the round. */
int images_get(struct images *images, uint32_t id,
	       struct tp_image *description);

/* How a source opens an image more surely than by its path; may fail. */
void images_set_opener(struct images *images,
		       int (*open)(void *data, uint32_t id), void *data);
/*
 * Returns a new read-only descriptor for the very file that was mapped, or a
 * negative errno. Close it by the end of the round: it keeps its mount busy.
 */
int images_open(struct images *images, uint32_t id);
/* The bytes of a TICKPROF_IMAGE_VDSO, if it is the one that we have too. */
const void *images_vdso(struct images *images, uint32_t id, size_t *size);

/* The frame for an address in executable memory that no file backs. */
uint64_t images_anon_frame(struct images *images, uint64_t address,
			   uint64_t flags);

/* Writes an image, its sections and its known symbols into a segment. */
int images_describe(struct images *images, uint32_t id,
		    struct tp_writer *writer);

/* Opens `path` only if it has the image's size and time. */
int image_open_at(const struct tp_image *image, const char *path);
uint64_t file_mtime_ns(const struct stat *status);

#endif
