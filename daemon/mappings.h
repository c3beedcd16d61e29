/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The executable mappings of one address space, sorted and disjoint. */
#ifndef TICKPROFD_MAPPINGS_H
#define TICKPROFD_MAPPINGS_H

#include <stddef.h>
#include <stdint.h>

#include "daemon/images.h"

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

#endif
