/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Hash tables that number their distinct keys 0, 1, 2... in order of arrival.
 * Keep what belongs to a key in a vector, at that index.
 */
#ifndef TP_BASE_INTERN_H
#define TP_BASE_INTERN_H

#include <stddef.h>
#include <stdint.h>

#include "lib/base/buffer.h"
#include "lib/base/vec.h"

#define TP_NOT_FOUND UINT32_MAX

struct tp_slots {
	uint32_t *ids; /* an id plus one, or zero */
	uint32_t mask;
};

/* For 64-bit keys, and faster than tp_intern. All zeroes is an empty table. */
struct tp_keys {
	TP_VEC(uint64_t) keys;
	struct tp_slots slots;
};

static inline uint64_t tp_key_pair(uint32_t high, uint32_t low)
{
	return (uint64_t)high << 32 | low;
}

/* Returns 1 for a new key, 0 for a known one, or -ENOMEM. */
int tp_keys_add(struct tp_keys *table, uint64_t key, uint32_t *id);
uint32_t tp_keys_find(const struct tp_keys *table, uint64_t key);
/* Empties it, but keeps the memory. */
void tp_keys_clear(struct tp_keys *table);
void tp_keys_free(struct tp_keys *table);

/* The key's item in `vec`, zeroed if the key is new. NULL: out of memory. */
#define tp_keys_item(table, key, vec)                             \
	({                                                        \
		uint32_t id_;                                     \
		bool has_ = tp_keys_add(table, key, &id_) >= 0 && \
			    tp_vec_extend(vec, (size_t)id_ + 1);  \
                                                                  \
		has_ ? &(vec)->items[id_] : NULL;                 \
	})

struct tp_intern_entry {
	uint32_t offset;
	uint32_t size;
	uint32_t hash;
};

/* Keys of any length: strings, or structures without padding. */
struct tp_intern {
	TP_VEC(struct tp_intern_entry) entries;
	struct tp_buffer bytes;
	struct tp_slots slots;
};

/* Returns as tp_keys_add() does. `key` must not point into this table. */
int tp_intern_add(struct tp_intern *table, const void *key, size_t size,
		  uint32_t *id);
int tp_intern_add_string(struct tp_intern *table, const char *key,
			 uint32_t *id);
uint32_t tp_intern_find(const struct tp_intern *table, const void *key,
			size_t size);
void tp_intern_clear(struct tp_intern *table);
void tp_intern_free(struct tp_intern *table);

/*
 * The key's id. For a new key, `item` is pushed onto `vec`, where it gets that
 * index. TP_NOT_FOUND: out of memory, and then neither has changed.
 */
#define tp_intern_push(table, key, size, vec, item)                     \
	({                                                              \
		uint32_t id_;                                           \
		int added_ = -1;                                        \
                                                                        \
		if (tp_vec_reserve(vec, (vec)->count + 1))              \
			added_ = tp_intern_add(table, key, size, &id_); \
		if (added_ > 0)                                         \
			(vec)->items[(vec)->count++] = (item);          \
		added_ < 0 ? TP_NOT_FOUND : id_;                        \
	})

/* Aligned to 8 and followed by a NUL. The next add may move it. */
static inline const void *tp_intern_key(const struct tp_intern *table,
					uint32_t id)
{
	return table->bytes.data + table->entries.items[id].offset;
}

static inline uint32_t tp_intern_count(const struct tp_intern *table)
{
	return (uint32_t)table->entries.count;
}

/* Folds a word into a hash. Hashes differ by byte order: never store one. */
static inline uint32_t tp_hash_word(uint32_t hash, uint32_t word)
{
	hash = (hash ^ word) * 0x9e3779b1U;
	return hash ^ hash >> 15;
}

uint32_t tp_hash_bytes(const void *bytes, size_t size);

#endif
