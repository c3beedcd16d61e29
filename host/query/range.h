/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Stretches of the profile's time. Samples are stored summed over slices, so a
 * time range can only choose whole slices: all those that overlap it.
 */
#ifndef TP_QUERY_RANGE_H
#define TP_QUERY_RANGE_H

#include "host/query/filter.h"

struct tp_range {
	uint64_t from_ns;
	uint64_t to_ns; /* exclusive */
};

static inline uint64_t tp_range_length(struct tp_range range)
{
	return range.to_ns > range.from_ns ? range.to_ns - range.from_ns : 0;
}

/* The part that both share. Its length is 0 if there is none. */
static inline struct tp_range tp_range_clip(struct tp_range a,
					    struct tp_range b)
{
	return (struct tp_range){ TP_MAX(a.from_ns, b.from_ns),
				  TP_MIN(a.to_ns, b.to_ns) };
}

static inline bool tp_filter_has_range(const struct tp_filter *filter)
{
	return filter->from_ns || filter->to_ns;
}

/* The range that was asked for; all of time if none was. */
static inline struct tp_range tp_filter_range(const struct tp_filter *filter)
{
	return (struct tp_range){ filter->from_ns,
				  filter->to_ns ? filter->to_ns : UINT64_MAX };
}

struct tp_range tp_run_range(const struct tp_profile_run *run);
/* From the start of the first run to the end of the last. */
struct tp_range tp_profile_range(const struct tp_profile *profile);
/* When the row's samples may have been taken. It is never empty. */
struct tp_range tp_row_range(const struct tp_profile *profile,
			     const struct tp_profile_row *row);
bool tp_row_overlaps(const struct tp_profile *profile,
		     const struct tp_profile_row *row, struct tp_range range);

/*
 * What the filter's range really covers: it grows to whole slices, and shrinks
 * to the time that was recorded. Its length is 0 if nothing was.
 */
struct tp_range tp_profile_covered(const struct tp_profile *profile,
				   const struct tp_filter *filter);

#endif
