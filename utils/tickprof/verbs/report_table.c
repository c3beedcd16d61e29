// SPDX-License-Identifier: GPL-2.0-or-later
/* The flat view: a row for each value of the keys. */
#include <string.h>

#include "host/query/results/rank.h"
#include "utils/tickprof/verbs/report.h"

#define MAX_RATIOS TP_PROFILE_MAX_EVENTS

/* Of two columns of the query. */
struct ratio {
	uint32_t above;
	uint32_t below;
	bool ipc; /* otherwise, for each thousand */
};

struct columns {
	const struct report *report;
	unsigned int nr_ratios;
	struct ratio ratios[MAX_RATIOS];
	struct tp_buffer texts[2]; /* for comparing labels */
};

static uint32_t find_column(const struct report *report, const char *event)
{
	uint32_t measure = tp_profile_find_measure(report->tree.profile, event);

	for (uint32_t i = 0; i < report->query.nr_measures; i++)
		if (report->query.measures[i] == measure)
			return i;
	return TP_NONE;
}

/* Instructions per cycle, and other events per thousand of either. */
static void find_ratios(struct columns *columns)
{
	const struct tp_query *query = &columns->report->query;
	uint32_t cycles = find_column(columns->report, "cycles");
	uint32_t instructions = find_column(columns->report, "instructions");
	uint32_t base = instructions != TP_NONE ? instructions : cycles;

	if (cycles != TP_NONE && instructions != TP_NONE)
		columns->ratios[columns->nr_ratios++] =
			(struct ratio){ instructions, cycles, true };
	for (uint32_t i = 0; base != TP_NONE && i < query->nr_measures; i++)
		if (query->measures[i] >= TP_MEASURE_EVENT && i != cycles &&
		    i != instructions)
			columns->ratios[columns->nr_ratios++] =
				(struct ratio){ i, base, false };
}

static void add_titles(struct grid *grid, const struct columns *columns)
{
	const struct report *report = columns->report;
	const struct tp_profile *profile = report->tree.profile;
	const uint32_t *measures = report->query.measures;

	grid_column(grid, COLUMN_NUMBER, "Self");
	if (report->query.stacks)
		grid_column(grid, COLUMN_NUMBER, "Total");
	if (report->by_total) {
		grid_column(grid, COLUMN_NUMBER, "Total ");
		tp_put_text(&grid->text,
			    tp_profile_measure_name(profile, measures[0]));
		grid_column(grid, COLUMN_NUMBER, "Self ");
		tp_put_text(&grid->text,
			    tp_profile_measure_name(profile, measures[0]));
	}
	for (uint32_t i = report->by_total; i < report->query.nr_measures; i++)
		grid_column(grid, COLUMN_NUMBER,
			    measure_title(profile, measures[i]));
	for (unsigned int i = 0; i < columns->nr_ratios; i++) {
		const struct ratio *ratio = &columns->ratios[i];
		bool per_cycle = ratio->below == find_column(report, "cycles");

		grid_column(grid, COLUMN_NUMBER,
			    ratio->ipc ? "IPC" :
					 measure_title(profile,
						       measures[ratio->above]));
		if (!ratio->ipc)
			tp_put_text(&grid->text,
				    per_cycle ? "/kcyc" : "/kinsn");
	}
	grid_key_columns(grid, &report->keys);
}

static void add_row(struct grid *grid, const struct columns *columns,
		    const struct tp_ranked_row *row)
{
	const struct report *report = columns->report;
	const struct tp_tree *tree = &report->tree;

	grid_percent(grid, row->self, tree->sum[0]);
	if (report->query.stacks)
		grid_percent(grid, row->total, tree->sum[0]);
	if (report->by_total)
		put_weight(grid_cell(grid, STYLE_PLAIN),
			   report->query.measures[0], row->total);
	for (uint32_t i = 0; i < tree->nr_measures; i++)
		put_weight(grid_cell(grid,
				     row->weights[i] ? STYLE_PLAIN : STYLE_DIM),
			   report->query.measures[i], row->weights[i]);
	for (unsigned int i = 0; i < columns->nr_ratios; i++) {
		const struct ratio *ratio = &columns->ratios[i];

		if (row->weights[ratio->below])
			tp_put_format(
				grid_cell(grid, STYLE_PLAIN), "%.2f",
				(ratio->ipc ? 1 : 1000) *
					(double)row->weights[ratio->above] /
					(double)row->weights[ratio->below]);
		else
			tp_put_text(grid_cell(grid, STYLE_DIM), "-");
	}
	grid_key_cells(grid, &report->keys, tree, row->group, row->place);
}

static int compare_labels(const void *left, const void *right, void *data)
{
	const struct tp_ranked_row *rows[] = { left, right };
	struct columns *columns = data;
	const struct report *report = columns->report;

	for (unsigned int i = 0; i < report->order.count; i++) {
		int order;

		for (size_t side = 0; side < 2; side++) {
			tp_buffer_clear(&columns->texts[side]);
			put_label(&columns->texts[side], &report->tree,
				  report->order.keys[i], rows[side]->group,
				  rows[side]->place);
		}
		order = strverscmp(tp_buffer_string(&columns->texts[0]),
				   tp_buffer_string(&columns->texts[1]));
		if (order)
			return order;
	}
	return tp_compare_by_self(left, right);
}

static void print_rest(const struct report *report,
		       const struct tp_ranking *ranking)
{
	uint64_t hidden = ranking->nr_all_rows - ranking->rows.count;
	uint64_t weight = ranking->all_self;
	char number[NUMBER_SIZE];

	if (!hidden)
		return;
	tp_vec_for_each(row, &ranking->rows)
		weight -= row->self;
	output_style(&report->output, STYLE_DIM);
	fprintf(report->output.file,
		"... and %s more row%s with %.2f%% self; %s shows all",
		format_count(number, hidden), hidden == 1 ? "" : "s",
		percent_of(weight, report->tree.sum[0]),
		options_for_all_rows(report->threshold, report->limit));
	output_style(&report->output, STYLE_PLAIN);
	fputc('\n', report->output.file);
}

int print_table(const struct report *report)
{
	struct columns columns = { .report = report };
	struct grid grid = { 0 };
	struct tp_ranking ranking = { .by_total = report->by_total,
				      .cutoff = report_cutoff(report),
				      .limit = report->limit };
	int status, err = tp_rank_rows(&ranking, &report->tree, &report->query);

	if (err) {
		tp_ranking_uninit(&ranking);
		return fail_errno(err);
	}
	if (report->order.count)
		tp_vec_sort_with(&ranking.rows, compare_labels, &columns);
	find_ratios(&columns);
	add_titles(&grid, &columns);
	tp_vec_for_each(row, &ranking.rows)
		add_row(&grid, &columns, row);
	status = grid_print(&grid, &report->output);
	if (!status)
		print_rest(report, &ranking);
	tp_buffer_free(&columns.texts[0]);
	tp_buffer_free(&columns.texts[1]);
	tp_ranking_uninit(&ranking);
	return status;
}
