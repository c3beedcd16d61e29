// SPDX-License-Identifier: GPL-2.0-or-later
/* Builds the tree that answers a query. */
#include <errno.h>
#include <string.h>

#include "host/query/private.h"

#define ROWS_AHEAD ((size_t)12)

/* The places of one frame, outermost first, as a range of `labels`. */
struct label_range {
	uint32_t first;
	uint32_t length; /* 0: not worked out yet */
};

struct build {
	struct tp_tree *tree;
	struct tp_profile *profile;
	const struct tp_query *query;
	struct tp_placer placer;
	struct tp_matcher matcher;
	struct tp_intern group_ids;
	struct tp_intern place_ids;
	uint32_t *group_of_origin; /* TP_NONE: filtered out */
	uint32_t *root_of_group; /* plus one */
	struct label_range *labels_of_frame;
	TP_VEC(struct label_range) labels_of_function;
	TP_VEC(uint32_t) labels;
	/*
	 * Each entry is a node plus one. Groups are built one after the other,
	 * so an entry belongs to the current group only if it is above that
	 * group's root.
	 */
	uint32_t *node_of_stack;
	TP_VEC(uint32_t) path;
	double carry[TP_MAX_MEASURES];
};

static struct tp_group group_of(const struct build *build,
				const struct tp_origin *origin)
{
	const struct tp_profile *profile = build->profile;
	const struct tp_profile_task *task =
		&profile->tasks.items[origin->task];
	unsigned int keys = build->tree->keys;

	return (struct tp_group){
		.comm = keys & TP_KEY_COMM ? task->comm : NULL,
		.process = keys & TP_KEY_PROCESS ? task->process : TP_NONE,
		.task = keys & TP_KEY_THREAD ? origin->task : TP_NONE,
		.application = keys & TP_KEY_APPLICATION ?
				       tp_origin_application(profile, origin) :
				       TP_NONE,
		.cpu = keys & TP_KEY_CPU ? origin->cpu : TP_NONE,
		.context = keys & TP_KEY_CONTEXT ? origin->context : TP_NONE,
		.cut = (keys & TP_KEY_CUT) &&
		       origin->stack_end != TICKPROF_END_COMPLETE,
		.run = keys & TP_KEY_RUN ? origin->run : TP_NONE,
	};
}

uint32_t tp_tree_add_group(struct tp_tree *tree, struct tp_intern *ids,
			   const struct tp_group *group)
{
	const uint64_t key[] = {
		(uintptr_t)group->comm,
		tp_key_pair(group->process, group->task),
		tp_key_pair(group->application, group->cpu),
		tp_key_pair(group->context, group->cut),
		group->run,
	};

	return tp_intern_push(ids, key, sizeof(key), &tree->groups, *group);
}

uint32_t tp_tree_add_place(struct tp_tree *tree, struct tp_intern *ids,
			   const struct tp_place *place)
{
	const uint64_t key[] = {
		(uintptr_t)place->file,
		tp_key_pair(place->line, place->image),
		tp_key_pair(place->function, place->frame),
	};

	return tp_intern_push(ids, key, sizeof(key), &tree->places, *place);
}

static int find_groups(struct build *build)
{
	const struct tp_profile *profile = build->profile;
	uint32_t *groups =
		tp_new_array(profile->origins.count, sizeof(*groups));

	if (!groups)
		return -ENOMEM;
	build->group_of_origin = groups;
	for (size_t i = 0; i < profile->origins.count; i++) {
		const struct tp_origin *origin = &profile->origins.items[i];
		struct tp_group group = group_of(build, origin);

		groups[i] = TP_NONE;
		if (origin->arc != build->query->arcs ||
		    !tp_matcher_origin(&build->matcher, origin))
			continue;
		groups[i] = tp_tree_add_group(build->tree, &build->group_ids,
					      &group);
		if (groups[i] == TP_NONE)
			return -ENOMEM;
	}
	build->root_of_group =
		tp_new_array(build->tree->groups.count, sizeof(uint32_t));
	return build->root_of_group ? 0 : -ENOMEM;
}

