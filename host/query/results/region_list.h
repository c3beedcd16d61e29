/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The regions that a filter concerns, by name. */
#ifndef TP_QUERY_REGION_LIST_H
#define TP_QUERY_REGION_LIST_H

#include "host/query/regions.h"

/* All the regions of one name. */
struct tp_region_kind {
	const struct tp_profile_region *regions; /* the shortest first */
	size_t count;
	size_t nr_long; /* by the filter's threshold; they are the last */
	uint64_t total_ns;
};

struct tp_region_list {
	TP_VEC(struct tp_profile_region) regions;
	TP_VEC(struct tp_region_kind) kinds; /* the most time first */
};

/*
 * Takes those of the filter's names, however short, that overlap its range and are
 * in its threads. After any result, call tp_region_list_uninit().
 */
int tp_region_list_build(struct tp_region_list *list,
			 struct tp_profile *profile,
			 const struct tp_filter *filter);
void tp_region_list_uninit(struct tp_region_list *list);

/* The least duration that so many percent of them do not exceed. */
static inline uint64_t tp_region_percentile(const struct tp_region_kind *kind,
					    unsigned int percent)
{
	return kind->regions[(kind->count * percent + 99) / 100 - 1]
		.duration_ns;
}

#endif
