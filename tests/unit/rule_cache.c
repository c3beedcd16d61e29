// SPDX-License-Identifier: GPL-2.0-or-later
/* The daemon's cache of rules, against a plain array. */
#include "daemon/unwind_cache.h"
#include "tests/unit/unit.h"

#define NR_IMAGES 3
#define IMAGE_SIZE 100000U
#define MAX_BATCH 20

static struct rule_cache cache;
static int32_t latest[NR_IMAGES][IMAGE_SIZE];

static size_t random_batch(uint64_t *seed, struct tickprof_rule_range *batch)
{
	uint32_t image = random_below(seed, NR_IMAGES);
	uint32_t at = random_below(seed, IMAGE_SIZE - 16 * MAX_BATCH);
	size_t count = 1 + random_below(seed, MAX_BATCH);

	for (size_t i = 0; i < count; i++) {
		batch[i].image = image;
		batch[i].start = at + random_below(seed, 8);
		batch[i].end = batch[i].start + 1 + random_below(seed, 8);
		batch[i].rule.cfa_offset = (int32_t)random_below(seed, 1 << 30);
		for (at = batch[i].start; at < batch[i].end; at++)
			latest[image][at] = batch[i].rule.cfa_offset;
	}
	return count;
}

START_TEST(has_what_was_just_added_and_nothing_stale)
{
	struct tickprof_rule_range batch[MAX_BATCH];
	unsigned int nr_hits = 0, nr_errors = 0;
	uint64_t seed = 1;

	for (int round = 0; round < 3000; round++) {
		size_t count = random_batch(&seed, batch);

		rule_cache_add(&cache, batch, count);
		for (size_t i = 0; i < count; i++) {
			uint32_t image = random_below(&seed, NR_IMAGES);
			uint32_t at = random_below(&seed, IMAGE_SIZE);
			const struct tickprof_rule_range *found =
				rule_cache_find(&cache, batch->image,
						batch[i].end - 1);

			nr_errors += !found || found->start != batch[i].start;
			found = rule_cache_find(&cache, image, at);
			nr_hits += found != NULL;
			nr_errors += found && found->rule.cfa_offset !=
						      latest[image][at];
		}
	}
	ck_assert_uint_eq(nr_errors, 0);
	ck_assert_uint_gt(nr_hits, 1000);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, has_what_was_just_added_and_nothing_stale);
}
