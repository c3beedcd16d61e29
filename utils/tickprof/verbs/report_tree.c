// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The views that are trees. An only child stays under its parent, and lines
 * indent only where the tree forks, so that deep stacks keep to the left.
 */
#include <errno.h>
#include <langinfo.h>
#include <string.h>

#include "utils/common/message.h"
#include "utils/tickprof/verbs/report.h"

struct guides {
	const char *fork;
	const char *last;
	const char *line;
};

static const struct guides ascii_guides = { "+- ", "`- ", "|  " };
static const struct guides box_guides = { "\u251c\u2500 ", "\u2514\u2500 ",
					  "\u2502  " };

struct drawing {
	const struct report *report;
	const struct guides *guides;
	struct tp_tree tree;
	bool inverted;
	bool grouped; /* roots are shown */
	uint64_t cutoff;
	uint32_t nr_rows;
	struct grid grid;
	struct tp_buffer indent;
	TP_VEC(size_t) indent_sizes; /* to go back to, for each open node */
};

static bool is_shown(const struct drawing *drawing, uint32_t node)
{
	return node != TP_NONE &&
	       *tp_node_total(&drawing->tree, node) >= drawing->cutoff;
}

static void put_keys(struct tp_buffer *text, const struct drawing *drawing,
		     uint32_t node, unsigned int mask)
{
	const struct key_list *list = &drawing->report->keys;
	uint32_t label = tp_node_label(&drawing->tree, node);
	const char *separator = "";

	for (unsigned int i = 0; i < list->count; i++) {
		if (!(list->keys[i] & mask))
			continue;
		tp_put_text(text, separator);
		if (list->keys[i] == TP_KEY_CPU)
			tp_put_text(text, "CPU ");
		put_label(text, &drawing->tree, list->keys[i], label, label);
		separator = "  ";
	}
}

/* The image has a column of its own, unless it is all that there is. */
static bool has_image_column(const struct report *report)
{
	unsigned int keys = report->keys.mask & TP_FRAME_KEYS;

	return (keys & TP_KEY_IMAGE) && keys != TP_KEY_IMAGE;
}

static void add_row(struct drawing *drawing, uint32_t node, bool root,
		    const char *guide)
{
	const struct tp_tree *tree = &drawing->tree;
	struct grid *grid = &drawing->grid;
	unsigned int mask = root ? ~(unsigned int)TP_FRAME_KEYS : TP_FRAME_KEYS;
	struct tp_buffer *text;

	grid_percent(grid, *tp_node_total(tree, node), tree->sum[0]);
	if (!drawing->inverted)
		grid_percent(grid, *tp_node_self(tree, node), tree->sum[0]);
	put_weight(grid_cell(grid, STYLE_PLAIN),
		   drawing->report->query.measures[0],
		   *tp_node_total(tree, node));
	if (has_image_column(drawing->report)) {
		put_keys(grid_cell(grid, STYLE_DIM), drawing, node,
			 mask & TP_KEY_IMAGE);
		mask &= ~(unsigned int)TP_KEY_IMAGE;
	}
	text = grid_cell(grid, root ? STYLE_BOLD : STYLE_PLAIN);
	tp_put_text(text, tp_buffer_string(&drawing->indent));
	tp_put_text(text, guide);
	put_keys(text, drawing, node, mask);
	drawing->nr_rows++;
}

static int enter(void *data, uint32_t node, uint32_t depth)
{
	struct drawing *drawing = data;
	const struct report *report = drawing->report;
	const struct tp_tree *tree = &drawing->tree;
	bool last = !is_shown(drawing, tree->next_sibling[node]);
	bool only =
		!depth ||
		(last && tree->first_child[tp_node_parent(tree, node)] == node);
	const char *guide =
		last ? drawing->guides->last : drawing->guides->fork;

	if (!is_shown(drawing, node) ||
	    (report->depth &&
	     depth > report->depth + (report->view == VIEW_FUNCTION)) ||
	    (report->limit && drawing->nr_rows == report->limit))
		return 1;
	if (!tp_vec_push(&drawing->indent_sizes, drawing->indent.size))
		return -ENOMEM;
	if (depth || drawing->grouped)
		add_row(drawing, node, !depth, only ? "" : guide);
	if (!only)
		tp_put_text(&drawing->indent,
			    last ? "   " : drawing->guides->line);
	return 0;
}

static void leave(void *data, uint32_t node)
{
	struct drawing *drawing = data;

	drawing->indent.size =
		drawing->indent_sizes.items[--drawing->indent_sizes.count];
}

