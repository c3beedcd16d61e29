// SPDX-License-Identifier: GPL-2.0-or-later
/* The arithmetic of --max-overhead, against a model of a recording. */
#include "daemon/budget.h"
#include "lib/base/macros.h"
#include "tests/unit/unit.h"

#define PERIOD_NS 1000000U
#define STEP_NS (100 * TP_NS_PER_MS)
#define STEPS_A_SECOND 10
#define LIMIT_PERMILLE 30

/* Costs are in permille of a CPU. Returns the mean over those seconds. */
static double record(struct budget *budget, int seconds, uint64_t sampling,
		     uint64_t upkeep, bool has_optional_work)
{
	uint64_t total_ns = 0;

	for (int step = 0; step < seconds * STEPS_A_SECOND; step++) {
		const uint64_t spent_ns[NR_EXPENSES] = {
			[EXPENSE_SAMPLING] =
				STEP_NS / 1000 * sampling / budget->stride,
			[EXPENSE_UPKEEP] = STEP_NS / 1000 * upkeep,
			[EXPENSE_OPTIONAL] =
				has_optional_work ? budget_spare_ns(budget) : 0,
		};

		budget_settle(budget, STEP_NS, budget->stride, spent_ns,
			      spent_ns[EXPENSE_SAMPLING] / 4);
		for (int kind = 0; kind < NR_EXPENSES; kind++)
			total_ns += spent_ns[kind];
	}
	return (double)total_ns / TP_NS_PER_MS / seconds;
}

START_TEST(every_stretch_keeps_to_the_limit)
{
	static const uint64_t demands[] = { 26, 40, 100, 300 };
	struct budget budget;

	budget_init(&budget, LIMIT_PERMILLE, PERIOD_NS);
	record(&budget, 100, 1, 0, false);
	for (int stretch = 0; stretch < 10; stretch++) {
		double cost = record(&budget, 3, demands[_i], 3, true);

		ck_assert_double_le(cost, LIMIT_PERMILLE);
		ck_assert_double_ge(cost, LIMIT_PERMILLE / 2.0);
	}
}
END_TEST

START_TEST(work_is_put_off_before_the_rate_is_lowered)
{
	struct budget budget;

	budget_init(&budget, LIMIT_PERMILLE, PERIOD_NS);
	for (int second = 0; second < 10; second++) {
		ck_assert_double_gt(record(&budget, 1, 20, 2, true), 23);
		ck_assert_uint_eq(budget.stride, 1);
	}
}
END_TEST

START_TEST(the_full_rate_returns)
{
	struct budget budget;

	budget_init(&budget, LIMIT_PERMILLE, PERIOD_NS);
	record(&budget, 5, 300, 0, false);
	ck_assert_uint_ge(budget.stride, 12);
	ck_assert(budget_is_tight(&budget));
	record(&budget, 8, 5, 0, false);
	ck_assert_uint_eq(budget.stride, 1);
	ck_assert(!budget_is_tight(&budget));
}
END_TEST

START_TEST(a_cost_that_comes_once_does_not_blind_it)
{
	const uint64_t first_round_ns[NR_EXPENSES] = { STEP_NS / 2 };
	struct budget budget;

	budget_init(&budget, LIMIT_PERMILLE, PERIOD_NS);
	budget_settle(&budget, STEP_NS, 4, first_round_ns, STEP_NS / 50);
	ck_assert_uint_le(budget.stride, 12);
	record(&budget, 4, 100, 0, false);
	ck_assert_uint_le(budget.stride, 6);
}
END_TEST

START_TEST(stolen_time_does_not_blind_it)
{
	const uint64_t stolen_ns[NR_EXPENSES] = { STEP_NS / 2 };
	struct budget budget;

	budget_init(&budget, 100, PERIOD_NS);
	for (int step = 0; step < 50; step++)
		budget_settle(&budget, STEP_NS, budget.stride, stolen_ns,
			      STEP_NS / 400 / budget.stride);
	ck_assert_uint_le(budget.stride, 5);
}
END_TEST

START_TEST(dear_interrupts_do_not_blind_it)
{
	const uint64_t stolen_ns[NR_EXPENSES] = { STEP_NS / 2 };
	struct budget budget;

	/* At the full rate the interrupts would take a fifth of the CPU. */
	budget_init(&budget, 100, PERIOD_NS);
	for (int step = 0; step < 50; step++)
		budget_settle(&budget, STEP_NS, budget.stride, stolen_ns,
			      STEP_NS / 5 / budget.stride);
	ck_assert_uint_le(budget.stride, 16);
}
END_TEST

START_TEST(dear_upkeep_does_not_end_the_sampling)
{
	struct budget budget;

	budget_init(&budget, LIMIT_PERMILLE, PERIOD_NS);
	record(&budget, 60, 20, 2UL * LIMIT_PERMILLE, false);
	ck_assert_uint_eq(budget.stride, 4);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, every_stretch_keeps_to_the_limit, 0, 4);
	tcase_add_test(tests, work_is_put_off_before_the_rate_is_lowered);
	tcase_add_test(tests, the_full_rate_returns);
	tcase_add_test(tests, a_cost_that_comes_once_does_not_blind_it);
	tcase_add_test(tests, stolen_time_does_not_blind_it);
	tcase_add_test(tests, dear_interrupts_do_not_blind_it);
	tcase_add_test(tests, dear_upkeep_does_not_end_the_sampling);
}
