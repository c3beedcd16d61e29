// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickprof/page/samples.h"

#include <errno.h>

static int add_sample(struct page_samples *samples, uint32_t row, uint32_t node,
		      const uint64_t *weights)
{
	for (uint32_t i = 0; i < samples->nr_measures; i++)
		if (!tp_vec_push(&samples->weights, weights[i]))
			return -ENOMEM;
	return tp_vec_push(&samples->list, (struct tp_member){ row, node }) ?
		       0 :
		       -ENOMEM;
}

static int visit_row(void *data, const struct tp_profile_row *row,
		     uint32_t node, const uint64_t *weights)
{
	struct page_samples *samples = data;

	return add_sample(samples,
			  (uint32_t)(row - samples->profile->rows.items), node,
			  weights);
}

void page_samples_ask(struct page_samples *samples, struct tp_query *query,
		      const struct tp_profile *profile)
{
	samples->profile = profile;
	samples->nr_measures = query->nr_measures;
	query->visit = visit_row;
	query->data = samples;
}

int page_samples_of_nodes(struct page_samples *samples,
			  const struct tp_tree *tree)
{
	int err = 0;

	samples->nr_measures = tree->nr_measures;
	for (uint32_t node = 0; !err && node < tp_tree_size(tree); node++)
		if (tp_node_has_self(tree, node))
			err = add_sample(samples, TP_NONE, node,
					 tp_node_self(tree, node));
	return err;
}

void page_samples_uninit(struct page_samples *samples)
{
	tp_vec_free(&samples->list);
	tp_vec_free(&samples->weights);
}
