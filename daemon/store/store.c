// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdio.h>
#include <string.h>

#include "daemon/store/private.h"

void store_close(struct store *store)
{
	if (!store)
		return;
	if (store->ops->release)
		store->ops->release(store);
	tp_ledger_free(&store->ledger);
	free(store);
}

static void add_line(void *data, const char *line)
{
	struct tp_status *status = data;
	size_t used = strlen(status->gaps);

	snprintf(status->gaps + used, sizeof(status->gaps) - used, "%s\n",
		 line);
}

void store_describe(const struct store *store, const char *noun,
		    struct tp_status *status)
{
	const struct tp_log log = { .warn = add_line, .data = status };
	struct tp_gaps gaps = { 0 };
	struct tp_account account;

	status->size = store->size;
	status->cap = store->cap;
	tp_ledger_account(&store->ledger, &account);
	status->rotated_out = account.rotated_out;
	status->overrun = account.lost_by_cause[TP_LOSS_RING_FULL];
	status->kept = account.stored;
	status->retained = account.stored + account.lost;
	status->gaps[0] = 0;
	tp_ledger_gaps(&store->ledger, &gaps);
	tp_gaps_warn(&gaps, noun, &log);
	tp_vec_free(&gaps.list);
}

void store_describe_last_gap(const struct store *store, struct tp_error *error)
{
	size_t used = strlen(error->text);
	char text[TP_GAP_TEXT_SIZE];
	struct tp_gaps gaps = { 0 };

	if (!tp_ledger_gaps(&store->ledger, &gaps) && gaps.list.count)
		snprintf(error->text + used, sizeof(error->text) - used,
			 ". The profile is partial: %s",
			 tp_gap_describe(&gaps.list.items[gaps.list.count - 1],
					 text));
	tp_vec_free(&gaps.list);
}
