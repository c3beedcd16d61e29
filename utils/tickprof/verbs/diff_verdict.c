// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Whether the two sides' costs can be compared, and the verdict of --fail-above.
 * Samples that are missing could have been taken anywhere, so they put a bound
 * on each row's error. A verdict stands only if it holds throughout that bound.
 */
#include <math.h>

#include "host/query/missing.h"
#include "utils/common/message.h"
#include "utils/tickprof/input.h"
#include "utils/tickprof/verbs/diff.h"

/* With more than this part of a side's cost unknown, only shares are compared. */
#define MAX_UNKNOWN_SHARE 0.1

static const char *const partial_reasons[2] = {
	[TP_DIFF_NEW] = "the new side is partial",
	[TP_DIFF_OLD] = "the old side is partial",
};

/* How many times longer whole slices made the side's time range. */
static double stretch_of(const struct tp_profile *profile,
			 const struct tp_filter *filter)
{
	struct tp_range covered;
	uint64_t wanted_ns;

	if (!tp_filter_has_range(filter))
		return 1;
	covered = tp_profile_covered(profile, filter);
	wanted_ns = tp_range_length(
		tp_range_clip(covered, tp_filter_range(filter)));
	return (double)tp_range_length(covered) / (double)TP_MAX(wanted_ns, 1);
}

/*
 * Time starts at the oldest sample that remains, so no range overlaps what was
 * rotated out before it. But between two inputs, a range that runs to the end
 * stands for "the rest of the run", and its length then depends on that loss.
 */
static struct tp_missing missing_from(const struct tp_profile *profile,
				      const struct tp_filter *filter,
				      bool two_inputs)
{
	struct tp_missing missing = tp_profile_missing(profile, filter);

	if (!two_inputs ||
	    tp_filter_range(filter).to_ns <= tp_profile_range(profile).to_ns)
		return missing;
	tp_vec_for_each(gap, &profile->gaps.list)
		if (gap->kind == TP_GAP_ROTATED &&
		    !tp_gap_concerns(gap, filter) && !tp_gap_range(gap).to_ns)
			missing.samples += gap->samples;
	return missing;
}

static void bound_side(struct comparison *comparison, uint32_t side,
		       struct tp_missing missing, double shortfall)
{
	struct tp_diff *diff = &comparison->diff;
	double samples = (double)diff->tree.sum[TP_DIFF_NEW_SAMPLES + side];
	double share = (double)missing.samples / fmax(samples, 1);

	if (missing.samples || missing.unbounded)
		comparison->doubt =
			comparison->doubt == partial_reasons[!side] ?
				"both sides are partial" :
				partial_reasons[side];
	else if (shortfall > 0 && !comparison->doubt)
		comparison->doubt =
			"whole slices make the two time ranges unequal";
	share += shortfall;
	diff->unknown[side] = share * (double)diff->tree.sum[side];
	comparison->shares_only |=
		missing.unbounded || share > MAX_UNKNOWN_SHARE;
}

void bound_comparison(struct comparison *comparison,
		      const struct tp_profile *const profiles[2],
		      const struct tp_filter *const filters[2])
{
	struct tp_diff *diff = &comparison->diff;
	double stretch[2];

	for (uint32_t side = 0; side < 2; side++)
		stretch[side] = stretch_of(profiles[side], filters[side]);
	for (uint32_t side = 0; side < 2; side++)
		bound_side(comparison, side,
			   missing_from(profiles[side], filters[side],
					profiles[0] != profiles[1]),
			   fmax(stretch[!side] / stretch[side] - 1, 0));
	if (!comparison->shares_only)
		return;
	/* Then costs are shares, and rows are put in order by those. */
	for (uint32_t side = 0; side < 2; side++) {
		diff->work[side] = (double)diff->tree.sum[side];
		diff->unknown[side] = 0;
	}
}

struct verdict {
	double allowed;
	double worst; /* the largest growth that is certain, if it is too large */
	const struct tp_table_row *culprit; /* NULL: the total */
	bool undecided; /* what is missing could hide too large a growth */
};

static void judge(struct verdict *verdict, const struct tp_change *change,
		  const struct tp_table_row *row)
{
	double growth = change->cost[TP_DIFF_NEW] - change->cost[TP_DIFF_OLD];
	double least = growth - change->unknown[TP_DIFF_OLD];
	double most = growth + change->unknown[TP_DIFF_NEW];
	double bar = fmax(verdict->allowed, change->cost_noise);

	if (least > fmax(bar, verdict->worst)) {
		verdict->worst = least;
		verdict->culprit = row;
	}
	verdict->undecided |= most > bar;
}

static int refuse_verdict(const struct comparison *comparison, const char *why)
{
	return print_failure(
		"--fail-above cannot pass: %s, %s; record again, or compare time ranges that are whole with --old-time and --new-time",
		comparison->doubt, why);
}

static int announce(const struct comparison *comparison,
		    const struct verdict *verdict, double old_cost,
		    uint64_t limit)
{
	struct tp_buffer name = { 0 };

	if (verdict->culprit)
		put_label(&name, &comparison->diff.tree,
			  comparison->keys.keys[comparison->keys.count - 1],
			  verdict->culprit->group, verdict->culprit->place);
	else
		tp_put_text(&name, "the total");
	print_error(
		"%s grew by %s%.1f%% of the old total, and --fail-above allows %g%%",
		tp_buffer_string(&name), comparison->doubt ? "at least " : "",
		100 * verdict->worst / old_cost,
		100.0 * (double)limit / SHARE_SCALE);
	tp_buffer_free(&name);
	return EXIT_REGRESSION;
}

int judge_changes(const struct comparison *comparison, uint64_t limit)
{
	static const uint64_t no_weights[TP_DIFF_NR_MEASURES];
	const struct tp_diff *diff = &comparison->diff;
	struct tp_change whole = tp_diff_change(diff, diff->tree.sum);
	/* Missing samples may belong to a function that neither side has. */
	struct tp_change unseen = tp_diff_change(diff, no_weights);
	double old_cost = whole.cost[TP_DIFF_OLD];
	struct verdict verdict = {
		.allowed = old_cost * (double)limit / SHARE_SCALE,
	};
	struct tp_table table;
	int status = 0, err;

	if (comparison->shares_only)
		return refuse_verdict(comparison,
				      "so the costs cannot be compared");
	err = tp_table_build(&table, &diff->tree);
	tp_vec_for_each(row, &table.rows) {
		struct tp_change change = change_of(comparison, row);

		judge(&verdict, &change, row);
	}
	if (!verdict.culprit)
		judge(&verdict, &whole, NULL);
	judge(&verdict, &unseen, NULL);
	if (err)
		status = fail_errno(err);
	else if (verdict.worst > 0)
		status = announce(comparison, &verdict, old_cost, limit);
	else if (verdict.undecided)
		status = refuse_verdict(
			comparison,
			"by enough to hide a growth above the limit");
	tp_table_uninit(&table);
	return status;
}
