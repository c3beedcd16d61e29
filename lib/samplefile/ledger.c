// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/samplefile/ledger.h"

#include <errno.h>

static void add_loss(struct tp_account *account, enum tp_loss cause,
		     uint64_t count)
{
	account->lost_by_cause[cause] += count;
	account->lost += count;
}

static void add_books(struct tp_account *account, uint64_t *headless_stored,
		      const struct tp_segment_books *books)
{
	const struct tp_totals *totals = &books->totals;
	uint64_t duration_ns = books->end_ns - books->start_ns;
	uint64_t stored = books->read + books->read_since;

	if (!books->open)
		return;
	account->nr_segments++;
	account->duration_ns += duration_ns;
	account->cpu_time_ns += duration_ns * books->nr_cpus;
	account->taken +=
		totals->taken + books->read_since + books->undefined_since;
	account->stored += stored;
	for (enum tp_loss cause = 0; cause < TP_NR_LOSSES; cause++)
		add_loss(account, cause, totals->lost[cause]);
	add_loss(account, TP_LOSS_DAMAGE, books->undefined_since);
	if (totals->stored > books->read)
		add_loss(account, TP_LOSS_DAMAGE, totals->stored - books->read);
	if (books->headless)
		*headless_stored += stored;
}

static int note_run(struct tp_ledger *ledger, const struct tp_segment *segment)
{
	uint32_t run, unused;
	int added;

	if (!tp_vec_extend(&ledger->runs, ledger->run_ids.keys.count + 1))
		return -ENOMEM;
	added = tp_keys_add(&ledger->run_ids, segment->run_id, &run);
	if (added < 0)
		return added;
	if (added || segment->index < ledger->runs.items[run].first_index)
		ledger->runs.items[run] = (struct tp_run_past){
			.first_index = segment->index,
			.stored = segment->earlier_stored,
			.lost = segment->earlier_lost,
		};
	added = tp_keys_add(&ledger->segment_ids,
			    tp_key_pair(run, segment->index), &unused);
	return added < 0 ? added : !added;
}

int tp_ledger_segment(struct tp_ledger *ledger,
		      const struct tp_segment *segment)
{
	add_books(&ledger->past, &ledger->headless_stored, &ledger->current);
	ledger->current = (struct tp_segment_books){
		.open = true,
		.headless = !segment,
		.nr_cpus = segment ? segment->nr_cpus : 0,
		.start_ns = segment ? segment->start_ns : 0,
		.end_ns = segment ? segment->start_ns : 0,
	};
	return segment ? note_run(ledger, segment) : 0;
}

static void note_time(struct tp_segment_books *books, uint64_t time_ns)
{
	if (books->headless && !books->end_ns)
		books->start_ns = time_ns;
	books->end_ns = TP_MAX(books->end_ns, time_ns);
}

void tp_ledger_sum(struct tp_ledger *ledger, const struct tp_sum *sum,
		   bool defined)
{
	note_time(&ledger->current, sum->time_ns);
	if (defined)
		ledger->current.read_since += sum->count;
	else
		ledger->current.undefined_since += sum->count;
}

void tp_ledger_totals(struct tp_ledger *ledger, const struct tp_totals *totals)
{
	struct tp_segment_books *books = &ledger->current;

	note_time(books, totals->time_ns);
	books->totals = *totals;
	books->read += books->read_since;
	books->read_since = 0;
	books->undefined_since = 0;
}

void tp_ledger_account(const struct tp_ledger *ledger,
		       struct tp_account *account)
{
	uint64_t headless_stored = ledger->headless_stored;
	uint64_t earlier = 0;

	*account = ledger->past;
	add_books(account, &headless_stored, &ledger->current);
	tp_vec_for_each(run, &ledger->runs) {
		earlier += run->stored;
		account->taken += run->lost;
		add_loss(account, TP_LOSS_OTHER, run->lost);
	}
	/* A segment that lost its header looks missing to those after it. */
	account->rotated_out = earlier - TP_MIN(earlier, headless_stored);
	account->taken += account->rotated_out;
	account->nr_runs = (uint32_t)ledger->run_ids.keys.count;
}

void tp_ledger_free(struct tp_ledger *ledger)
{
	tp_keys_free(&ledger->run_ids);
	tp_vec_free(&ledger->runs);
	tp_keys_free(&ledger->segment_ids);
}

const char *tp_loss_name(enum tp_loss loss)
{
	static const char *const names[TP_NR_LOSSES] = {
		[TP_LOSS_RING_FULL] = "ring_full",
		[TP_LOSS_NO_REGS] = "no_registers",
		[TP_LOSS_BAD_RECORD] = "bad_record",
		[TP_LOSS_WRITER] = "writer",
		[TP_LOSS_OTHER] = "other",
		[TP_LOSS_DAMAGE] = "file_damage",
	};

	return names[loss];
}
