// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The Firefox Profiler's "processed" format, which later viewers upgrade from
 * the version that it names. This file has the tables that all threads share.
 */
#include "utils/tickprof/export/firefox.h"

#include <errno.h>

#define PROCESSED_VERSION 70
#define GECKO_VERSION 36
#define RESOURCE_LIBRARY "1"
/* As many as the viewer shows by itself. */
#define MAX_VISIBLE_THREADS 15U

/*
 * Place i is function i, and the one after those marks cut stacks. Image i is
 * resource i.
 */
struct tables {
	const struct tp_tree *tree;
	struct tp_keys frames; /* a function and a category */
	struct tp_keys stacks; /* a parent and a frame */
};

/* The category of a whole stack that used no CPU, or else NR_CATEGORIES. */
static enum category category_of_context(unsigned int context)
{
	const struct tp_kind *kind = tp_kind_of(context);

	if (kind->is_cpu_time)
		return kind->is_idle ? CATEGORY_IDLE : NR_CATEGORIES;
	return context == TICKPROF_CONTEXT_RUNNABLE ? CATEGORY_RUNNABLE :
						      CATEGORY_WAITING;
}

static int add_sample(void *data, const struct tp_profile_row *row,
		      uint32_t node, const uint64_t *weights)
{
	struct firefox *firefox = data;
	const struct tp_profile *profile = firefox->export->input->profile;
	const struct tp_origin *origin = &profile->origins.items[row->origin];
	const struct sample sample = {
		.range = tp_row_range(profile, row),
		.weight = weights[0],
		.time_ns = weights[1],
		.thread = tp_key_pair(origin->run,
				      profile->tasks.items[origin->task].tid),
		.task = origin->task,
		.node = node,
		.arrival = (uint32_t)firefox->samples.count,
		.context = origin->context,
	};

	return !sample.weight || tp_vec_push(&firefox->samples, sample) ?
		       0 :
		       -ENOMEM;
}

static bool has_one_period(const struct tp_profile *profile)
{
	tp_vec_for_each(run, &profile->runs)
		if (run->settings.period_ns !=
		    profile->runs.items[0].settings.period_ns)
			return false;
	return true;
}

static void ask(struct export *export)
{
	struct firefox *firefox = export->state;
	struct tp_query *query = &export->query;

	firefox->export = export;
	query->keys = TP_KEY_CONTEXT | TP_KEY_CUT | TP_KEY_SYMBOL;
	query->visit = add_sample;
	query->data = firefox;
	if (has_one_period(export->input->profile))
		ask_periods(export);
	query->measures[query->nr_measures++] = TP_MEASURE_TIME;
}

static void free_firefox(void *state)
{
	struct firefox *firefox = state;

	tp_vec_free(&firefox->samples);
	tp_vec_free(&firefox->tracks);
	free(firefox->stack_of_node);
	tp_region_list_uninit(&firefox->regions);
	tp_vec_free(&firefox->regions_by_task);
}

static enum category category_of(const struct tp_tree *tree, uint32_t place,
				 enum category of_stack)
{
	const struct tp_profile_image *image = place_image(tree, place);

	if (of_stack != NR_CATEGORIES)
		return of_stack;
	if (image->recorded.kind == TICKPROF_IMAGE_NONE)
		return CATEGORY_OTHER;
	return image->in_kernel ? CATEGORY_KERNEL : CATEGORY_USER;
}

static int add_stack(struct tables *tables, uint32_t parent, uint32_t function,
		     enum category category, uint32_t *stack)
{
	uint32_t frame;

	if (tp_keys_add(&tables->frames, tp_key_pair(function, category),
			&frame) < 0 ||
	    tp_keys_add(&tables->stacks, tp_key_pair(parent, frame), stack) < 0)
		return -ENOMEM;
	return 0;
}

