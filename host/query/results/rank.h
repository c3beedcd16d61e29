/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The heaviest rows of a query's table. Many groups times many places can make
 * tens of millions of rows, so the others are counted but never held together.
 */
#ifndef TP_QUERY_RESULTS_RANK_H
#define TP_QUERY_RESULTS_RANK_H

#include "host/query/tree.h"

struct tp_ranked_row {
	uint64_t self; /* these two are in the first measure */
	uint64_t total;
	uint64_t order; /* among equals: by group, and then callers first */
	uint32_t group;
	uint32_t place; /* TP_NONE when the query had no key of a frame */
	uint64_t *weights; /* its self in each measure */
};

/* Set the first three fields and zero the rest. */
struct tp_ranking {
	bool by_total; /* otherwise by self */
	uint64_t cutoff; /* lighter rows are left out */
	uint32_t limit; /* of rows; 0: none */
	TP_VEC(struct tp_ranked_row) rows; /* the heaviest first */
	uint64_t nr_all_rows; /* these two include the rows left out */
	uint64_t all_self;
};

/* `tree` was built from `query`. After any result, call tp_ranking_uninit(). */
int tp_rank_rows(struct tp_ranking *ranking, const struct tp_tree *tree,
		 const struct tp_query *query);
void tp_ranking_uninit(struct tp_ranking *ranking);

/* For qsort(): the order of the rows unless `by_total` is set. */
int tp_compare_by_self(const void *left, const void *right);

#endif
