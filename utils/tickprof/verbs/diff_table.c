// SPDX-License-Identifier: GPL-2.0-or-later
#include <math.h>

#include "utils/common/message.h"
#include "utils/tickprof/cmdline.h"
#include "utils/tickprof/diff.h"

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

static struct tp_change change_of(const struct comparison *comparison,
				  const struct tp_table_row *row)
{
	return tp_diff_change(&comparison->diff,
			      comparison->by_total ? row->total : row->self);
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

static void add_row(struct grid *grid, const struct comparison *comparison,
		    const struct tp_table_row *row)
{
	struct tp_change change = change_of(comparison, row);
	double old = 100 * change.share[TP_DIFF_OLD];
	double new = 100 * change.share[TP_DIFF_NEW];
	struct tp_buffer *text;

	tp_put_format(grid_cell(grid, STYLE_PLAIN), "%.2f%%", old);
	tp_put_format(grid_cell(grid, STYLE_PLAIN), "%.2f%%", new);
	tp_put_format(
		grid_cell(grid, style_of(new - old, change.share_is_noise)),
		"%+.2f%s", new - old, change.share_is_noise ? NOISE_MARK : " ");
	put_cost(grid_cell(grid, STYLE_PLAIN), comparison->measure,
		 change.cost[TP_DIFF_OLD]);
	put_cost(grid_cell(grid, STYLE_PLAIN), comparison->measure,
		 change.cost[TP_DIFF_NEW]);
	text = grid_cell(grid, style_of(growth(&change), change.cost_is_noise));
	put_growth(text, &change);
	tp_put_text(text, change.cost_is_noise ? NOISE_MARK : " ");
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
	grid_column(grid, COLUMN_NUMBER, "Old ");
	tp_put_text(&grid->text, measure);
	grid_column(grid, COLUMN_NUMBER, "New ");
	tp_put_text(&grid->text, measure);
	grid_column(grid, COLUMN_NUMBER, "Change ");
	grid_key_columns(grid, &comparison->keys);
}

int print_changes(const struct comparison *comparison,
		  const struct output *output)
{
	size_t shown = 0, hidden = 0;
	struct grid grid = { 0 };
	struct tp_table table;
	int status;

	grid.text.failed = tp_table_build(&table, &comparison->diff.tree);
	if (table.rows.count)
		qsort_r(table.rows.items, table.rows.count,
			sizeof(*table.rows.items), compare_changes,
			(void *)comparison);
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
	if (hidden)
		fprintf(output->file, "... and %zu more; --%s 0 shows all. ",
			hidden, comparison->threshold ? "threshold" : "limit");
	fputs(NOISE_MARK " sampling noise could explain it", output->file);
	output_style(output, STYLE_PLAIN);
	fputc('\n', output->file);
	return status;
}

static double real_growth(const struct tp_change *change)
{
	return change->cost_is_noise ? 0 : growth(change);
}

int judge_changes(const struct comparison *comparison, uint64_t limit)
{
	const struct tp_tree *tree = &comparison->diff.tree;
	struct tp_change whole = tp_diff_change(&comparison->diff, tree->sum);
	const struct tp_table_row *culprit = NULL;
	double worst = 0, allowed;
	struct tp_buffer name = { 0 };
	struct tp_table table;
	int err = tp_table_build(&table, tree);

	allowed = whole.cost[TP_DIFF_OLD] * (double)limit / SHARE_SCALE;
	tp_vec_for_each(row, &table.rows) {
		struct tp_change change = change_of(comparison, row);

		if (real_growth(&change) > fmax(worst, allowed)) {
			worst = real_growth(&change);
			culprit = row;
		}
	}
	if (culprit)
		put_label(&name, tree,
			  comparison->keys.keys[comparison->keys.count - 1],
			  culprit->group, culprit->place);
	else
		worst = real_growth(&whole);
	if (!err && worst > allowed)
		print_error(
			"%s grew by %.1f%% of the old total, and --fail-above allows %g%%",
			culprit ? tp_buffer_string(&name) : "the total",
			100 * worst / whole.cost[TP_DIFF_OLD],
			100.0 * (double)limit / SHARE_SCALE);
	tp_buffer_free(&name);
	tp_table_uninit(&table);
	if (err)
		return fail_errno(err);
	return worst > allowed ? EXIT_REGRESSION : 0;
}
