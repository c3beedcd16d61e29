/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The page's regions and marks. Bins of time are too wide to choose a region by,
 * so each series notes which of the slowest regions its samples lie in.
 */
#ifndef TICKPROF_PAGE_REGIONS_H
#define TICKPROF_PAGE_REGIONS_H

#include "host/query/results/region_list.h"
#include "utils/common/json.h"
#include "utils/tickprof/views/facts.h"

/* One for each bit of a set. */
#define MAX_SLOW_REGIONS 30

/* All zeroes has none. */
struct page_regions {
	struct tp_region_list list;
	uint32_t nr_slow;
	const struct tp_profile_region *slow[MAX_SLOW_REGIONS];
};

/* After any result, call tp_region_list_uninit() on the list. */
int page_regions_gather(struct page_regions *regions,
			struct tp_profile *profile,
			const struct tp_filter *filter);
/* The set of slow regions that hold the row. */
uint32_t page_regions_around(const struct page_regions *regions,
			     const struct tp_profile *profile,
			     const struct tp_profile_row *row);
/* Writes "regions", "slowRegions" and "marks". */
void page_regions_write(const struct page_regions *regions,
			const struct tp_profile *profile, struct tp_range shown,
			struct json *json);
/* Says what that had no room for. */
void page_regions_add_notes(const struct page_regions *regions,
			    const struct tp_profile *profile,
			    struct tp_range shown, struct facts *facts);

#endif
