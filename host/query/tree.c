// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <string.h>

#include "host/query/private.h"

struct sibling {
	uint64_t weight;
	uint32_t node;
};

struct siblings {
	TP_VEC(struct sibling) list;
};

uint32_t tp_tree_add_node(struct tp_tree *tree, uint32_t parent, uint32_t label)
{
	uint32_t id;
	int added = tp_forest_add(&tree->nodes, parent, label, &id);

	if (added < 0 ||
	    (added &&
	     !tp_vec_extend(&tree->self, ((size_t)id + 1) * tree->nr_measures)))
		return TP_NONE;
	return id;
}

void tp_tree_unlink(struct tp_tree *tree)
{
	free(tree->total);
	free(tree->first_child);
	free(tree->next_sibling);
	tree->total = NULL;
	tree->first_child = NULL;
	tree->next_sibling = NULL;
	tree->first_root = TP_NONE;
}

void tp_tree_uninit(struct tp_tree *tree)
{
	tp_tree_unlink(tree);
	tp_vec_free(&tree->groups);
	tp_vec_free(&tree->places);
	tp_vec_free(&tree->self);
	free(tree->names);
	free(tree->members);
	free(tree->members_of_group);
	tp_forest_free(&tree->nodes);
}

int tp_tree_link_unsorted(struct tp_tree *tree)
{
	uint32_t size = tp_tree_size(tree);

	tp_tree_unlink(tree);
	tree->total = tp_new_array(tree->self.count, sizeof(uint64_t));
	tree->first_child = tp_new_array(size, sizeof(uint32_t));
	tree->next_sibling = tp_new_array(size, sizeof(uint32_t));
	if (!tree->total || !tree->first_child || !tree->next_sibling) {
		tp_tree_unlink(tree);
		return -ENOMEM;
	}
	memset(tree->first_child, 0xff, size * sizeof(uint32_t));
	for (uint32_t node = size; node--;) {
		uint32_t parent = tp_node_parent(tree, node);
		uint32_t *head = parent == TP_NONE ? &tree->first_root :
						     &tree->first_child[parent];

		tree->next_sibling[node] = *head;
		*head = node;
		tp_add_weights(tp_node_total(tree, node),
			       tp_node_self(tree, node), tree->nr_measures);
		if (parent != TP_NONE)
			tp_add_weights(tp_node_total(tree, parent),
				       tp_node_total(tree, node),
				       tree->nr_measures);
	}
	return 0;
}

static int compare_siblings(const void *left, const void *right)
{
	const struct sibling *a = left, *b = right;

	return a->weight != b->weight ? TP_COMPARE(b->weight, a->weight) :
					TP_COMPARE(a->node, b->node);
}

static int sort_list(struct tp_tree *tree, uint32_t *link,
		     struct siblings *scratch)
{
	if (*link == TP_NONE || tree->next_sibling[*link] == TP_NONE)
		return 0;
	scratch->list.count = 0;
	for (uint32_t at = *link; at != TP_NONE; at = tree->next_sibling[at])
		if (!tp_vec_push(
			    &scratch->list,
			    (struct sibling){ *tp_node_total(tree, at), at }))
			return -ENOMEM;
	tp_vec_sort(&scratch->list, compare_siblings);
	tp_vec_for_each(sibling, &scratch->list) {
		*link = sibling->node;
		link = &tree->next_sibling[sibling->node];
	}
	*link = TP_NONE;
	return 0;
}

int tp_tree_link(struct tp_tree *tree)
{
	struct siblings scratch = { 0 };
	int err = tp_tree_link_unsorted(tree);

	if (!err)
		err = sort_list(tree, &tree->first_root, &scratch);
	for (uint32_t node = 0; !err && node < tp_tree_size(tree); node++)
		err = sort_list(tree, &tree->first_child[node], &scratch);
	tp_vec_free(&scratch.list);
	return err;
}

int tp_tree_walk(const struct tp_tree *tree,
		 int (*enter)(void *data, uint32_t node, uint32_t depth),
		 void (*leave)(void *data, uint32_t node), void *data)
{
	uint32_t node = tree->first_root, depth = 0;

	while (node != TP_NONE) {
		int skip = enter(data, node, depth);

		if (skip < 0)
			return skip;
		if (!skip && tree->first_child[node] != TP_NONE) {
			node = tree->first_child[node];
			depth++;
			continue;
		}
		if (!skip && leave)
			leave(data, node);
		while (tree->next_sibling[node] == TP_NONE && depth) {
			node = tp_node_parent(tree, node);
			depth--;
			if (leave)
				leave(data, node);
		}
		node = tree->next_sibling[node];
	}
	return 0;
}
