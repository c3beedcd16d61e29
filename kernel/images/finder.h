/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Turns mappings into ranges of code, one at a time or as a list. The caller
 * holds the mmap lock, in the interrupt or in a worker. No call takes longer
 * for a process with more mappings, but for the depth of the kernel's tree.
 */
#ifndef TP_IMAGES_FINDER_H
#define TP_IMAGES_FINDER_H

#include "kernel/images/file_key.h"
#include "kernel/images/range.h"

#define TP_FINDER_FILE_BITS 4

struct tp_files;

/* For one CPU or one worker, so it needs no lock. */
struct tp_finder {
	struct tp_files *files;
	const u32 *file_epoch;
	struct tp_known_file recent[1 << TP_FINDER_FILE_BITS];
};

/* `finder` is all zeros. */
void tp_finder_init(struct tp_finder *finder, struct tp_files *files);

/* TICKPROF_IMAGE_UNKNOWN if no id can be had now. It needs no mmap lock. */
const struct tp_known_file *tp_finder_identify(struct tp_finder *finder,
					       struct file *file);

/* For an executable mapping. The frame is RAW if its file can have no id now. */
void tp_finder_describe(struct tp_finder *finder, struct vm_area_struct *vma,
			struct tp_code_range *range);

/* Fills an empty listing with all the code, unless it returns false. */
bool tp_listing_add_all(struct tp_listing *listing, struct tp_finder *finder,
			struct mm_struct *mm, int max_mappings);

/* Adds the code that `count` words point into, after masking each. */
void tp_listing_add_words(struct tp_listing *listing, struct tp_finder *finder,
			  struct mm_struct *mm, const void *words,
			  unsigned int count, unsigned int word_size,
			  unsigned long mask);

/* Ends the listing: drops all but the code. Returns the new count. */
unsigned int tp_listing_finish(struct tp_listing *listing);
void tp_listing_write(const struct tp_listing *listing,
		      struct tickprof_mapping *to);

#endif
