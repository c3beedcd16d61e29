// SPDX-License-Identifier: GPL-2.0-or-later
#include "daemon/unwind_cache.h"

#include <stdbool.h>
#include <string.h>

/* The first range that ends after this offset, or is in a later image. */
static size_t first_after(const struct rule_cache *cache, uint32_t image,
			  uint32_t offset)
{
	size_t low = 0, high = cache->count;

	while (low < high) {
		size_t middle = (low + high) / 2;
		const struct tickprof_rule_range *range =
			&cache->ranges[middle];

		if (range->image < image ||
		    (range->image == image && range->end <= offset))
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static bool starts_before(const struct rule_cache *cache, size_t index,
			  uint32_t image, uint32_t offset)
{
	return index < cache->count && cache->ranges[index].image == image &&
	       cache->ranges[index].start < offset;
}

const struct tickprof_rule_range *
rule_cache_find(const struct rule_cache *cache, uint32_t image, uint32_t offset)
{
	size_t index = first_after(cache, image, offset);

	if (!starts_before(cache, index, image, offset + 1))
		return NULL;
	return &cache->ranges[index];
}

/* Adds ranges between which the cache has nothing to keep. */
static void replace(struct rule_cache *cache, size_t first,
		    const struct tickprof_rule_range *ranges, size_t count)
{
	size_t last = first;

	while (starts_before(cache, last, ranges->image, ranges[count - 1].end))
		last++;
	memmove(cache->ranges + first + count, cache->ranges + last,
		(cache->count - last) * sizeof(*ranges));
	memcpy(cache->ranges + first, ranges, count * sizeof(*ranges));
	cache->count += count - (last - first);
}

void rule_cache_add(struct rule_cache *cache,
		    const struct tickprof_rule_range *ranges, size_t count)
{
	if (cache->count + count > RULE_CACHE_SIZE)
		cache->count = 0;
	while (count) {
		size_t first = first_after(cache, ranges->image, ranges->start);
		size_t run = 1;

		/* One move will do for all that go before the next old range. */
		while (run < count &&
		       !starts_before(cache, first, ranges->image,
				      ranges[run].start))
			run++;
		replace(cache, first, ranges, run);
		ranges += run;
		count -= run;
	}
}