static int draw(const struct report *report, bool inverted, const bool *focus,
		const char *title)
{
	struct drawing drawing = {
		.report = report,
		.guides = strcmp(nl_langinfo(CODESET), "UTF-8") ?
				  &ascii_guides :
				  &box_guides,
		.inverted = inverted,
		.grouped = report->keys.mask & ~(unsigned int)TP_FRAME_KEYS,
		.cutoff = report_cutoff(report),
	};
	struct grid *grid = &drawing.grid;
	int status, err;

	/* A small function's tree is thinned by its own size. */
	err = tp_tree_reshape(&drawing.tree, &report->tree,
			      TP_RESHAPE_FOLD_RECURSION |
				      (inverted ? TP_RESHAPE_INVERT : 0),
			      focus, focus ? 0 : drawing.cutoff);
	if (!err && focus)
		drawing.cutoff = (uint64_t)((double)drawing.cutoff *
					    (double)*tp_node_total(
						    &drawing.tree,
						    drawing.tree.first_root) /
					    (double)report->tree.sum[0]);
	drawing.cutoff = TP_MAX(drawing.cutoff, 1);
	grid_column(grid, COLUMN_NUMBER, inverted ? "Share" : "Total");
	if (!inverted)
		grid_column(grid, COLUMN_NUMBER, "Self");
	grid_column(
		grid, COLUMN_NUMBER,
		measure_title(report->tree.profile, report->query.measures[0]));
	if (has_image_column(report))
		grid_column(grid, COLUMN_NAME, "Image");
	grid_column(grid, COLUMN_MAIN_NAME, title);
	if (!err)
		err = tp_tree_walk(&drawing.tree, enter, leave, &drawing);
	grid->text.failed |= err || drawing.indent.failed;
	status = grid_print(grid, &report->output);
	tp_vec_free(&drawing.indent_sizes);
	tp_buffer_free(&drawing.indent);
	tp_tree_uninit(&drawing.tree);
	return status;
}

static int compare_arcs(const void *left, const void *right)
{
	const struct tp_table_row *a = left, *b = right;

	return *a->total != *b->total ? TP_COMPARE(*b->total, *a->total) :
					TP_COMPARE(a->total, b->total);
}

/* Arcs reach one call away, and no further. */
static int list_arcs(const struct report *report, bool callers,
		     const bool *focus)
{
	const struct tp_tree *tree = &report->tree;
	struct grid grid = { 0 };
	struct tp_table arcs;
	uint64_t sum = 0;

	grid.text.failed = tp_table_of_calls(&arcs, tree);
	tp_vec_sort(&arcs.rows, compare_arcs);
	tp_vec_for_each(arc, &arcs.rows)
		if (focus[callers ? arc->place : arc->caller])
			sum += *arc->total;
	if (!sum && !grid.text.failed) {
		tp_table_uninit(&arcs);
		fprintf(report->output.file, "No %s were recorded.\n",
			callers ? "callers" : "callees");
		return 0;
	}
	grid_column(&grid, COLUMN_NUMBER, callers ? "Callers" : "Callees");
	grid_column(&grid, COLUMN_NUMBER,
		    measure_title(tree->profile, report->query.measures[0]));
	grid_key_columns(&grid, &report->keys);
	tp_vec_for_each(arc, &arcs.rows) {
		if (!focus[callers ? arc->place : arc->caller])
			continue;
		grid_percent(&grid, *arc->total, sum);
		put_weight(grid_cell(&grid, STYLE_PLAIN),
			   report->query.measures[0], *arc->total);
		grid_key_cells(&grid, &report->keys, tree, arc->group,
			       callers ? arc->caller : arc->place);
	}
	tp_table_uninit(&arcs);
	return grid_print(&grid, &report->output);
}

static int fail_unknown(const struct tp_tree *tree, const char *name)
{
	for (uint32_t i = 0; i < tree->places.count; i++) {
		const char *near = tp_place_name(tree, i);
		/* Globs mind the case of letters, so quote the name's own. */
		const char *part =
			strcasestr(near, name) ?:
				strcasestr(place_function(tree, i)->name, name);

		if (part)
			return print_failure(
				"no sampled function is named '%s'; the nearest is '%s', and '*%.*s*' matches any such",
				name, near, (int)strlen(name), part);
	}
	return print_failure(
		"no sampled function is named '%s'; 'tickprof report --limit 0' lists them, and --inlines adds the inlined ones",
		name);
}

static int print_function(const struct report *report, const char *name,
			  bool callers)
{
	const struct tp_tree *tree = &report->tree;
	bool *focus = calloc(tree->places.count, sizeof(*focus));
	bool found = false;
	int status;

	if (!focus)
		return fail_errno(-ENOMEM);
	for (uint32_t i = 0; i < tree->places.count; i++) {
		focus[i] = tp_function_matches(place_function(tree, i), name);
		found |= focus[i];
	}
	if (!found && report->query.arcs)
		status = print_failure(
			"no recorded call is from or to '%s'; 'opreport --callgraph' lists them all",
			name);
	else if (!found)
		status = fail_unknown(tree, name);
	else if (report->query.arcs)
		status = list_arcs(report, callers, focus);
	else
		status = draw(report, callers, focus,
			      callers ? "Function, then its callers" :
					"Function, then its callees");
	free(focus);
	return status;
}

int print_trees(const struct report *report)
{
	int status = 0;

	if (report->view == VIEW_TOP_DOWN)
		return draw(report, false, NULL, "Callers, then their callees");
	if (report->view == VIEW_BOTTOM_UP)
		return draw(report, true, NULL, "Hot code, then its callers");
	if (report->callers_of)
		status = print_function(report, report->callers_of, true);
	if (status || !report->callees_of)
		return status;
	if (report->callers_of)
		fputc('\n', report->output.file);
	return print_function(report, report->callees_of, false);
}
