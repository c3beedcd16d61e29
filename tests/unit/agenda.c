// SPDX-License-Identifier: GPL-2.0-or-later
/* When the daemon finishes waiting samples, on a CPU that is never idle. */
#include "daemon/profiler.h"
#include "lib/base/io.h"
#include "tests/unit/unit.h"

#define NR_WAITING 10U
#define SAMPLE_NS TP_NS_PER_MS

static struct profiler state;
static uint32_t nr_waiting;
static uint64_t sampling_ns; /* that each review of the budget finds */

/* All that agenda.c calls, but for the budget. */

bool recorder_has_backlog(const struct recorder *recorder)
{
	return nr_waiting;
}

void recorder_work_off(struct recorder *recorder, uint64_t cpu_ns)
{
	nr_waiting -= (uint32_t)TP_MIN(nr_waiting, cpu_ns / SAMPLE_NS + 1);
}

int recorder_round(struct recorder *recorder)
{
	return 0;
}

int recorder_audit(struct recorder *recorder)
{
	return 0;
}

int recorder_flush(struct recorder *recorder, bool closing)
{
	return 0;
}

uint64_t audit_deadline(const struct audit *audit)
{
	return NO_DEADLINE;
}

bool board_has_cpu_to_spare(uint32_t nr_cpus)
{
	return false;
}

bool trigger_fires(struct trigger *trigger, uint32_t permille)
{
	return false;
}

bool profiler_is_sampling(const struct profiler *profiler)
{
	return true;
}

bool profiler_is_recording(const struct profiler *profiler)
{
	return true;
}

int profiler_check_run(struct profiler *profiler, struct tp_error *error)
{
	return 0;
}

int profiler_stop(struct profiler *profiler, struct tp_error *error)
{
	return 0;
}

void profiler_snapshot_on_trigger(struct profiler *profiler, const char *prefix,
				  const char *cause)
{
}

static void pace(struct source *source, uint32_t stride,
		 struct source_cost *cost)
{
	cost->interrupt_ns += sampling_ns;
}

static void start(void)
{
	static const struct source_ops ops = { .pace = pace };
	static struct source source = { .ops = &ops,
					.period_ns = TP_NS_PER_MS,
					.end_ns = NO_DEADLINE };
	static struct store store;

	store = (struct store){ 0 };
	ck_assert_int_eq(
		tp_ledger_segment(&store.ledger, &(struct tp_segment){ 0 }), 0);
	state = (struct profiler){
		.storage.store = &store,
		.recorder = { .source = &source, .store = &store },
		.next_flush_ns = NO_DEADLINE,
	};
	tp_settings_init(&state.settings);
	state.settings.max_overhead_permille = 100;
	pacing_start(&state.recorder.pacing, &source, 100);
	nr_waiting = NR_WAITING;
	sampling_ns = 0;
}

static void stop(void)
{
	tp_ledger_free(&state.storage.store->ledger);
}

static void flush(void)
{
	state.next_flush_ns = 0;
	profiler_work(&state, false);
	state.next_flush_ns = NO_DEADLINE;
}

static void wake_for_backlog(void)
{
	state.next_backlog_ns = 0;
	profiler_work(&state, false);
}

START_TEST(a_flush_to_disk_finishes_them)
{
	wake_for_backlog();
	ck_assert_uint_eq(nr_waiting, NR_WAITING);
	flush();
	ck_assert_uint_eq(nr_waiting, 0);
}
END_TEST

START_TEST(in_ram_they_outwait_five_flushes)
{
	state.storage.store->is_file_in_ram = true;
	for (int turn = 0; turn < 2; turn++) {
		nr_waiting = NR_WAITING;
		for (int i = 0; i < 5; i++)
			flush();
		ck_assert_uint_eq(nr_waiting, NR_WAITING);
		flush();
		ck_assert_uint_eq(nr_waiting, 0);
	}
}
END_TEST

START_TEST(a_flush_that_was_asked_for_finishes_them_in_ram_too)
{
	state.storage.store->is_file_in_ram = true;
	ck_assert_int_eq(tp_settings_set(&state.settings, "flush", "5s", NULL),
			 0);
	flush();
	ck_assert_uint_eq(nr_waiting, 0);
}
END_TEST

START_TEST(after_a_flush_they_are_finished_even_without_credit)
{
	sampling_ns = TP_NS_PER_S;
	flush();
	ck_assert_uint_gt(nr_waiting, 0);
	wake_for_backlog();
	wake_for_backlog();
	ck_assert_uint_eq(nr_waiting, 0);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_checked_fixture(tests, start, stop);
	tcase_add_test(tests, a_flush_to_disk_finishes_them);
	tcase_add_test(tests, in_ram_they_outwait_five_flushes);
	tcase_add_test(tests,
		       a_flush_that_was_asked_for_finishes_them_in_ram_too);
	tcase_add_test(tests,
		       after_a_flush_they_are_finished_even_without_credit);
}
