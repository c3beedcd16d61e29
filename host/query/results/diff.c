// SPDX-License-Identifier: GPL-2.0-or-later
#include "host/query/results/diff.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#include "host/query/private.h"
#include "lib/base/text.h"

struct join {
	struct tp_tree *tree;
	bool same_image;
	struct tp_intern group_ids;
	struct tp_intern place_ids;
	struct tp_map function_of_name;
	struct tp_buffer text;
};

static bool is_compiler_suffix(const char *text)
{
	static const char *const words[] = {
		"isra",	    "constprop",  "part", "cold",	 "clone",
		"lto_priv", "localalias", "llvm", "specialized", "__uniq",
	};
	size_t length = strcspn(text, ".");

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (strlen(words[i]) == length &&
		    !memcmp(text, words[i], length))
			return true;
	return false;
}

size_t tp_name_stem(const char *name)
{
	const char *clone = strstr(name, " [clone .");

	if (clone)
		return (size_t)(clone - name);
	for (const char *dot = strchr(name, '.'); dot;
	     dot = strchr(dot + 1, '.'))
		if (dot != name && is_compiler_suffix(dot + 1))
			return (size_t)(dot - name);
	return strlen(name);
}

/* Images match by name alone, and any two kernels match. */
static uint32_t join_image(struct join *join,
			   const struct tp_profile_image *from)
{
	bool kernel = from->recorded.kind == TICKPROF_IMAGE_KERNEL;
	const struct tp_image image = {
		.kind = from->recorded.kind,
		.name = kernel ? "[kernel]" : from->name,
	};

	return tp_profile_add_image(join->tree->profile, &image, NULL);
}

/* For each of a profile's images, whether the other has that very build. */
static bool *find_shared_builds(const struct tp_profile *profile,
				const struct tp_profile *other)
{
	bool *shared = tp_new_array(profile->images.count, sizeof(*shared));
	struct tp_intern ids = { 0 };
	uint32_t id;

	tp_vec_for_each(image, &other->images) {
		struct tp_blob blob = image->recorded.build_id.size ?
					      image->recorded.build_id :
					      image->recorded.content_id;

		if (blob.size &&
		    tp_intern_add(&ids, blob.data, blob.size, &id) < 0) {
			free(shared);
			shared = NULL;
		}
	}
	for (size_t i = 0; shared && i < profile->images.count; i++) {
		const struct tp_image *image =
			&profile->images.items[i].recorded;

		shared[i] =
			profile == other ||
			tp_intern_find(&ids, image->build_id.data,
				       image->build_id.size) != TP_NOT_FOUND ||
			tp_intern_find(&ids, image->content_id.data,
				       image->content_id.size) != TP_NOT_FOUND;
	}
	tp_intern_free(&ids);
	return shared;
}

static uint32_t join_function(struct join *join,
			      const struct tp_profile_function *from,
			      uint32_t image)
{
	struct tp_profile *names = join->tree->profile;
	struct tp_profile_function function = { .image = image,
						.named = from->named };
	uint32_t *known;

	tp_buffer_clear(&join->text);
	tp_put_bytes(&join->text, from->name,
		     from->named ? tp_name_stem(from->name) :
				   strlen(from->name));
	function.name = tp_profile_string(names, tp_buffer_string(&join->text));
	if (!function.name || join->text.failed)
		return TP_NONE;
	if (from->raw_name != from->name)
		function.raw_name = from->raw_name;
	if (join->same_image)
		return tp_profile_add_function(names, &function);
	/* Keep kernel and user functions apart, such as the two memcpy()s. */
	known = tp_map_at(&join->function_of_name,
			  (uint64_t)(uintptr_t)function.name << 1 |
				  names->images.items[image].in_kernel);
	if (known && *known == TP_NONE)
		*known = tp_profile_add_function(names, &function);
	return known ? *known : TP_NONE;
}

static uint32_t join_place(struct join *join, const struct tp_profile *profile,
			   const struct tp_place *from, const bool *shared)
{
	struct tp_profile *names = join->tree->profile;
	struct tp_place place = { NULL, from->line, TP_NONE, TP_NONE, TP_NONE };

	/* Match files by base name, as two builds seldom share a folder. */
	if (from->file) {
		place.file = tp_profile_string(names, tp_basename(from->file));
		if (!place.file)
			return TP_NONE;
	}
	if (from->image != TP_NONE) {
		place.image =
			join_image(join, &profile->images.items[from->image]);
		if (place.image == TP_NONE)
			return TP_NONE;
	}
	if (from->function != TP_NONE) {
		const struct tp_profile_function *function =
			&profile->functions.items[from->function];
		bool pseudo =
			profile->images.items[from->image].recorded.kind ==
			TICKPROF_IMAGE_NONE;

		/*
		 * Unnamed code can be matched by offset only within one build.
		 */
		place.function =
			function->named || pseudo || shared[from->image] ?
				join_function(join, function, place.image) :
				tp_profile_add_pool(names, place.image);
		if (place.function == TP_NONE)
			return TP_NONE;
		place.image = names->functions.items[place.function].image;
	}
	return tp_tree_add_place(join->tree, &join->place_ids, &place);
}

static uint32_t join_root(struct join *join, struct tp_group group)
{
	uint32_t label;

	if (group.comm) {
		group.comm = tp_profile_string(join->tree->profile, group.comm);
		if (!group.comm)
			return TP_NONE;
	}
	label = tp_tree_add_group(join->tree, &join->group_ids, &group);
	return label == TP_NONE ? TP_NONE :
				  tp_tree_add_node(join->tree, TP_NONE, label);
}

