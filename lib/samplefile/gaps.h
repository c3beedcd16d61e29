/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What is missing from a profile, in the words that every command uses. */
#ifndef TP_SAMPLEFILE_GAPS_H
#define TP_SAMPLEFILE_GAPS_H

#include "lib/base/error.h"
#include "lib/base/vec.h"
#include "lib/samplefile/format.h"

#define TP_GAP_TEXT_SIZE 200

/* All zeroes is a whole profile. Free `list` with tp_vec_free(). */
struct tp_gaps {
	TP_VEC(struct tp_gap) list;
};

/* The cause of a loss, as warnings spell it. */
const char *tp_loss_name(enum tp_loss loss);
/* The same, as a key in JSON. */
const char *tp_loss_key(enum tp_loss loss);
/* For programs to read, such as "rotated_out". */
const char *tp_gap_kind_name(uint32_t kind);

/*
 * Returns `text`, such as "nothing from 2.1 s to 20.0 s: 17900 samples were
 * lost". Times count from the gap's zero_ns.
 */
const char *tp_gap_describe(const struct tp_gap *gap,
			    char text[TP_GAP_TEXT_SIZE]);

/*
 * Warns "NAME is partial: ..." of each gap. Of many small losses it describes
 * only the largest, and sums up the others.
 */
void tp_gaps_warn(const struct tp_gaps *gaps, const char *name,
		  const struct tp_log *log);

#endif
