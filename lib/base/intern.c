// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/base/intern.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/bytes.h"

#define FIRST_SLOTS 16U
#define MAX_SLOTS (1U << 29)
#define KEY_ALIGNMENT 8U

uint32_t tp_hash_bytes(const void *bytes, size_t size)
{
	const uint8_t *next = bytes;
	uint32_t hash = (uint32_t)size;

	for (; size >= 4; size -= 4, next += 4)
		hash = tp_hash_word(hash, tp_load32(next, TP_HOST_BIG_ENDIAN));
	for (; size; size--)
		hash = tp_hash_word(hash, *next++);
	return tp_hash_word(hash, 0);
}

static uint32_t hash_key(uint64_t key)
{
	return tp_hash_word(tp_hash_word(0, (uint32_t)(key >> 32)),
			    (uint32_t)key);
}

/* Visits the id of each key that may have this hash. */
#define for_each_candidate(id, slots, hash)                                \
	for (uint32_t at_ = (hash), id;                                    \
	     (slots)->ids &&                                               \
	     (id = (slots)->ids[at_ & (slots)->mask] - 1) != TP_NOT_FOUND; \
	     at_++)

static void slots_insert(struct tp_slots *slots, uint32_t hash, uint32_t id)
{
	while (slots->ids[hash & slots->mask])
		hash++;
	slots->ids[hash & slots->mask] = id + 1;
}

/* Makes room for one key after `count`, and keeps a quarter of the slots free. */
static inline int slots_make_room(struct tp_slots *slots, uint32_t count,
				  uint32_t (*hash_of)(const void *keys,
						      uint32_t id),
				  const void *keys)
{
	uint32_t size = slots->ids ? 2 * (slots->mask + 1) : FIRST_SLOTS;
	uint32_t *ids;

	if (slots->ids && count < slots->mask - slots->mask / 4)
		return 0;
	ids = size <= MAX_SLOTS ? calloc(size, sizeof(*ids)) : NULL;
	if (!ids)
		return -ENOMEM;
	free(slots->ids);
	*slots = (struct tp_slots){ ids, size - 1 };
	for (uint32_t id = 0; id < count; id++)
		slots_insert(slots, hash_of(keys, id), id);
	return 0;
}

static void slots_clear(struct tp_slots *slots)
{
	if (slots->ids)
		memset(slots->ids, 0,
		       ((size_t)slots->mask + 1) * sizeof(*slots->ids));
}

uint32_t tp_keys_find(const struct tp_keys *table, uint64_t key)
{
	for_each_candidate(id, &table->slots, hash_key(key))
		if (table->keys.items[id] == key)
			return id;
	return TP_NOT_FOUND;
}

static uint32_t hash_of_key(const void *keys, uint32_t id)
{
	return hash_key(((const uint64_t *)keys)[id]);
}

int tp_keys_add(struct tp_keys *table, uint64_t key, uint32_t *id)
{
	uint32_t count = (uint32_t)table->keys.count;

	*id = tp_keys_find(table, key);
	if (*id != TP_NOT_FOUND)
		return 0;
	if (slots_make_room(&table->slots, count, hash_of_key,
			    table->keys.items) ||
	    !tp_vec_push(&table->keys, key))
		return -ENOMEM;
	slots_insert(&table->slots, hash_key(key), count);
	*id = count;
	return 1;
}

void tp_keys_clear(struct tp_keys *table)
{
	table->keys.count = 0;
	slots_clear(&table->slots);
}

void tp_keys_free(struct tp_keys *table)
{
	tp_vec_free(&table->keys);
	free(table->slots.ids);
	table->slots = (struct tp_slots){ 0 };
}

static uint32_t find_hashed(const struct tp_intern *table, const void *key,
			    size_t size, uint32_t hash)
{
	for_each_candidate(id, &table->slots, hash) {
		const struct tp_intern_entry *entry = &table->entries.items[id];

		if (entry->hash == hash && entry->size == size &&
		    (!size || !memcmp(tp_intern_key(table, id), key, size)))
			return id;
	}
	return TP_NOT_FOUND;
}

static uint32_t hash_of_entry(const void *entries, uint32_t id)
{
	return ((const struct tp_intern_entry *)entries)[id].hash;
}

uint32_t tp_intern_find(const struct tp_intern *table, const void *key,
			size_t size)
{
	return find_hashed(table, key, size, tp_hash_bytes(key, size));
}

static int store_key(struct tp_intern *table, const void *key, size_t size,
		     uint32_t hash)
{
	size_t padded = (size / KEY_ALIGNMENT + 1) * KEY_ALIGNMENT;
	struct tp_intern_entry entry = {
		.offset = (uint32_t)table->bytes.size,
		.size = (uint32_t)size,
		.hash = hash,
	};
	uint8_t *out;

	if (padded > UINT32_MAX - table->bytes.size)
		return -ENOMEM;
	out = tp_buffer_reserve(&table->bytes, padded);
	table->bytes.failed = false; /* what is stored is still good */
	if (!out || !tp_vec_push(&table->entries, entry))
		return -ENOMEM;
	if (size)
		memcpy(out, key, size);
	out[size] = 0;
	table->bytes.size += padded;
	return 0;
}

int tp_intern_add(struct tp_intern *table, const void *key, size_t size,
		  uint32_t *id)
{
	uint32_t hash = tp_hash_bytes(key, size);
	uint32_t count = tp_intern_count(table);

	*id = find_hashed(table, key, size, hash);
	if (*id != TP_NOT_FOUND)
		return 0;
	if (slots_make_room(&table->slots, count, hash_of_entry,
			    table->entries.items) ||
	    store_key(table, key, size, hash))
		return -ENOMEM;
	slots_insert(&table->slots, hash, count);
	*id = count;
	return 1;
}

int tp_intern_add_string(struct tp_intern *table, const char *key, uint32_t *id)
{
	return tp_intern_add(table, key, strlen(key), id);
}

void tp_intern_clear(struct tp_intern *table)
{
	table->entries.count = 0;
	tp_buffer_clear(&table->bytes);
	slots_clear(&table->slots);
}

void tp_intern_free(struct tp_intern *table)
{
	tp_vec_free(&table->entries);
	tp_buffer_free(&table->bytes);
	free(table->slots.ids);
	table->slots = (struct tp_slots){ 0 };
}
