/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Interns the nodes of trees, each a parent and a label, and numbers them in
 * order of arrival. Loading a profile is mostly this, and its cost is cache
 * misses, so it has a table of its own in place of tp_keys.
 */
#ifndef TP_PROFILE_FOREST_H
#define TP_PROFILE_FOREST_H

#include <stdint.h>

#include "lib/base/vec.h"

#define TP_FOREST_ROOT (1U << 29)

/* All zeroes is an empty one. */
struct tp_forest {
	TP_VEC(uint64_t) keys; /* tp_key_pair(parent, label) */
	uint32_t *slots;
	uint32_t slot_bits;
	uint32_t nr_hashed;
	uint32_t last; /* the node that was asked for last */
};

/*
 * `parent` is a node, or for a root any number with TP_FOREST_ROOT set. Returns
 * 1 for a new node, 0 for a known one, or -ENOMEM.
 */
int tp_forest_add(struct tp_forest *forest, uint32_t parent, uint32_t label,
		  uint32_t *id);
/* Fetches what adding these keys will read, so that the misses overlap. */
void tp_forest_prefetch(const struct tp_forest *forest, const uint64_t *keys,
			size_t count);
/* Frees the hash table. The next add builds it again. */
void tp_forest_seal(struct tp_forest *forest);
void tp_forest_free(struct tp_forest *forest);

#endif
