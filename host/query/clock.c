// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads a range of time on any of three clocks, and finds it in a profile. */
#include <errno.h>
#include <string.h>
#include <time.h>

#include "host/query/range.h"
#include "lib/base/parse.h"
#include "lib/base/text.h"

#define MONOTONIC "monotonic:"
#define DAY_NS (86400 * TP_NS_PER_S)
#define MAX_BOUND 32
/* Two runs whose wall clocks are no further apart than this have the same one. */
#define SAME_CLOCK_NS TP_NS_PER_S

enum clock {
	OF_PROFILE,
	OF_BOOT,
	OF_CALENDAR,
	OF_ANY_DAY, /* the calendar, with no date given */
};

struct asked {
	enum clock clock;
	struct tp_range range; /* to_ns is UINT64_MAX for an open end */
};

/* Takes the next `length` bytes as a length of time, if there are any. */
static bool take_length(const char **text, size_t length, uint64_t *ns)
{
	char copy[MAX_BOUND] = "";

	if (length >= sizeof(copy))
		return false;
	memcpy(copy, *text, length);
	*text += length;
	return !length || !tp_parse_time(copy, TP_NS_PER_S, ns);
}

/* Takes "[YYYY-MM-DD[T]]HH:MM[:SS[.FRACTION]]". An end has the start's date. */
static bool take_time_of_day(const char **text, struct tm *date, uint64_t *ns)
{
	struct tm parts = *date;
	const char *at = strptime(*text, "%Y-%m-%d", &parts);
	uint64_t seconds_ns = 0;

	if (at)
		*date = parts;
	parts = *date;
	at = strptime(at ? at + (*at == 'T') : *text, " %H:%M", &parts);
	if (at && *at == ':') {
		at++;
		if (!take_length(&at, strspn(at, "0123456789."), &seconds_ns))
			return false;
	}
	if (!at || parts.tm_year < 70)
		return false;
	*text = at + (*at == 'Z');
	*ns = (uint64_t)timegm(&parts) * TP_NS_PER_S + seconds_ns;
	return true;
}

static bool take_bound(const char **text, enum clock clock, struct tm *date,
		       uint64_t *ns)
{
	if (clock != OF_CALENDAR)
		return take_length(text, strcspn(*text, "-,"), ns);
	return !strcspn(*text, "-,") || take_time_of_day(text, date, ns);
}

static bool parse(const char *text, struct asked *asked)
{
	struct tm date = { .tm_year = 70, .tm_mday = 1, .tm_wday = -1 };
	struct tp_range *range = &asked->range;
	bool start_is_dated;

	*asked = (struct asked){ OF_PROFILE, { 0, UINT64_MAX } };
	if (tp_starts_with(text, MONOTONIC)) {
		asked->clock = OF_BOOT;
		text += strlen(MONOTONIC);
	} else if (strchr(text, ':')) {
		asked->clock = OF_CALENDAR;
	}
	if (!take_bound(&text, asked->clock, &date, &range->from_ns) ||
	    (*text != '-' && *text != ','))
		return false;
	text++;
	/* strptime() sets the day of the week only from a date. */
	start_is_dated = date.tm_wday >= 0;
	if (!take_bound(&text, asked->clock, &date, &range->to_ns) || *text)
		return false;
	if (asked->clock != OF_CALENDAR || start_is_dated)
		return true;
	if (date.tm_wday >= 0)
		return !range->from_ns;
	asked->clock = OF_ANY_DAY;
	range->to_ns = TP_MIN(range->to_ns, DAY_NS);
	/* Across midnight. */
	if (range->to_ns + DAY_NS / 2 < range->from_ns)
		range->to_ns += DAY_NS;
	return true;
}

/*
 * What to add to the profile's time to get the clock's; it may wrap. A board may
 * learn the date during a run, so the date at the run's end counts.
 */
static uint64_t offset_of(const struct tp_profile_run *run, enum clock clock)
{
	return run->zero_ns +
	       (clock == OF_BOOT ? 0 : run->end_wall_ns - run->end_ns);
}