static int add_stacks(struct tables *tables, uint32_t *stack_of_node)
{
	const struct tp_tree *tree = tables->tree;
	uint8_t *of_stack = calloc(tp_tree_size(tree) + 1, sizeof(*of_stack));
	int err = of_stack ? 0 : -ENOMEM;

	for (uint32_t node = 0; !err && node < tp_tree_size(tree); node++) {
		uint32_t parent = tp_node_parent(tree, node);
		uint32_t label = tp_node_label(tree, node);
		uint32_t *stack = &stack_of_node[node];

		if (parent != TP_NONE) {
			of_stack[node] = of_stack[parent];
			err = add_stack(
				tables, stack_of_node[parent], label,
				category_of(tree, label, of_stack[node]),
				stack);
			continue;
		}
		of_stack[node] = (uint8_t)category_of_context(
			tree->groups.items[label].context);
		*stack = TP_NONE;
		if (tree->groups.items[label].cut)
			err = add_stack(tables, TP_NONE,
					(uint32_t)tree->places.count,
					CATEGORY_OTHER, stack);
	}
	free(of_stack);
	return err;
}

void write_constant_column(struct json *json, const char *key, size_t length,
			   const char *literal)
{
	json_begin_array(json, key);
	for (size_t i = 0; i < length; i++) {
		if (i)
			putc_unlocked(',', json->file);
		fputs_unlocked(literal, json->file);
	}
	json_end_array(json);
}

/* `columns` ends in NULL. */
static void write_empty_table(struct json *json, const char *key,
			      const char *const *columns)
{
	json_begin_object(json, key);
	json_uint(json, "length", 0);
	for (; *columns; columns++)
		write_constant_column(json, *columns, 0, "");
	json_end_object(json);
}

static void write_stacks(struct json *json, const struct tables *tables)
{
	const uint64_t *keys = tables->stacks.keys.items;
	size_t count = tables->stacks.keys.count;

	json_begin_object(json, "stackTable");
	json_uint(json, "length", count);
	json_begin_array(json, "frame");
	for (size_t i = 0; i < count; i++)
		json_uint(json, NULL, (uint32_t)keys[i]);
	json_end_array(json);
	json_begin_array(json, "prefixOffset");
	for (size_t i = 0; i < count; i++)
		json_uint(json, NULL,
			  keys[i] >> 32 == TP_NONE ? 0 : i - (keys[i] >> 32));
	json_end_array(json);
	json_end_object(json);
}

/* With no library and no address, the viewer asks no symbol server. */
static void write_frames(struct json *json, const struct tables *tables)
{
	static const char *const constants[][2] = {
		{ "address", "-1" },
		{ "lib", "-1" },
		{ "inlineDepth", "0" },
		{ "subcategory", "0" },
		{ "nativeSymbol", "null" },
		{ "innerWindowID", "0" },
		{ "line", "null" },
		{ "column", "null" },
		{ "originalLocation", "null" },
	};
	size_t count = tables->frames.keys.count;

	json_begin_object(json, "frameTable");
	json_uint(json, "length", count);
	json_begin_array(json, "func");
	tp_vec_for_each(key, &tables->frames.keys)
		json_uint(json, NULL, *key >> 32);
	json_end_array(json);
	json_begin_array(json, "category");
	tp_vec_for_each(key, &tables->frames.keys)
		json_uint(json, NULL, (uint32_t)*key);
	json_end_array(json);
	for (size_t i = 0; i < ARRAY_SIZE(constants); i++)
		write_constant_column(json, constants[i][0], count,
				      constants[i][1]);
	json_end_object(json);
}

static void write_series(struct json *json, const char *key, size_t first,
			 size_t count)
{
	json_begin_array(json, key);
	for (size_t i = 0; i < count; i++)
		json_uint(json, NULL, first + i);
	json_end_array(json);
}

static void write_functions(struct json *json, const struct tp_tree *tree)
{
	static const char *const constants[][2] = {
		{ "isJS", "false" },	    { "relevantForJS", "false" },
		{ "source", "null" },	    { "lineNumber", "null" },
		{ "columnNumber", "null" }, { "originalLocation", "null" },
	};
	size_t count = tree->places.count + 1;

	json_begin_object(json, "funcTable");
	json_uint(json, "length", count);
	write_series(json, "name", NR_FIXED_STRINGS, count);
	json_begin_array(json, "resource");
	tp_vec_for_each(place, &tree->places)
		json_uint(json, NULL, place->image);
	json_double(json, NULL, -1);
	json_end_array(json);
	for (size_t i = 0; i < ARRAY_SIZE(constants); i++)
		write_constant_column(json, constants[i][0], count,
				      constants[i][1]);
	json_end_object(json);
}

