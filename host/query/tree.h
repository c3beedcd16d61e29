/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The one engine behind every view. A query picks samples and keys, and gives
 * a call tree in which stacks that agree in those keys are merged. Tables of
 * places and of calls are drawn from it. The work follows the number of distinct
 * stacks, not of samples.
 */
#ifndef TP_QUERY_TREE_H
#define TP_QUERY_TREE_H

#include "host/query/filter.h"
#include "host/query/own_lines.h"
#include "host/query/short_name.h"

struct tp_query {
	unsigned int keys; /* enum tp_key */
	const struct tp_filter *filter; /* or NULL */
	bool stacks; /* false: only the innermost frame, which is faster */
	bool inlines; /* inlined functions become frames */
	/* Optional. Their inlined code counts on the line that called it. */
	const struct tp_libraries *libraries;
	bool short_names; /* for tp_place_name() */
	bool arcs; /* the call arcs of old sessions, instead of samples */
	bool pool_kernel; /* kernel code that has no name is one function */
	/*
	 * All groups share the nodes under one root, so that the tree does not
	 * grow with their number. Only tp_rank_rows() can tell them apart again.
	 */
	bool share_nodes;
	uint32_t nr_measures; /* at least one; things sort by the first */
	uint32_t measures[TP_MAX_MEASURES];
	/* Optional. Told where each row that passes the filter went. */
	int (*visit)(void *data, const struct tp_profile_row *row,
		     uint32_t node, const uint64_t *weights);
	void *data;
};

/* Here and in a tree's places, what no key asked for is TP_NONE, NULL or 0. */
struct tp_group {
	const char *comm;
	uint32_t process;
	uint32_t task;
	uint32_t application; /* an image */
	uint32_t cpu;
	uint32_t context;
	uint32_t cut;
	uint32_t run;
};

/* A row of the profile that passed the filter, and the node that it went to. */
struct tp_member {
	uint32_t row;
	uint32_t node;
};

/* Where one group's members lie among all, in the order of their rows. */
struct tp_members {
	uint32_t first;
	uint32_t end;
};

struct tp_tree {
	struct tp_profile *profile;
	unsigned int keys;
	uint32_t nr_measures;
	TP_VEC(struct tp_group) groups;
	TP_VEC(struct tp_place) places;
	struct tp_shown_name *names; /* by place; NULL unless they are short */
	struct tp_forest nodes; /* see tp_node_label() */
	TP_VEC(uint64_t) self;
	uint64_t sum[TP_MAX_MEASURES];
	/* Both are NULL unless several groups share the nodes. */
	struct tp_member *members;
	struct tp_members *members_of_group;
	/* After tp_tree_link(); lists end in TP_NONE, the heaviest first. */
	uint64_t *total;
	uint32_t *first_child;
	uint32_t *next_sibling;
	uint32_t first_root;
};

static inline uint32_t tp_tree_size(const struct tp_tree *tree)
{
	return (uint32_t)tree->nodes.keys.count;
}

/* A lower index, or TP_NONE for a root. */
static inline uint32_t tp_node_parent(const struct tp_tree *tree, uint32_t node)
{
	return (uint32_t)(tree->nodes.keys.items[node] >> 32);
}

/* A root's label is a group, and any other node's is a place. */
static inline uint32_t tp_node_label(const struct tp_tree *tree, uint32_t node)
{
	return (uint32_t)tree->nodes.keys.items[node];
}

/* The name of a place's function as people read it: short, if the query asked. */
static inline const char *tp_place_name(const struct tp_tree *tree,
					uint32_t place)
{
	uint32_t function = tree->places.items[place].function;

	return tree->names ? tree->names[place].shown :
			     tree->profile->functions.items[function].name;
}

/* One weight for each of the query's measures. */
static inline uint64_t *tp_node_self(const struct tp_tree *tree, uint32_t node)
{
	return &tree->self.items[(size_t)node * tree->nr_measures];
}

static inline uint64_t *tp_node_total(const struct tp_tree *tree, uint32_t node)
{
	return &tree->total[(size_t)node * tree->nr_measures];
}

static inline bool tp_node_has_self(const struct tp_tree *tree, uint32_t node)
{
	for (uint32_t i = 0; i < tree->nr_measures; i++)
		if (tp_node_self(tree, node)[i])
			return true;
	return false;
}

/* After any result, release the tree with tp_tree_uninit(). */
int tp_tree_build(struct tp_tree *tree, struct tp_profile *profile,
		  const struct tp_query *query);
void tp_tree_uninit(struct tp_tree *tree);
int tp_tree_link(struct tp_tree *tree);

/*
 * Calls `enter` and `leave` (optional) around each node of a linked tree, depth
 * first. From `enter`, a positive result skips the node's children and its
 * `leave`; a negative one ends the walk and is returned.
 */
int tp_tree_walk(const struct tp_tree *tree,
		 int (*enter)(void *data, uint32_t node, uint32_t depth),
		 void (*leave)(void *data, uint32_t node), void *data);

/* A function that calls itself becomes one frame. */
#define TP_RESHAPE_FOLD_RECURSION 0x1
/* Callers become children. Without `focus`, stacks start at their leaf. */
#define TP_RESHAPE_INVERT 0x2

/*
 * Makes a linked tree from another. `focus` (optional) has a flag for each
 * place: only stacks through such a place are kept, each once, starting there.
 * Branches whose first measure is under `prune` may be left out.
 */
int tp_tree_reshape(struct tp_tree *out, const struct tp_tree *in,
		    unsigned int flags, const bool *focus, uint64_t prune);

/* `total` counts a sample once, however often the row is on its stack. */
struct tp_table_row {
	uint32_t group;
	uint32_t caller; /* TP_NONE, except in a table of calls */
	uint32_t place; /* TP_NONE when the query had no key of a frame */
	uint64_t *self;
	uint64_t *total;
};

struct tp_table {
	TP_VEC(struct tp_table_row) rows;
	uint64_t *weights;
};

/* A row for each place, the heaviest by self first. */
int tp_table_build(struct tp_table *table, const struct tp_tree *tree);
/* A row for each call between two places, by group, caller and place. */
int tp_table_of_calls(struct tp_table *table, const struct tp_tree *tree);
/* After any result of either. */
void tp_table_uninit(struct tp_table *table);

#endif
