// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The longest waits. All of them end in the scheduler, so a table of innermost
 * functions tells none from another. This one has the program's own function that
 * waited, what that had called, and where the kernel put it to sleep. Where
 * the board could tell, it also has what most often ended that wait.
 */
#include <errno.h>
#include <string.h>

#include "lib/base/text.h"
#include "utils/common/message.h"
#include "utils/tickprof/verbs/report.h"

/* With less of a wait's wake-ups than this, a waker's share is shown. */
#define SOLE_WAKER_PERCENT 90

struct wait {
	uint32_t task;
	uint32_t context;
	/* These are places, or TP_NONE. */
	uint32_t caller; /* in the program itself */
	uint32_t cause; /* what that called in a library, or who held the CPU */
	uint32_t in_kernel;
};

struct waker {
	uint32_t wait;
	/* These are places. */
	uint32_t name;
	uint32_t caller; /* in the waker's program, or TP_NONE */
};

struct ranked_waker {
	struct waker waker;
	uint64_t time_ns;
};

struct ranked_wait {
	struct wait wait;
	uint32_t group;
	uint64_t time_ns;
	uint64_t woken_ns; /* the time whose waker is known */
	struct ranked_waker chief;
};

struct waits {
	bool are_meanwhile; /* of other threads than the regions', running too */
	struct tp_tree tree;
	struct tp_intern ids;
	TP_VEC(struct ranked_wait) list;
	struct tp_intern waker_ids;
	TP_VEC(struct ranked_waker) wakers;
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
static void describe_calls(const struct tp_tree *tree, uint32_t node,
			   struct wait *wait)
{
	uint32_t group = group_of(tree, node);

