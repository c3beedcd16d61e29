// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickprof/views/grid.h"

#include <errno.h>

#define DEFAULT_ROWS 30U
#define MIN_ROWS 10U
/* A blank line, the titles, the count of hidden rows and the next prompt. */
#define OTHER_LINES 4U
#define GAP 2U
#define MIN_NAME_WIDTH 10U
/* Off a terminal nothing is cut, but one long name doesn't pad every row. */
#define MAX_PADDING 60U
#define HOT_PERCENT 10
#define WARM_PERCENT 2

void grid_column(struct grid *grid, enum column_kind kind, const char *title)
{
	if (!tp_vec_push(&grid->columns, (struct grid_column){ kind, 0 }))
		grid->text.failed = true;
	tp_put_text(grid_cell(grid, STYLE_BOLD), title);
}

struct tp_buffer *grid_cell(struct grid *grid, enum style style)
{
	tp_put_u8(&grid->text, 0);
	if (!tp_vec_push(&grid->cells,
			 (struct grid_cell){ grid->text.size, style }))
		grid->text.failed = true;
	return &grid->text;
}

void grid_percent(struct grid *grid, uint64_t part, uint64_t whole)
{
	double share = percent_of(part, whole);
	enum style style = part ? STYLE_PLAIN : STYLE_DIM;

	if (share >= WARM_PERCENT)
		style = share >= HOT_PERCENT ? STYLE_RED : STYLE_YELLOW;
	tp_put_format(grid_cell(grid, style), "%.2f%%", share);
}

static const char *text_of(const struct grid *grid, size_t cell)
{
	return (const char *)grid->text.data + grid->cells.items[cell].offset;
}

static unsigned int measure(struct grid *grid)
{
	unsigned int total = 0;

	for (size_t i = 0; i < grid->cells.count; i++) {
		struct grid_column *column =
			&grid->columns.items[i % grid->columns.count];
		unsigned int width = text_width(text_of(grid, i));

		column->width = TP_MAX(column->width, width);
	}
	tp_vec_for_each(column, &grid->columns)
		total += column->width + GAP;
	return total - GAP;
}

static struct grid_column *column_to_cut(const struct grid *grid)
{
	struct grid_column *best = NULL;
	unsigned int best_claim = 0;

	tp_vec_for_each(column, &grid->columns) {
		unsigned int claim =
			column->width * (column->kind == COLUMN_NAME ? 3 : 1);

		if (column->kind != COLUMN_NUMBER &&
		    column->width > MIN_NAME_WIDTH && claim > best_claim) {
			best = column;
			best_claim = claim;
		}
	}
	return best;
}

static void fit(struct grid *grid, unsigned int room)
{
	unsigned int total = measure(grid);

	for (; room && total > room; total--) {
		struct grid_column *column = column_to_cut(grid);

		if (!column)
			break;
		column->width--;
	}
}

/* 0: any width will do. */
static unsigned int room_of(const struct output *output)
{
	return output->whole_names ? 0 : output->width;
}

static void print_cell(const struct grid *grid, size_t cell,
		       const struct output *output)
{
	size_t index = cell % grid->columns.count;
	const struct grid_column *column = &grid->columns.items[index];
	enum style style = grid->cells.items[cell].style;
	bool last = index + 1 == grid->columns.count;
	const char *text = text_of(grid, cell);
	unsigned int width = column->width, needed = text_width(text);

	if (index && (*text || !last))
		fprintf(output->file, "%*s", GAP, "");
	if (column->kind == COLUMN_NUMBER) {
		fprintf(output->file, "%*s", (int)(width - needed), "");
		width = needed;
	} else if (!room_of(output)) {
		width = TP_MAX(TP_MIN(width, MAX_PADDING), needed);
	}
	if (style != STYLE_PLAIN)
		output_style(output, style);
	output_field(output, text, width, !last);
	if (style != STYLE_PLAIN)
		output_style(output, STYLE_PLAIN);
	if (last)
		fputc('\n', output->file);
}

int grid_print(struct grid *grid, const struct output *output)
{
	int status = 0;

	tp_put_u8(&grid->text, 0);
	if (grid->text.failed) {
		status = fail_errno(-ENOMEM);
	} else if (grid->columns.count) {
		fit(grid, room_of(output));
		for (size_t i = 0; i < grid->cells.count; i++)
			print_cell(grid, i, output);
	}
	tp_vec_free(&grid->columns);
	tp_vec_free(&grid->cells);
	tp_buffer_free(&grid->text);
	return status;
}

const char *options_for_all_rows(bool has_threshold, bool has_limit)
{
	if (!has_threshold)
		return "--limit 0";
	return has_limit ? "--threshold 0 --limit 0" : "--threshold 0";
}

uint32_t rows_that_fit(const struct output *output, unsigned int used)
{
	if (!output->height)
		return DEFAULT_ROWS;
	used += OTHER_LINES;
	return output->height > used + MIN_ROWS ? output->height - used :
						  MIN_ROWS;
}
