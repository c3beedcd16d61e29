/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The reader's books: what was taken, stored, lost and rotated out. */
#ifndef TP_SAMPLEFILE_LEDGER_H
#define TP_SAMPLEFILE_LEDGER_H

#include "lib/base/intern.h"
#include "lib/samplefile/reader.h"

/* What came before the earliest segment that we have of one run. */
struct tp_run_past {
	uint32_t first_index;
	uint64_t stored;
	uint64_t lost;
};

struct tp_segment_books {
	bool open;
	bool headless;
	uint32_t nr_cpus;
	uint64_t start_ns;
	uint64_t end_ns;
	struct tp_totals totals; /* the latest */
	uint64_t read; /* samples, up to those totals */
	uint64_t read_since;
	uint64_t undefined_since;
};

struct tp_ledger {
	struct tp_account past; /* the segments before the open one */
	uint64_t headless_stored;
	struct tp_segment_books current;
	struct tp_keys run_ids;
	TP_VEC(struct tp_run_past) runs;
	struct tp_keys segment_ids;
};

/* NULL: the header was lost. Returns 1 if this segment was read before. */
int tp_ledger_segment(struct tp_ledger *ledger,
		      const struct tp_segment *segment);
/* `defined`: all that the samples refer to is intact. */
void tp_ledger_sum(struct tp_ledger *ledger, const struct tp_sum *sum,
		   bool defined);
void tp_ledger_totals(struct tp_ledger *ledger, const struct tp_totals *totals);
void tp_ledger_account(const struct tp_ledger *ledger,
		       struct tp_account *account);
void tp_ledger_free(struct tp_ledger *ledger);

#endif
