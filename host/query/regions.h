/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which samples lie in which regions. */
#ifndef TP_QUERY_REGIONS_H
#define TP_QUERY_REGIONS_H

#include "host/query/range.h"

static inline struct tp_range
tp_region_range(const struct tp_profile_region *region)
{
	return (struct tp_range){ region->begin_ns, region->end_ns };
}

bool tp_region_is_named(const struct tp_region_choice *choice,
			const struct tp_profile_region *region);

static inline bool tp_region_is_long(const struct tp_region_choice *choice,
				     const struct tp_profile_region *region)
{
	return !choice->longer_than_ns ||
	       region->duration_ns > choice->longer_than_ns;
}

/* A row that was summed over a slice lies in none. */
bool tp_row_is_in_region(const struct tp_profile *profile,
			 const struct tp_profile_row *row,
			 const struct tp_profile_region *region);

struct tp_stretch {
	uint64_t owner; /* a run, and a thread or a process */
	struct tp_range range;
};

/* Sorted, and with no overlap among those of one owner. */
struct tp_stretches {
	TP_VEC(struct tp_stretch) list;
};

/* A choice of regions, applied to one profile. */
struct tp_region_matcher {
	struct tp_stretches wanted;
	struct tp_stretches unwanted; /* always by thread */
	bool by_process;
};

/* After any result, call tp_region_matcher_uninit(). */
int tp_region_matcher_init(struct tp_region_matcher *matcher,
			   const struct tp_profile *profile,
			   const struct tp_region_choice *choice);
bool tp_region_matcher_row(const struct tp_region_matcher *matcher,
			   const struct tp_profile *profile,
			   const struct tp_profile_row *row);
void tp_region_matcher_uninit(struct tp_region_matcher *matcher);

#endif
