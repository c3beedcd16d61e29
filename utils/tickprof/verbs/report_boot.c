// SPDX-License-Identifier: GPL-2.0-or-later
/* report --boot: the stages between marks, and the samples by initcall. */
#include <errno.h>
#include <string.h>

#include "utils/tickprof/verbs/report.h"

#define INITCALL_RUNNER "do_one_initcall"
/* Without --threshold, stages under a thousandth of the whole are pooled. */
#define DEFAULT_THRESHOLD (SHARE_SCALE / 1000)

struct initcall {
	uint32_t place;
	uint64_t weight;
	uint32_t hottest; /* a place */
	uint64_t hottest_weight;
};

struct initcalls {
	struct tp_keys places;
	TP_VEC(struct initcall) list;
	struct tp_keys leaves; /* initcall and place */
	TP_VEC(uint64_t) leaf_weights;
};

static void add_stage(struct grid *grid, uint64_t start_ns, uint64_t length_ns,
		      uint64_t whole_ns, const char *name)
{
	tp_put_format(grid_cell(grid, STYLE_DIM), "%.3f",
		      (double)start_ns / TP_NS_PER_MS);
	tp_put_format(grid_cell(grid, STYLE_PLAIN), "%.3f",
		      (double)length_ns / TP_NS_PER_MS);
	grid_percent(grid, length_ns, whole_ns);
	tp_put_text(grid_cell(grid, STYLE_PLAIN), name);
}

static int print_stages(const struct report *report, bool has_threshold)
{
	const struct tp_profile *profile = report->tree.profile;
	uint64_t threshold =
		has_threshold ? report->threshold : DEFAULT_THRESHOLD;
	const struct tp_mark *first = NULL, *last = NULL, *stage = NULL;
	uint64_t whole_ns, hidden_ns = 0;
	unsigned int nr_hidden = 0;
	struct grid grid = { 0 };
	int status;

	tp_vec_for_each(mark, &profile->marks) {
		first = !first && mark->kind == TP_MARK_BOOT ? mark : first;
		last = mark->kind == TP_MARK_BOOT ? mark : last;
	}
	if (first == last) {
		fputs("No stage of this boot was timed.\n",
		      report->output.file);
		return 0;
	}
	whole_ns = last->time_ns - first->time_ns;
	grid_column(&grid, COLUMN_NUMBER, "At ms");
	grid_column(&grid, COLUMN_NUMBER, "Took ms");
	grid_column(&grid, COLUMN_NUMBER, "Share");
	grid_column(&grid, COLUMN_MAIN_NAME, "Stage");
	for (const struct tp_mark *mark = first; mark <= last; mark++) {
		uint64_t length_ns = stage ? mark->time_ns - stage->time_ns : 0;

		if (mark->kind != TP_MARK_BOOT)
			continue;
		if (stage && (double)length_ns * SHARE_SCALE >=
				     (double)whole_ns * (double)threshold) {
			add_stage(&grid, stage->time_ns - first->time_ns,
				  length_ns, whole_ns, stage->name);
		} else if (stage) {
			nr_hidden++;
			hidden_ns += length_ns;
		}
		stage = mark;
	}
	status = grid_print(&grid, &report->output);
	if (nr_hidden)
		fprintf(report->output.file,
			"... and %u shorter stages with %.3f ms; --threshold 0 shows all\n",
			nr_hidden, (double)hidden_ns / TP_NS_PER_MS);
	return status;
}

/* The place that the innermost runner of initcalls called, or TP_NONE. */
static uint32_t initcall_above(const struct tp_tree *tree, uint32_t node)
{
	for (uint32_t callee = TP_NONE; tp_node_parent(tree, node) != TP_NONE;
	     node = tp_node_parent(tree, node)) {
		uint32_t place = tp_node_label(tree, node);

		if (place_image(tree, place)->in_kernel &&
		    !strcmp(place_function(tree, place)->name, INITCALL_RUNNER))
			return callee;
		callee = place;
	}
	return TP_NONE;
}

static int credit(struct initcalls *initcalls, uint32_t place, uint32_t leaf,
		  uint64_t weight)
{
	struct initcall *initcall =
		tp_keys_item(&initcalls->places, place, &initcalls->list);
	uint64_t *leaf_weight =
		tp_keys_item(&initcalls->leaves, tp_key_pair(place, leaf),
			     &initcalls->leaf_weights);

	if (!initcall || !leaf_weight)
		return -ENOMEM;
	initcall->place = place;
	initcall->weight += weight;
	*leaf_weight += weight;
	if (*leaf_weight > initcall->hottest_weight) {
		initcall->hottest = leaf;
		initcall->hottest_weight = *leaf_weight;
	}
	return 0;
}

static int compare_initcalls(const void *left, const void *right)
{
	const struct initcall *a = left, *b = right;

	return a->weight != b->weight ? TP_COMPARE(b->weight, a->weight) :
					TP_COMPARE(a->place, b->place);
}

static int print_initcall_rows(const struct report *report,
			       struct initcalls *initcalls)
{
	const struct tp_tree *tree = &report->tree;
	uint32_t nr_rows = 0;
	struct grid grid = { 0 };

	tp_vec_sort(&initcalls->list, compare_initcalls);
	grid_column(&grid, COLUMN_NUMBER, "Total");
	grid_column(&grid, COLUMN_NUMBER,
		    measure_title(tree->profile, report->query.measures[0]));
	grid_column(&grid, COLUMN_MAIN_NAME, "Initcall");
	grid_column(&grid, COLUMN_NAME, "Mostly in");
	tp_vec_for_each(initcall, &initcalls->list) {
		if (initcall->weight < report_cutoff(report) ||
		    (report->limit && nr_rows++ == report->limit))
			break;
		grid_percent(&grid, initcall->weight, tree->sum[0]);
		put_weight(grid_cell(&grid, STYLE_PLAIN),
			   report->query.measures[0], initcall->weight);
		tp_put_text(grid_cell(&grid, STYLE_PLAIN),
			    place_function(tree, initcall->place)->name);
		tp_put_text(grid_cell(&grid, STYLE_DIM),
			    place_function(tree, initcall->hottest)->name);
	}
	return grid_print(&grid, &report->output);
}

static int print_initcalls(const struct report *report)
{
	const struct tp_tree *tree = &report->tree;
	struct initcalls initcalls = { 0 };
	int status = 0;

	for (uint32_t node = 0; !status && node < tp_tree_size(tree); node++) {
		uint64_t weight = *tp_node_self(tree, node);
		uint32_t place = weight ? initcall_above(tree, node) : TP_NONE;

		if (place != TP_NONE &&
		    credit(&initcalls, place, tp_node_label(tree, node),
			   weight))
			status = fail_errno(-ENOMEM);
	}
	if (!status && initcalls.list.count)
		status = print_initcall_rows(report, &initcalls);
	if (!status)
		fputs(initcalls.list.count ?
			      "--callees INITCALL shows the stacks under one.\n" :
			      "No sample has a named " INITCALL_RUNNER
			      " on its stack.\n",
		      report->output.file);
	tp_keys_free(&initcalls.places);
	tp_vec_free(&initcalls.list);
	tp_keys_free(&initcalls.leaves);
	tp_vec_free(&initcalls.leaf_weights);
	return status;
}

int print_boot(const struct report *report, bool has_threshold)
{
	int status = print_stages(report, has_threshold);

	fputc('\n', report->output.file);
	return status ? status : print_initcalls(report);
}