/* Leaves in a place only what the keys ask for. */
static int reduce_place(const struct build *build, struct tp_place *place)
{
	struct tp_profile *profile = build->profile;
	unsigned int keys = build->tree->keys;

	if (!(keys & TP_KEY_SYMBOL)) {
		place->function = TP_NONE;
	} else if (build->query->pool_kernel &&
		   profile->images.items[place->image].in_kernel &&
		   !profile->functions.items[place->function].named) {
		place->function = tp_profile_add_pool(profile, place->image);
		if (place->function == TP_NONE)
			return -ENOMEM;
	}
	if (!(keys & TP_KEY_FILE))
		place->file = NULL;
	if (!(keys & TP_KEY_LINE))
		place->line = 0;
	if (!(keys & TP_KEY_ADDRESS))
		place->frame = TP_NONE;
	/* Code without lines is at least told apart by its image. */
	if (!(keys & TP_KEY_IMAGE) && place->file)
		place->image = TP_NONE;
	return 0;
}

static int find_places(struct build *build, uint32_t frame,
		       struct tp_place places[TP_MAX_INLINES])
{
	struct tp_profile *profile = build->profile;
	unsigned int keys = build->tree->keys;
	uint32_t image = profile->frames.items[frame].image;

	if (keys & (TP_KEY_SYMBOL | TP_KEY_FILE))
		return tp_find_places(&build->placer, frame, keys & TP_KEY_FILE,
				      places);
	places[0] = (struct tp_place){
		.image = profile->images.items[image].build,
		.frame = frame,
	};
	return 1;
}

static int label_places(struct build *build, uint32_t frame)
{
	struct tp_place places[TP_MAX_INLINES];
	int length = find_places(build, frame, places);

	if (length < 0)
		return length;
	build->labels_of_frame[frame] = (struct label_range){
		.first = (uint32_t)build->labels.count,
		.length = (uint32_t)length,
	};
	while (length--) {
		uint32_t label;

		if (reduce_place(build, &places[length]))
			return -ENOMEM;
		label = tp_tree_add_place(build->tree, &build->place_ids,
					  &places[length]);
		if (label == TP_NONE || !tp_vec_push(&build->labels, label))
			return -ENOMEM;
	}
	return 0;
}

/* In most views all frames of a function look alike, and share one label. */
static int label_frame(struct build *build, uint32_t frame)
{
	unsigned int keys = build->tree->keys & TP_FRAME_KEYS;
	struct label_range *shared;
	uint32_t function;
	int err = 0;

	if (keys != (TP_KEY_IMAGE | TP_KEY_SYMBOL) || build->query->inlines)
		return label_places(build, frame);
	function = tp_profile_function(build->profile, frame);
	if (function == TP_NONE ||
	    !tp_vec_extend(&build->labels_of_function, (size_t)function + 1))
		return -ENOMEM;
	shared = &build->labels_of_function.items[function];
	if (shared->length)
		build->labels_of_frame[frame] = *shared;
	else
		err = label_places(build, frame);
	*shared = build->labels_of_frame[frame];
	return err;
}

/* In a tree of images or of files, a call within one adds no node. */
static bool stays_put(const struct tp_tree *tree, uint32_t node, uint32_t label)
{
	return !(tree->keys & (TP_KEY_SYMBOL | TP_KEY_LINE | TP_KEY_ADDRESS)) &&
	       tp_node_parent(tree, node) != TP_NONE &&
	       tp_node_label(tree, node) == label;
}

static uint32_t descend(struct build *build, uint32_t node, uint32_t stack)
{
	uint32_t frame = tp_stack_frame(build->profile, stack);
	const struct label_range *range = &build->labels_of_frame[frame];

	if (!range->length && label_frame(build, frame))
		return TP_NONE;
	for (uint32_t i = build->query->stacks ? 0 : range->length - 1;
	     i < range->length && node != TP_NONE; i++) {
		uint32_t label = build->labels.items[range->first + i];

		if (!stays_put(build->tree, node, label))
			node = tp_tree_add_node(build->tree, node, label);
	}
	return node;
}