static void write_resources(struct json *json, const struct tp_tree *tree)
{
	size_t count = tree->profile->images.count;

	json_begin_object(json, "resourceTable");
	json_uint(json, "length", count);
	write_series(json, "name", NR_FIXED_STRINGS + tree->places.count + 1,
		     count);
	write_constant_column(json, "host", count, "null");
	write_constant_column(json, "type", count, RESOURCE_LIBRARY);
	json_end_object(json);
}

static void write_strings(struct firefox *firefox, const struct tp_tree *tree)
{
	struct json *json = &firefox->json;

	json_begin_array(json, "stringArray");
	json_string(json, NULL, "Samples are missing");
	json_string(json, NULL, "Mark");
	for (uint32_t i = 0; i < tree->places.count; i++)
		json_string(json, NULL, place_function(tree, i)->name);
	json_string(json, NULL, TRUNCATED_LABEL);
	tp_vec_for_each(image, &tree->profile->images)
		json_string(json, NULL, image->name);
	firefox->first_region_string =
		(uint32_t)(NR_FIXED_STRINGS + tree->places.count + 1 +
			   tree->profile->images.count);
	tp_vec_for_each(kind, &firefox->regions.kinds)
		json_string(json, NULL, kind->regions->name);
	json_end_array(json);
}

static void write_shared(struct firefox *firefox, const struct tables *tables)
{
	static const char *const symbols[] = { "libIndex", "address", "name",
					       "functionSize", NULL };
	static const char *const sources[] = {
		"id",		"filename", "startLine", "startColumn",
		"sourceMapURL", "content",  NULL
	};
	static const char *const locations[] = { "source", "line", "column",
						 NULL };
	struct json *json = &firefox->json;

	json_begin_object(json, "shared");
	write_stacks(json, tables);
	write_frames(json, tables);
	write_functions(json, tables->tree);
	write_resources(json, tables->tree);
	write_strings(firefox, tables->tree);
	write_empty_table(json, "nativeSymbols", symbols);
	write_empty_table(json, "sources", sources);
	write_empty_table(json, "sourceLocationTable", locations);
	json_end_object(json);
}

static void write_categories(struct json *json)
{
	static const char *const categories[NR_CATEGORIES][2] = {
		[CATEGORY_OTHER] = { "Other", "grey" },
		[CATEGORY_USER] = { "User", "yellow" },
		[CATEGORY_KERNEL] = { "Kernel", "orange" },
		[CATEGORY_IDLE] = { "Idle", "transparent" },
		[CATEGORY_RUNNABLE] = { "Runnable", "magenta" },
		[CATEGORY_WAITING] = { "Waiting", "lightblue" },
	};

	json_begin_array(json, "categories");
	for (size_t i = 0; i < NR_CATEGORIES; i++) {
		json_begin_object(json, NULL);
		json_string(json, "name", categories[i][0]);
		json_string(json, "color", categories[i][1]);
		write_constant_column(json, "subcategories", 1, "\"Other\"");
		json_end_object(json);
	}
	json_end_array(json);
}

static void write_marker_schema(struct json *json, const char *name,
				const char *label)
{
	json_begin_object(json, NULL);
	json_string(json, "name", name);
	json_string(json, "tableLabel", label);
	json_begin_array(json, "display");
	json_string(json, NULL, "marker-chart");
	json_string(json, NULL, "marker-table");
	json_string(json, NULL, "timeline-overview");
	json_end_array(json);
	json_begin_array(json, "fields");
	json_begin_object(json, NULL);
	json_string(json, "key", "text");
	json_string(json, "label", "Details");
	json_string(json, "format", "string");
	json_end_object(json);
	json_end_array(json);
	json_end_object(json);
}

