/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The books of a profile: what was taken, stored, lost and rotated out, and
 * when. A reader keeps them for what it reads, and the daemon for what it holds.
 *
 * Each segment's header says how many samples its session took before it. So
 * the segments at hand show by themselves how much is missing between them.
 */
#ifndef TP_SAMPLEFILE_LEDGER_H
#define TP_SAMPLEFILE_LEDGER_H

#include "lib/samplefile/reader.h"

struct tp_segment_books {
	struct tp_past past; /* for format 1.0, a run stands for a session */
	uint32_t last_position; /* of the segments that were merged into it */
	uint32_t boot; /* a hash of the boot id */
	uint32_t method; /* a hash of the settings that samples depend on */
	uint32_t nr_events;
	uint64_t run_id;
	uint64_t start_ns;
	uint64_t end_ns;
	uint64_t slice_ns;
	uint32_t nr_cpus;
	uint32_t flags; /* TP_SEGMENT_* */
	bool headless;
	bool marks_stops; /* its writer was new enough to set TP_TOTALS_STOPPED */
	bool closed; /* its last record was a closing one */
	struct tp_totals totals; /* the latest */
	uint64_t read; /* samples, up to those totals */
	uint64_t read_since;
	uint64_t undefined_since;
	uint64_t placed; /* of the lost samples, those that are in a gap */
	uint64_t damage_placed;
	/* Taken by the segments just before it whose headers are damaged. */
	uint64_t headless_before;
};

struct tp_noted_gap {
	struct tp_gap gap;
	size_t segment;
};

/* All zeroes is an empty one. Calls return 0 or -ENOMEM. */
struct tp_ledger {
	bool trusts_totals; /* take the totals as true, and read no sums */
	TP_VEC(struct tp_segment_books) segments; /* in order of arrival */
	TP_VEC(struct tp_noted_gap) gaps; /* those inside segments */
	uint64_t earlier_damage; /* in all segments but the last */
	/* Room to sort the segments in, so that an account cannot fail. */
	TP_VEC(const struct tp_segment_books *) sorted;
};

/* Where a segment lies in its session, in any version of the format. */
struct tp_past tp_segment_past(const struct tp_segment *segment);

/* Opens the books of the next segment. NULL: its header was lost. */
int tp_ledger_segment(struct tp_ledger *ledger,
		      const struct tp_segment *segment);
/* The latest segment, to which the next three calls apply, or NULL. */
struct tp_segment_books *tp_ledger_last(const struct tp_ledger *ledger);
/* `defined`: all that the samples refer to is intact. */
void tp_ledger_sum(struct tp_ledger *ledger, const struct tp_sum *sum,
		   bool defined);
int tp_ledger_gap(struct tp_ledger *ledger, const struct tp_gap *gap);
int tp_ledger_totals(struct tp_ledger *ledger, const struct tp_totals *totals);

/* The oldest `count` segments have been rotated out. */
void tp_ledger_forget(struct tp_ledger *ledger, size_t count);
/* The latest segment was given up before any of it was stored. */
void tp_ledger_retract(struct tp_ledger *ledger);
/* Adds the books of the following segment, `next`, to `books`. */
void tp_books_append(struct tp_segment_books *books,
		     const struct tp_segment_books *next);
/* The segment after `index` has been merged into it. */
void tp_ledger_join(struct tp_ledger *ledger, size_t index);
/* The past of a segment that goes on with the session; zeroes if none can. */
struct tp_past tp_ledger_next_past(const struct tp_ledger *ledger);

/* The samples lost to damage inside segments. It is quicker than an account. */
uint64_t tp_ledger_damage(const struct tp_ledger *ledger);
void tp_ledger_account(const struct tp_ledger *ledger,
		       struct tp_account *account);
/* Appends the gaps, segment by segment. */
int tp_ledger_gaps(const struct tp_ledger *ledger, struct tp_gaps *gaps);
void tp_ledger_free(struct tp_ledger *ledger);

#endif
