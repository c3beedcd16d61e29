/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What `tickprof diff` hands to its table. */
#ifndef TICKPROF_DIFF_H
#define TICKPROF_DIFF_H

#include "lib/profile/diff.h"
#include "utils/tickprof/labels.h"

#define EXIT_REGRESSION 3

struct comparison {
	struct tp_diff diff;
	struct key_list keys;
	uint32_t measure;
	bool by_total;
	uint64_t threshold; /* of SHARE_SCALE */
	uint32_t limit; /* of rows; 0: none */
};

/* These return 0 or the status to exit with. */
int print_changes(const struct comparison *comparison,
		  const struct output *output);
/* Fails if the whole, or a row, grew by more than `limit` of the old whole. */
int judge_changes(const struct comparison *comparison, uint64_t limit);

void put_cost(struct tp_buffer *text, uint32_t measure, double cost);
/* "+12.5%", or "new" or "gone". */
void put_growth(struct tp_buffer *text, const struct tp_change *change);

#endif
