// SPDX-License-Identifier: GPL-2.0-or-later
/* speedscope's own format: one sampled profile for each task name. */
#include <errno.h>

#include "utils/tickprof/export/export.h"
#include "utils/common/json.h"

#define SCHEMA "https://www.speedscope.app/file-format-schema.json"

struct speedscope {
	struct tp_tree one; /* the tree, as if it had just one root */
	struct json json;
	TP_VEC(uint32_t) path;
	TP_VEC(uint64_t) weights;
	uint64_t sum;
};

static void ask(struct export *export)
{
	export->query.keys = TP_KEY_COMM | TP_KEY_CUT | TP_KEY_SYMBOL;
}

/* Place i is frame i, and the one after those marks cut stacks. */
static void write_frames(struct json *json, const struct tp_tree *tree)
{
	json_begin_object(json, "shared");
	json_begin_array(json, "frames");
	for (uint32_t i = 0; i < tree->places.count; i++) {
		json_begin_object(json, NULL);
		json_string(json, "name", place_function(tree, i)->name);
		json_string(json, "file", place_image(tree, i)->recorded.name);
		json_end_object(json);
	}
	json_begin_object(json, NULL);
	json_string(json, "name", TRUNCATED_LABEL);
	json_end_object(json);
	json_end_array(json);
	json_end_object(json);
}

static int enter(void *data, uint32_t node, uint32_t depth)
{
	struct speedscope *out = data;
	const struct tp_tree *tree = &out->one;
	uint32_t label = tp_node_label(tree, node);
	uint64_t weight = *tp_node_self(tree, node);

	if (!depth && node != tree->first_root)
		return -ECANCELED;
	if (!depth)
		label = tree->groups.items[label].cut ?
				(uint32_t)tree->places.count :
				TP_NONE;
	out->path.count = depth;
	if (!tp_vec_push(&out->path, label) ||
	    (weight && !tp_vec_push(&out->weights, weight)))
		return -ENOMEM;
	if (!weight)
		return 0;
	out->sum += weight;
	json_begin_array(&out->json, NULL);
	tp_vec_for_each(frame, &out->path)
		if (*frame != TP_NONE)
			json_uint(&out->json, NULL, *frame);
	json_end_array(&out->json);
	return 0;
}

static const char *comm_of(const struct tp_tree *tree, uint32_t root)
{
	return tree->groups.items[tp_node_label(tree, root)].comm;
}

/* A task has a root for its complete stacks, and one for the cut ones. */
static int write_task(struct speedscope *out, uint32_t root, bool timed,
		      bool *done)
{
	const struct tp_tree *tree = &out->one;
	const char *comm = comm_of(tree, root);
	struct json *json = &out->json;

	out->weights.count = 0;
	out->sum = 0;
	json_begin_object(json, NULL);
	json_string(json, "type", "sampled");
	json_string(json, "name", comm);
	json_string(json, "unit", timed ? "nanoseconds" : "none");
	json_begin_array(json, "samples");
	for (; root != TP_NONE; root = tree->next_sibling[root]) {
		if (comm_of(tree, root) != comm)
			continue;
		done[tp_node_label(tree, root)] = true;
		out->one.first_root = root;
		if (tp_tree_walk(tree, enter, NULL, out) == -ENOMEM)
			return -ENOMEM;
	}
	json_end_array(json);
	json_begin_array(json, "weights");
	tp_vec_for_each(weight, &out->weights)
		json_uint(json, NULL, *weight);
	json_end_array(json);
	json_uint(json, "startValue", 0);
	json_uint(json, "endValue", out->sum);
	json_end_object(json);
	return 0;
}

/* The name is the only text of ours that speedscope shows. */
static void write_name(struct json *json, const struct input *input)
{
	struct tp_buffer name = { 0 };

	tp_put_format(&name, "%s%s", input->name,
		      input->profile->gaps.list.count ? " (partial)" : "");
	json_string(json, "name", tp_buffer_string(&name));
	tp_buffer_free(&name);
}

static int write_speedscope(struct export *export)
{
	const struct tp_tree *tree = &export->tree;
	struct speedscope out = { .one = *tree, .json.file = export->file };
	bool timed = export->query.measures[0] == TP_MEASURE_TIME;
	bool *done = calloc(tree->groups.count + 1, sizeof(*done));
	int err = done ? 0 : -ENOMEM;

	json_begin_object(&out.json, NULL);
	json_string(&out.json, "$schema", SCHEMA);
	json_string(&out.json, "exporter", PACKAGE_STRING);
	write_name(&out.json, export->input);
	write_frames(&out.json, tree);
	json_begin_array(&out.json, "profiles");
	for (uint32_t root = tree->first_root; !err && root != TP_NONE;
	     root = tree->next_sibling[root])
		if (!done[tp_node_label(tree, root)])
			err = write_task(&out, root, timed, done);
	json_end_array(&out.json);
	json_end_object(&out.json);
	tp_vec_free(&out.path);
	tp_vec_free(&out.weights);
	free(done);
	return err ? fail_errno(err) : 0;
}

const struct format speedscope_format = {
	.name = "speedscope",
	.suffix = ".speedscope.json",
	.ask = ask,
	.write = write_speedscope,
};
