// SPDX-License-Identifier: GPL-2.0-or-later
/* Works out from a ledger what a profile holds, and where its gaps are. */
#include <errno.h>

#include "lib/samplefile/private.h"

/* By session, then by position, and the fullest copy of a segment last. */
static int compare_books(const void *left, const void *right)
{
	const struct tp_segment_books *a = *(const void *const *)left;
	const struct tp_segment_books *b = *(const void *const *)right;

	if (a->past.session_id != b->past.session_id)
		return TP_COMPARE(a->past.session_id, b->past.session_id);
	if (a->last_position != b->last_position)
		return TP_COMPARE(a->last_position, b->last_position);
	return TP_COMPARE(tp_books_taken(a), tp_books_taken(b)) ?:
		       TP_COMPARE(a, b);
}

static const struct tp_segment_books **
sort_segments(const struct tp_ledger *ledger)
{
	const struct tp_segment_books **sorted = ledger->sorted.items;
	size_t count = ledger->segments.count;

	for (size_t i = 0; i < count; i++)
		sorted[i] = &ledger->segments.items[i];
	if (count)
		qsort(sorted, count, sizeof(*sorted), compare_books);
	return sorted;
}

/* A segment, and those next to it in its session, which may be NULL. */
struct neighbours {
	const struct tp_segment_books *before;
	const struct tp_segment_books *books;
	const struct tp_segment_books *after;
};

static bool share_a_session(const struct tp_segment_books *a,
			    const struct tp_segment_books *b)
{
	return !a->headless && !b->headless &&
	       a->past.session_id == b->past.session_id;
}

static struct neighbours neighbours_of(const struct tp_segment_books **sorted,
				       size_t count, size_t i)
{
	struct neighbours near = { .books = sorted[i] };

	if (i && share_a_session(sorted[i - 1], sorted[i]))
		near.before = sorted[i - 1];
	if (i + 1 < count && share_a_session(sorted[i], sorted[i + 1]))
		near.after = sorted[i + 1];
	return near;
}

/* The samples taken just before this segment that no segment at hand holds. */
static struct tp_gap gap_before(const struct neighbours *near)
{
	const struct tp_segment_books *books = near->books;
	const struct tp_segment_books *before = near->before;
	struct tp_past known =
		before ? tp_past_after(before) : (struct tp_past){ 0 };
	struct tp_gap gap = {
		.kind = TP_GAP_ROTATED,
		.flags = TP_GAP_EMPTY,
		.samples = tp_excess(books->past.taken,
				     known.taken + books->headless_before),
		.start_ns = books->start_ns - tp_excess(books->past.duration_ns,
							known.duration_ns),
		.end_ns = books->start_ns,
	};

	if (!before)
		return gap;
	if (before->boot == books->boot && before->end_ns <= books->start_ns)
		gap.start_ns = before->end_ns;
	/* No segment is missing, so the one before has lost its end. */
	if (known.position == books->past.position)
		gap.kind = TP_GAP_DAMAGED;
	return gap;
}

/* Whether recording went on past this segment, and the sequel is missing. */
static bool lacks_its_end(const struct neighbours *near)
{
	const struct tp_segment_books *books = near->books;
	uint32_t flags = books->totals.flags;

	if (!near->after)
		return !books->closed || flags & TP_TOTALS_CONTINUED;
	/* The next header tells how much is missing. */
	if (near->after->run_id == books->run_id ||
	    near->after->past.position != books->last_position + 1)
		return false;
	return !books->closed ||
	       (books->marks_stops && !(flags & TP_TOTALS_STOPPED));
}

static void add_loss(struct tp_account *account, enum tp_loss cause,
		     uint64_t count)
{
	account->lost_by_cause[cause] += count;
	account->lost += count;
}

static void add_books(struct tp_account *account,
		      const struct tp_segment_books *books)
{
	uint64_t duration_ns = tp_books_duration(books);

	account->nr_segments++;
	account->nr_runs += books->totals.nr_pauses;
	account->duration_ns += duration_ns;
	account->cpu_time_ns += duration_ns * books->nr_cpus;
	account->cost_ns += books->totals.cost_ns;
	account->costed_ns += books->totals.cost_ns ? duration_ns : 0;
	account->taken += tp_books_taken(books);
	account->stored += books->read + books->read_since;
	for (enum tp_loss cause = 0; cause < TP_NR_LOSSES; cause++)
		add_loss(account, cause, books->totals.lost[cause]);
	add_loss(account, TP_LOSS_DAMAGE, tp_books_damage(books));
}

