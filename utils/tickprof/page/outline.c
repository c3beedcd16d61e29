// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickprof/page/outline.h"

#include <errno.h>
#include <string.h>

#include "utils/tickprof/views/labels.h"

/* As Kind in data.js. */
enum kind {
	KIND_USER,
	KIND_KERNEL,
	KIND_INLINED,
	KIND_PSEUDO,
	KIND_TASK
};

/* The labels are these two, and then the functions. */
enum {
	LABEL_ALL,
	LABEL_TRUNCATED,
	LABEL_FIRST_FUNCTION
};

/* Returns the label of each place, or NULL. */
static uint32_t *label_places(struct outline *outline)
{
	const struct tp_tree *tree = outline->tree;
	uint32_t *labels = calloc(tree->places.count + 1, sizeof(*labels));
	struct tp_keys functions = { 0 };

	for (uint32_t i = 0; labels && i < tree->places.count; i++) {
		int added = tp_keys_add(
			&functions, tree->places.items[i].function, &labels[i]);

		if (added < 0 || (added && !tp_vec_push(&outline->places, i))) {
			free(labels);
			labels = NULL;
			break;
		}
		labels[i] += LABEL_FIRST_FUNCTION;
	}
	tp_keys_free(&functions);
	return labels;
}

/* Leaves in `node_of` the nodes of `merged`, whose first is the root. */
static int merge_nodes(struct outline *outline, const uint32_t *label_of_place,
		       struct tp_forest *merged)
{
	const struct tp_tree *tree = outline->tree;
	uint32_t *node_of = outline->node_of, root;
	int added = tp_forest_add(merged, TP_NONE, LABEL_ALL, &root);

	for (uint32_t i = 0; added >= 0 && i < tp_tree_size(tree); i++) {
		uint32_t parent = tp_node_parent(tree, i);
		uint32_t label = tp_node_label(tree, i);

		if (parent != TP_NONE)
			added = tp_forest_add(merged, node_of[parent],
					      label_of_place[label],
					      &node_of[i]);
		else if (tree->groups.items[label].cut)
			added = tp_forest_add(merged, root, LABEL_TRUNCATED,
					      &node_of[i]);
		else
			node_of[i] = root;
	}
	return TP_MIN(added, 0);
}

/* A parent precedes its children in `merged`, so two passes do with no stack. */
static int number_depth_first(struct outline *outline,
			      const struct tp_forest *merged)
{
	struct numbering {
		uint32_t descendants;
		uint32_t number;
		uint32_t last_given; /* within its subtree, so far */
	} *all = calloc(merged->keys.count, sizeof(*all));
	const uint64_t *keys = merged->keys.items;
	struct outline_node *nodes;

	if (!all || !tp_vec_extend(&outline->nodes, merged->keys.count)) {
		free(all);
		return -ENOMEM;
	}
	nodes = outline->nodes.items;
	for (size_t i = merged->keys.count - 1; i; i--)
		all[keys[i] >> 32].descendants += all[i].descendants + 1;
	for (size_t i = 1; i < merged->keys.count; i++) {
		struct numbering *parent = &all[keys[i] >> 32];

		all[i].number = all[i].last_given = parent->last_given + 1;
		parent->last_given += all[i].descendants + 1;
		nodes[all[i].number] = (struct outline_node){
			.label = (uint32_t)keys[i],
			.depth = nodes[parent->number].depth + 1,
		};
	}
	for (uint32_t i = 0; i < tp_tree_size(outline->tree); i++)
		outline->node_of[i] = all[outline->node_of[i]].number;
	free(all);
	return 0;
}

int outline_build(struct outline *outline, const struct tp_tree *tree)
{
	struct tp_forest merged = { 0 };
	uint32_t *label_of_place;
	int err = -ENOMEM;

	*outline = (struct outline){
		.tree = tree,
		.node_of = calloc(tp_tree_size(tree) + 1, sizeof(uint32_t)),
	};
	label_of_place = label_places(outline);
	if (outline->node_of && label_of_place)
		err = merge_nodes(outline, label_of_place, &merged);
	if (!err)
		err = number_depth_first(outline, &merged);
	tp_forest_free(&merged);
	free(label_of_place);
	return err;
}

static enum kind kind_of(const struct tp_tree *tree, uint32_t place)
{
	const struct tp_profile_image *image = place_image(tree, place);

	if (image->recorded.kind == TICKPROF_IMAGE_NONE)
		return KIND_PSEUDO;
	if (image->in_kernel)
		return KIND_KERNEL;
	return place_function(tree, place)->inlined ? KIND_INLINED : KIND_USER;
}

static void write_fixed_label(struct json *json, const char *name,
			      enum kind kind)
{
	json_begin_object(json, NULL);
	json_string(json, "name", name);
	json_string(json, "image", "");
	json_uint(json, "kind", kind);
	json_end_object(json);
}

static int write_function(struct json *json, const struct tp_tree *tree,
			  uint32_t place)
{
	const struct tp_profile_function *function =
		place_function(tree, place);
	const char *name = tp_place_name(tree, place);
	enum kind kind = kind_of(tree, place);
	struct tp_buffer image = { 0 };
	int err;

	if (kind != KIND_PSEUDO)
		put_label(&image, tree, TP_KEY_IMAGE, TP_NONE, place);
	json_begin_object(json, NULL);
	json_string(json, "name", name);
	if (strcmp(name, function->name) != 0)
		json_string(json, "whole", function->name);
	json_string(json, "image", tp_buffer_string(&image));
	json_uint(json, "kind", kind);
	if (kind != KIND_PSEUDO && !function->named)
		json_bool(json, "nameless", true);
	json_end_object(json);
	err = image.failed ? -ENOMEM : 0;
	tp_buffer_free(&image);
	return err;
}

int outline_write(const struct outline *outline, struct json *json)
{
	int err = 0;

	json_begin_array(json, "labels");
	write_fixed_label(json, "all", KIND_TASK);
	write_fixed_label(json, TRUNCATED_LABEL, KIND_PSEUDO);
	for (size_t i = 0; !err && i < outline->places.count; i++)
		err = write_function(json, outline->tree,
				     outline->places.items[i]);
	json_end_array(json);
	json_begin_array(json, "nodeLabel");
	tp_vec_for_each(node, &outline->nodes)
		json_uint(json, NULL, node->label);
	json_end_array(json);
	json_begin_array(json, "nodeDepth");
	tp_vec_for_each(node, &outline->nodes)
		json_uint(json, NULL, node->depth);
	json_end_array(json);
	return err;
}

void outline_uninit(struct outline *outline)
{
	tp_vec_free(&outline->places);
	tp_vec_free(&outline->nodes);
	free(outline->node_of);
}
