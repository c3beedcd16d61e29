// SPDX-License-Identifier: GPL-2.0-or-later
/* The tables of regions and of marks. */
#include <errno.h>

#include "host/query/results/region_list.h"
#include "utils/tickprof/verbs/report.h"

static void add_duration(struct grid *grid, uint64_t ns)
{
	put_weight(grid_cell(grid, STYLE_PLAIN), TP_MEASURE_TIME, ns);
}

static void add_moment(struct grid *grid, uint64_t ns)
{
	char number[NUMBER_SIZE];

	tp_put_text(grid_cell(grid, STYLE_PLAIN), format_moment(number, ns));
}

/* Ends a table. Returns 0 or the status to exit with. */
static int finish(const struct report *report, struct grid *grid, size_t count,
		  size_t limit, unsigned int *lines)
{
	int status = grid_print(grid, &report->output);

	if (count > limit)
		fprintf(report->output.file,
			"... and %zu more; --regions shows all\n",
			count - limit);
	*lines += 1 + (unsigned int)TP_MIN(count, limit + 1);
	return status;
}

static int print_kinds(const struct report *report,
		       const struct tp_region_list *list, size_t limit,
		       unsigned int *lines)
{
	struct grid grid = { 0 };
	char number[NUMBER_SIZE];

	grid_column(&grid, COLUMN_NUMBER, "Count");
	grid_column(&grid, COLUMN_NUMBER, "Median");
	grid_column(&grid, COLUMN_NUMBER, "99th");
	grid_column(&grid, COLUMN_NUMBER, "Longest");
	grid_column(&grid, COLUMN_NUMBER, "Began at");
	grid_column(&grid, COLUMN_MAIN_NAME, "Region");
	for (size_t i = 0; i < TP_MIN(list->kinds.count, limit); i++) {
		const struct tp_region_kind *kind = &list->kinds.items[i];
		const struct tp_profile_region *longest =
			&kind->regions[kind->count - 1];

		tp_put_text(grid_cell(&grid, STYLE_PLAIN),
			    format_count(number, kind->count));
		add_duration(&grid, tp_region_percentile(kind, 50));
		add_duration(&grid, tp_region_percentile(kind, 99));
		add_duration(&grid, longest->duration_ns);
		add_moment(&grid, longest->begin_ns);
		tp_put_text(grid_cell(&grid, STYLE_PLAIN), longest->name);
	}
	return finish(report, &grid, list->kinds.count, limit, lines);
}

static bool is_shown(const struct report *report, const struct tp_mark *mark)
{
	struct tp_range range = tp_filter_range(report->query.filter);

	return mark->kind == TP_MARK_APPLICATION &&
	       mark->time_ns >= range.from_ns && mark->time_ns < range.to_ns;
}

static size_t count_marks(const struct report *report)
{
	size_t count = 0;

	tp_vec_for_each(mark, &report->tree.profile->marks)
		count += is_shown(report, mark);
	return count;
}

static int print_marks(const struct report *report, size_t limit,
		       unsigned int *lines)
{
	struct grid grid = { 0 };
	size_t count = 0;

	grid_column(&grid, COLUMN_NUMBER, "Time");
	grid_column(&grid, COLUMN_MAIN_NAME, "Mark");
	tp_vec_for_each(mark, &report->tree.profile->marks) {
		if (!is_shown(report, mark) || count++ >= limit)
			continue;
		add_moment(&grid, mark->time_ns);
		tp_put_text(grid_cell(&grid, STYLE_PLAIN), mark->name);
	}
	return finish(report, &grid, count, limit, lines);
}

int print_regions(const struct report *report, unsigned int *lines)
{
	bool is_alone = report->view == VIEW_REGIONS;
	size_t limit = is_alone ? SIZE_MAX - 1 : REGIONS_ROWS;
	size_t nr_marks = count_marks(report);
	FILE *file = report->output.file;
	struct tp_region_list list;
	int status = 0, err = tp_region_list_build(&list, report->tree.profile,
						   report->query.filter);

	if (err)
		status = fail_errno(err);
	if (!status && list.kinds.count) {
		status = print_kinds(report, &list, limit, lines);
		if (nr_marks || !is_alone)
			*lines += fputc('\n', file) != EOF;
	}
	if (!status && nr_marks) {
		status = print_marks(report, limit, lines);
		if (!is_alone)
			*lines += fputc('\n', file) != EOF;
	}
	if (!status && is_alone && !list.kinds.count && !nr_marks)
		fputs("No regions or marks: libtickprof(3) and 'tickctl mark' make them.\n",
		      file);
	tp_region_list_uninit(&list);
	return status;
}
