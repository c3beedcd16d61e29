// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * OpenTelemetry's profiles: one ExportProfilesServiceRequest, as in version 1.11
 * of the protocol. Each run is a resource. Stores file a whole profile under its
 * start, so a run is cut into intervals, each with a profile for each measure.
 */
#include <errno.h>
#include <string.h>

#include "host/query/range.h"
#include "lib/base/text.h"
#include "utils/common/message.h"
#include "utils/tickprof/export/export.h"
#include "utils/tickprof/export/otlp_dictionary.h"
#include "utils/tickprof/export/protobuf.h"

#define INTERVAL_NS (10 * TP_NS_PER_S)
/* September 2001. A board with no clock starts in 1970 or in 2000. */
#define EARLIEST_TRUE_NS (1000000000 * TP_NS_PER_S)

/* The field numbers of each message. */
enum {
	REQUEST_RESOURCE_PROFILES = 1,
	REQUEST_DICTIONARY
};
enum {
	RESOURCE_PROFILES_RESOURCE = 1,
	RESOURCE_PROFILES_SCOPES
};
enum {
	RESOURCE_ATTRIBUTES = 1
};
enum {
	PAIR_KEY = 1,
	PAIR_VALUE
};
enum {
	SCOPE_PROFILES_SCOPE = 1,
	SCOPE_PROFILES_PROFILES
};
enum {
	SCOPE_NAME = 1,
	SCOPE_VERSION
};
enum {
	PROFILE_SAMPLE_TYPE = 1,
	PROFILE_SAMPLES,
	PROFILE_TIME,
	PROFILE_DURATION,
	PROFILE_PERIOD_TYPE,
	PROFILE_PERIOD
};
enum {
	TYPE_NAME = 1,
	TYPE_UNIT
};
enum {
	SAMPLE_STACK = 1,
	SAMPLE_ATTRIBUTES,
	SAMPLE_VALUES = 4
};

struct interval {
	uint32_t run;
	struct tp_range wall; /* what its samples cover */
	TP_VEC(uint32_t) cells;
};

/* A cell holds the weights of one node of the tree within one interval. */
struct otlp {
	const struct export *export;
	struct tp_keys interval_ids; /* by run and number */
	TP_VEC(struct interval) intervals;
	struct tp_keys cells; /* an interval and a node */
	TP_VEC(uint64_t) weights;
	struct dictionary dictionary;
};

/* Counts back from the run's end, as a board may learn the date only late. */
static uint64_t wall_time(const struct tp_profile_run *run, uint64_t time_ns)
{
	int64_t before_end = (int64_t)(run->end_ns - run->zero_ns - time_ns);
	int64_t wall_ns = (int64_t)(run->end_wall_ns - (uint64_t)before_end);

	return wall_ns > 0 ? (uint64_t)wall_ns : 0;
}

static struct interval *interval_of(struct otlp *otlp,
				    const struct tp_profile_row *row)
{
	const struct tp_profile *profile = otlp->export->input->profile;
	uint32_t run = profile->origins.items[row->origin].run;
	struct tp_range range = tp_row_range(profile, row);
	uint64_t from_ns = wall_time(&profile->runs.items[run], range.from_ns);
	struct interval *interval = tp_keys_item(
		&otlp->interval_ids,
		tp_key_pair(run, (uint32_t)(from_ns / INTERVAL_NS)),
		&otlp->intervals);

	if (!interval)
		return NULL;
	if (!interval->cells.count || from_ns < interval->wall.from_ns)
		interval->wall.from_ns = from_ns;
	interval->wall.to_ns =
		TP_MAX(interval->wall.to_ns, from_ns + tp_range_length(range));
	interval->run = run;
	return interval;
}

static int add_row(void *data, const struct tp_profile_row *row, uint32_t node,
		   const uint64_t *weights)
{
	struct otlp *otlp = data;
	struct interval *interval = interval_of(otlp, row);
	size_t count = otlp->export->query.nr_measures;
	uint32_t cell;
	int added;

	if (!interval)
		return -ENOMEM;
	added = tp_keys_add(
		&otlp->cells,
		tp_key_pair((uint32_t)(interval - otlp->intervals.items), node),
		&cell);
	if (added < 0 || (added && !tp_vec_push(&interval->cells, cell)) ||
	    !tp_vec_extend(&otlp->weights, (cell + 1) * count))
		return -ENOMEM;
	for (size_t i = 0; i < count; i++)
		otlp->weights.items[cell * count + i] += weights[i];
	return 0;
}

/* Process and thread ids stay out: a store would make a series of each. */
static void ask(struct export *export)
{
	struct otlp *otlp = export->state;

	otlp->export = export;
	export->query.keys = TP_KEY_APPLICATION | TP_KEY_COMM | TP_KEY_CONTEXT |
			     TP_KEY_CUT | TP_KEY_SYMBOL |
			     (export->lines ? TP_KEY_LINE : 0);
	export->query.visit = add_row;
	export->query.data = otlp;
	add_other_measures(&export->query, export->input->profile);
}

