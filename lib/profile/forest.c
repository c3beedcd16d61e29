// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Stacks arrive as chains, so most nodes lie straight after their parent. Those
 * are found there, and stay out of the hash table. A slot holds some bits of its
 * key's hash, so that a collision seldom costs a look at the key.
 */
#include "lib/profile/forest.h"

#include <errno.h>

#include "lib/base/intern.h"

#define ID_BITS 28
#define ID_MASK ((1U << ID_BITS) - 1)
#define FIRST_SLOT_BITS 4

static uint64_t hash_of(uint64_t key)
{
	key *= 0x9e3779b97f4a7c15ULL;
	return (key ^ key >> 32) * 0xd6e8feb86659fd93ULL;
}

static uint32_t tag_of(uint64_t hash)
{
	return (uint32_t)hash & ~ID_MASK;
}

static bool follows_parent(uint64_t key, size_t id)
{
	return (key >> 32) + 1 == id;
}

/* The slot that holds the key, or else the free one where it belongs. */
static uint32_t *find_slot(const struct tp_forest *forest, uint64_t key)
{
	uint64_t hash = hash_of(key);
	uint32_t mask = (1U << forest->slot_bits) - 1;

	for (uint32_t at = (uint32_t)(hash >> (64 - forest->slot_bits));;
	     at++) {
		uint32_t *slot = &forest->slots[at & mask];

		if (!*slot ||
		    ((*slot & ~ID_MASK) == tag_of(hash) &&
		     forest->keys.items[(*slot & ID_MASK) - 1] == key))
			return slot;
	}
}

static int make_room(struct tp_forest *forest)
{
	uint32_t bits = TP_MAX(forest->slot_bits, FIRST_SLOT_BITS);
	uint32_t *slots;

	while (forest->nr_hashed >= (1U << bits) / 8 * 5)
		bits++;
	if (forest->slots && bits == forest->slot_bits)
		return 0;
	tp_forest_seal(forest);
	slots = calloc((size_t)1 << bits, sizeof(*slots));
	if (!slots)
		return -ENOMEM;
	forest->slots = slots;
	forest->slot_bits = bits;
	for (uint32_t id = 0; id < forest->keys.count; id++) {
		uint64_t key = forest->keys.items[id];

		if (!follows_parent(key, id))
			*find_slot(forest, key) =
				tag_of(hash_of(key)) | (id + 1);
	}
	return 0;
}

static bool lies_at(const struct tp_forest *forest, uint64_t key, uint64_t id)
{
	return id < forest->keys.count && forest->keys.items[id] == key;
}

static int find_or_add(struct tp_forest *forest, uint64_t key, uint32_t *id)
{
	uint32_t count = (uint32_t)forest->keys.count, *slot;

	if (count == ID_MASK || make_room(forest))
		return -ENOMEM;
	slot = find_slot(forest, key);
	if (*slot) {
		*id = (*slot & ID_MASK) - 1;
		return 0;
	}
	if (!tp_vec_push(&forest->keys, key))
		return -ENOMEM;
	if (!follows_parent(key, count)) {
		*slot = tag_of(hash_of(key)) | (count + 1);
		forest->nr_hashed++;
	}
	*id = count;
	return 1;
}

int tp_forest_add(struct tp_forest *forest, uint32_t parent, uint32_t label,
		  uint32_t *id)
{
	uint64_t key = tp_key_pair(parent, label);
	int added = 0;

	/* Later segments repeat the order of earlier ones. */
	if (lies_at(forest, key, forest->last + 1))
		*id = forest->last + 1;
	else if (lies_at(forest, key, (uint64_t)parent + 1))
		*id = parent + 1;
	else
		added = find_or_add(forest, key, id);
	if (added >= 0)
		forest->last = *id;
	return added;
}

void tp_forest_seal(struct tp_forest *forest)
{
	free(forest->slots);
	forest->slots = NULL;
}

void tp_forest_free(struct tp_forest *forest)
{
	tp_forest_seal(forest);
	tp_vec_free(&forest->keys);
	*forest = (struct tp_forest){ 0 };
}
