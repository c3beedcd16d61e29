/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * In a comparison of totals, a change shows in the function that caused it and
 * again in each caller up to main(). This finds the callers that add nothing.
 */
#ifndef TP_QUERY_RESULTS_PASSING_H
#define TP_QUERY_RESULTS_PASSING_H

#include "host/query/results/diff.h"

/*
 * `table` is of the diff's tree. For each of its rows, this gives the row of the
 * callee whose total it only repeats, or TP_NONE. The caller frees the result.
 * NULL: out of memory.
 */
uint32_t *tp_find_passing_rows(const struct tp_diff *diff,
			       const struct tp_table *table);

#endif
