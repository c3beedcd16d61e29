// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickcheck/checks.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/io.h"
#include "utils/tickcheck/findings.h"

#define FEWEST_SAMPLES 100
/* A share is right within this many standard deviations, plus the slack. */
#define DEVIATIONS 4
#define SHARE_SLACK_PERCENT 0.5
#define WHOLE_PERCENT 97
#define COUNT_SLACK_PERCENT 5
#define SHORTEST_RUN_NS (100 * TP_NS_PER_MS) /* that --duration takes */
/* Recording speeds nothing up, so a greater gain shows that the speed varied. */
#define MOST_GAIN_PERCENT 2
#define COUNT_DURATION_NS (2 * TP_NS_PER_S)
#define USER_INSTRUCTIONS "instructions:::0"

enum verdict {
	PASSED,
	FAILED,
	SKIPPED
};

static void TP_PRINTF(4, 5) say(struct checks *checks, enum verdict verdict,
				const char *subject, const char *format, ...)
{
	static const char *const words[] = { "passed", "FAILED", "skipped" };
	char text[2 * TP_MESSAGE_SIZE];
	va_list args;

	if (*checks->interrupted)
		return;
	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	folder_say(&checks->folder, "%-7s  %-6s  %s", words[verdict], subject,
		   text);
	checks->nr_failed += verdict == FAILED;
}

/* A command line that is being put together. */
struct words {
	struct tp_names names;
	bool failed;
};

static void TP_PRINTF(2, 3) add(struct words *words, const char *format, ...)
{
	char word[PATH_MAX + 32];
	va_list args;

	va_start(args, format);
	vsnprintf(word, sizeof(word), format, args);
	va_end(args);
	words->failed |= tp_names_add(&words->names, word) != 0;
}

static int add_setting(void *words, const char *name, const char *value)
{
	add(words, "--%s=%s", name, value);
	return 0;
}

/* Runs the command, and frees its words. */
static int run(struct checks *checks, struct words *words,
	       struct tp_error *error)
{
	int err;

	if (*checks->interrupted)
		err = tp_fail(error, -EINTR, "interrupted");
	else if (words->failed || !tp_vec_push(&words->names.list, NULL))
		err = tp_fail_errno(error, -ENOMEM, "cannot run a command");
	else
		err = folder_run(&checks->folder,
				 (const char *const *)words->names.list.items,
				 error);
	tp_names_free(&words->names);
	return err;
}

/* Runs a workload, as the end of the command in `words`. */
static int work(struct checks *checks, struct words *words, const char *kind,
		uint64_t duration_ns, struct workload_result *result,
		struct tp_error *error)
{
	char *rest;
	int err;

	add(words, "%s", checks->self);
	add(words, "--workload=%s", kind);
	add(words, "--duration=%" PRIu64 "ms",
	    (uint64_t)(duration_ns / TP_NS_PER_MS));
	err = run(checks, words, error);
	if (err)
		return err;
	result->turns =
		strtoull(tp_buffer_string(&checks->folder.output), &rest, 10);
	result->elapsed_ns = strtoull(rest, NULL, 10);
	if (!result->turns || !result->elapsed_ns)
		return tp_fail(error, -EIO,
			       "the workload's result is missing; is %s full?",
			       checks->folder.path);
	return 0;
}

struct recording {
	struct workload_result result;
	struct findings findings;
};

static int record(struct checks *checks, const struct tp_settings *settings,
		  const char *kind, uint64_t duration_ns,
		  struct recording *recording, struct tp_error *error)
{
	struct words words = { 0 };
	char path[PATH_MAX];
	int err =
		tp_format_path(path, "%s/%s.tprof", checks->folder.path, kind);

	if (err)
		return tp_fail_errno(error, err, "%s", checks->folder.path);
	add(&words, "%s", checks->tickctl);
	add(&words, "record");
	tp_settings_for_each(settings, add_setting, &words);
	add(&words, "--output=%s", path);
	add(&words, "--");
	err = work(checks, &words, kind, duration_ns, &recording->result,
		   error);
	return err ? err :
		     findings_read(&recording->findings, path, checks->self,
				   error);
}

static double percent(uint64_t part, uint64_t whole)
{
	return whole ? 100 * (double)part / (double)whole : 0;
}

static bool is_within(double value, double truth, double slack)
{
	return value >= truth - slack && value <= truth + slack;
}

/* By Newton's method, since a board need not have libm. */
static double square_root(double square)
{
	double root = 1;

	for (int i = 0; i < 32; i++)
		root = (root + square / root) / 2;
	return root;
}

static bool has_enough(struct checks *checks, const char *subject,
		       uint64_t nr_samples)
{
	if (nr_samples >= FEWEST_SAMPLES)
		return true;
	say(checks, FAILED, subject,
	    "only %" PRIu64 " samples fell in the workload, and %d are needed",
	    nr_samples, FEWEST_SAMPLES);
	return false;
}

static void check_shares(struct checks *checks, const struct findings *found)
{
	double share = percent(found->heavy_weight, found->spinning_weight);
	double variance, slack;

	if (!has_enough(checks, "shares", found->nr_spinning))
		return;
	variance = HEAVY_PERCENT * (100 - HEAVY_PERCENT) /
		   (double)found->nr_spinning;
	slack = DEVIATIONS * square_root(variance) + SHARE_SLACK_PERCENT;
	say(checks, is_within(share, HEAVY_PERCENT, slack) ? PASSED : FAILED,
	    "shares",
	    "%.1f%% for a function that takes %d%%; %" PRIu64
	    " samples allow %.1f points",
	    share, HEAVY_PERCENT, found->nr_spinning, slack);
}

