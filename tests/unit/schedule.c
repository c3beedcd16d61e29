// SPDX-License-Identifier: GPL-2.0-or-later
/* The driver's own schedule and throttle. */
#include "portable/schedule.h"
#include "portable/throttle.h"
#include "tests/unit/unit.h"

#define SAMPLES 100000
#define MS 1000000U

static const u32 periods[] = { 10000, 33333, MS, 1000 * MS };

START_TEST(gaps_and_drift_are_bounded)
{
	u64 period = periods[_i], last = 0;
	struct tp_schedule schedule;

	tp_schedule_start(&schedule, 0, periods[_i], true, 1);
	for (u64 n = 1; n <= SAMPLES; n++) {
		u64 expiry = schedule.expiry;

		if (expiry - last < period / 2 ||
		    expiry - last > period + period / 2 ||
		    expiry + period < n * period || expiry > (n + 1) * period ||
		    tp_schedule_advance(&schedule, expiry, 1) != 1)
			ck_abort_msg("expiry %llu is astray",
				     (unsigned long long)n);
		last = expiry;
	}
}
END_TEST

/* Work that repeats every 1, 2, 4 or 8 periods, at full and lowered rates. */
START_TEST(every_phase_gets_its_share)
{
	static const u32 strides[] = { 1, 5, 8 };
	u64 cycle = (u64)MS << _i % 4;
	struct tp_schedule schedule;
	u32 hits[10] = { 0 };

	tp_schedule_start(&schedule, 0, MS, true, (u32)_i);
	for (int n = 0; n < SAMPLES; n++) {
		hits[schedule.expiry % cycle * 10 / cycle]++;
		tp_schedule_advance(&schedule, schedule.expiry,
				    strides[_i / 4]);
	}
	for (int phase = 0; phase < 10; phase++)
		ck_assert_double_eq_tol(100.0 * hits[phase] / SAMPLES, 10, 0.5);
}
END_TEST

START_TEST(delivery_does_not_shift_it)
{
	struct tp_schedule prompt, delayed;
	uint64_t random = 1;

	tp_schedule_start(&prompt, 0, MS, true, 7);
	delayed = prompt;
	for (int n = 0; n < SAMPLES; n++) {
		u64 now = delayed.expiry + random_below(&random, 5 * MS);
		u64 weight = tp_schedule_advance(&delayed, now, 1);

		while (weight--)
			tp_schedule_advance(&prompt, prompt.expiry, 1);
		if (prompt.expiry != delayed.expiry)
			ck_abort_msg("they part after %d samples", n);
	}
}
END_TEST

START_TEST(weights_add_up_to_the_time)
{
	uint64_t random = (uint64_t)_i;
	struct tp_schedule schedule;
	u64 total = 0;

	tp_schedule_start(&schedule, 0, MS, _i % 2, (u32)_i);
	for (int n = 0; n < SAMPLES; n++) {
		u64 noise = random_next(&random);
		u64 now = schedule.expiry +
			  (noise >> (24 + random_below(&random, 40)));

		total += tp_schedule_advance(&schedule, now,
					     1 + random_below(&random, 32));
		if (schedule.expiry <= now)
			ck_abort_msg("an expiry is in the past");
	}
	ck_assert_uint_eq((total + schedule.weight) * MS + (u64)schedule.drift,
			  schedule.covered);
}
END_TEST

START_TEST(the_throttle_keeps_to_its_budget)
{
	ck_assert_uint_eq(tp_stride_for(1000, 1000, 1), 1);
	ck_assert_uint_eq(tp_stride_for(1001, 1000, 1), 2);
	ck_assert_uint_eq(tp_stride_for(7000, 1000, 1), 7);
	/* It speeds up again only with a margin. */
	ck_assert_uint_eq(tp_stride_for(900, 1000, 2), 2);
	ck_assert_uint_eq(tp_stride_for(800, 1000, 32), 1);
	ck_assert_uint_eq(tp_stride_for(0, 1000, 32), 1);
}
END_TEST

START_TEST(dear_samples_are_reviewed_early)
{
	struct tp_costs costs = { .usual_ns = 8000 };

	tp_costs_reset(&costs);
	tp_costs_add(&costs, 8000, 0, TP_TIME_EVERY);
	ck_assert(!tp_costs_need_review(&costs, 1000, 1));
	tp_costs_add(&costs, 8000, 0, TP_TIME_EVERY);
	ck_assert(tp_costs_need_review(&costs, 1000, 1));
	ck_assert(!tp_costs_need_review(&costs, 1000, 8));
	ck_assert_uint_eq(tp_costs_per_sample(&costs), 8000);
}
END_TEST

START_TEST(a_stall_or_a_slow_wake_up_is_not_cost)
{
	struct tp_costs costs = { .usual_ns = 2000, .latency = 500 };

	ck_assert_uint_eq(tp_costs_add(&costs, 2000, 0, 1), 2000);
	ck_assert_uint_eq(tp_costs_add(&costs, 2000, 1, 8), 8UL * 3000);
	ck_assert_uint_eq(tp_costs_late_ns(&costs), 22000);
	costs.latency = MS;
	ck_assert_uint_eq(tp_costs_add(&costs, 2000, 1, 1), 6000);
	ck_assert_uint_eq(tp_costs_late_ns(&costs), TP_LATE_MAX_NS);
	ck_assert_uint_eq(tp_costs_add(&costs, 50UL * MS, 0, 1), 16000);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, gaps_and_drift_are_bounded, 0, 4);
	tcase_add_loop_test(tests, every_phase_gets_its_share, 0, 12);
	tcase_add_test(tests, delivery_does_not_shift_it);
	tcase_add_loop_test(tests, weights_add_up_to_the_time, 0, 4);
	tcase_add_test(tests, the_throttle_keeps_to_its_budget);
	tcase_add_test(tests, dear_samples_are_reviewed_early);
	tcase_add_test(tests, a_stall_or_a_slow_wake_up_is_not_cost);
}