static struct tp_range shifted(struct tp_range range, uint64_t by_ns)
{
	return (struct tp_range){ range.from_ns + by_ns, range.to_ns + by_ns };
}

static bool agree(uint64_t a, uint64_t b)
{
	return TP_MIN(a - b, b - a) <= SAME_CLOCK_NS;
}

struct finding {
	struct tp_range range; /* in the profile's time */
	uint64_t offset_ns;
	uint64_t day_ns;
	bool is_ambiguous;
};

static void find_in_run(struct finding *finding, const struct asked *asked,
			const struct tp_profile_run *run, uint64_t day_ns)
{
	uint64_t offset_ns = offset_of(run, asked->clock);
	struct tp_range part =
		tp_range_clip(shifted(asked->range, day_ns),
			      shifted(tp_run_range(run), offset_ns));

	if (!tp_range_length(part))
		return;
	part = shifted(part, -offset_ns);
	if (!tp_range_length(finding->range))
		*finding = (struct finding){ part, offset_ns, day_ns, false };
	finding->is_ambiguous |= day_ns != finding->day_ns ||
				 !agree(offset_ns, finding->offset_ns);
	finding->range.from_ns = TP_MIN(finding->range.from_ns, part.from_ns);
	finding->range.to_ns = TP_MAX(finding->range.to_ns, part.to_ns);
}

static struct finding find(const struct asked *asked,
			   const struct tp_profile *profile)
{
	struct finding finding = { 0 };

	tp_vec_for_each(run, &profile->runs) {
		uint64_t last = 0, day = 0;

		if (asked->clock == OF_ANY_DAY) {
			last = run->end_wall_ns / DAY_NS;
			/* A range across midnight starts the day before. */
			day = last - TP_MIN(last, tp_range_length(tp_run_range(
							  run)) / DAY_NS +
							  2);
		}
		for (; day <= last; day++)
			find_in_run(&finding, asked, run, day * DAY_NS);
	}
	/* Each input's time starts at zero, so another's may lie in that range. */
	tp_vec_for_each(run, &profile->runs)
		finding.is_ambiguous |=
			tp_range_length(tp_range_clip(finding.range,
						      tp_run_range(run))) &&
			!agree(offset_of(run, asked->clock), finding.offset_ns);
	return finding;
}

static int set_from_board(struct tp_filter *filter, const char *range,
			  const struct asked *asked,
			  const struct tp_profile *profile,
			  struct tp_error *error)
{
	struct finding finding = find(asked, profile);

	if (!tp_range_length(finding.range))
		return tp_fail(
			error, -ERANGE,
			"nothing was recorded at '%s'%s; 'tickprof export --format samples' shows the board's clocks",
			range, asked->clock == OF_BOOT ? "" : " UTC");
	if (finding.is_ambiguous)
		return tp_fail(
			error, -EINVAL,
			"'%s' is not one stretch of this profile, which has several days, boots or inputs; give a date, and one input",
			range);
	filter->from_ns = finding.range.from_ns;
	filter->to_ns = finding.range.to_ns;
	return 0;
}

int tp_filter_set_time(struct tp_filter *filter, const char *range,
		       const struct tp_profile *profile, struct tp_error *error)
{
	struct asked asked;

	if (!parse(range, &asked))
		return tp_fail(
			error, -EINVAL,
			"'%s' is not a time range; write it like 1.5s-3s, 10s-, -500ms, monotonic:81.5-83 or 12:30:01-12:30:04",
			range);
	if (!tp_range_length(asked.range))
		return tp_fail(
			error, -EINVAL,
			"the time range '%s' is empty; its end must follow its start",
			range);
	if (asked.clock != OF_PROFILE)
		return profile ? set_from_board(filter, range, &asked, profile,
						error) :
				 0;
	filter->from_ns = asked.range.from_ns;
	filter->to_ns = asked.range.to_ns == UINT64_MAX ? 0 : asked.range.to_ns;
	return 0;
}