static void check_chain(struct checks *checks, const struct findings *found)
{
	double whole = percent(found->whole_weight, found->stack_weight);

	if (!has_enough(checks, "chain", found->nr_stacks))
		return;
	say(checks,
	    whole >= WHOLE_PERCENT && !found->nr_wrong ? PASSED : FAILED,
	    "chain",
	    "%.1f%% of stacks are whole and %" PRIu64
	    " are wrong; %d%% and 0 are wanted",
	    whole, found->nr_wrong, WHOLE_PERCENT);
}

/* Turns to a nanosecond. */
static double speed_of(const struct workload_result *result)
{
	return (double)result->turns / (double)result->elapsed_ns;
}

static double slowdown(double speed, double usual_speed)
{
	return 100 * (1 - speed / usual_speed);
}

/* `alone` has the workload's runs with no recording, before it and after it. */
static void check_cost(struct checks *checks, const struct recording *recording,
		       const struct workload_result alone[2])
{
	const struct tp_account *account = &recording->findings.account;
	double limit = checks->settings->max_overhead_permille / 10.0;
	double before = speed_of(&alone[0]), after = speed_of(&alone[1]);
	double speed = speed_of(&recording->result);
	double least = slowdown(speed, TP_MIN(before, after));
	double most = slowdown(speed, TP_MAX(before, after));

	if ((least <= limit && most > limit) || most < -MOST_GAIN_PERCENT)
		say(checks, SKIPPED, "cost",
		    "between %.1f%% and %.1f%%, as the board's own speed varied; end its other work, and try again",
		    least, most);
	else
		say(checks, most <= limit ? PASSED : FAILED, "cost",
		    "the work ran %.1f%% slower, and tickprof reckoned %.1f%%; the limit is %.1f%%",
		    (least + most) / 2,
		    percent(account->cost_ns, account->costed_ns), limit);
}

/* Asks `tickctl stat`, so that a fault in recording is not taken for a lack. */
static int try_counter(struct checks *checks, struct tp_error *error)
{
	const struct tp_settings *settings = checks->settings;
	struct words words = { 0 };

	add(&words, "%s", checks->tickctl);
	add(&words, "stat");
	add(&words, "--event=" USER_INSTRUCTIONS);
	add(&words, "--duration=0.01");
	for (uint32_t i = 0; i < settings->nr_events_dirs; i++)
		add_setting(&words, "events-dir", settings->events_dirs[i]);
	return run(checks, &words, error);
}

/* Few interrupts, since some counters cannot leave out their instructions. */
static int record_count(struct checks *checks, struct recording *recording,
			struct tp_error *error)
{
	struct tp_settings settings = *checks->settings;

	tp_settings_set(&settings, "hz", "100", NULL);
	tp_settings_set(&settings, "window", "0", NULL);
	tp_settings_set(&settings, "event", USER_INSTRUCTIONS, NULL);
	return record(checks, &settings, "counted", COUNT_DURATION_NS,
		      recording, error);
}

static void check_count(struct checks *checks, bool by_driver)
{
	struct recording recording = { 0 };
	struct tp_error error;
	uint64_t truth;
	double share;

	if (!by_driver) {
		say(checks, SKIPPED, "count",
		    "the perf source reads no counters");
		return;
	}
	if (try_counter(checks, &error)) {
		say(checks, SKIPPED, "count", "%s", error.text);
		return;
	}
	if (record_count(checks, &recording, &error)) {
		say(checks, FAILED, "count", "%s", error.text);
		return;
	}
	truth = recording.result.turns * INSTRUCTIONS_PER_TURN;
	share = percent(recording.findings.nr_events, truth);
	say(checks,
	    is_within(share, 100, COUNT_SLACK_PERCENT) ? PASSED : FAILED,
	    "count",
	    "%.1f%% of %" PRIu64 " known instructions; %d%% to %d%% are wanted",
	    share, truth, 100 - COUNT_SLACK_PERCENT, 100 + COUNT_SLACK_PERCENT);
}

static int work_alone(struct checks *checks, struct workload_result *result,
		      struct tp_error *error)
{
	struct words words = { 0 };

	return work(checks, &words, "mixed",
		    TP_MAX(checks->duration_ns / 4, SHORTEST_RUN_NS), result,
		    error);
}

/* For the report. It also loads the driver, before anything is timed. */
static void ask_doctor(struct checks *checks)
{
	struct words words = { 0 };

	add(&words, "%s", checks->tickctl);
	add(&words, "doctor");
	tp_settings_for_each(checks->settings, add_setting, &words);
	run(checks, &words, NULL);
}

static void describe(struct checks *checks, const struct findings *found)
{
	folder_say(&checks->folder,
		   "The %s source took %" PRIu64
		   " samples at up to %.0f Hz, and lost %" PRIu64 ".",
		   found->by_driver ? "driver" : "perf", found->account.taken,
		   (double)TP_NS_PER_S / found->period_ns, found->account.lost);
}

int checks_run(struct checks *checks, struct tp_error *error)
{
	struct workload_result alone[2] = { 0 };
	struct recording recording = { 0 };
	int err;

	ask_doctor(checks);
	err = work_alone(checks, &alone[0], error);
	if (!err)
		err = record(checks, checks->settings, "mixed",
			     checks->duration_ns, &recording, error);
	if (!err)
		err = work_alone(checks, &alone[1], error);
	if (err)
		return err;
	describe(checks, &recording.findings);
	check_shares(checks, &recording.findings);
	check_chain(checks, &recording.findings);
	check_cost(checks, &recording, alone);
	check_count(checks, recording.findings.by_driver);
	return *checks->interrupted ? -EINTR : 0;
}
