/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The page's time: its bins, and the gaps and readings that lie along it. */
#ifndef TICKPROF_PAGE_TIMELINE_H
#define TICKPROF_PAGE_TIMELINE_H

#include "host/query/range.h"
#include "utils/common/json.h"

/*
 * A bin holds whole slices. Otherwise the lanes would show a beat that isn't
 * there, and a range would hold other samples than --time gives for it.
 */
struct bins {
	struct tp_range range;
	uint64_t slice_ns;
	uint64_t lead_ns; /* the first slice starts so long before the range */
	uint64_t slices_each;
	uint32_t count;
};

/* At most `limit` bins, which is at least one. */
struct bins bins_over(const struct tp_profile *profile, struct tp_range range,
		      uint32_t limit);

static inline uint32_t bin_at(const struct bins *bins, uint64_t time_ns)
{
	uint64_t slice = (time_ns - bins->range.from_ns + bins->lead_ns) /
			 bins->slice_ns;

	return (uint32_t)TP_MIN(slice / bins->slices_each, bins->count - 1);
}

/* Writes "timeline". */
int timeline_write(const struct tp_profile *profile, const struct bins *bins,
		   struct json *json);

#endif