	for (; tp_node_parent(tree, node) != TP_NONE;
	     node = tp_node_parent(tree, node)) {
		uint32_t place = tp_node_label(tree, node);

		if (is_in_program(tree, place, group)) {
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

/* `end` is the innermost frame, which a kind may have added; or the waker's name. */
static struct wait describe(const struct tp_tree *tree, uint32_t end)
{
	const struct tp_group *group = &tree->groups.items[group_of(tree, end)];
	struct wait wait = { group->task,
			     group->context == TICKPROF_CONTEXT_WOKEN ?
				     TICKPROF_CONTEXT_WAITING :
				     group->context,
			     TP_NONE, TP_NONE, TP_NONE };
	uint32_t node = tp_node_parent(tree, end);

	if (tp_kind_of(wait.context)->is_cpu_time)
		describe_calls(tree, end, &wait);
	else if (wait.context != TICKPROF_CONTEXT_RUNNABLE)
		describe_calls(tree, node, &wait);
	else if (tp_node_parent(tree, node) != TP_NONE &&
		 place_image(tree, tp_node_label(tree, node))->recorded.kind ==
			 TICKPROF_IMAGE_NONE)
		wait.cause = tp_node_label(tree, node);
	return wait;
}

/* TP_NONE: out of memory. */
static uint32_t find_wait(struct waits *waits, uint32_t end)
{
	const struct ranked_wait new = { .wait = describe(&waits->tree, end) };

	return tp_intern_push(&waits->ids, &new.wait, sizeof(new.wait),
			      &waits->list, new);
}

static int add_wait(struct waits *waits, uint32_t leaf)
{
	uint32_t id = find_wait(waits, leaf);

	if (id == TP_NONE)
		return -ENOMEM;
	waits->list.items[id].group = group_of(&waits->tree, leaf);
	waits->list.items[id].time_ns += tp_node_self(&waits->tree, leaf)[0];
	return 0;
}

/* The file does not say which program a waker ran, so go by the name. */
static bool may_be_program(const struct tp_profile_image *image)
{
	return image->recorded.kind == TICKPROF_IMAGE_FILE &&
	       !strstr(image->name, ".so");
}

/* Goes outwards from `node`. Returns the node of the waker's name, or TP_NONE. */
static uint32_t describe_waker(const struct tp_tree *tree, uint32_t node,
			       struct waker *waker)
{
	waker->caller = TP_NONE;
	for (; tp_node_parent(tree, node) != TP_NONE;
	     node = tp_node_parent(tree, node)) {
		const struct tp_profile_image *image;

		waker->name = tp_node_label(tree, node);
		image = place_image(tree, waker->name);
		if (tp_starts_with(image->recorded.name, TP_WAKER_PREFIX))
			return node;
		if (waker->caller == TP_NONE && may_be_program(image))
			waker->caller = waker->name;
	}
	return TP_NONE;
}

static int add_waker(struct waits *waits, uint32_t leaf)
{
	uint64_t time_ns = tp_node_self(&waits->tree, leaf)[0];
	struct ranked_waker new = { 0 }, *waker;
	uint32_t id, end = describe_waker(&waits->tree, leaf, &new.waker);
	struct ranked_wait *wait;

	if (end == TP_NONE)
		return 0;
	new.waker.wait = find_wait(waits, end);
	id = tp_intern_push(&waits->waker_ids, &new.waker, sizeof(new.waker),
			    &waits->wakers, new);
	if (id == TP_NONE || new.waker.wait == TP_NONE)
		return -ENOMEM;
	waker = &waits->wakers.items[id];
	wait = &waits->list.items[new.waker.wait];
	waker->time_ns += time_ns;
	wait->woken_ns += time_ns;
	if (waker->time_ns > wait->chief.time_ns)
		wait->chief = *waker;
	return 0;
}

static int compare_waits(const void *left, const void *right)
{
	const struct ranked_wait *a = left, *b = right;

	if (a->time_ns != b->time_ns)
		return TP_COMPARE(b->time_ns, a->time_ns);
	return TP_COMPARE(tp_key_pair(a->group, a->wait.caller),
			  tp_key_pair(b->group, b->wait.caller));
}

/* Leaves only the rows to show. */
static int find_waits(struct waits *waits)
{
	const struct tp_tree *tree = &waits->tree;
	size_t count = 0;
	int err = 0;

	for (uint32_t node = 0; !err && node < tp_tree_size(tree); node++) {
		const struct tp_kind *kind;

		if (!tp_node_has_self(tree, node))
			continue;
		kind = tp_kind_of(
			tree->groups.items[group_of(tree, node)].context);
		if (kind->is_repeat)
			err = add_waker(waits, node);
		else if (!kind->is_cpu_time || waits->are_meanwhile)
			err = add_wait(waits, node);
	}
	tp_vec_sort(&waits->list, compare_waits);
	while (count < TP_MIN(waits->list.count, WAITS_ROWS) &&
	       waits->list.items[count].time_ns)
		count++;
	waits->list.count = count;
	return err;
}

static void add_chief_waker(struct grid *grid, const struct tp_tree *tree,
			    const struct ranked_wait *row)
{
	const struct ranked_waker *chief = &row->chief;
	struct tp_buffer *text;
	const char *name;
	double percent;

	if (!row->woken_ns) {
		tp_put_text(grid_cell(grid, STYLE_DIM), "-");
		return;
	}
	text = grid_cell(grid, STYLE_PLAIN);
	name = place_image(tree, chief->waker.name)->recorded.name +
	       strlen(TP_WAKER_PREFIX);
	/* Without its closing bracket. */
	tp_put_format(text, "%.*s", (int)strlen(name) - 1, name);
	if (chief->waker.caller != TP_NONE) {
		tp_put_text(text, " in ");
		put_label(text, tree, TP_KEY_SYMBOL, TP_NONE,
			  chief->waker.caller);
	}
	percent = 100.0 * (double)chief->time_ns / (double)row->woken_ns;
	if (percent < SOLE_WAKER_PERCENT)
		tp_put_format(text, " (%.0f%%)", percent);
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
	bool has_wakers = false;

	tp_vec_for_each(row, &waits->list)
		has_wakers |= row->woken_ns > 0;
	grid_column(&grid, COLUMN_NUMBER, "Share");
	grid_column(&grid, COLUMN_NUMBER,
		    waits->are_meanwhile ? "Time" : "Off CPU");
	grid_column(&grid, COLUMN_NAME, "Thread");
	grid_column(&grid, COLUMN_NAME, "State");
	grid_column(&grid, COLUMN_MAIN_NAME, "In");
	grid_column(&grid, COLUMN_NAME, "For");
	grid_column(&grid, COLUMN_NAME, "Kernel");
	if (has_wakers)
		grid_column(&grid, COLUMN_NAME, "Woken by");
	tp_vec_for_each(row, &waits->list) {
		grid_percent(&grid, row->time_ns, report->tree.sum[0]);
		put_weight(grid_cell(&grid, STYLE_PLAIN), TP_MEASURE_TIME,
			   row->time_ns);
		put_label(grid_cell(&grid, STYLE_PLAIN), tree, TP_KEY_THREAD,
			  row->group, TP_NONE);
		put_label(grid_cell(&grid, STYLE_PLAIN), tree, TP_KEY_CONTEXT,
			  row->group, TP_NONE);
		add_place(&grid, tree, row->wait.caller);
		add_place(&grid, tree, row->wait.cause);
		add_place(&grid, tree, row->wait.in_kernel);
		if (has_wakers)
			add_chief_waker(&grid, tree, row);
	}
	fputs(waits->are_meanwhile ? "\nMeanwhile, in the other threads:\n" :
				     "\n",
	      report->output.file);
	return grid_print(&grid, &report->output);
}

static int print_waits_of(const struct report *report, enum tp_region_part part)
{
	struct tp_query query = report->query;
	struct tp_filter filter = { 0 };
	struct waits waits = { .are_meanwhile = part == TP_BESIDE_REGIONS };
	int status = 0, err;

	query.keys = TP_KEY_THREAD | TP_KEY_APPLICATION | TP_KEY_CONTEXT |
		     TP_KEY_IMAGE | TP_KEY_SYMBOL;
	if (query.filter)
		filter = *query.filter;
	filter.with_wakers = true;
	filter.regions.part = part;
	query.filter = &filter;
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
	tp_intern_free(&waits.waker_ids);
	tp_vec_free(&waits.wakers);
	return status;
}

int print_waits(const struct report *report)
{
	int status =
		report->shows_waits ? print_waits_of(report, TP_IN_REGIONS) : 0;

	if (!status && report->shows_waits &&
	    tp_filter_has_regions(report->query.filter))
		status = print_waits_of(report, TP_BESIDE_REGIONS);
	return status;
}
