// SPDX-License-Identifier: GPL-2.0-or-later
/* The flat view: a row for each value of the keys. */
#include <string.h>

#include "utils/tickprof/report.h"

#define MAX_RATIOS TP_PROFILE_MAX_EVENTS

/* Of two columns of the query. */
struct ratio {
	uint32_t above;
	uint32_t below;
	bool ipc; /* otherwise, for each thousand */
};

struct layout {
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
static void find_ratios(struct layout *layout)
{
	const struct tp_query *query = &layout->report->query;
	uint32_t cycles = find_column(layout->report, "cycles");
	uint32_t instructions = find_column(layout->report, "instructions");
	uint32_t base = instructions != TP_NONE ? instructions : cycles;

	if (cycles != TP_NONE && instructions != TP_NONE)
		layout->ratios[layout->nr_ratios++] =
			(struct ratio){ instructions, cycles, true };
	for (uint32_t i = 0; base != TP_NONE && i < query->nr_measures; i++)
		if (query->measures[i] >= TP_MEASURE_EVENT && i != cycles &&
		    i != instructions)
			layout->ratios[layout->nr_ratios++] =
				(struct ratio){ i, base, false };
}

static void add_titles(struct grid *grid, const struct layout *layout)
{
	const struct report *report = layout->report;
	const struct tp_profile *profile = report->tree.profile;
	const uint32_t *measures = report->query.measures;

	grid_column(grid, COLUMN_NUMBER, "Self");
	if (report->query.stacks)
		grid_column(grid, COLUMN_NUMBER, "Total");
	for (uint32_t i = 0; i < report->query.nr_measures; i++)
		grid_column(grid, COLUMN_NUMBER,
			    measure_title(profile, measures[i]));
	for (unsigned int i = 0; i < layout->nr_ratios; i++) {
		const struct ratio *ratio = &layout->ratios[i];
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

static void add_row(struct grid *grid, const struct layout *layout,
		    const struct tp_table_row *row)
{
	const struct report *report = layout->report;
	const struct tp_tree *tree = &report->tree;

	grid_percent(grid, row->self[0], tree->sum[0]);
	if (report->query.stacks)
		grid_percent(grid, row->total[0], tree->sum[0]);
	for (uint32_t i = 0; i < tree->nr_measures; i++)
		put_weight(
			grid_cell(grid, row->self[i] ? STYLE_PLAIN : STYLE_DIM),
			report->query.measures[i], row->self[i]);
	for (unsigned int i = 0; i < layout->nr_ratios; i++) {
		const struct ratio *ratio = &layout->ratios[i];

		if (row->self[ratio->below])
			tp_put_format(grid_cell(grid, STYLE_PLAIN), "%.2f",
				      (ratio->ipc ? 1 : 1000) *
					      (double)row->self[ratio->above] /
					      (double)row->self[ratio->below]);
		else
			tp_put_text(grid_cell(grid, STYLE_DIM), "-");
	}
	grid_key_cells(grid, &report->keys, tree, row->group, row->place);
}

static int compare_totals(const void *left, const void *right)
{
	const struct tp_table_row *a = left, *b = right;

	if (*a->total != *b->total)
		return TP_COMPARE(*b->total, *a->total);
	/* Callers come before their callees. */
	return TP_COMPARE(a->self, b->self);
}

static int compare_labels(const void *left, const void *right, void *data)
{
	const struct tp_table_row *rows[] = { left, right };
	struct layout *layout = data;
	const struct report *report = layout->report;

	for (unsigned int i = 0; i < report->order.count; i++) {
		int order;

		for (size_t side = 0; side < 2; side++) {
			tp_buffer_clear(&layout->texts[side]);
			put_label(&layout->texts[side], &report->tree,
				  report->order.keys[i], rows[side]->group,
				  rows[side]->place);
		}
		order = strverscmp(tp_buffer_string(&layout->texts[0]),
				   tp_buffer_string(&layout->texts[1]));
		if (order)
			return order;
	}
	if (*rows[0]->self != *rows[1]->self)
		return TP_COMPARE(*rows[1]->self, *rows[0]->self);
	return compare_totals(left, right);
}

static size_t count_shown(const struct report *report,
			  const struct tp_table *table)
{
	uint64_t cutoff = report_cutoff(report);
	size_t count = 0;

	tp_vec_for_each(row, &table->rows) {
		if ((report->limit && count == report->limit) ||
		    (report->by_total ? *row->total : *row->self) < cutoff)
			break;
		count++;
	}
	return count;
}

static void print_rest(const struct report *report,
		       const struct tp_table *table, size_t shown)
{
	size_t hidden = table->rows.count - shown;
	char number[NUMBER_SIZE];
	uint64_t weight = 0;

	if (!hidden)
		return;
	for (size_t i = shown; i < table->rows.count; i++)
		weight += *table->rows.items[i].self;
	output_style(&report->output, STYLE_DIM);
	fprintf(report->output.file,
		"... and %s more row%s with %.2f%% self; %s shows all",
		format_count(number, hidden), hidden == 1 ? "" : "s",
		percent_of(weight, report->tree.sum[0]),
		report->threshold ? "--threshold 0" : "--limit 0");
	output_style(&report->output, STYLE_PLAIN);
	fputc('\n', report->output.file);
}

int print_table(const struct report *report)
{
	struct layout layout = { .report = report };
	struct grid grid = { 0 };
	struct tp_table table;
	int status, err = tp_table_build(&table, &report->tree);
	size_t shown;

	if (err) {
		tp_table_uninit(&table);
		return fail_errno(err);
	}
	if (report->by_total)
		tp_vec_sort(&table.rows, compare_totals);
	shown = count_shown(report, &table);
	if (report->order.count && shown)
		qsort_r(table.rows.items, shown, sizeof(*table.rows.items),
			compare_labels, &layout);
	find_ratios(&layout);
	add_titles(&grid, &layout);
	for (size_t i = 0; i < shown; i++)
		add_row(&grid, &layout, &table.rows.items[i]);
	status = grid_print(&grid, &report->output);
	if (!status)
		print_rest(report, &table, shown);
	tp_buffer_free(&layout.texts[0]);
	tp_buffer_free(&layout.texts[1]);
	tp_table_uninit(&table);
	return status;
}
