// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickprof/views/caveats.h"

#include "utils/common/message.h"
#include "utils/tickprof/views/output.h"

static void warn_of_losses(const struct tp_account *account,
			   const struct tp_log *log)
{
	struct tp_buffer causes = { 0 };
	char number[NUMBER_SIZE];

	for (unsigned int i = 0; i < TP_NR_LOSSES; i++)
		if (account->lost_by_cause[i])
			tp_put_format(
				&causes, "%s %s %s", causes.size ? "," : ":",
				format_count(number, account->lost_by_cause[i]),
				tp_loss_name(i));
	tp_warn(log, "%.1f%% of samples were lost%s",
		percent_of(account->lost, account->lost + account->stored),
		tp_buffer_string(&causes));
	tp_buffer_free(&causes);
}

void warn_if_partial(const struct tp_profile *profile, const char *name,
		     const struct tp_log *log)
{
	tp_gaps_warn(&profile->gaps, name, log);
	if (profile->account.lost)
		warn_of_losses(&profile->account, log);
}

static void put_range(struct tp_buffer *text, struct tp_range range)
{
	char from[NUMBER_SIZE], to[NUMBER_SIZE];

	tp_put_format(text, "%s to %s", format_moment(from, range.from_ns),
		      format_moment(to, range.to_ns));
}

/* A gap that took all the samples of `range`, or NULL. */
static const struct tp_gap *find_gap_around(const struct tp_profile *profile,
					    struct tp_range range)
{
	tp_vec_for_each(gap, &profile->gaps.list) {
		struct tp_range extent = tp_gap_range(gap);

		if (gap->flags & TP_GAP_EMPTY &&
		    extent.from_ns <= range.from_ns &&
		    extent.to_ns >= range.to_ns)
			return gap;
	}
	return NULL;
}

/* `range` overlaps no run, and has one on each side. */
static struct tp_range find_pause_around(const struct tp_profile *profile,
					 struct tp_range range)
{
	struct tp_range pause = { 0, UINT64_MAX };

	tp_vec_for_each(run, &profile->runs) {
		struct tp_range recorded = tp_run_range(run);

		if (recorded.to_ns <= range.from_ns)
			pause.from_ns = TP_MAX(pause.from_ns, recorded.to_ns);
		else
			pause.to_ns = TP_MIN(pause.to_ns, recorded.from_ns);
	}
	return pause;
}

static bool holds_samples(const struct tp_profile *profile,
			  struct tp_range range)
{
	tp_vec_for_each(row, &profile->rows)
		if (tp_row_overlaps(profile, row, range))
			return true;
	return false;
}

bool put_why_range_is_empty(struct tp_buffer *text,
			    const struct tp_profile *profile,
			    const struct tp_filter *filter)
{
	struct tp_range asked = tp_filter_range(filter);
	uint64_t end_ns = tp_profile_range(profile).to_ns;
	char words[TP_GAP_TEXT_SIZE];
	const struct tp_gap *gap;

	if (!tp_filter_has_range(filter) || !profile->rows.count ||
	    holds_samples(profile, asked))
		return false;
	/* A range that runs past the end asks for no more than there is. */
	asked.to_ns = TP_MIN(asked.to_ns, TP_MAX(end_ns, asked.from_ns + 1));
	gap = find_gap_around(profile, asked);
	if (gap) {
		tp_put_format(text, "the time range lies in a gap, with %s",
			      tp_gap_describe(gap, words));
	} else if (asked.from_ns >= end_ns) {
		tp_put_format(text,
			      "the time range starts after the profile's %s",
			      format_duration(words, (double)end_ns));
	} else if (!tp_range_length(tp_profile_covered(profile, filter))) {
		tp_put_text(
			text,
			"the time range lies between two runs: nothing was recorded from ");
		put_range(text, find_pause_around(profile, asked));
	} else {
		tp_put_text(text, "none is stored from ");
		put_range(text, asked);
	}
	return true;
}

void put_coverage(struct tp_buffer *text, const struct tp_profile *profile,
		  const struct tp_filter *filter)
{
	struct tp_range covered = tp_profile_covered(profile, filter);
	struct tp_range asked = tp_filter_range(filter);
	struct tp_missing missing = tp_profile_missing(profile, filter);
	struct tp_buffer why = { 0 };

	if (put_why_range_is_empty(&why, profile, filter) ||
	    !tp_range_length(covered)) {
		tp_put_format(text, "covers no samples%s%s",
			      why.size ? ": " : "", tp_buffer_string(&why));
		tp_buffer_free(&why);
		return;
	}
	tp_put_text(text, "covers ");
	put_range(text, covered);
	if (covered.from_ns < asked.from_ns || covered.to_ns > asked.to_ns)
		tp_put_text(text, ", as samples are stored in whole slices");
	if (filter->to_ns > tp_profile_range(profile).to_ns)
		tp_put_text(text, "; the profile ends there");
	if (missing.samples || missing.unbounded)
		tp_put_text(text, "; samples are missing from that range");
}

void print_caveats(const struct tp_profile *profile, const char *name,
		   const struct tp_filter *filter, uint32_t measure)
{
	struct tp_buffer text = { 0 };
	const char *why = NULL;

	warn_if_partial(profile, name, &stderr_log);
	if (tp_filter_has_range(filter)) {
		put_coverage(&text, profile, filter);
		print_note("--time %s", tp_buffer_string(&text));
		tp_buffer_free(&text);
	}
	if (measure >= TP_MEASURE_EVENT)
		why = tp_event_why_estimated(
			profile, measure - TP_MEASURE_EVENT, filter);
	if (why)
		print_note("the total of %s is an estimate: %s",
			   tp_profile_measure_name(profile, measure), why);
}
