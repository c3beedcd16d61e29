// SPDX-License-Identifier: GPL-2.0-or-later
#include "portable/counter_arith.h"
#include "tests/unit/unit.h"

/* A register as hardware would show it, with noise around the counter's bits. */
static uint64_t as_register(uint64_t position, unsigned int shift,
			    unsigned int width, bool down, uint64_t noise)
{
	uint64_t field = tp_counter_mask(width) << shift;

	return ((down ? -position : position) << shift & field) |
	       (noise & ~field);
}

START_TEST(totals_are_right_across_wraps)
{
	unsigned int width = (unsigned int)_i / 2;
	bool down = _i % 2;
	uint64_t seed = (uint64_t)_i, position = random_next(&seed);
	unsigned int shift = random_below(&seed, 64 - width + 1);
	uint64_t start = position;
	struct tp_counter_sum sum = {
		.raw = tp_counter_extract(
			as_register(position, shift, width, down, 0), shift,
			width, down),
	};

	for (unsigned int i = 0; i < 500; i++) {
		uint64_t step = random_next(&seed) & tp_counter_mask(width);
		uint64_t value;

		/* Nothing, and as much as can be told from nothing. */
		if (i % 50 < 2)
			step = i % 50 ? tp_counter_mask(width) : 0;
		position += step;
		value = as_register(position, shift, width, down,
				    random_next(&seed));
		if (tp_counter_advance(
			    &sum, tp_counter_extract(value, shift, width, down),
			    width) != step)
			ck_abort_msg("step %u is wrong", i);
	}
	ck_assert_uint_eq(sum.total, position - start);
	ck_assert_uint_gt(sum.wraps, 200);
}
END_TEST

START_TEST(wrap_times_match_wide_arithmetic)
{
	uint64_t seed = 1;

	for (unsigned int i = 0; i < 5000; i++) {
		unsigned int width = 16 + random_below(&seed, 49);
		uint64_t hz = 1 + (random_next(&seed) % TP_COUNTER_MAX_HZ >>
				   random_below(&seed, 40));
		long double truth =
			(long double)tp_counter_mask(width) * 1e9L / hz;
		long double got = tp_counter_wrap_ns(width, hz);

		if (truth > TP_COUNTER_NEVER_NS)
			truth = TP_COUNTER_NEVER_NS;
		if (got > truth + 1 || got < truth - 1001)
			ck_abort_msg("%u bits at %llu Hz", width,
				     (unsigned long long)hz);
	}
	ck_assert_uint_eq(tp_counter_wrap_ns(24, 1000000000), 16777215);
}
END_TEST

START_TEST(the_rate_offered_is_the_lowest_that_passes)
{
	uint64_t seed = 2;

	for (unsigned int i = 0; i < 2000; i++) {
		uint64_t wrap_ns = 200000 + random_below(&seed, 1000000000);
		uint64_t longest = tp_counter_longest_period_ns(wrap_ns);
		uint64_t hz = tp_counter_lowest_hz(wrap_ns);

		ck_assert(hz * longest >= TP_COUNTER_SECOND_NS &&
			  (hz - 1) * longest < TP_COUNTER_SECOND_NS);
	}
	ck_assert_uint_eq(tp_counter_lowest_hz(16777215), 120);
}
END_TEST

START_TEST(the_default_window_suits_the_board)
{
	ck_assert_uint_eq(tp_window_default_ns(1000000, 1200), 20000);
	ck_assert_uint_eq(tp_window_default_ns(1000000, 15000), 60000);
	ck_assert_uint_eq(tp_window_default_ns(80000, 1200), 20000);
	ck_assert_uint_eq(tp_window_default_ns(79999, 1200), 0);
	ck_assert_uint_eq(tp_window_default_ns(1000000, UINT32_MAX), 0);
}
END_TEST

START_TEST(windows_are_weighed_without_our_own_events)
{
	ck_assert_uint_eq(tp_window_weight(20000, 1200, 1), 18800);
	ck_assert_uint_eq(tp_window_weight(20000, 1200, 4), 75200);
	ck_assert_uint_eq(tp_window_weight(900, 1200, 1), 0);
	ck_assert_uint_eq(tp_window_share(2500000, 20000, 1000000), 50000);
	ck_assert_uint_eq(tp_window_share(1ULL << 62, 1 << 14, 1 << 20),
			  1ULL << 56);
	ck_assert(tp_window_held(21000, 20000));
	ck_assert(!tp_window_held(500, 20000));
	ck_assert(!tp_window_held(500000, 20000));
}
END_TEST

START_TEST(a_rough_estimate_restores_lost_wraps)
{
	const uint64_t mask = UINT32_MAX, wrap = mask + 1;

	ck_assert_uint_eq(tp_count_with_wraps(500, mask, 0), 500);
	ck_assert_uint_eq(tp_count_with_wraps(500, mask, 9000), 500);
	ck_assert_uint_eq(tp_count_with_wraps(500, mask, wrap - 9000),
			  wrap + 500);
	ck_assert_uint_eq(
		tp_count_with_wraps(mask - 500, mask, 3 * wrap + 9000),
		3 * wrap - 501);
	ck_assert_uint_eq(tp_count_with_wraps(500, UINT64_MAX, 3 * wrap), 500);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, totals_are_right_across_wraps, 2 * 16,
			    2 * 65);
	tcase_add_test(tests, a_rough_estimate_restores_lost_wraps);
	tcase_add_test(tests, wrap_times_match_wide_arithmetic);
	tcase_add_test(tests, the_rate_offered_is_the_lowest_that_passes);
	tcase_add_test(tests, the_default_window_suits_the_board);
	tcase_add_test(tests, windows_are_weighed_without_our_own_events);
}