static int join_nodes(struct join *join, const struct tp_tree *side,
		      const uint32_t *labels, uint32_t column)
{
	struct tp_tree *tree = join->tree;
	uint32_t *node_of = tp_new_array(tp_tree_size(side), sizeof(*node_of));
	uint32_t i = 0;

	for (; node_of && i < tp_tree_size(side); i++) {
		uint32_t parent = tp_node_parent(side, i);
		uint32_t label = tp_node_label(side, i), node;

		if (parent == TP_NONE)
			node = join_root(join, side->groups.items[label]);
		else if (tp_node_parent(side, parent) != TP_NONE &&
			 labels[tp_node_label(side, parent)] == labels[label])
			node = node_of[parent]; /* foo and foo.part.0 are one */
		else
			node = tp_tree_add_node(tree, node_of[parent],
						labels[label]);
		if (node == TP_NONE)
			break;
		node_of[i] = node;
		tp_node_self(tree, node)[column] += tp_node_self(side, i)[0];
		tp_node_self(tree, node)[TP_DIFF_NEW_SAMPLES + column] +=
			tp_node_self(side, i)[1];
	}
	tree->sum[column] = side->sum[0];
	tree->sum[TP_DIFF_NEW_SAMPLES + column] = side->sum[1];
	free(node_of);
	return i == tp_tree_size(side) ? 0 : -ENOMEM;
}

static int join_side(struct join *join, const struct tp_tree *side,
		     const struct tp_tree *other, uint32_t column)
{
	uint32_t *labels = tp_new_array(side->places.count, sizeof(*labels));
	bool *shared = find_shared_builds(side->profile, other->profile);
	int err = labels && shared ? 0 : -ENOMEM;

	for (size_t i = 0; !err && i < side->places.count; i++) {
		labels[i] = join_place(join, side->profile,
				       &side->places.items[i], shared);
		if (labels[i] == TP_NONE)
			err = -ENOMEM;
	}
	if (!err)
		err = join_nodes(join, side, labels, column);
	free(shared);
	free(labels);
	return err;
}

int tp_diff_build(struct tp_diff *diff, const struct tp_tree *old,
		  const struct tp_tree *new, bool same_image)
{
	struct join join = { .tree = &diff->tree, .same_image = same_image };
	int err;

	*diff = (struct tp_diff){
		.tree = {
			.profile = tp_profile_new(NULL, NULL),
			.keys = new->keys,
			.nr_measures = TP_DIFF_NR_MEASURES,
			.first_root = TP_NONE,
		},
		.work = { 1, 1 },
	};
	if (!diff->tree.profile)
		return -ENOMEM;
	tp_vec_for_each(event, &new->profile->events)
		if (tp_profile_add_event(diff->tree.profile,
					 &event->recorded) == TP_NONE)
			return -ENOMEM;
	err = join_side(&join, new, old, TP_DIFF_NEW);
	if (!err)
		err = join_side(&join, old, new, TP_DIFF_OLD);
	if (!err && new->names)
		err = tp_tree_shorten_names(&diff->tree);
	tp_forest_seal(&diff->tree.nodes);
	tp_intern_free(&join.group_ids);
	tp_intern_free(&join.place_ids);
	tp_map_free(&join.function_of_name);
	tp_buffer_free(&join.text);
	return err;
}

void tp_diff_uninit(struct tp_diff *diff)
{
	tp_profile_free(diff->tree.profile);
	tp_tree_uninit(&diff->tree);
}

/*
 * Samples are taken to arrive at random, so a cost drawn from k of them varies
 * by 1/sqrt(k) of itself. A timer is more regular than that, so this errs
 * towards calling a change noise. Where nothing was sampled, one sample might
 * have been.
 */
static double cost_variance(const struct tp_diff *diff, const uint64_t *weights,
			    uint32_t side)
{
	const uint64_t *known =
		weights[TP_DIFF_NEW_SAMPLES + side] ? weights : diff->tree.sum;
	double samples = (double)TP_MAX(known[TP_DIFF_NEW_SAMPLES + side], 1);
	double each = (double)known[side] / samples / diff->work[side];

	return each * each * (known == weights ? samples : 1);
}

struct tp_change tp_diff_change(const struct tp_diff *diff,
				const uint64_t *weights)
{
	const uint64_t *sum = diff->tree.sum;
	double samples[2], pooled = 0, variance = 0;
	struct tp_change change;
	uint32_t lower;

	for (uint32_t side = 0; side < 2; side++) {
		samples[side] =
			(double)TP_MAX(sum[TP_DIFF_NEW_SAMPLES + side], 1);
		change.share[side] =
			(double)weights[side] / (double)TP_MAX(sum[side], 1);
		change.cost[side] = (double)weights[side] / diff->work[side];
		change.unknown[side] = diff->unknown[side] / diff->work[side];
		pooled += change.share[side] * samples[side];
		variance += cost_variance(diff, weights, side);
	}
	lower = change.cost[TP_DIFF_OLD] < change.cost[TP_DIFF_NEW] ?
			TP_DIFF_OLD :
			TP_DIFF_NEW;
	change.cost_noise = TP_DIFF_SIGMAS * sqrt(variance);
	change.cost_is_noise = fabs(change.cost[0] - change.cost[1]) <=
			       change.cost_noise + change.unknown[lower];
	/* The usual test of two proportions. */
	pooled /= samples[0] + samples[1];
	variance = pooled * (1 - pooled) * (1 / samples[0] + 1 / samples[1]);
	change.share_is_noise = fabs(change.share[0] - change.share[1]) <=
				TP_DIFF_SIGMAS * sqrt(TP_MAX(variance, 0));
	return change;
}
