// SPDX-License-Identifier: GPL-2.0-or-later
#include "host/query/results/passing.h"

#include <errno.h>
#include <string.h>

#include "host/query/private.h"

/* Even a function that only calls another is sampled now and then. */
#define MAX_OWN_PERCENT 1

/* Whether the call is all of the row's total, but for a steady trifle. */
static bool accounts_for(const struct tp_diff *diff,
			 const struct tp_table_row *call,
			 const struct tp_table_row *row)
{
	uint64_t rest[TP_DIFF_NR_MEASURES];

	for (size_t i = 0; i < TP_DIFF_NR_MEASURES; i++) {
		rest[i] = row->total[i] - call->total[i];
		if (rest[i] > row->total[i] / (100 / MAX_OWN_PERCENT))
			return false;
	}
	return tp_diff_change(diff, rest).cost_is_noise;
}

/* The rows get ids in their own order, so an id is an index. */
static int index_rows(struct tp_keys *ids, const struct tp_table *table)
{
	uint32_t id;

	tp_vec_for_each(row, &table->rows)
		if (tp_keys_add(ids, tp_key_pair(row->group, row->place), &id) <
		    0)
			return -ENOMEM;
	return 0;
}

/* Whether a chain of rows, each passing to the next, leads from one to the other. */
static bool leads_to(const uint32_t *passes_to, uint32_t from, uint32_t to)
{
	while (from != TP_NONE && from != to)
		from = passes_to[from];
	return from == to;
}

/*
 * The callee must have no other caller either. Otherwise the caller's row tells
 * something new: whose calls of that callee have changed.
 */
static void link_rows(uint32_t *passes_to, const struct tp_diff *diff,
		      const struct tp_table *table,
		      const struct tp_table *calls, const struct tp_keys *ids)
{
	const struct tp_table_row *rows = table->rows.items;

	memset(passes_to, 0xff, table->rows.count * sizeof(*passes_to));
	tp_vec_for_each(call, &calls->rows) {
		uint32_t caller = tp_keys_find(
			ids, tp_key_pair(call->group, call->caller));
		uint32_t callee = tp_keys_find(
			ids, tp_key_pair(call->group, call->place));

		/* Of functions that call each other in a ring, one must stay. */
		if (accounts_for(diff, call, &rows[caller]) &&
		    accounts_for(diff, call, &rows[callee]) &&
		    !leads_to(passes_to, callee, caller))
			passes_to[caller] = callee;
	}
}

uint32_t *tp_find_passing_rows(const struct tp_diff *diff,
			       const struct tp_table *table)
{
	uint32_t *passes_to = NULL;
	struct tp_keys ids = { 0 };
	struct tp_table calls;

	if (!tp_table_of_calls(&calls, &diff->tree) && !index_rows(&ids, table))
		passes_to = tp_new_array(table->rows.count, sizeof(*passes_to));
	if (passes_to)
		link_rows(passes_to, diff, table, &calls, &ids);
	tp_table_uninit(&calls);
	tp_keys_free(&ids);
	return passes_to;
}
