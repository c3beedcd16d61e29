// SPDX-License-Identifier: GPL-2.0-or-later
/* Trees of callees and of callers, made from the tree of a query. */
#include <errno.h>
#include <string.h>

#include "host/query/private.h"

/* One stack, on its way from its start out to its outermost caller. */
struct climber {
	uint32_t start;
	uint32_t next; /* the caller that it reaches next */
	uint32_t at; /* in the new tree */
};

struct reshape {
	struct tp_tree *out;
	const struct tp_tree *in;
	const bool *focus;
	bool fold;
	uint32_t *new_node_of; /* by node of the old tree */
	TP_VEC(struct climber) climbers;
	TP_VEC(uint64_t) passing; /* the weight through each new node */
};

static bool is_root(const struct tp_tree *tree, uint32_t node)
{
	return tp_node_parent(tree, node) == TP_NONE;
}

static uint32_t step(const struct reshape *job, uint32_t from, uint32_t label)
{
	if (job->fold && !is_root(job->out, from) &&
	    tp_node_label(job->out, from) == label)
		return from;
	return tp_tree_add_node(job->out, from, label);
}

static void deposit(struct tp_tree *out, uint32_t node, const uint64_t *weights)
{
	tp_add_weights(tp_node_self(out, node), weights, out->nr_measures);
}

/* Builds a tree of callees. Nodes above the focus all map to the new root. */
static int grow_down(struct reshape *job)
{
	const struct tp_tree *in = job->in;

	for (uint32_t node = 0; node < tp_tree_size(in); node++) {
		uint32_t label = tp_node_label(in, node), new_node;

		if (is_root(in, node)) {
			new_node = tp_tree_add_node(job->out, TP_NONE, label);
		} else {
			new_node = job->new_node_of[tp_node_parent(in, node)];
			if (!job->focus || job->focus[label] ||
			    !is_root(job->out, new_node))
				new_node = step(job, new_node, label);
		}
		if (new_node == TP_NONE)
			return -ENOMEM;
		job->new_node_of[node] = new_node;
		if (!job->focus || !is_root(job->out, new_node))
			deposit(job->out, new_node, tp_node_self(in, node));
	}
	return 0;
}

static const uint64_t *load_of(const struct reshape *job, uint32_t start)
{
	return job->focus ? tp_node_total(job->in, start) :
			    tp_node_self(job->in, start);
}

/*
 * Starts a climber at each leaf, or at each outermost call of the focus. Here
 * `new_node_of` holds a node's new root, or TP_NONE below such a call, so that
 * recursion starts no second climber.
 */
static int find_climbers(struct reshape *job)
{
	const struct tp_tree *in = job->in;

	for (uint32_t node = 0; node < tp_tree_size(in); node++) {
		uint32_t label = tp_node_label(in, node), root;
		bool starts;

		if (is_root(in, node)) {
			root = tp_tree_add_node(job->out, TP_NONE, label);
			if (root == TP_NONE)
				return -ENOMEM;
			job->new_node_of[node] = root;
			continue;
		}
		root = job->new_node_of[tp_node_parent(in, node)];
		starts = root != TP_NONE &&
			 (job->focus ? job->focus[label] :
				       tp_node_has_self(in, node));
		job->new_node_of[node] = starts && job->focus ? TP_NONE : root;
		if (starts &&
		    !tp_vec_push(&job->climbers,
				 (struct climber){ node, node, root }))
			return -ENOMEM;
	}
	return 0;
}

static int climb_one_level(struct reshape *job)
{
	const struct tp_tree *in = job->in;

	tp_vec_for_each(climber, &job->climbers) {
		uint32_t label = tp_node_label(in, climber->next);

		climber->at = tp_tree_add_node(job->out, climber->at, label);
		if (climber->at == TP_NONE ||
		    !tp_vec_extend(&job->passing, (size_t)climber->at + 1))
			return -ENOMEM;
		job->passing.items[climber->at] +=
			*load_of(job, climber->start);
		do
			climber->next = tp_node_parent(in, climber->next);
		while (job->fold && !is_root(in, climber->next) &&
		       tp_node_label(in, climber->next) == label);
	}
	return 0;
}

/*
 * Builds a tree of callers. All stacks climb one level at a time, so that a
 * branch's whole weight is known in time to prune it.
 */
static int grow_up(struct reshape *job, uint64_t prune)
{
	int err = find_climbers(job);

	while (!err && job->climbers.count) {
		size_t kept = 0;

		err = climb_one_level(job);
		if (err)
			break;
		tp_vec_for_each(climber, &job->climbers) {
			if (is_root(job->in, climber->next) ||
			    job->passing.items[climber->at] < prune)
				deposit(job->out, climber->at,
					load_of(job, climber->start));
			else
				job->climbers.items[kept++] = *climber;
		}
		job->climbers.count = kept;
	}
	return err;
}

static int copy_labels(struct tp_tree *out, const struct tp_tree *in)
{
	tp_vec_for_each(group, &in->groups)
		if (!tp_vec_push(&out->groups, *group))
			return -ENOMEM;
	tp_vec_for_each(place, &in->places)
		if (!tp_vec_push(&out->places, *place))
			return -ENOMEM;
	if (!in->names)
		return 0;
	out->names = tp_new_array(in->places.count, sizeof(*out->names));
	if (!out->names)
		return -ENOMEM;
	memcpy(out->names, in->names, in->places.count * sizeof(*out->names));
	return 0;
}

int tp_tree_reshape(struct tp_tree *out, const struct tp_tree *in,
		    unsigned int flags, const bool *focus, uint64_t prune)
{
	bool invert = flags & TP_RESHAPE_INVERT;
	struct tp_tree linked = *in;
	struct reshape job = {
		.out = out,
		.in = &linked,
		.focus = focus,
		.fold = flags & TP_RESHAPE_FOLD_RECURSION,
		.new_node_of = tp_new_array(tp_tree_size(in), sizeof(uint32_t)),
	};
	int err = job.new_node_of ? 0 : -ENOMEM;

	*out = (struct tp_tree){
		.profile = in->profile,
		.keys = in->keys,
		.nr_measures = in->nr_measures,
		.first_root = TP_NONE,
	};
	memcpy(out->sum, in->sum, sizeof(out->sum));
	if (!err && invert && focus && !in->total)
		err = tp_tree_link_unsorted(&linked);
	if (!err)
		err = copy_labels(out, in);
	if (!err)
		err = invert ? grow_up(&job, prune) : grow_down(&job);
	if (!in->total)
		tp_tree_unlink(&linked);
	free(job.new_node_of);
	tp_vec_free(&job.climbers);
	tp_vec_free(&job.passing);
	tp_forest_seal(&out->nodes);
	return err ? err : tp_tree_link(out);
}
