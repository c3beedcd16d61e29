/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A table of text whose columns fit their contents, and the terminal. Declare
 * the columns, then add cells row by row. All zeroes is an empty one.
 */
#ifndef TICKPROF_GRID_H
#define TICKPROF_GRID_H

#include "lib/base/buffer.h"
#include "lib/base/vec.h"
#include "utils/tickprof/views/output.h"

enum column_kind {
	COLUMN_NUMBER, /* right-aligned, and never cut */
	COLUMN_NAME, /* left-aligned, and cut if the terminal is narrow */
	COLUMN_MAIN_NAME, /* the same, but the last to be cut */
};

struct grid_column {
	enum column_kind kind;
	unsigned int width;
};

struct grid_cell {
	size_t offset;
	enum style style;
};

struct grid {
	TP_VEC(struct grid_column) columns;
	TP_VEC(struct grid_cell) cells; /* the titles first */
	struct tp_buffer text;
};

void grid_column(struct grid *grid, enum column_kind kind, const char *title);
/* Starts a cell, whose text is whatever is put into the buffer. */
struct tp_buffer *grid_cell(struct grid *grid, enum style style);
void grid_percent(struct grid *grid, uint64_t part, uint64_t whole);
/* Prints and frees it. Returns 0 or the status to exit with. */
int grid_print(struct grid *grid, const struct output *output);

/* The options that show every row, when some are hidden. */
const char *options_for_all_rows(bool has_threshold, bool has_limit);
/* How many rows to show by default, under a header of `used` lines. */
uint32_t rows_that_fit(const struct output *output, unsigned int used);

#endif
