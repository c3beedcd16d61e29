// SPDX-License-Identifier: GPL-2.0-or-later
/* report --processes: who started whom, and what each took. */
#include <errno.h>

#include "host/query/results/families.h"
#include "utils/tickprof/verbs/report.h"

struct drawing {
	const struct report *report;
	struct tp_families families;
	/* The branches by parent, and the heaviest first. Roots come last. */
	TP_VEC(uint32_t) order;
	struct grid grid;
	uint64_t cpu_ns;
	uint64_t longest_ns; /* of the roots' wall times */
	uint32_t nr_rows;
};

static const struct tp_branch *branch_at(const struct drawing *drawing,
					 uint32_t index)
{
	return &drawing->families.branches.items[index];
}

static bool is_wall(const struct drawing *drawing)
{
	return drawing->report->tree.profile->is_wall;
}

static int compare_branches(const void *left, const void *right, void *drawing)
{
	const struct tp_branch *a = branch_at(drawing, *(const uint32_t *)left);
	const struct tp_branch *b =
		branch_at(drawing, *(const uint32_t *)right);

	return TP_COMPARE(a->parent, b->parent) ?:
		       (is_wall(drawing) ? TP_COMPARE(b->wall_ns, a->wall_ns) : 0) ?:
		       TP_COMPARE(b->family_cpu_ns, a->family_cpu_ns) ?:
		       TP_COMPARE(a, b);
}

static bool reaches(const struct drawing *drawing, uint64_t part,
		    uint64_t whole)
{
	return (double)part * SHARE_SCALE >=
	       (double)whole * (double)drawing->report->threshold;
}

static bool is_shown(const struct drawing *drawing,
		     const struct tp_branch *branch)
{
	return (drawing->cpu_ns &&
		reaches(drawing, branch->family_cpu_ns, drawing->cpu_ns)) ||
	       (is_wall(drawing) &&
		reaches(drawing, branch->wall_ns, drawing->longest_ns));
}

static void add_time(struct grid *grid, uint64_t ns)
{
	put_weight(grid_cell(grid, STYLE_PLAIN), TP_MEASURE_TIME, ns);
}

static void add_row(struct drawing *drawing, const struct tp_branch *branch,
		    uint32_t depth)
{
	struct grid *grid = &drawing->grid;
	char number[NUMBER_SIZE];
	struct tp_buffer *text;

	if (is_wall(drawing))
		add_time(grid, branch->wall_ns);
	add_time(grid, branch->cpu_ns);
	add_time(grid, branch->family_cpu_ns);
	tp_put_text(grid_cell(grid, STYLE_PLAIN),
		    format_count(number, branch->nr_descendants));
	text = grid_cell(grid, STYLE_PLAIN);
	tp_put_format(text, "%*s%s ", 2 * (int)depth, "", branch->name);
	if (branch->nr_processes == 1)
		tp_put_format(text, "(%u)", branch->pid);
	else
		tp_put_format(text, "(%s processes)",
			      format_count(number, branch->nr_processes));
	drawing->nr_rows++;
}

/* NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it. */
static void add_children(struct drawing *drawing, uint32_t parent,
			 uint32_t depth)
{
	const struct report *report = drawing->report;
	size_t at = tp_vec_bisect(index, &drawing->order,
				  branch_at(drawing, *index)->parent < parent);

	if (depth == (report->depth ?: TICKPROF_MAX_DEPTH))
		return;
	for (; at < drawing->order.count; at++) {
		uint32_t index = drawing->order.items[at];
		const struct tp_branch *branch = branch_at(drawing, index);

		if (branch->parent != parent ||
		    (report->limit && drawing->nr_rows == report->limit))
			return;
		if (!is_shown(drawing, branch))
			continue;
		add_row(drawing, branch, depth);
		add_children(drawing, index, depth + 1);
	}
}

static int draw(struct drawing *drawing)
{
	const struct output *output = &drawing->report->output;
	size_t count = drawing->families.branches.count;
	struct grid *grid = &drawing->grid;
	int status;

	for (uint32_t i = 0; i < count; i++) {
		const struct tp_branch *branch = branch_at(drawing, i);

		if (!tp_vec_push(&drawing->order, i))
			return fail_errno(-ENOMEM);
		drawing->cpu_ns += branch->cpu_ns;
		if (branch->parent == TP_NONE)
			drawing->longest_ns =
				TP_MAX(drawing->longest_ns, branch->wall_ns);
	}
	tp_vec_sort_with(&drawing->order, compare_branches, drawing);
	if (is_wall(drawing))
		grid_column(grid, COLUMN_NUMBER, "Wall");
	grid_column(grid, COLUMN_NUMBER, "CPU");
	grid_column(grid, COLUMN_NUMBER, "With children");
	grid_column(grid, COLUMN_NUMBER, "Children");
	grid_column(grid, COLUMN_MAIN_NAME, "Process");
	add_children(drawing, TP_NONE, 0);
	status = grid_print(grid, output);
	if (drawing->nr_rows < count)
		fprintf(output->file,
			"... and %zu more rows; --threshold 0 shows the small ones\n",
			count - drawing->nr_rows);
	return status;
}

int print_processes(const struct report *report)
{
	struct drawing drawing = { .report = report };
	int err = tp_families_build(&drawing.families, report->tree.profile,
				    report->query.filter);
	int status = err ? fail_errno(err) : draw(&drawing);

	tp_vec_free(&drawing.families.branches);
	tp_vec_free(&drawing.order);
	return status;
}