void tp_ledger_account(const struct tp_ledger *ledger,
		       struct tp_account *account)
{
	const struct tp_segment_books **sorted = sort_segments(ledger);
	size_t count = ledger->segments.count;

	*account = (struct tp_account){ 0 };
	for (size_t i = 0; i < count; i++) {
		struct neighbours near = neighbours_of(sorted, count, i);
		struct tp_gap gap = gap_before(&near);

		add_books(account, near.books);
		account->taken += gap.samples;
		if (gap.kind == TP_GAP_ROTATED)
			account->rotated_out += gap.samples;
		else
			add_loss(account, TP_LOSS_DAMAGE, gap.samples);
		if (!near.books->headless &&
		    (!near.before || near.before->run_id != near.books->run_id))
			account->nr_runs++;
	}
}

/* The profile's time starts at zero, and after a reboot goes on from there. */
struct time_line {
	const struct tp_segment_books *last; /* that has a header */
	uint64_t zero_ns;
};

static void advance(struct time_line *line,
		    const struct tp_segment_books *books)
{
	const struct tp_segment_books *last = line->last;

	if (last && books->headless)
		return;
	if (!last)
		line->zero_ns = books->start_ns;
	else if (!last->headless && last->run_id != books->run_id &&
		 (last->boot != books->boot ||
		  last->start_ns > books->start_ns))
		line->zero_ns =
			books->start_ns - (last->end_ns - line->zero_ns);
	line->last = books;
}

static bool list_gap(struct tp_gaps *gaps, const struct time_line *line,
		     struct tp_gap gap)
{
	gap.run_id = line->last->run_id;
	gap.zero_ns = line->zero_ns;
	return tp_vec_push(&gaps->list, gap);
}

static struct tp_gap open_end(const struct tp_segment_books *books)
{
	return (struct tp_gap){
		.kind = TP_GAP_UNCLOSED,
		.flags = TP_GAP_EMPTY | TP_GAP_OPEN_END,
		.samples = books->undefined_since,
		.start_ns = books->end_ns,
		.end_ns = books->end_ns,
	};
}

/* A gap with an open end lasts only until another run begins. */
static void end_open_gaps(struct tp_gaps *gaps, const struct time_line *line)
{
	uint64_t now_ns = line->last->start_ns - line->zero_ns;

	tp_vec_for_each(gap, &gaps->list) {
		if (!(gap->flags & TP_GAP_OPEN_END) ||
		    gap->run_id == line->last->run_id ||
		    (int64_t)(gap->zero_ns + now_ns - gap->start_ns) < 0)
			continue;
		gap->flags ^= TP_GAP_OPEN_END | TP_GAP_UNTIL_NEXT_RUN;
		gap->end_ns = gap->zero_ns + now_ns;
	}
}

int tp_ledger_gaps(const struct tp_ledger *ledger, struct tp_gaps *gaps)
{
	const struct tp_segment_books **sorted = sort_segments(ledger);
	size_t count = ledger->segments.count, next_noted = 0;
	struct time_line line = { 0 };
	bool fits = true;

	for (size_t i = 0; i < count; i++) {
		const struct tp_segment_books *books =
			&ledger->segments.items[i];
		size_t place = tp_bisect(
			at, count, compare_books(&sorted[at], &books) < 0);
		struct neighbours near = neighbours_of(sorted, count, place);
		struct tp_gap before = gap_before(&near);

		advance(&line, books);
		end_open_gaps(gaps, &line);
		if (before.samples)
			fits &= list_gap(gaps, &line, before);
		for (; next_noted < ledger->gaps.count &&
		       ledger->gaps.items[next_noted].segment == i;
		     next_noted++)
			fits &= list_gap(gaps, &line,
					 ledger->gaps.items[next_noted].gap);
		if (lacks_its_end(&near))
			fits &= list_gap(gaps, &line, open_end(books));
	}
	return fits ? 0 : -ENOMEM;
}
