/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where each row of a profile went in a tree, and what it weighed. */
#ifndef TICKPROF_PAGE_SAMPLES_H
#define TICKPROF_PAGE_SAMPLES_H

#include "host/query/tree.h"

struct page_samples {
	const struct tp_profile *profile; /* NULL: the members have no rows */
	uint32_t nr_measures;
	TP_VEC(struct tp_member) list;
	TP_VEC(uint64_t) weights; /* nr_measures for each member */
};

/* Has `query`, whose measures are settled, fill `samples` when it runs. */
void page_samples_ask(struct page_samples *samples, struct tp_query *query,
		      const struct tp_profile *profile);
/* For a diff's tree, which has no rows: a sample for each node's own weight. */
int page_samples_of_nodes(struct page_samples *samples,
			  const struct tp_tree *tree);
void page_samples_uninit(struct page_samples *samples);

static inline const uint64_t *sample_weights(const struct page_samples *samples,
					     size_t index)
{
	return &samples->weights.items[index * samples->nr_measures];
}

/* These two need samples that have rows. */
static inline const struct tp_profile_row *
sample_row(const struct page_samples *samples, size_t index)
{
	return &samples->profile->rows.items[samples->list.items[index].row];
}

static inline const struct tp_origin *
sample_origin(const struct page_samples *samples, size_t index)
{
	return &samples->profile->origins
			.items[sample_row(samples, index)->origin];
}

#endif
