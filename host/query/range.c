// SPDX-License-Identifier: GPL-2.0-or-later
#include "host/query/range.h"

static const struct tp_range no_range = { UINT64_MAX, 0 };

static void widen(struct tp_range *range, struct tp_range part)
{
	range->from_ns = TP_MIN(range->from_ns, part.from_ns);
	range->to_ns = TP_MAX(range->to_ns, part.to_ns);
}

struct tp_range tp_run_range(const struct tp_profile_run *run)
{
	return (struct tp_range){ run->settings.start_ns - run->zero_ns,
				  run->end_ns - run->zero_ns };
}

struct tp_range tp_profile_range(const struct tp_profile *profile)
{
	struct tp_range whole = no_range;

	tp_vec_for_each(run, &profile->runs)
		widen(&whole, tp_run_range(run));
	return profile->runs.count ? whole : (struct tp_range){ 0 };
}

/* Slices are aligned on the board's clock, not on the profile's. */
struct tp_range tp_row_range(const struct tp_profile *profile,
			     const struct tp_profile_row *row)
{
	const struct tp_origin *origin = &profile->origins.items[row->origin];
	const struct tp_profile_run *run = &profile->runs.items[origin->run];
	const struct tp_slicing *slicing =
		&profile->slicings.items[origin->slicing];
	uint64_t end_ns = slicing->end_ns ? slicing->end_ns : run->end_ns;
	uint64_t start_ns = row->time_ns + run->zero_ns, length_ns = 1;

	if (slicing->slice_ns)
		length_ns = slicing->slice_ns - start_ns % slicing->slice_ns;
	/* A file that was cut short may not say when its last slice ended. */
	if (end_ns > start_ns)
		length_ns = TP_MIN(length_ns, end_ns - start_ns);
	return (struct tp_range){ row->time_ns, row->time_ns + length_ns };
}

bool tp_row_overlaps(const struct tp_profile *profile,
		     const struct tp_profile_row *row, struct tp_range range)
{
	if (row->time_ns >= range.from_ns)
		return row->time_ns < range.to_ns;
	return tp_row_range(profile, row).to_ns > range.from_ns;
}

struct tp_range tp_profile_covered(const struct tp_profile *profile,
				   const struct tp_filter *filter)
{
	struct tp_range asked = tp_filter_range(filter), covered = no_range;

	tp_vec_for_each(run, &profile->runs) {
		struct tp_range part = tp_range_clip(asked, tp_run_range(run));

		if (tp_range_length(part))
			widen(&covered, part);
	}
	tp_vec_for_each(row, &profile->rows)
		if (tp_row_overlaps(profile, row, asked))
			widen(&covered, tp_row_range(profile, row));
	return covered;
}