static uint32_t place_stack(struct build *build, uint32_t root, uint32_t stack)
{
	uint32_t node = root;

	build->path.count = 0;
	for (; stack != TP_NONE;
	     stack = tp_stack_parent(build->profile, stack)) {
		if (build->node_of_stack[stack] > root) {
			node = build->node_of_stack[stack] - 1;
			break;
		}
		if (!tp_vec_push(&build->path, stack))
			return TP_NONE;
	}
	while (build->path.count && node != TP_NONE) {
		stack = build->path.items[--build->path.count];
		node = descend(build, node, stack);
		build->node_of_stack[stack] = node + 1;
	}
	return node;
}

/*
 * A counting window covers only a part of each period, so scale its count up
 * until the rows add up to the run's exact total.
 */
static uint64_t event_weight(const struct tp_profile *profile, size_t row,
			     const struct tp_profile_run *run, uint32_t index,
			     double *carry)
{
	const struct tp_profile_event *event = &profile->events.items[index];
	uint64_t whole;

	if (2 * row >= event->weights.count)
		return 0;
	if (!run->settings.window_ns || !run->window[index])
		return event->weights.items[2 * row];
	*carry += (double)event->weights.items[2 * row + 1] *
		  (double)run->full[index] / (double)run->window[index];
	whole = *carry > 0 ? (uint64_t)TP_MIN(*carry + 0.5, 0x1p63) : 0;
	*carry -= (double)whole;
	return whole;
}

void tp_weigh_row(const struct tp_profile *profile,
		  const struct tp_query *query, size_t index, double *carry,
		  uint64_t *weights)
{
	const struct tp_profile_row *row = &profile->rows.items[index];
	const struct tp_profile_run *run =
		&profile->runs.items[profile->origins.items[row->origin].run];

	for (uint32_t i = 0; i < query->nr_measures; i++) {
		uint32_t measure = query->measures[i];

		if (measure == TP_MEASURE_PERIODS)
			weights[i] = row->periods;
		else if (measure == TP_MEASURE_SAMPLES)
			weights[i] = row->samples;
		else if (measure == TP_MEASURE_TIME)
			weights[i] = (uint64_t)row->periods *
				     run->settings.period_ns;
		else
			weights[i] = event_weight(profile, index, run,
						  measure - TP_MEASURE_EVENT,
						  &carry[i]);
	}
}

static int add_row(struct build *build, size_t index)
{
	const struct tp_profile_row *row = &build->profile->rows.items[index];
	const struct tp_query *query = build->query;
	struct tp_tree *tree = build->tree;
	uint32_t group = build->group_of_origin[row->origin], node;
	uint32_t root = tree->members ? 0 : group;
	uint64_t weights[TP_MAX_MEASURES] = { 0 };

	if (group == TP_NONE ||
	    (build->matcher.filter && !tp_matcher_row(&build->matcher, row)))
		return 0;
	if (!build->root_of_group[root])
		build->root_of_group[root] =
			tp_tree_add_node(tree, TP_NONE, root) + 1;
	node = build->root_of_group[root] - 1;
	if (node != TP_NONE && (tree->keys & TP_FRAME_KEYS))
		node = query->stacks ? place_stack(build, node, row->stack) :
				       descend(build, node, row->stack);
	if (node == TP_NONE)
		return -ENOMEM;
	if (tree->members)
		tree->members[tree->members_of_group[group].end++] =
			(struct tp_member){ (uint32_t)index, node };
	tp_weigh_row(build->profile, query, index, build->carry, weights);
	tp_add_weights(tp_node_self(tree, node), weights, tree->nr_measures);
	tp_add_weights(tree->sum, weights, tree->nr_measures);
	return query->visit ? query->visit(query->data, row, node, weights) : 0;
}

/* For a counting sort: an empty stretch for each group, with room for its rows. */
static struct tp_members *make_room_for_groups(const struct build *build)
{
	size_t nr_groups = build->tree->groups.count;
	struct tp_members *groups = tp_new_array(nr_groups, sizeof(*groups));
	uint32_t count = 0;

	if (!groups)
		return NULL;
	tp_vec_for_each(row, &build->profile->rows)
		if (build->group_of_origin[row->origin] != TP_NONE)
			groups[build->group_of_origin[row->origin]].end++;
	for (size_t i = 0; i < nr_groups; i++) {
		groups[i].first = count;
		count += groups[i].end;
		groups[i].end = groups[i].first;
	}
	return groups;
}

