// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Tables and call edges. Both walk the tree and count how often each item is on
 * the current path: only its outermost occurrence adds to its total.
 */
#include <errno.h>

#include "lib/profile/private.h"

struct item {
	uint32_t group;
	uint32_t caller;
	uint32_t place;
	uint32_t on_path;
};

struct tally {
	struct tp_tree tree; /* borrowed, but for links that it lacked */
	bool edges;
	uint32_t group;
	uint32_t first; /* the group's first item */
	struct tp_keys edge_ids; /* from that one on */
	uint32_t *item_of_place; /* plus one; good if not below `first` */
	TP_VEC(struct item) items;
	TP_VEC(uint64_t) weights; /* each item's self, then its total */
	TP_VEC(uint32_t) path;
};

static uint32_t new_item(struct tally *tally, uint32_t caller, uint32_t place)
{
	size_t width = 2 * (size_t)tally->tree.nr_measures;

	if (!tp_vec_push(&tally->items,
			 (struct item){ tally->group, caller, place, 0 }) ||
	    !tp_vec_extend(&tally->weights, tally->items.count * width))
		return TP_NONE;
	return (uint32_t)tally->items.count - 1;
}

static uint32_t find_item(struct tally *tally, uint32_t node)
{
	const struct tp_tree *tree = &tally->tree;
	uint32_t place = tp_node_label(tree, node), caller, id;
	int added;

	if (!tally->edges) {
		if (tally->item_of_place[place] <= tally->first)
			tally->item_of_place[place] =
				new_item(tally, TP_NONE, place) + 1;
		return tally->item_of_place[place] - 1;
	}
	caller = tp_node_label(tree, tp_node_parent(tree, node));
	added = tp_keys_add(&tally->edge_ids, tp_key_pair(caller, place), &id);
	if (added < 0)
		return TP_NONE;
	return added ? new_item(tally, caller, place) : tally->first + id;
}

static int enter(void *data, uint32_t node, uint32_t depth)
{
	struct tally *tally = data;
	const struct tp_tree *tree = &tally->tree;
	uint32_t count = tree->nr_measures, item;
	uint64_t *weights;

	if (!depth) {
		tally->group = tp_node_label(tree, node);
		tally->first = (uint32_t)tally->items.count;
		tp_keys_free(&tally->edge_ids);
	}
	if (tally->edges ? depth < 2 : !depth && (tree->keys & TP_FRAME_KEYS))
		return tp_vec_push(&tally->path, TP_NONE) ? 0 : -ENOMEM;
	item = depth ? find_item(tally, node) :
		       new_item(tally, TP_NONE, TP_NONE);
	if (item == TP_NONE || !tp_vec_push(&tally->path, item))
		return -ENOMEM;
	weights = &tally->weights.items[2 * (size_t)item * count];
	tp_add_weights(weights, tp_node_self(tree, node), count);
	if (!tally->items.items[item].on_path++)
		tp_add_weights(weights + count, tp_node_total(tree, node),
			       count);
	return 0;
}

static void leave(void *data, uint32_t node)
{
	struct tally *tally = data;
	uint32_t item = tally->path.items[--tally->path.count];

	(void)node;
	if (item != TP_NONE)
		tally->items.items[item].on_path--;
}

/* Leaves `items` and `weights` to the caller, whatever the result. */
static int count_items(struct tally *tally, const struct tp_tree *tree)
{
	int err = 0;

	tally->tree = *tree;
	tally->item_of_place =
		tp_new_array(tree->places.count, sizeof(uint32_t));
	if (!tally->item_of_place)
		return -ENOMEM;
	if (!tree->total)
		err = tp_tree_link_unsorted(&tally->tree);
	if (!err)
		err = tp_tree_walk(&tally->tree, enter, leave, tally);
	if (!tree->total)
		tp_tree_unlink(&tally->tree);
	free(tally->item_of_place);
	tp_keys_free(&tally->edge_ids);
	tp_vec_free(&tally->path);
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

int tp_table_build(struct tp_table *table, const struct tp_tree *tree)
{
	struct tally tally = { .edges = false };
	int err = count_items(&tally, tree);

	*table = (struct tp_table){ .weights = tally.weights.items };
	if (!err && !tp_vec_reserve(&table->rows, tally.items.count))
		err = -ENOMEM;
	for (size_t i = 0; !err && i < tally.items.count; i++) {
		uint64_t *self = table->weights + 2 * i * tree->nr_measures;

		table->rows.items[table->rows.count++] = (struct tp_table_row){
			.group = tally.items.items[i].group,
			.place = tally.items.items[i].place,
			.self = self,
			.total = self + tree->nr_measures,
		};
	}
	tp_vec_sort(&table->rows, compare_rows);
	tp_vec_free(&tally.items);
	return err;
}

void tp_table_uninit(struct tp_table *table)
{
	tp_vec_free(&table->rows);
	free(table->weights);
	table->weights = NULL;
}

static int compare_edges(const void *left, const void *right)
{
	const struct tp_edge *a = left, *b = right;

	if (a->group != b->group)
		return TP_COMPARE(a->group, b->group);
	if (a->caller != b->caller)
		return TP_COMPARE(a->caller, b->caller);
	return TP_COMPARE(a->callee, b->callee);
}

int tp_edges_build(struct tp_edges *edges, const struct tp_tree *tree)
{
	struct tally tally = { .edges = true };
	int err = count_items(&tally, tree);

	*edges = (struct tp_edges){ .weights = tally.weights.items };
	if (!err && !tp_vec_reserve(&edges->edges, tally.items.count))
		err = -ENOMEM;
	for (size_t i = 0; !err && i < tally.items.count; i++)
		edges->edges.items[edges->edges.count++] = (struct tp_edge){
			.group = tally.items.items[i].group,
			.caller = tally.items.items[i].caller,
			.callee = tally.items.items[i].place,
			.weights = edges->weights +
				   (2 * i + 1) * tree->nr_measures,
		};
	tp_vec_sort(&edges->edges, compare_edges);
	tp_vec_free(&tally.items);
	return err;
}

void tp_edges_uninit(struct tp_edges *edges)
{
	tp_vec_free(&edges->edges);
	free(edges->weights);
	edges->weights = NULL;
}