/* The viewer shows these under "Profile Info". */
static void write_facts(struct json *json, struct facts *facts)
{
	json_begin_array(json, "extra");
	json_begin_object(json, NULL);
	json_string(json, "label", "Recording");
	json_begin_array(json, "entries");
	tp_vec_for_each(fact, &facts->list) {
		json_begin_object(json, NULL);
		json_string(json, "label", fact->label);
		json_string(json, "format", "string");
		json_string(json, "value", tp_buffer_string(&fact->text));
		json_end_object(json);
	}
	json_end_array(json);
	json_end_object(json);
	json_end_array(json);
}

static void write_meta(struct json *json, struct export *export)
{
	const struct tp_profile *profile = export->input->profile;
	const struct firefox *firefox = export->state;
	const struct tp_summary *summary = &export->facts.summary;
	uint64_t period_ns = profile->runs.count ?
				     profile->runs.items[0].settings.period_ns :
				     0;

	json_begin_object(json, "meta");
	json_uint(json, "version", GECKO_VERSION);
	json_uint(json, "preprocessedProfileVersion", PROCESSED_VERSION);
	json_string(json, "product", export->input->name);
	json_string(json, "importedFrom", PACKAGE_STRING);
	json_double(json, "interval", period_ns ? to_ms(period_ns) : 1);
	json_fixed(json, "startTime", to_ms(summary->first_wall_ns), 3);
	json_uint(json, "profilingStartTime", 0);
	json_fixed(json, "profilingEndTime", to_ms(summary->span_ns), 6);
	json_uint(json, "processType", 0);
	json_uint(json, "stackwalk", 1);
	json_bool(json, "symbolicated", true);
	json_bool(json, "symbolicationNotSupported", true);
	json_bool(json, "usesOnlyOneStackType", true);
	json_bool(json, "sourceCodeIsNotOnSearchfox", true);
	/* By itself, the viewer hides each thread that used little CPU. */
	if (profile->is_wall)
		write_series(
			json, "initialVisibleThreads", 0,
			TP_MIN(firefox->tracks.count, MAX_VISIBLE_THREADS));
	json_begin_object(json, "sampleUnits");
	json_string(json, "time", "ms");
	json_string(json, "eventDelay", "ms");
	json_string(json, "threadCPUDelta", "ns");
	json_end_object(json);
	write_categories(json);
	json_begin_array(json, "markerSchema");
	write_marker_schema(json, GAP_MARKER, "{marker.data.text}");
	write_marker_schema(json, MARK_MARKER, "{marker.data.text}");
	write_marker_schema(json, REGION_MARKER, "{marker.name}");
	json_end_array(json);
	write_facts(json, &export->facts);
	json_end_object(json);
}

static int write_firefox(struct export *export)
{
	struct firefox *firefox = export->state;
	struct tables tables = { .tree = &export->tree };
	struct json *json = &firefox->json;
	int err = -ENOMEM;

	json->file = export->file;
	firefox->stack_of_node =
		calloc(tp_tree_size(tables.tree) + 1, sizeof(uint32_t));
	if (firefox->stack_of_node)
		err = add_stacks(&tables, firefox->stack_of_node) ?:
			      gather_firefox_regions(firefox);
	if (!err)
		err = find_firefox_tracks(firefox);
	if (!err) {
		json_begin_object(json, NULL);
		write_meta(json, export);
		write_constant_column(json, "libs", 0, "");
		write_shared(firefox, &tables);
		err = write_firefox_threads(firefox);
		json_end_object(json);
	}
	tp_keys_free(&tables.frames);
	tp_keys_free(&tables.stacks);
	return err ? fail_errno(err) : 0;
}

const struct format firefox_format = {
	.name = "firefox",
	.suffix = ".firefox.json",
	.arguments = ARGUMENTS_IF_ASKED,
	.ask = ask,
	.state_size = sizeof(struct firefox),
	.free_state = free_firefox,
	.write = write_firefox,
};
