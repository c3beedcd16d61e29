// SPDX-License-Identifier: GPL-2.0-or-later
#include "host/query/missing.h"

static uint64_t profile_time(const struct tp_gap *gap, uint64_t board_ns)
{
	int64_t ns = (int64_t)(board_ns - gap->zero_ns);

	return ns > 0 ? (uint64_t)ns : 0;
}

struct tp_range tp_gap_range(const struct tp_gap *gap)
{
	return (struct tp_range){
		.from_ns = profile_time(gap, gap->start_ns),
		.to_ns = gap->flags & TP_GAP_OPEN_END ?
				 UINT64_MAX :
				 profile_time(gap, gap->end_ns),
	};
}

bool tp_gap_concerns(const struct tp_gap *gap, const struct tp_filter *filter)
{
	struct tp_range asked = tp_filter_range(filter);
	struct tp_range range = tp_gap_range(gap);

	if (!tp_filter_has_range(filter))
		return true;
	/* A single lost sample may be placed at an instant. */
	if (!tp_range_length(range) && gap->kind != TP_GAP_ROTATED)
		range.to_ns = range.from_ns + 1;
	return tp_range_length(tp_range_clip(asked, range));
}

struct tp_missing tp_profile_missing(const struct tp_profile *profile,
				     const struct tp_filter *filter)
{
	struct tp_missing missing = { 0 };

	tp_vec_for_each(gap, &profile->gaps.list) {
		if (!tp_gap_concerns(gap, filter))
			continue;
		missing.samples += gap->samples;
		missing.unbounded |=
			!gap->samples ||
			gap->flags & (TP_GAP_OPEN_END | TP_GAP_UNTIL_NEXT_RUN);
	}
	/* OProfile counted its losses, but did not say when they were. */
	if (!tp_filter_has_range(filter))
		missing.samples =
			TP_MAX(missing.samples, profile->account.lost);
	return missing;
}

const char *tp_event_why_estimated(const struct tp_profile *profile,
				   uint32_t event,
				   const struct tp_filter *filter)
{
	if (profile->lacks_stacks)
		return "OProfile took one sample for each so many events";
	tp_vec_for_each(run, &profile->runs)
		if (run->full[event] &&
		    !(run->settings.flags & TP_SEGMENT_SYSTEM_WIDE))
			return "the counter counts for every task, and samples decide the chosen tasks' part";
	if (filter && (filter->rules.count || tp_filter_has_range(filter) ||
		       tp_filter_has_regions(filter)))
		return "samples decide the part that the filters keep";
	if (profile->events.items[event].recorded.flags &
	    (TP_EVENT_NO_KERNEL | TP_EVENT_NO_USER))
		return "on some CPUs, samples decide which events were in the chosen mode";
	if (profile->account.lost)
		return "lost samples may have taken their events with them";
	return NULL;
}
