// SPDX-License-Identifier: GPL-2.0-or-later
/* The daemon's rulebook, against a plain array. */
#include "daemon/unwind/rulebook.h"

#include <stdlib.h>

#include "daemon/unwind/stored.h"
#include "tests/unit/unit.h"

#define NR_IMAGES 3
#define IMAGE_SIZE 100000U

static struct images *images;
static struct rulebook *book;

static void open_book(void)
{
	static const struct tp_prepared_dirs no_dirs = { .installed = "" };

	setenv(STORED_DIR_VARIABLE, "", 1);
	images = images_new();
	book = rulebook_new(images, &no_dirs, -1, 0);
}

static void close_book(void)
{
	rulebook_free(book);
	images_free(images);
}

/* A rule is told by its offset; zero stands for none. */
static int32_t find(uint32_t image, uint32_t offset)
{
	struct tickprof_rule rule;

	return rulebook_find(book, image, offset, &rule) ? rule.cfa_offset : 0;
}

static void add(uint32_t image, uint32_t start, uint32_t end, int32_t rule)
{
	rulebook_add(book, &(struct tickprof_rule_range){
				   image, start, end, { .cfa_offset = rule } });
}

START_TEST(ranges_fill_gaps_and_single_bytes_overrule)
{
	static int32_t plain[NR_IMAGES][IMAGE_SIZE];
	unsigned int nr_errors = 0;
	uint64_t seed = 1;

	for (int32_t rule = 1; rule <= 3000; rule++) {
		uint32_t image = random_below(&seed, NR_IMAGES);
		uint32_t most = rule % 1000 ? 1U << rule % 7 : 40000;
		uint32_t size = 1 + random_below(&seed, most);
		uint32_t start = random_below(&seed, IMAGE_SIZE - size);

		add(1 + image, start, start + size, rule);
		for (uint32_t at = start; at < start + size; at++)
			if (size == 1 || !plain[image][at])
				plain[image][at] = rule;
	}
	for (uint32_t image = 0; image < NR_IMAGES; image++)
		for (uint32_t at = 0; at < IMAGE_SIZE; at++)
			nr_errors += find(1 + image, at) != plain[image][at];
	ck_assert_uint_eq(nr_errors, 0);
}
END_TEST

START_TEST(a_full_book_starts_again)
{
	const uint32_t most =
		RULEBOOK_MAX_BYTES / sizeof(struct tickprof_rule_range);
	uint32_t nr_known = 0, nr_forgotten_at_once = 0;

	for (uint32_t i = 0; i < 4 * most; i++) {
		add(1, 8 * i, 8 * i + 4, 4);
		nr_forgotten_at_once += !find(1, 8 * i);
	}
	for (uint32_t i = 0; i < 4 * most; i++)
		nr_known += find(1, 8 * i) != 0;
	ck_assert_uint_eq(nr_forgotten_at_once, 0);
	ck_assert_uint_le(nr_known, most);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_checked_fixture(tests, open_book, close_book);
	tcase_add_test(tests, ranges_fill_gaps_and_single_bytes_overrule);
	tcase_add_test(tests, a_full_book_starts_again);
}
