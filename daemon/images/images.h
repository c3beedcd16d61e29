/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The images that a source has announced, kept so that each new segment can
 * describe them again. A source prunes the table when it grows. Past IMAGES_MAX
 * images in use at once, frames in further ones are stored as "[unknown]".
 */
#ifndef TICKPROFD_IMAGES_H
#define TICKPROFD_IMAGES_H

#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>

#include "lib/base/buffer.h"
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
 * ids and sections come from /sys. The flags may have TICKPROF_IMAGE_ON_ROOT.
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
/*
 * For work that waits: keeps the image in the table until images_let_go(), and
 * its file open if that keeps no mount busy. Returns false if the file may be
 * out of reach by then, unmounted or never to be had by its path.
 */
bool images_keep(struct images *images, uint32_t id);
void images_let_go(struct images *images);
/* While this is true, the table must not be pruned. */
bool images_are_kept(const struct images *images);
/* Closes the files that are not kept, and that nothing has lately asked for. */
void images_end_round(struct images *images);

/* The bytes of a TICKPROF_IMAGE_VDSO, if it is the one that we have too. */
const void *images_vdso(struct images *images, uint32_t id, size_t *size);

/* The frame for an address in executable memory that no file backs. */
uint64_t images_anon_frame(struct images *images, uint64_t address,
			   uint64_t flags);

/* Writes an image, its sections and its known symbols into a segment. */
int images_describe(struct images *images, uint32_t id,
		    struct tp_writer *writer);

/* Whether `path` is a regular file of the image's size and time. */
bool image_is_at(const struct tp_image *image, const char *path);
/* Opens `path` only if it has the image's size and time. */
int image_open_at(const struct tp_image *image, const char *path);
uint64_t file_mtime_ns(const struct stat *status);

/* mappings.c: the executable mappings of one address space, sorted and disjoint. */

#define MAPPINGS_MAX 16384

/* All zeros is an empty set. */
struct mappings {
	struct tickprof_mapping *items;
	size_t count;
	size_t capacity;
};

/* Replaces whatever the new mapping covers. */
int mappings_insert(struct mappings *mappings,
		    const struct tickprof_mapping *mapping);
int mappings_copy(struct mappings *to, const struct mappings *from);
void mappings_clear(struct mappings *mappings);

/* NULL if nothing is mapped there, or if `mappings` is NULL. */
const struct tickprof_mapping *mappings_find(const struct mappings *mappings,
					     uint64_t address);

/*
 * Turns RAW and ANON frames into the ones that a file stores, in place. A
 * return address that nothing maps is no frame at all: the stack is cut before
 * it, and *stack_end says so. Returns the number of frames that remain.
 */
uint32_t mappings_resolve(const struct mappings *mappings,
			  struct images *images, uint64_t *frames,
			  uint32_t nr_frames, uint8_t *stack_end);

/* kernel.c: what only the board can tell about the kernel, its modules and the vDSO. */

/* Packed, as there may be many modules and each has dozens of sections. */
struct image_extras {
	struct tp_buffer sections;
	struct tp_buffer symbols;
};

void image_extras_add_symbol(struct image_extras *extras,
			     const struct tp_symbol *symbol);
int image_extras_write(const struct image_extras *extras, uint32_t image,
		       struct tp_writer *writer);

/* Adds what it can find. The image's build id then points into `id`. */
void kernel_image_inspect(struct tp_image *image,
			  uint8_t id[TP_ELF_MAX_BUILD_ID],
			  struct image_extras *extras);
/* Our own vDSO, if `image` is the same one. */
const void *kernel_image_vdso(const struct tp_image *image, size_t *size);

uint32_t kernel_word_size(void);

/* filter.c: keeps only the samples of some programs and libraries, as opcontrol may ask. */

/* `list` holds paths, with commas between them. */
bool filter_passes(const char *list, struct images *images,
		   const struct tp_sample *sample);

#endif