/* One group after the other, so that each meets each of its stacks once. */
static int add_rows_by_group(struct build *build)
{
	const struct tp_profile *profile = build->profile;
	struct tp_members *groups = make_room_for_groups(build);
	uint32_t *order = tp_new_array(profile->rows.count, sizeof(*order));
	int err = groups && order ? 0 : -ENOMEM;
	size_t count = 0;

	for (uint32_t i = 0; !err && i < profile->rows.count; i++) {
		uint32_t group =
			build->group_of_origin[profile->rows.items[i].origin];

		if (group != TP_NONE) {
			order[groups[group].end++] = i;
			count++;
		}
	}
	for (size_t i = 0; !err && i < count; i++)
		err = add_row(build, order[i]);
	free(order);
	free(groups);
	return err;
}

/*
 * Rows refer to stacks in random order, so each row costs two cache misses.
 * This must be inlined: otherwise gcc sees no effect, and drops the call.
 */
static inline __attribute__((always_inline)) void
prefetch_rows(const struct build *build, size_t index)
{
	const struct tp_profile *profile = build->profile;
	const struct tp_profile_row *rows = profile->rows.items + index;

	if (index + 2 * ROWS_AHEAD >= profile->rows.count)
		return;
	__builtin_prefetch(
		&profile->stacks.keys.items[rows[2 * ROWS_AHEAD].stack]);
	__builtin_prefetch(&build->labels_of_frame[tp_stack_frame(
		profile, rows[ROWS_AHEAD].stack)]);
}

static int add_rows(struct build *build)
{
	const struct tp_profile *profile = build->profile;
	struct tp_tree *tree = build->tree;
	int err = 0;

	build->labels_of_frame =
		tp_new_array(profile->frames.count, sizeof(struct label_range));
	build->node_of_stack = tp_new_array(
		build->query->stacks ? profile->stacks.keys.count : 0,
		sizeof(uint32_t));
	if (!build->labels_of_frame || !build->node_of_stack)
		return -ENOMEM;
	if (tree->groups.count > 1 && build->query->share_nodes) {
		tree->members_of_group = make_room_for_groups(build);
		tree->members = tp_new_array(profile->rows.count,
					     sizeof(*tree->members));
		if (!tree->members_of_group || !tree->members)
			return -ENOMEM;
	} else if (tree->groups.count > 1 && build->query->stacks) {
		return add_rows_by_group(build);
	}
	for (size_t i = 0; !err && i < profile->rows.count; i++) {
		prefetch_rows(build, i);
		err = add_row(build, i);
	}
	return err;
}

static unsigned int implied_keys(unsigned int keys)
{
	if (keys & (TP_KEY_SYMBOL | TP_KEY_ADDRESS))
		keys |= TP_KEY_IMAGE;
	if (keys & TP_KEY_LINE)
		keys |= TP_KEY_FILE;
	return keys;
}

int tp_tree_build(struct tp_tree *tree, struct tp_profile *profile,
		  const struct tp_query *query)
{
	struct build build = {
		.tree = tree,
		.profile = profile,
		.query = query,
		.placer = { .profile = profile,
			    .inlines = query->inlines,
			    .libraries = query->libraries },
	};
	int err;

	*tree = (struct tp_tree){
		.profile = profile,
		.keys = implied_keys(query->keys),
		.nr_measures = query->nr_measures,
		.first_root = TP_NONE,
	};
	err = tp_matcher_init(&build.matcher, &build.placer, query->filter);
	if (!err && (query->keys & TP_KEY_APPLICATION))
		err = tp_profile_find_applications(profile);
	if (!err)
		err = find_groups(&build);
	if (!err)
		err = add_rows(&build);
	if (!err && query->short_names)
		err = tp_tree_shorten_names(tree);
	tp_forest_seal(&tree->nodes);
	tp_map_free(&build.placer.is_library);
	tp_matcher_uninit(&build.matcher);
	tp_intern_free(&build.group_ids);
	tp_intern_free(&build.place_ids);
	tp_vec_free(&build.labels_of_function);
	tp_vec_free(&build.labels);
	tp_vec_free(&build.path);
	free(build.group_of_origin);
	free(build.root_of_group);
	free(build.labels_of_frame);
	free(build.node_of_stack);
	return err;
}
