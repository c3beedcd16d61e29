// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/samplefile/ledger.h"

#include <errno.h>
#include <string.h>

#include "lib/samplefile/private.h"

/* Beyond this many gaps, a segment's further losses widen its last one. */
#define MAX_SEPARATE_GAPS 256

uint64_t tp_totals_lost(const struct tp_totals *totals)
{
	uint64_t lost = 0;

	for (enum tp_loss cause = 0; cause < TP_NR_LOSSES; cause++)
		lost += totals->lost[cause];
	return lost;
}

struct tp_past tp_segment_past(const struct tp_segment *segment)
{
	if (segment->past.session_id)
		return segment->past;
	return (struct tp_past){
		.session_id = segment->run_id,
		.position = segment->index,
		.taken = segment->earlier_stored + segment->earlier_lost,
	};
}

struct tp_segment_books *tp_ledger_last(const struct tp_ledger *ledger)
{
	size_t count = ledger->segments.count;

	return count ? &ledger->segments.items[count - 1] : NULL;
}

static uint32_t hash_method(const struct tp_segment *segment)
{
	const char *source = segment->source ?: "";
	const uint32_t settings[] = {
		segment->flags,	   segment->hz_asked,
		segment->depth,	   segment->period_ns,
		segment->separate, tp_hash_bytes(source, strlen(source)),
	};

	return tp_hash_bytes(settings, sizeof(settings));
}

int tp_ledger_segment(struct tp_ledger *ledger,
		      const struct tp_segment *segment)
{
	const struct tp_segment_books *last = tp_ledger_last(ledger);
	struct tp_segment_books books = { .headless = true };
	uint64_t damage = tp_ledger_damage(ledger);

	if (segment) {
		const char *boot_id = segment->boot_id ?: "";
		struct tp_past past = tp_segment_past(segment);

		books = (struct tp_segment_books){
			.past = past,
			.last_position = past.position + segment->nr_merged,
			.boot = tp_hash_bytes(boot_id, strlen(boot_id)),
			.method = hash_method(segment),
			.nr_events = segment->nr_events,
			.run_id = segment->run_id,
			.start_ns = segment->start_ns,
			.end_ns = segment->start_ns,
			.slice_ns = segment->slice_ns,
			.nr_cpus = segment->nr_cpus,
			.flags = segment->flags,
			.marks_stops = segment->past.session_id,
		};
	}
	if (last && last->headless)
		books.headless_before =
			last->headless_before + tp_books_taken(last);
	if (!tp_vec_reserve(&ledger->sorted, ledger->segments.count + 1) ||
	    !tp_vec_push(&ledger->segments, books))
		return -ENOMEM;
	ledger->earlier_damage = damage;
	return 0;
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
	struct tp_segment_books *books = tp_ledger_last(ledger);

	note_time(books, sum->time_ns);
	if (defined)
		books->read_since += sum->count;
	else
		books->undefined_since += sum->count;
}

/* The open segment's latest gap, if it is of that kind. */
static struct tp_gap *latest_gap(const struct tp_ledger *ledger, uint32_t kind)
{
	struct tp_noted_gap *noted;

	if (!ledger->gaps.count)
		return NULL;
	noted = &ledger->gaps.items[ledger->gaps.count - 1];
	if (noted->segment != ledger->segments.count - 1 ||
	    noted->gap.kind != kind)
		return NULL;
	return &noted->gap;
}

static int note_gap(struct tp_ledger *ledger, const struct tp_gap *gap)
{
	struct tp_noted_gap noted = { *gap, ledger->segments.count - 1 };
	struct tp_gap *latest = latest_gap(ledger, gap->kind);
	bool touches = latest && gap->start_ns <= latest->end_ns &&
		       !((gap->flags ^ latest->flags) & TP_GAP_EMPTY);

	noted.gap.end_ns = TP_MAX(gap->end_ns, gap->start_ns);
	if (!touches && (!latest || ledger->gaps.count < MAX_SEPARATE_GAPS))
		return tp_vec_push(&ledger->gaps, noted) ? 0 : -ENOMEM;
	/* An early end is stored at once, and again when its extent is known. */
	latest->flags &= touches ? gap->flags : 0;
	latest->samples += gap->samples;
	latest->start_ns = TP_MIN(latest->start_ns, gap->start_ns);
	latest->end_ns = TP_MAX(latest->end_ns, gap->end_ns);
	return 0;
}

int tp_ledger_gap(struct tp_ledger *ledger, const struct tp_gap *gap)
{
	tp_ledger_last(ledger)->placed += gap->samples;
	return note_gap(ledger, gap);
}

