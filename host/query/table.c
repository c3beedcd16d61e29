// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Tables of places and of calls. Both walk the tree and count how often each
 * item is on the current path: only its outermost occurrence adds to its total.
 */
#include <errno.h>

#include "host/query/private.h"

struct item {
	uint32_t group;
	uint32_t caller;
	uint32_t place;
	uint32_t on_path;
};

struct counting {
	/* A shallow copy; it owns only links that it adds. */
	struct tp_tree tree;
	bool calls;
	uint32_t group;
	uint32_t first; /* the group's first item */
	struct tp_keys call_ids; /* ids count from `first` */
	/* Plus one; stale if the item precedes `first`. */
	uint32_t *item_of_place;
	TP_VEC(struct item) items;
	TP_VEC(uint64_t) weights; /* each item's self, then its total */
	TP_VEC(uint32_t) path;
};

static uint32_t new_item(struct counting *counting, uint32_t caller,
			 uint32_t place)
{
	size_t width = 2 * (size_t)counting->tree.nr_measures;

	if (!tp_vec_push(&counting->items,
			 (struct item){ counting->group, caller, place, 0 }) ||
	    !tp_vec_extend(&counting->weights, counting->items.count * width))
		return TP_NONE;
	return (uint32_t)counting->items.count - 1;
}

static uint32_t find_item(struct counting *counting, uint32_t node)
{
	const struct tp_tree *tree = &counting->tree;
	uint32_t place = tp_node_label(tree, node), caller, id;
	int added;

	if (!counting->calls) {
		if (counting->item_of_place[place] <= counting->first)
			counting->item_of_place[place] =
				new_item(counting, TP_NONE, place) + 1;
		return counting->item_of_place[place] - 1;
	}
	caller = tp_node_label(tree, tp_node_parent(tree, node));
	added = tp_keys_add(&counting->call_ids, tp_key_pair(caller, place),
			    &id);
	if (added < 0)
		return TP_NONE;
	return added ? new_item(counting, caller, place) : counting->first + id;
}

static int enter(void *data, uint32_t node, uint32_t depth)
{
	struct counting *counting = data;
	const struct tp_tree *tree = &counting->tree;
	uint32_t count = tree->nr_measures, item;
	uint64_t *weights;

	if (!depth) {
		counting->group = tp_node_label(tree, node);
		counting->first = (uint32_t)counting->items.count;
		tp_keys_free(&counting->call_ids);
	}
	if (counting->calls ? depth < 2 :
			      !depth && (tree->keys & TP_FRAME_KEYS))
		return tp_vec_push(&counting->path, TP_NONE) ? 0 : -ENOMEM;
	item = depth ? find_item(counting, node) :
		       new_item(counting, TP_NONE, TP_NONE);
	if (item == TP_NONE || !tp_vec_push(&counting->path, item))
		return -ENOMEM;
	weights = &counting->weights.items[2 * (size_t)item * count];
	tp_add_weights(weights, tp_node_self(tree, node), count);
	if (!counting->items.items[item].on_path++)
		tp_add_weights(weights + count, tp_node_total(tree, node),
			       count);
	return 0;
}

static void leave(void *data, uint32_t node)
{
	struct counting *counting = data;
	uint32_t item = counting->path.items[--counting->path.count];

	if (item != TP_NONE)
		counting->items.items[item].on_path--;
}

/* Leaves `items` and `weights` to the caller, whatever the result. */
static int count_items(struct counting *counting, const struct tp_tree *tree)
{
	int err = 0;

	counting->tree = *tree;
	counting->item_of_place =
		tp_new_array(tree->places.count, sizeof(uint32_t));
	if (!counting->item_of_place)
		return -ENOMEM;
	if (!tree->total)
		err = tp_tree_link_unsorted(&counting->tree);
	if (!err)
		err = tp_tree_walk(&counting->tree, enter, leave, counting);
	if (!tree->total)
		tp_tree_unlink(&counting->tree);
	free(counting->item_of_place);
	tp_keys_free(&counting->call_ids);
	tp_vec_free(&counting->path);
	return err;
}

static int compare_rows(const void *left, const void *right)
{
	const struct tp_table_row *a = left, *b = right;

	if (*a->self != *b->self)
		return TP_COMPARE(*b->self, *a->self);
	if (*a->total != *b->total)
		return TP_COMPARE(*b->total, *a->total);
	return TP_COMPARE(a->self, b->self);
}

static int compare_calls(const void *left, const void *right)
{
	const struct tp_table_row *a = left, *b = right;

	if (a->group != b->group)
		return TP_COMPARE(a->group, b->group);
	if (a->caller != b->caller)
		return TP_COMPARE(a->caller, b->caller);
	return TP_COMPARE(a->place, b->place);
}

static int build(struct tp_table *table, const struct tp_tree *tree, bool calls)
{
	struct counting counting = { .calls = calls };
	int err = count_items(&counting, tree);

	*table = (struct tp_table){ .weights = counting.weights.items };
	if (!err && !tp_vec_reserve(&table->rows, counting.items.count))
		err = -ENOMEM;
	for (size_t i = 0; !err && i < counting.items.count; i++) {
		uint64_t *self = table->weights + 2 * i * tree->nr_measures;

		table->rows.items[table->rows.count++] = (struct tp_table_row){
			.group = counting.items.items[i].group,
			.caller = counting.items.items[i].caller,
			.place = counting.items.items[i].place,
			.self = self,
			.total = self + tree->nr_measures,
		};
	}
	tp_vec_sort(&table->rows, calls ? compare_calls : compare_rows);
	tp_vec_free(&counting.items);
	return err;
}

int tp_table_build(struct tp_table *table, const struct tp_tree *tree)
{
	return build(table, tree, false);
}

int tp_table_of_calls(struct tp_table *table, const struct tp_tree *tree)
{
	return build(table, tree, true);
}

void tp_table_uninit(struct tp_table *table)
{
	tp_vec_free(&table->rows);
	free(table->weights);
	table->weights = NULL;
}
