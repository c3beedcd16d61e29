// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Stacks arrive as chains, so most nodes lie straight after their parent in
 * `keys`. Such a node is found by looking there, and stays out of the hash
 * table. A slot holds some bits of its key's hash, so that a collision seldom
 * costs a look at the key.
 */
#include "host/profile/forest.h"

#include <errno.h>
#include <sys/mman.h>

#include "lib/base/intern.h"

#define ID_BITS 28
#define ID_MASK ((1U << ID_BITS) - 1)
#define FIRST_SLOT_BITS 10
#define REFILL_AHEAD 16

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

static uint32_t home_of(const struct tp_forest *forest, uint64_t hash)
{
	return (uint32_t)(hash >> (64 - forest->slot_bits));
}

/* The slot that holds the key, or else the free one where it belongs. */
static uint32_t *find_slot(const struct tp_forest *forest, uint64_t key)
{
	uint64_t hash = hash_of(key);
	uint32_t mask = (1U << forest->slot_bits) - 1;

	for (uint32_t at = home_of(forest, hash);; at++) {
		uint32_t *slot = &forest->slots[at & mask];

		if (!*slot ||
		    ((*slot & ~ID_MASK) == tag_of(hash) &&
		     forest->keys.items[(*slot & ID_MASK) - 1] == key))
			return slot;
	}
}

/* Uses huge pages. With small ones, most look-ups would also miss the TLB. */
static uint32_t *new_slots(uint32_t bits)
{
	size_t size = sizeof(uint32_t) << bits;
	void *slots = mmap(NULL, size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (slots == MAP_FAILED)
		return NULL;
	madvise(slots, size, MADV_HUGEPAGE);
	return slots;
}

static void refill(struct tp_forest *forest)
{
	const uint64_t *keys = forest->keys.items;
	size_t count = forest->keys.count;

	for (uint32_t id = 0; id < count; id++) {
		size_t soon = id + REFILL_AHEAD;

		if (soon < count && !follows_parent(keys[soon], soon))
			__builtin_prefetch(&forest->slots[home_of(
				forest, hash_of(keys[soon]))]);
		if (!follows_parent(keys[id], id))
			*find_slot(forest, keys[id]) =
				tag_of(hash_of(keys[id])) | (id + 1);
	}
}

static int make_room(struct tp_forest *forest)
{
	uint32_t bits = TP_MAX(forest->slot_bits, FIRST_SLOT_BITS);

	while (forest->nr_hashed >= (1U << bits) / 8 * 5)
		bits++;
	if (forest->slots && bits == forest->slot_bits)
		return 0;
	tp_forest_seal(forest);
	forest->slots = new_slots(bits);
	if (!forest->slots)
		return -ENOMEM;
	forest->slot_bits = bits;
	refill(forest);
	return 0;
}

static bool lies_at(const struct tp_forest *forest, uint64_t key, uint64_t id)
{
	return id < forest->keys.count && forest->keys.items[id] == key;
}

static int append(struct tp_forest *forest, uint64_t key, uint32_t *id)
{
	*id = (uint32_t)forest->keys.count;
	return *id != ID_MASK && tp_vec_push(&forest->keys, key) ? 1 : -ENOMEM;
}

static int find_or_add(struct tp_forest *forest, uint64_t key, uint32_t *id)
{
	uint32_t *slot;

	/* The newest node has no child yet. */
	if (follows_parent(key, forest->keys.count))
		return append(forest, key, id);
	if (make_room(forest))
		return -ENOMEM;
	slot = find_slot(forest, key);
	if (*slot) {
		*id = (*slot & ID_MASK) - 1;
		return 0;
	}
	if (append(forest, key, id) < 0)
		return -ENOMEM;
	*slot = tag_of(hash_of(key)) | (*id + 1);
	forest->nr_hashed++;
	return 1;
}

int tp_forest_add(struct tp_forest *forest, uint32_t parent, uint32_t label,
		  uint32_t *id)
{
	uint64_t key = tp_key_pair(parent, label);
	int added = 0;

	/* Segments repeat their stacks in order, so try the next node first. */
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

void tp_forest_prefetch(const struct tp_forest *forest, const uint64_t *keys,
			size_t count)
{
	if (!forest->slots)
		return;
	for (size_t i = 0; i < count; i++)
		__builtin_prefetch(
			&forest->slots[home_of(forest, hash_of(keys[i]))]);
	for (size_t i = 0; i < count; i++) {
		uint32_t slot =
			forest->slots[home_of(forest, hash_of(keys[i]))];

		if (slot)
			__builtin_prefetch(
				&forest->keys.items[(slot & ID_MASK) - 1]);
	}
}

void tp_forest_seal(struct tp_forest *forest)
{
	if (forest->slots)
		munmap(forest->slots, sizeof(uint32_t) << forest->slot_bits);
	forest->slots = NULL;
}

void tp_forest_free(struct tp_forest *forest)
{
	tp_forest_seal(forest);
	tp_vec_free(&forest->keys);
	*forest = (struct tp_forest){ 0 };
}
