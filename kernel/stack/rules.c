// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A hash table of ranges. Ranges are sorted into levels by size, and each
 * level divides an image into blocks at least that large. So a range touches
 * one or two blocks and is filed under each, and a look-up tries one chain for
 * each level in use, narrowest first. Every operation is short and bounded.
 */
#include <linux/hash.h>
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/mutex.h>
#include <linux/overflow.h>
#include <linux/slab.h>
#include <linux/spinlock.h>

#include "kernel/stack/rules.h"
#include "portable/step/step.h"

#define NR_LEVELS 7
#define BLOCK_SHIFT(level) (6 + 4 * (level))
#define MAX_CHAIN 64

struct entry {
	struct tickprof_rule_range range;
	struct entry *next;
};

#define CHUNK_BYTES 4096
#define CHUNK_ENTRIES (CHUNK_BYTES / sizeof(struct entry))

struct tp_rules {
	raw_spinlock_t lock; /* for the chains and levels */
	unsigned long levels; /* a bit for each in use */
	unsigned int bucket_bits;
	struct entry **buckets;

	struct mutex teaching; /* for the rest, and held by every writer */
	unsigned int capacity;
	unsigned int oldest; /* the next entry to use; it wraps at capacity */
	struct entry *chunks[];
};

struct tp_rules *tp_rules_create(size_t max_bytes)
{
	/* A sixteenth goes to the buckets, for chains of two to eight. */
	size_t nr_buckets =
		rounddown_pow_of_two(max_bytes / 16 / sizeof(struct entry *));
	size_t rest = max_bytes - nr_buckets * sizeof(struct entry *) -
		      sizeof(struct tp_rules);
	size_t nr_chunks = rest / (CHUNK_BYTES + sizeof(struct entry *));
	struct tp_rules *rules;

	rules = kzalloc(struct_size(rules, chunks, nr_chunks), GFP_KERNEL);
	if (!rules)
		return NULL;
	rules->buckets =
		kvcalloc(nr_buckets, sizeof(*rules->buckets), GFP_KERNEL);
	if (!rules->buckets) {
		kfree(rules);
		return NULL;
	}
	raw_spin_lock_init(&rules->lock);
	mutex_init(&rules->teaching);
	rules->bucket_bits = ilog2(nr_buckets);
	rules->capacity = nr_chunks * CHUNK_ENTRIES;
	return rules;
}

void tp_rules_destroy(struct tp_rules *rules)
{
	unsigned int i;

	if (!rules)
		return;
	for (i = 0; i < rules->capacity / CHUNK_ENTRIES; i++)
		kfree(rules->chunks[i]);
	mutex_destroy(&rules->teaching);
	kvfree(rules->buckets);
	kfree(rules);
}

static struct entry **chain_for(const struct tp_rules *rules, u32 image,
				u32 offset, unsigned int level)
{
	u32 block = offset >> BLOCK_SHIFT(level);

	return &rules->buckets[hash_32(block + __hash_32(image * 8 + level),
				       rules->bucket_bits)];
}

static bool applies(const struct tickprof_rule_range *range, u32 image,
		    u32 offset, bool exact)
{
	return offset >= range->start && offset < range->end &&
	       image == range->image &&
	       !(exact && range->rule.kind == TICKPROF_RULE_FRAME_POINTER);
}

bool tp_rules_find(struct tp_rules *rules, u32 image, u32 offset, bool exact,
		   struct tickprof_rule *rule)
{
	const struct entry *entry = NULL;
	unsigned long levels;

	raw_spin_lock(&rules->lock);
	for (levels = rules->levels; levels && !entry; levels &= levels - 1) {
		entry = *chain_for(rules, image, offset, __ffs(levels));
		while (entry && !applies(&entry->range, image, offset, exact))
			entry = entry->next;
	}
	if (entry)
		*rule = entry->range.rule;
	raw_spin_unlock(&rules->lock);
	return entry;
}

static unsigned int level_of(const struct tickprof_rule_range *range)
{
	unsigned int level = 0;

	while (range->end - range->start > 1U << BLOCK_SHIFT(level))
		level++;
	return level;
}

/* An entry is in the chain for the block at one end of its range, if in any. */
static void unlink_entry(struct tp_rules *rules, struct entry *entry)
{
	const struct tickprof_rule_range *range = &entry->range;
	u32 ends[] = { range->start, range->end - 1 };
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(ends); i++) {
		struct entry **link = chain_for(rules, range->image, ends[i],
						level_of(range));

		while (*link && *link != entry)
			link = &(*link)->next;
		if (*link) {
			*link = entry->next;
			return;
		}
	}
}

static struct entry *oldest_entry(struct tp_rules *rules)
{
	struct entry **chunk = &rules->chunks[rules->oldest / CHUNK_ENTRIES];
	struct entry *entry;

	if (!*chunk)
		*chunk = kzalloc(CHUNK_BYTES, GFP_KERNEL);
	if (!*chunk)
		return NULL;
	entry = &(*chunk)[rules->oldest % CHUNK_ENTRIES];
	if (++rules->oldest == rules->capacity)
		rules->oldest = 0;
	return entry;
}

/* The same range if it was taught before, or the last of a full chain. */
static struct entry *entry_to_replace(struct entry *entry,
				      const struct tickprof_rule_range *range)
{
	unsigned int length = 0;

	for (; entry; entry = entry->next) {
		if (++length == MAX_CHAIN ||
		    (entry->range.start == range->start &&
		     entry->range.end == range->end &&
		     entry->range.image == range->image))
			break;
	}
	return entry;
}

static int file_under(struct tp_rules *rules,
		      const struct tickprof_rule_range *range,
		      unsigned int level, u32 offset)
{
	struct entry **chain = chain_for(rules, range->image, offset, level);
	struct entry *entry = entry_to_replace(*chain, range);

	if (!entry)
		entry = oldest_entry(rules);
	if (!entry)
		return -ENOMEM;

	raw_spin_lock_irq(&rules->lock);
	if (entry->range.end)
		unlink_entry(rules, entry);
	entry->range = *range;
	entry->next = *chain;
	*chain = entry;
	rules->levels |= BIT(level);
	raw_spin_unlock_irq(&rules->lock);
	return 0;
}

static int file_range(struct tp_rules *rules,
		      const struct tickprof_rule_range *range)
{
	u32 last = range->end - 1;
	unsigned int level;
	int error;

	if (range->image == TICKPROF_IMAGE_UNKNOWN ||
	    range->image >= TICKPROF_IMAGE_FIRST_PRIVATE ||
	    range->start >= range->end ||
	    range->end - range->start > 1U << BLOCK_SHIFT(NR_LEVELS - 1) ||
	    !tp_step_rule_is_valid(&range->rule))
		return -EINVAL;

	level = level_of(range);
	error = file_under(rules, range, level, range->start);
	if (!error && (range->start ^ last) >> BLOCK_SHIFT(level))
		error = file_under(rules, range, level, last);
	return error;
}

int tp_rules_add(struct tp_rules *rules,
		 const struct tickprof_rule_range *ranges, unsigned int count)
{
	int error = 0;

	mutex_lock(&rules->teaching);
	while (count-- && !error)
		error = file_range(rules, ranges++);
	mutex_unlock(&rules->teaching);
	return error;
}
