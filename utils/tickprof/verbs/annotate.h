/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the two views of `tickprof annotate` share. */
#ifndef TICKPROF_ANNOTATE_H
#define TICKPROF_ANNOTATE_H

#include "host/query/results/listing.h"
#include "utils/tickprof/input.h"
#include "utils/tickprof/views/output.h"

/* The columns of its sheet. */
enum {
	COLUMN_WEIGHT,
	COLUMN_SAMPLES,
	NR_COLUMNS
};

struct annotator {
	const struct input *input;
	struct output output;
	uint32_t around; /* how many lines to show on each side of a sample */
	struct tp_intern warned_of; /* source files */
	const struct tp_sheet_row *function; /* the one being listed */
};

/* Both return 0 or a negative errno: -ENODATA if there is nothing to show. */
int annotate_source(struct annotator *annotator);
int annotate_assembly(struct annotator *annotator);

/* An empty listing, whose margin gets the annotator as its data. */
struct tp_listing new_listing(struct annotator *annotator,
			      const struct tp_margin *margin);

#define SHARE_WIDTH 8
/* Prints `counts` as a share of the function's weight, or blanks if NULL. */
void print_share(const struct annotator *annotator, const uint64_t *counts);
/* Expands tabs, and replaces whatever could steer a terminal. */
void print_code(const struct annotator *annotator, const char *text);
/* Like tp_binary_source(), but warns once of a missing or edited file. */
const struct tp_source *find_source(struct annotator *annotator,
				    const char *file);

#endif