/* Gives missing samples that are in no gap yet one that spans the last flush. */
static int place_rest(struct tp_ledger *ledger, struct tp_gap gap,
		      uint64_t missing, uint64_t *placed)
{
	gap.samples = tp_excess(missing, *placed);
	*placed += gap.samples;
	return gap.samples ? note_gap(ledger, &gap) : 0;
}

int tp_ledger_totals(struct tp_ledger *ledger, const struct tp_totals *totals)
{
	struct tp_segment_books *books = tp_ledger_last(ledger);
	struct tp_gap gap = { .kind = TP_GAP_LOST, .end_ns = totals->time_ns };
	int err;

	note_time(books, totals->time_ns);
	gap.start_ns = TP_MAX(books->totals.time_ns, books->start_ns);
	books->totals = *totals;
	books->closed = totals->flags & TP_TOTALS_CLOSED;
	books->read = ledger->trusts_totals ? totals->stored :
					      books->read + books->read_since;
	books->read_since = 0;
	books->undefined_since = 0;
	err = place_rest(ledger, gap, tp_totals_lost(totals), &books->placed);
	gap.kind = TP_GAP_DAMAGED;
	return err   ?:
		       place_rest(ledger, gap, tp_books_damage(books),
				  &books->damage_placed);
}

static void remove_segments(struct tp_ledger *ledger, size_t first,
			    size_t count)
{
	struct tp_segment_books *books = ledger->segments.items + first;

	ledger->segments.count -= count;
	memmove(books, books + count,
		(ledger->segments.count - first) * sizeof(*books));
	tp_vec_for_each(noted, &ledger->gaps)
		if (noted->segment >= first)
			noted->segment -= count;
}

void tp_ledger_forget(struct tp_ledger *ledger, size_t count)
{
	size_t nr_kept = 0;

	if (!count)
		return;
	tp_vec_for_each(noted, &ledger->gaps)
		if (noted->segment >= count)
			ledger->gaps.items[nr_kept++] = *noted;
	ledger->gaps.count = nr_kept;
	remove_segments(ledger, 0, count);
	if (ledger->segments.count)
		ledger->segments.items[0].headless_before = 0;
}

void tp_ledger_retract(struct tp_ledger *ledger)
{
	size_t last = --ledger->segments.count;

	while (ledger->gaps.count &&
	       ledger->gaps.items[ledger->gaps.count - 1].segment == last)
		ledger->gaps.count--;
}

static void append_totals(struct tp_totals *totals,
			  const struct tp_totals *next)
{
	totals->time_ns = next->time_ns;
	totals->wall_ns = next->wall_ns;
	totals->flags = next->flags;
	totals->taken += next->taken;
	totals->stored += next->stored;
	totals->cost_ns += next->cost_ns;
	totals->nr_pauses += next->nr_pauses;
	totals->paused_ns += next->paused_ns;
	for (enum tp_loss cause = 0; cause < TP_NR_LOSSES; cause++)
		totals->lost[cause] += next->lost[cause];
}

void tp_books_append(struct tp_segment_books *books,
		     const struct tp_segment_books *next)
{
	if (books->run_id != next->run_id) {
		books->totals.nr_pauses++;
		books->totals.paused_ns +=
			tp_excess(next->start_ns, books->end_ns);
	}
	books->last_position = next->last_position;
	books->end_ns = next->end_ns;
	books->closed = next->closed;
	books->read += next->read;
	append_totals(&books->totals, &next->totals);
}

void tp_ledger_join(struct tp_ledger *ledger, size_t index)
{
	struct tp_segment_books *books = &ledger->segments.items[index];

	tp_books_append(books, books + 1);
	remove_segments(ledger, index + 1, 1);
}

struct tp_past tp_ledger_next_past(const struct tp_ledger *ledger)
{
	uint32_t nr_headless = 0;
	uint64_t headless_taken = 0;

	for (size_t i = ledger->segments.count; i--; nr_headless++) {
		const struct tp_segment_books *books =
			&ledger->segments.items[i];
		struct tp_past past = tp_past_after(books);

		past.position += nr_headless;
		past.taken += headless_taken;
		if (!books->headless)
			return past;
		headless_taken += tp_books_taken(books);
	}
	return (struct tp_past){ 0 };
}

uint64_t tp_ledger_damage(const struct tp_ledger *ledger)
{
	const struct tp_segment_books *last = tp_ledger_last(ledger);

	return ledger->earlier_damage + (last ? tp_books_damage(last) : 0);
}

void tp_ledger_free(struct tp_ledger *ledger)
{
	tp_vec_free(&ledger->segments);
	tp_vec_free(&ledger->gaps);
	tp_vec_free(&ledger->sorted);
	ledger->earlier_damage = 0;
}
