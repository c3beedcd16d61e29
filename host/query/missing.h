/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a profile lacks, and which of its totals are only estimates. */
#ifndef TP_QUERY_MISSING_H
#define TP_QUERY_MISSING_H

#include "host/query/range.h"

/* The part of a gap that lies in the profile's time; it may have no length. */
struct tp_range tp_gap_range(const struct tp_gap *gap);
/*
 * Whether the gap overlaps the filter's time range. If there is no range, every
 * gap counts, even one before the profile's start.
 */
bool tp_gap_concerns(const struct tp_gap *gap, const struct tp_filter *filter);

struct tp_missing {
	uint64_t samples; /* at most */
	bool unbounded; /* nobody counted some of them */
};

/* What is missing from the filter's time range, or else from the profile. */
struct tp_missing tp_profile_missing(const struct tp_profile *profile,
				     const struct tp_filter *filter);

/*
 * Why an event's total is an estimate, or NULL if it is the counter's own.
 * `filter` may be NULL.
 */
const char *tp_event_why_estimated(const struct tp_profile *profile,
				   uint32_t event,
				   const struct tp_filter *filter);

#endif
