/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What `tickprof diff` hands to its table and its verdict. */
#ifndef TICKPROF_DIFF_H
#define TICKPROF_DIFF_H

#include "host/query/results/diff.h"
#include "utils/tickprof/views/labels.h"

#define EXIT_REGRESSION 3

struct comparison {
	struct tp_diff diff;
	struct key_list keys;
	uint32_t measure;
	bool by_total;
	bool folds; /* callers that only pass a total on get no row */
	const char *doubt; /* why costs are not fully known, or NULL */
	bool shares_only; /* too much of them is unknown */
	uint64_t threshold; /* of SHARE_SCALE */
	uint32_t limit; /* of rows; 0: none */
};

static inline struct tp_change change_of(const struct comparison *comparison,
					 const struct tp_table_row *row)
{
	return tp_diff_change(&comparison->diff,
			      comparison->by_total ? row->total : row->self);
}

/* Sets `doubt`, `shares_only` and the diff's `unknown` from what each side lacks. */
void bound_comparison(struct comparison *comparison,
		      const struct tp_profile *const profiles[2],
		      const struct tp_filter *const filters[2]);

/* These return 0 or the status to exit with. */
int print_changes(const struct comparison *comparison,
		  const struct output *output);
/*
 * Fails if the whole, or a row, grew by more than `limit` of the old whole, or
 * if so much is missing that one may have.
 */
int judge_changes(const struct comparison *comparison, uint64_t limit);

void put_cost(struct tp_buffer *text, uint32_t measure, double cost);
/* "+12.5%", or "new" or "gone". */
void put_growth(struct tp_buffer *text, const struct tp_change *change);

#endif
