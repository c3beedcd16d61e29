// SPDX-License-Identifier: GPL-2.0-or-later
/* Our own JSON, as docs/reports.md describes it. Only ever add to it. */
#include <errno.h>

#include "host/query/missing.h"
#include "utils/tickprof/export/export.h"
#include "utils/tickprof/views/info_json.h"

#define JSON_VERSION 1

static void ask(struct export *export)
{
	struct tp_query *query = &export->query;

	query->keys =
		TP_KEY_THREAD | TP_KEY_CONTEXT | TP_KEY_CUT | TP_KEY_SYMBOL;
	ask_periods(export);
	add_other_measures(query, export->input->profile);
	if (query->measures[0] != TP_MEASURE_SAMPLES)
		query->measures[query->nr_measures++] = TP_MEASURE_SAMPLES;
}

static void write_weights(struct json *json, const char *key,
			  const struct export *export, const uint64_t *weights)
{
	json_begin_object(json, key);
	for (uint32_t i = 0; i < export->query.nr_measures; i++) {
		uint32_t measure = export->query.measures[i];

		json_uint(json,
			  measure == TP_MEASURE_TIME ?
				  "time_ns" :
				  tp_profile_measure_name(export->tree.profile,
							  measure),
			  weights[i]);
	}
	json_end_object(json);
}

/* A sample has one group, so the groups' totals add up. */
static uint64_t *sum_by_place(const struct tp_tree *tree)
{
	size_t width = 2 * (size_t)tree->nr_measures;
	uint64_t *sums = NULL;
	struct tp_table table;

	if (!tp_table_build(&table, tree))
		sums = calloc(tree->places.count * width + 1, sizeof(*sums));
	for (size_t i = 0; sums && i < table.rows.count; i++) {
		const struct tp_table_row *row = &table.rows.items[i];
		uint64_t *sum = &sums[row->place * width];

		for (uint32_t j = 0; j < tree->nr_measures; j++) {
			sum[j] += row->self[j];
			sum[tree->nr_measures + j] += row->total[j];
		}
	}
	tp_table_uninit(&table);
	return sums;
}

static int write_functions(struct json *json, const struct export *export)
{
	const struct tp_tree *tree = &export->tree;
	uint64_t *sums = sum_by_place(tree), *sum = sums;

	if (!sums)
		return -ENOMEM;
	json_begin_array(json, "functions");
	for (uint32_t i = 0; i < tree->places.count; i++) {
		const struct tp_profile_function *function =
			place_function(tree, i);

		json_begin_object(json, NULL);
		json_string(json, "name", function->name);
		json_string(json, "image", place_image(tree, i)->recorded.name);
		json_bool(json, "kernel", place_image(tree, i)->in_kernel);
		json_bool(json, "inlined", function->inlined);
		write_weights(json, "self", export, sum);
		sum += tree->nr_measures;
		write_weights(json, "total", export, sum);
		sum += tree->nr_measures;
		json_end_object(json);
	}
	json_end_array(json);
	free(sums);
	return 0;
}

static void write_group(struct json *json, const struct tp_profile *profile,
			const struct tp_group *group)
{
	const struct tp_profile_task *task = &profile->tasks.items[group->task];

	json_string(json, "comm", task->comm);
	json_uint(json, "pid", profile->processes.items[task->process].pid);
	json_uint(json, "tid", task->tid);
	json_string(json, "context", tp_context_name(group->context));
	json_bool(json, "complete", !group->cut);
}

static int write_stacks(struct json *json, const struct export *export)
{
	const struct tp_tree *tree = &export->tree;
	TP_VEC(uint32_t) path = { 0 };
	int err = 0;

	json_begin_array(json, "stacks");
	for (uint32_t leaf = 0; !err && leaf < tp_tree_size(tree); leaf++) {
		if (!tp_node_has_self(tree, leaf))
			continue;
		for (uint32_t at = leaf; at != TP_NONE;
		     at = tp_node_parent(tree, at))
			if (!tp_vec_push(&path, tp_node_label(tree, at)))
				err = -ENOMEM;
		if (err || !path.count)
			break;
		json_begin_object(json, NULL);
		write_group(json, tree->profile,
			    &tree->groups.items[path.items[--path.count]]);
		json_begin_array(json, "functions");
		while (path.count)
			json_uint(json, NULL, path.items[--path.count]);
		json_end_array(json);
		write_weights(json, "weights", export,
			      tp_node_self(tree, leaf));
		json_end_object(json);
	}
	json_end_array(json);
	tp_vec_free(&path);
	return err;
}

/* What the totals cover, and which of them are estimates. */
static void write_scope(struct json *json, const struct export *export)
{
	const struct tp_profile *profile = export->tree.profile;
	const struct tp_query *query = &export->query;
	struct tp_range covered = tp_profile_covered(profile, query->filter);

	json_begin_object(json, "covered");
	json_uint(json, "from_ns", TP_MIN(covered.from_ns, covered.to_ns));
	json_uint(json, "to_ns", covered.to_ns);
	json_end_object(json);
	json_begin_array(json, "estimated_events");
	for (uint32_t i = 0; i < query->nr_measures; i++) {
		uint32_t measure = query->measures[i];

		if (measure >= TP_MEASURE_EVENT &&
		    tp_event_why_estimated(profile, measure - TP_MEASURE_EVENT,
					   query->filter))
			json_string(json, NULL,
				    tp_profile_measure_name(profile, measure));
	}
	json_end_array(json);
}

static int write_json(struct export *export)
{
	struct json json = { .file = export->file, .lines = 2 };
	int err;

	json_begin_object(&json, NULL);
	json_uint(&json, "version", JSON_VERSION);
	err = write_info_json(&json, "info", export->tree.profile,
			      &export->facts);
	write_weights(&json, "total", export, export->tree.sum);
	write_scope(&json, export);
	if (!err)
		err = write_functions(&json, export);
	if (!err)
		err = write_stacks(&json, export);
	json_end_object(&json);
	return err ? fail_errno(err) : 0;
}

const struct format json_format = {
	.name = "json",
	.suffix = ".json",
	.arguments = ARGUMENTS_ALWAYS,
	.ask = ask,
	.write = write_json,
};
