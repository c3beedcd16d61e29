// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <math.h>

#include "host/query/results/passing.h"
#include "utils/tickprof/input.h"
#include "utils/tickprof/verbs/diff.h"

#define NOISE_MARK "~"

void put_cost(struct tp_buffer *text, uint32_t measure, double cost)
{
	char number[NUMBER_SIZE];

	if (measure == TP_MEASURE_TIME)
		tp_put_text(text, format_duration(number, cost));
	else if (cost < 1000)
		tp_put_format(text, "%.4g", cost);
	else
		tp_put_text(text,
			    format_count(number,
					 (uint64_t)fmin(cost + 0.5, 0x1p63)));
}

void put_growth(struct tp_buffer *text, const struct tp_change *change)
{
	double old = change->cost[TP_DIFF_OLD], new = change->cost[TP_DIFF_NEW];

	if (old > 0 && new > 0)
		tp_put_format(text, "%+.1f%%", 100 * (new - old) / old);
	else if (old > 0 || new > 0)
		tp_put_text(text, new > 0 ? "new" : "gone");
	else
		tp_put_text(text, "-");
}

static double growth(const struct tp_change *change)
{
	return change->cost[TP_DIFF_NEW] - change->cost[TP_DIFF_OLD];
}

/* Real changes first, and of those the largest. */
static int compare_changes(const void *left, const void *right, void *data)
{
	const struct tp_table_row *first = left, *second = right;
	struct tp_change a = change_of(data, first),
			 b = change_of(data, second);
	bool a_noise = a.cost_is_noise && a.share_is_noise;
	bool b_noise = b.cost_is_noise && b.share_is_noise;

	if (a_noise != b_noise)
		return a_noise - b_noise;
	if (fabs(growth(&a)) != fabs(growth(&b)))
		return TP_COMPARE(fabs(growth(&b)), fabs(growth(&a)));
	if (a.cost[TP_DIFF_NEW] != b.cost[TP_DIFF_NEW])
		return TP_COMPARE(b.cost[TP_DIFF_NEW], a.cost[TP_DIFF_NEW]);
	return TP_COMPARE(first->self, second->self);
}

static enum style style_of(double rise, bool noise)
{
	if (noise)
		return STYLE_DIM;
	return rise > 0 ? STYLE_RED : STYLE_GREEN;
}

static void add_costs(struct grid *grid, uint32_t measure,
		      const struct tp_change *change)
{
	struct tp_buffer *text;

	put_cost(grid_cell(grid, STYLE_PLAIN), measure,
		 change->cost[TP_DIFF_OLD]);
	put_cost(grid_cell(grid, STYLE_PLAIN), measure,
		 change->cost[TP_DIFF_NEW]);
	text = grid_cell(grid, style_of(growth(change), change->cost_is_noise));
	put_growth(text, change);
	tp_put_text(text, change->cost_is_noise ? NOISE_MARK : " ");
}

static void add_row(struct grid *grid, const struct comparison *comparison,
		    const struct tp_table_row *row)
{
	struct tp_change change = change_of(comparison, row);
	double old = 100 * change.share[TP_DIFF_OLD];
	double new = 100 * change.share[TP_DIFF_NEW];

	tp_put_format(grid_cell(grid, STYLE_PLAIN), "%.2f%%", old);
	tp_put_format(grid_cell(grid, STYLE_PLAIN), "%.2f%%", new);
	tp_put_format(
		grid_cell(grid, style_of(new - old, change.share_is_noise)),
		"%+.2f%s", new - old, change.share_is_noise ? NOISE_MARK : " ");
	if (!comparison->shares_only)
		add_costs(grid, comparison->measure, &change);
	grid_key_cells(grid, &comparison->keys, &comparison->diff.tree,
		       row->group, row->place);
}

static void add_titles(struct grid *grid, const struct comparison *comparison)
{
	const char *measure = tp_profile_measure_name(
		comparison->diff.tree.profile, comparison->measure);

	grid_column(grid, COLUMN_NUMBER, "Old");
	grid_column(grid, COLUMN_NUMBER, "New");
	grid_column(grid, COLUMN_NUMBER, "Points ");
	if (!comparison->shares_only) {
		grid_column(grid, COLUMN_NUMBER, "Old ");
		tp_put_text(&grid->text, measure);
		grid_column(grid, COLUMN_NUMBER, "New ");
		tp_put_text(&grid->text, measure);
		grid_column(grid, COLUMN_NUMBER, "Change ");
	}
	grid_key_columns(grid, &comparison->keys);
}

/* Takes out the callers that only pass through. Returns how many, or -ENOMEM. */
static int fold_rows(struct tp_table *table, const struct tp_diff *diff)
{
	uint32_t *passes_to = tp_find_passing_rows(diff, table);
	size_t count = table->rows.count;

	if (!passes_to)
		return -ENOMEM;
	table->rows.count = 0;
	for (size_t i = 0; i < count; i++)
		if (passes_to[i] == TP_NONE)
			table->rows.items[table->rows.count++] =
				table->rows.items[i];
	free(passes_to);
	return (int)(count - table->rows.count);
}

int print_changes(const struct comparison *comparison,
		  const struct output *output)
{
	size_t shown = 0, hidden = 0;
	struct grid grid = { 0 };
	struct tp_table table;
	int status, folded = 0;

	grid.text.failed = tp_table_build(&table, &comparison->diff.tree);
	if (comparison->folds && !grid.text.failed)
		folded = fold_rows(&table, &comparison->diff);
	grid.text.failed |= folded < 0;
	tp_vec_sort_with(&table.rows, compare_changes, (void *)comparison);
	add_titles(&grid, comparison);
	tp_vec_for_each(row, &table.rows) {
		struct tp_change change = change_of(comparison, row);
		double share = fmax(change.share[0], change.share[1]);

		if (share == 0)
			continue;
		if (share * SHARE_SCALE < (double)comparison->threshold ||
		    (comparison->limit && shown == comparison->limit)) {
			hidden++;
			continue;
		}
		add_row(&grid, comparison, row);
		shown++;
	}
	tp_table_uninit(&table);
	status = grid_print(&grid, output);
	output_style(output, STYLE_DIM);
	if (folded > 0)
		fprintf(output->file,
			"Left out: %d caller%s through; --no-fold shows all.\n",
			folded,
			folded == 1 ? " that only passes" : "s that only pass");
	if (hidden)
		fprintf(output->file, "... and %zu more; %s shows all. ",
			hidden,
			options_for_all_rows(comparison->threshold,
					     comparison->limit));
	fprintf(output->file, NOISE_MARK " sampling noise%s could explain it",
		comparison->doubt && !comparison->shares_only ?
			" or what is missing" :
			"");
	output_style(output, STYLE_PLAIN);
	fputc('\n', output->file);
	return status;
}
