/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A table from 64-bit keys to indexes. */
#ifndef TP_PROFILE_MAP_H
#define TP_PROFILE_MAP_H

#include "lib/base/intern.h"

/* All zeroes is an empty one. */
struct tp_map {
	struct tp_keys ids;
	TP_VEC(uint32_t) values;
};

/* A new key's value is UINT32_MAX. NULL: out of memory. */
static inline uint32_t *tp_map_at(struct tp_map *map, uint64_t key)
{
	uint32_t id;
	int added;

	if (!tp_vec_reserve(&map->values, map->values.count + 1))
		return NULL;
	added = tp_keys_add(&map->ids, key, &id);
	if (added < 0)
		return NULL;
	if (added)
		map->values.items[map->values.count++] = UINT32_MAX;
	return &map->values.items[id];
}

static inline void tp_map_free(struct tp_map *map)
{
	tp_keys_free(&map->ids);
	tp_vec_free(&map->values);
}

#endif