static void free_otlp(void *state)
{
	struct otlp *otlp = state;

	tp_vec_for_each(interval, &otlp->intervals)
		tp_vec_free(&interval->cells);
	tp_vec_free(&otlp->intervals);
	tp_vec_free(&otlp->weights);
	tp_keys_free(&otlp->interval_ids);
	tp_keys_free(&otlp->cells);
	dictionary_uninit(&otlp->dictionary);
}

static bool has_label(const char *const *labels, const char *key)
{
	for (; labels && *labels; labels++)
		if (tp_starts_with(*labels, key) &&
		    (*labels)[strlen(key)] == '=')
			return true;
	return false;
}

/* It gives way to any of `later` that has its key, as keys must be unique. */
static void put_label_unless(struct tp_buffer *resource, const char *key,
			     const char *value, const char *const *later)
{
	struct tp_buffer pair = { 0 };

	if (!*value || has_label(later, key))
		return;
	proto_text(&pair, PAIR_KEY, key);
	put_any_text(&pair, PAIR_VALUE, value);
	proto_move(resource, RESOURCE_ATTRIBUTES, &pair);
	tp_buffer_free(&pair);
}

/* OpenTelemetry's word for what uname calls the machine. */
static const char *arch_name(const char *machine)
{
	static const char *const names[][2] = {
		{ "x86_64", "amd64" },	{ "i686", "x86" },
		{ "aarch64", "arm64" }, { "arm", "arm32" },
		{ "ppc64", "ppc64" },	{ "ppc", "ppc32" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (tp_starts_with(machine, names[i][0]))
			return names[i][1];
	return machine;
}

static void put_resource(struct tp_buffer *to, const struct export *export,
			 const struct tp_segment *settings)
{
	const char *const ours[][2] = {
		{ "service.name", PACKAGE_TARNAME },
		{ "host.name", settings->hostname },
		{ "host.arch", arch_name(settings->machine) },
		{ "host.cpu.model.name", settings->cpu_model },
		{ "device.model.name", settings->board_model },
		{ "os.type", "linux" },
		{ "os.version", settings->kernel_release },
		{ "tickprof.partial",
		  export->input->profile->gaps.list.count ? "true" : "" },
	};
	struct tp_buffer resource = { 0 }, key = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(ours); i++)
		put_label_unless(&resource, ours[i][0], ours[i][1],
				 export->labels);
	for (const char *const *label = export->labels; label && *label;
	     label++) {
		const char *equals = strchr(*label, '=');

		key.size = 0;
		tp_put_bytes(&key, *label, (size_t)(equals - *label));
		put_label_unless(&resource, tp_buffer_string(&key), equals + 1,
				 label + 1);
	}
	resource.failed |= key.failed;
	proto_move(to, RESOURCE_PROFILES_RESOURCE, &resource);
	tp_buffer_free(&resource);
	tp_buffer_free(&key);
}

static void put_type(struct tp_buffer *to, unsigned int field,
		     struct otlp *otlp, uint32_t measure)
{
	const char *name =
		tp_profile_measure_name(otlp->export->input->profile, measure);
	bool timed = measure == TP_MEASURE_TIME;
	struct tp_buffer type = { 0 };

	proto_number(&type, TYPE_NAME,
		     dictionary_string(
			     &otlp->dictionary,
			     timed ? clock_name(otlp->export->input->profile) :
				     name));
	proto_number(&type, TYPE_UNIT,
		     dictionary_string(&otlp->dictionary,
				       timed ? "nanoseconds" : "count"));
	proto_move(to, field, &type);
	tp_buffer_free(&type);
}

static const struct tp_group *group_of(const struct tp_tree *tree,
				       uint32_t node)
{
	while (tp_node_parent(tree, node) != TP_NONE)
		node = tp_node_parent(tree, node);
	return &tree->groups.items[tp_node_label(tree, node)];
}

/* One value with no time stamp is the shape of sample that every store takes. */
static void put_sample(struct tp_buffer *to, struct otlp *otlp, uint32_t node,
		       uint64_t value)
{
	const struct tp_tree *tree = &otlp->export->tree;
	const struct tp_group *group = group_of(tree, node);
	const char *const attributes[][2] = {
		{ "process.executable.name",
		  tree->profile->images.items[group->application].name },
		{ "thread.name", group->comm },
		{ "tickprof.context", tp_context_name(group->context) },
	};
	struct tp_buffer sample = { 0 }, list = { 0 };

	proto_number(&sample, SAMPLE_STACK,
		     dictionary_stack(&otlp->dictionary, node));
	for (size_t i = 0; i < ARRAY_SIZE(attributes); i++)
		tp_put_uleb(&list, dictionary_attribute(&otlp->dictionary,
							attributes[i][0],
							attributes[i][1]));
	proto_move(&sample, SAMPLE_ATTRIBUTES, &list);
	tp_put_uleb(&list, value);
	proto_move(&sample, SAMPLE_VALUES, &list);
	proto_move(to, PROFILE_SAMPLES, &sample);
	tp_buffer_free(&sample);
	tp_buffer_free(&list);
}

/* `column` is an index into the query's measures. */
static void put_profile(struct tp_buffer *to, struct otlp *otlp,
			const struct interval *interval, uint32_t column)
{
	const struct tp_query *query = &otlp->export->query;
	const struct tp_profile_run *run =
		&otlp->export->input->profile->runs.items[interval->run];
	struct tp_buffer profile = { 0 };

	tp_vec_for_each(cell, &interval->cells) {
		uint64_t value =
			otlp->weights.items[(size_t)*cell * query->nr_measures +
					    column];

		if (value)
			put_sample(&profile, otlp,
				   (uint32_t)otlp->cells.keys.items[*cell],
				   value);
	}
	if (profile.size || profile.failed) {
		put_type(&profile, PROFILE_SAMPLE_TYPE, otlp,
			 query->measures[column]);
		proto_fixed64(&profile, PROFILE_TIME, interval->wall.from_ns);
		proto_number(&profile, PROFILE_DURATION,
			     tp_range_length(interval->wall));
		put_type(&profile, PROFILE_PERIOD_TYPE, otlp, TP_MEASURE_TIME);
		proto_number(&profile, PROFILE_PERIOD, run->settings.period_ns);
		proto_move(to, SCOPE_PROFILES_PROFILES, &profile);
	}
	tp_buffer_free(&profile);
}

/* The intervals from `first` up to `end` are all those of one run. */
static void put_run(struct tp_buffer *to, struct otlp *otlp,
		    const struct interval *first, const struct interval *end)
{
	const struct export *export = otlp->export;
	struct tp_buffer run = { 0 }, profiles = { 0 }, scope = { 0 };

	put_resource(&run, export,
		     &export->input->profile->runs.items[first->run].settings);
	proto_text(&scope, SCOPE_NAME, PACKAGE_TARNAME);
	proto_text(&scope, SCOPE_VERSION, PACKAGE_VERSION);
	proto_move(&profiles, SCOPE_PROFILES_SCOPE, &scope);
	for (; first < end; first++)
		for (uint32_t i = 0; i < export->query.nr_measures; i++)
			put_profile(&profiles, otlp, first, i);
	proto_move(&run, RESOURCE_PROFILES_SCOPES, &profiles);
	proto_move(to, REQUEST_RESOURCE_PROFILES, &run);
	tp_buffer_free(&run);
	tp_buffer_free(&profiles);
	tp_buffer_free(&scope);
}

static int compare_intervals(const void *left, const void *right)
{
	const struct interval *a = left, *b = right;

	return a->run != b->run ? TP_COMPARE(a->run, b->run) :
				  TP_COMPARE(a->wall.from_ns, b->wall.from_ns);
}

static void warn_of_unset_clock(const struct otlp *otlp)
{
	const struct tp_profile *profile = otlp->export->input->profile;

	tp_vec_for_each(interval, &otlp->intervals) {
		if (interval->wall.from_ns >= EARLIEST_TRUE_NS)
			continue;
		print_warning(
			"the clock of '%s' was not set, so a store may refuse its samples as too old; set the date there before sampling ends",
			profile->runs.items[interval->run].settings.hostname);
		return;
	}
}

static int write_otlp(struct export *export)
{
	struct otlp *otlp = export->state;
	struct tp_buffer request = { 0 }, dictionary = { 0 };
	const struct interval *all = otlp->intervals.items;
	size_t count = otlp->intervals.count, first = 0;
	int status = 0;

	dictionary_init(&otlp->dictionary, &export->tree);
	tp_vec_sort(&otlp->intervals, compare_intervals);
	warn_of_unset_clock(otlp);
	for (size_t end = 1; end <= count; end++) {
		if (end < count && all[end].run == all[first].run)
			continue;
		put_run(&request, otlp, &all[first], all + end);
		first = end;
	}
	dictionary_put(&otlp->dictionary, &dictionary);
	proto_move(&request, REQUEST_DICTIONARY, &dictionary);
	if (request.failed)
		status = fail_errno(-ENOMEM);
	else
		fwrite(request.data, 1, request.size, export->file);
	tp_buffer_free(&request);
	tp_buffer_free(&dictionary);
	return status;
}

const struct format otlp_format = {
	.name = "otlp",
	.suffix = ".otlp",
	.binary = true,
	.ask = ask,
	.state_size = sizeof(struct otlp),
	.free_state = free_otlp,
	.write = write_otlp,
};
