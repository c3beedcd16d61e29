// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The longest waits. All of them end in the scheduler, so a table of innermost
 * functions tells none from another. This one has the program's own function that
 * waited, what that had called, and where the kernel put it to sleep.
 */
#include <errno.h>
#include <string.h>

#include "utils/common/message.h"
#include "utils/tickprof/verbs/report.h"

struct wait {
	uint32_t group;
	/* These are places, or TP_NONE. */
	uint32_t caller; /* in the program itself */
	uint32_t cause; /* what that called in a library, or who held the CPU */
	uint32_t in_kernel;
};

struct ranked_wait {
	struct wait wait;
	uint64_t time_ns;
};

struct waits {
	struct tp_tree tree;
	struct tp_intern ids;
	TP_VEC(struct ranked_wait) list;
};

static uint32_t group_of(const struct tp_tree *tree, uint32_t node)
{
	while (tp_node_parent(tree, node) != TP_NONE)
		node = tp_node_parent(tree, node);
	return tp_node_label(tree, node);
}

static bool is_in_program(const struct tp_tree *tree, uint32_t place,
			  uint32_t group)
{
	uint32_t program = tree->groups.items[group].application;

	return program != TP_NONE &&
	       place_image(tree, place)->build ==
		       tree->profile->images.items[program].build;
}

/* Every wait ends in some of these, as in schedule_timeout() and __switch_to(). */
static bool is_in_scheduler(const struct tp_tree *tree, uint32_t place)
{
	const char *name = place_function(tree, place)->name;

	return strstr(name, "schedule") || strstr(name, "switch");
}

/* Goes outwards from `node`, until it has met the program's own code. */
static void describe_sleep(const struct tp_tree *tree, uint32_t node,
			   struct wait *wait)
{
	for (; tp_node_parent(tree, node) != TP_NONE;
	     node = tp_node_parent(tree, node)) {
		uint32_t place = tp_node_label(tree, node);

		if (is_in_program(tree, place, wait->group)) {
			wait->caller = place;
			return;
		}
		if (!place_image(tree, place)->in_kernel)
			wait->cause = place;
		else if (wait->in_kernel == TP_NONE &&
			 !is_in_scheduler(tree, place))
			wait->in_kernel = place;
	}
}

/* `leaf` is the frame that the sample's kind has added. */
static struct wait describe(const struct tp_tree *tree, uint32_t leaf)
{
	struct wait wait = { group_of(tree, leaf), TP_NONE, TP_NONE, TP_NONE };
	uint32_t node = tp_node_parent(tree, leaf);

	if (tree->groups.items[wait.group].context == TICKPROF_CONTEXT_WAITING)
		describe_sleep(tree, node, &wait);
	else if (tp_node_parent(tree, node) != TP_NONE &&
		 place_image(tree, tp_node_label(tree, node))->recorded.kind ==
			 TICKPROF_IMAGE_NONE)
		wait.cause = tp_node_label(tree, node);
	return wait;
}

static int compare_waits(const void *left, const void *right)
{
	const struct ranked_wait *a = left, *b = right;

	if (a->time_ns != b->time_ns)
		return TP_COMPARE(b->time_ns, a->time_ns);
	return TP_COMPARE(tp_key_pair(a->wait.group, a->wait.caller),
			  tp_key_pair(b->wait.group, b->wait.caller));
}

static int find_waits(struct waits *waits)
{
	const struct tp_tree *tree = &waits->tree;

	for (uint32_t node = 0; node < tp_tree_size(tree); node++) {
		struct ranked_wait new = { 0 };
		uint32_t id;

		if (!tp_node_has_self(tree, node) ||
		    tp_kind_of(tree->groups.items[group_of(tree, node)].context)
			    ->is_cpu_time)
			continue;
		new.wait = describe(tree, node);
		id = tp_intern_push(&waits->ids, &new.wait, sizeof(new.wait),
				    &waits->list, new);
		if (id == TP_NONE)
			return -ENOMEM;
		waits->list.items[id].time_ns += tp_node_self(tree, node)[0];
	}
	tp_vec_sort(&waits->list, compare_waits);
	return 0;
}

static void add_place(struct grid *grid, const struct tp_tree *tree,
		      uint32_t place)
{
	if (place == TP_NONE)
		tp_put_text(grid_cell(grid, STYLE_DIM), "-");
	else
		put_label(grid_cell(grid, STYLE_PLAIN), tree, TP_KEY_SYMBOL,
			  TP_NONE, place);
}

static int print_rows(const struct report *report, const struct waits *waits)
{
	const struct tp_tree *tree = &waits->tree;
	struct grid grid = { 0 };

	grid_column(&grid, COLUMN_NUMBER, "Share");
	grid_column(&grid, COLUMN_NUMBER, "Off CPU");
	grid_column(&grid, COLUMN_NAME, "Thread");
	grid_column(&grid, COLUMN_NAME, "State");
	grid_column(&grid, COLUMN_MAIN_NAME, "In");
	grid_column(&grid, COLUMN_NAME, "For");
	grid_column(&grid, COLUMN_NAME, "Kernel");
	for (size_t i = 0; i < TP_MIN(waits->list.count, WAITS_ROWS); i++) {
		const struct ranked_wait *row = &waits->list.items[i];

		grid_percent(&grid, row->time_ns, tree->sum[0]);
		put_weight(grid_cell(&grid, STYLE_PLAIN), TP_MEASURE_TIME,
			   row->time_ns);
		put_label(grid_cell(&grid, STYLE_PLAIN), tree, TP_KEY_THREAD,
			  row->wait.group, TP_NONE);
		put_label(grid_cell(&grid, STYLE_PLAIN), tree, TP_KEY_CONTEXT,
			  row->wait.group, TP_NONE);
		add_place(&grid, tree, row->wait.caller);
		add_place(&grid, tree, row->wait.cause);
		add_place(&grid, tree, row->wait.in_kernel);
	}
	fputc('\n', report->output.file);
	return grid_print(&grid, &report->output);
}

int print_waits(const struct report *report)
{
	struct tp_query query = report->query;
	struct waits waits = { 0 };
	int status = 0, err;

	if (!report->shows_waits)
		return 0;
	query.keys = TP_KEY_THREAD | TP_KEY_APPLICATION | TP_KEY_CONTEXT |
		     TP_KEY_IMAGE | TP_KEY_SYMBOL;
	query.share_nodes = false;
	query.nr_measures = 1;
	err = tp_tree_build(&waits.tree, report->tree.profile, &query) ?:
		      find_waits(&waits);
	if (err)
		status = fail_errno(err);
	else if (waits.list.count)
		status = print_rows(report, &waits);
	tp_tree_uninit(&waits.tree);
	tp_intern_free(&waits.ids);
	tp_vec_free(&waits.list);
	return status;
}
