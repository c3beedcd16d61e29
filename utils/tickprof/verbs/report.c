// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickprof/verbs/report.h"

#include <string.h>

#include "utils/common/message.h"
#include "utils/tickprof/verbs.h"
#include "utils/tickprof/views/facts.h"

#define TREE_THRESHOLD (SHARE_SCALE / 200)

struct options {
	const char *by;
	const char *sort;
	const char *callers;
	const char *callees;
	const char *function;
	const char *threshold;
	const char *limit;
	const char *depth;
	bool top_down;
	bool bottom_up;
	bool boot;
	bool processes;
	bool regions;
	int total; /* 1 or -1 if asked for or against */
	bool inlines;
	bool sleepers;
	bool no_header;
	bool stdio; /* changes nothing: reports are always plain text */
	int children; /* 1 for --sort total */
	struct input_options input;
};

static bool choose_view(struct report *report, const struct options *options)
{
	report->callers_of = options->callers ?: options->function;
	report->callees_of = options->callees ?: options->function;
	if (report->callers_of || report->callees_of)
		report->view = VIEW_FUNCTION;
	if (options->top_down + options->bottom_up + options->boot +
		    options->processes + options->regions +
		    (report->view == VIEW_FUNCTION) >
	    1) {
		print_error(
			"--tree, --bottom-up, --processes, --regions, --boot and the views of one function exclude each other; choose one");
		return false;
	}
	if (options->top_down)
		report->view = VIEW_TOP_DOWN;
	if (options->bottom_up)
		report->view = VIEW_BOTTOM_UP;
	if (options->processes)
		report->view = VIEW_PROCESSES;
	if (options->regions)
		report->view = VIEW_REGIONS;
	if (report->view != VIEW_TABLE)
		report->threshold = TREE_THRESHOLD;
	if (options->boot)
		report->view = VIEW_BOOT;
	return true;
}

static bool choose_order(struct report *report, const struct options *options)
{
	const char *sort = options->sort;

	report->by_total = options->children;
	if (!sort || !strcasecmp(sort, "self"))
		return true;
	if (!strcasecmp(sort, "total")) {
		report->by_total = true;
		return true;
	}
	/* Alone, it groups, as people know it from perf. */
	if (!parse_keys("--sort", sort,
			options->by ? &report->order : &report->keys))
		return false;
	for (unsigned int i = 0; i < report->order.count; i++)
		add_key(&report->keys, report->order.keys[i]);
	return true;
}

static bool has_frames(const struct report *report)
{
	return report->view != VIEW_PROCESSES && report->view != VIEW_REGIONS;
}

static bool choose_keys(struct report *report, const struct options *options)
{
	struct key_list *keys = &report->keys;

	if (!has_frames(report) && (options->by || options->sort)) {
		print_error(
			"--processes and --regions have their own columns; leave --by and --sort out");
		return false;
	}
	if (!has_frames(report))
		return true;
	if ((options->by && !parse_keys("--by", options->by, keys)) ||
	    !choose_order(report, options))
		return false;
	if (!keys->count && wants_own_lines(&options->input) &&
	    report->view == VIEW_TABLE) {
		add_key(keys, TP_KEY_LINE);
		add_key(keys, TP_KEY_SYMBOL);
	}
	if (!keys->count ||
	    (report->view != VIEW_TABLE && !(keys->mask & TP_FRAME_KEYS))) {
		add_key(keys, TP_KEY_IMAGE);
		add_key(keys, TP_KEY_SYMBOL);
	}
	if (report->view == VIEW_FUNCTION || report->view == VIEW_BOOT)
		add_key(keys, TP_KEY_SYMBOL);
	if (keys->mask & TP_KEY_ADDRESS)
		add_key(keys, TP_KEY_IMAGE);
	return true;
}

static bool read_options(struct report *report, const struct options *options)
{
	return choose_view(report, options) && choose_keys(report, options) &&
	       parse_percent_option("--threshold", options->threshold,
				    &report->threshold) &&
	       parse_count_option("--limit", options->limit, &report->limit) &&
	       parse_count_option("--depth", options->depth, &report->depth);
}

/* Totals by line would have every caller's line read, so they wait to be asked. */
static bool wants_stacks(const struct report *report,
			 const struct options *options)
{
	unsigned int keys = report->keys.mask;

	if (!has_frames(report))
		return false;
	if (report->view != VIEW_TABLE || report->by_total ||
	    options->total > 0)
		return true;
	return !options->total && (keys & TP_FRAME_KEYS) &&
	       !(keys & (TP_KEY_FILE | TP_KEY_LINE | TP_KEY_ADDRESS));
}

/* Arcs and stacks do not add up, so it is one or the other. */
static int require_arcs(const struct input *input)
{
	if (input->profile->account.nr_segments)
		return print_failure(
			"an OProfile session's call arcs cannot be merged with stacks; report on each input alone");
	if (!input->profile->has_arcs)
		return print_failure(
			"this OProfile session was recorded without --callgraph, so it knows no callers; use a flat report");
	return 0;
}

static int require_one_boot(const struct input *input)
{
	const struct tp_profile *profile = input->profile;

	if (profile->runs.count == 1 &&
	    profile->runs.items[0].settings.flags & TP_SEGMENT_BOOT)
		return 0;
	return print_failure(
		"--boot needs one recording of a boot, as `tickctl record --boot` makes; %s is not that",
		input->name);
}

static uint32_t count_sleepers(const struct tp_profile *profile)
{
	uint32_t count = 0;

	tp_vec_for_each(task, &profile->tasks)
		count += task->slept_throughout;
	return count;
}

static bool is_system_wide(const struct tp_profile *profile)
{
	tp_vec_for_each(run, &profile->runs)
		if (run->settings.flags & TP_SEGMENT_SYSTEM_WIDE)
			return true;
	return false;
}

/* Unless they were asked for, are all that there is, or hold a family together. */
static bool hides_sleepers(const struct input *input,
			   const struct options *options)
{
	uint32_t count = count_sleepers(input->profile);

	return count && count < input->profile->tasks.count &&
	       !options->sleepers &&
	       (!options->processes || is_system_wide(input->profile)) &&
	       !tp_filter_chooses(&input->filter,
				  TP_KEY_THREAD | TP_KEY_PROCESS);
}

static void add_sleepers(struct facts *facts, const struct tp_profile *profile)
{
	uint32_t count = count_sleepers(profile);

	tp_put_format(
		facts_add(facts, "Asleep"),
		"%u thread%s that slept throughout %s left out; --sleepers shows all",
		count, count == 1 ? "" : "s", count == 1 ? "is" : "are");
}

static int make_query(struct report *report, const struct input *input,
		      const struct options *options)
{
	const struct tp_profile *profile = input->profile;
	struct tp_query *query = &report->query;

	*query = input_query(input, report->keys.mask);
	query->stacks = wants_stacks(report, options);
	query->inlines = options->inlines;
	tp_vec_for_each(run, &profile->runs)
		query->pool_kernel |=
			run->settings.flags & TP_SEGMENT_NO_KALLSYMS;
	if (report->view == VIEW_BOOT)
		return require_one_boot(input);
	if (report->view == VIEW_FUNCTION) {
		query->arcs = profile->lacks_stacks;
		return query->arcs ? require_arcs(input) : 0;
	}
	if (report->view == VIEW_PROCESSES && !profile->lineages.count &&
	    profile->rows.count)
		return print_failure(
			"%s does not say who started whom; use --by process, or record again with this version and without --image",
			input->name);
	if (report->view != VIEW_TABLE)
		return input_require_stacks(input, "a call tree");
	report->shows_waits = profile->is_wall && query->stacks &&
			      input->measure == TP_MEASURE_TIME &&
			      !options->by && !options->no_header;
	query->share_nodes = query->keys & TP_FRAME_KEYS;
	add_other_measures(query, profile);
	if (report->by_total || options->total > 0)
		return input_require_stacks(input, "a total");
	query->stacks &= !profile->lacks_stacks;
	return 0;
}

static void print_empty(const struct report *report, const struct facts *facts)
{
	struct tp_buffer why = { 0 };

	if (tp_tree_size(&report->tree)) {
		fputs("No samples to show: the event did not occur in them.\n",
		      report->output.file);
		return;
	}
	put_why_empty(&why, report->tree.profile, &facts->summary,
		      report->query.filter);
	fprintf(report->output.file, "No samples: %s.\n",
		tp_buffer_string(&why));
	tp_buffer_free(&why);
}

static int print_report(struct report *report, const struct options *options)
{
	unsigned int lines = 0;
	struct facts facts;
	int status = 0, err = facts_gather(&facts, report->tree.profile);

	if (!err && !options->no_header) {
		if (report->query.filter->no_sleepers)
			add_sleepers(&facts, report->tree.profile);
		facts_add_filter(&facts, &report->query, &report->tree);
		lines = facts_print(&facts, &report->output);
		fputc('\n', report->output.file);
	}
	if (!err && (report->view == VIEW_REGIONS ||
		     (report->view == VIEW_TABLE && !options->no_header)))
		status = print_regions(report, &lines);
	if (status || report->view == VIEW_REGIONS)
		goto out;
	if ((report->view == VIEW_TABLE || report->view == VIEW_BOOT) &&
	    !options->limit && !options->threshold)
		report->limit = rows_that_fit(
			&report->output,
			lines + (report->shows_waits ? WAITS_LINES : 0));
	if (err)
		status = fail_errno(err);
	else if (report->view == VIEW_BOOT)
		status = print_boot(report, options->threshold);
	else if (!report->tree.sum[0])
		print_empty(report, &facts);
	else if (report->view == VIEW_TABLE)
		status = print_table(report) ?: print_waits(report);
	else if (report->view == VIEW_PROCESSES)
		status = print_processes(report);
	else
		status = print_trees(report);
out:
	facts_uninit(&facts);
	return status;
}

/* A kernel address gives away where the kernel was loaded. */
static bool is_private(const struct report *report,
		       const struct options *options,
		       const struct tp_profile *profile)
{
	return report->keys.mask & TP_KEY_ADDRESS ||
	       ((!options->no_header || options->processes) &&
		holds_arguments(profile));
}

static int run(void *values, const struct tp_arguments *arguments)
{
	struct options *options = values;
	struct report report = { .view = VIEW_TABLE };
	struct input input;
	int status, err;

	if (!read_options(&report, options))
		return EXIT_USAGE;
	options->input.flat = !wants_stacks(&report, options) &&
			      !(report.keys.mask & TP_KEY_APPLICATION);
	options->input.shows_caveats = !options->no_header;
	status = input_open(&input, &options->input, arguments->context,
			    arguments->operands);
	if (status)
		goto close_input;
	input.filter.no_sleepers = hides_sleepers(&input, options);
	status = make_query(&report, &input, options);
	if (status)
		goto close_input;
	err = tp_tree_build(&report.tree, input.profile, &report.query);
	status = err ? fail_errno(err) :
		       output_open_for(
			       &report.output, options->input.output,
			       is_private(&report, options, input.profile),
			       PRECIOUS_NOTHING);
	report.output.whole_names = options->input.whole_names;
	if (!status)
		status = output_close(&report.output,
				      print_report(&report, options));
	tp_tree_uninit(&report.tree);
close_input:
	input_close(&input);
	return status;
}

static const struct tp_option table[] = {
	{ "by", 'b', TP_TEXT(options, by), "KEYS",
	  "group by these (default: image,symbol)" },
	{ "sort", 's', TP_TEXT(options, sort), "self|total|KEYS",
	  "order the rows; without --by, KEYS group" },
	{ "tree", 'g', TP_FLAG(options, top_down),
	  .help = "the call tree, from the top down" },
	{ "bottom-up", 0, TP_FLAG(options, bottom_up),
	  .help = "hot functions, each with a tree of its callers" },
	{ "callers", 0, TP_TEXT(options, callers), "NAME",
	  "the tree of one function's callers" },
	{ "callees", 0, TP_TEXT(options, callees), "NAME",
	  "the tree of what one function calls" },
	{ "function", 'f', TP_TEXT(options, function), "NAME",
	  "both of those" },
	{ "boot", 0, TP_FLAG(options, boot),
	  .help = "the stages of a boot, and its initcalls" },
	{ "processes", 0, TP_FLAG(options, processes),
	  .help = "the tree of processes, with the time of each" },
	{ "regions", 0, TP_FLAG(options, regions),
	  .help = "how long the program's regions took, and the marks" },
	{ "threshold", 't', TP_TEXT(options, threshold), "PERCENT",
	  "hide smaller shares (trees: 0.5)" },
	{ "limit", 'n', TP_TEXT(options, limit), "N",
	  "show N rows; 0 for all (default: a screenful)" },
	{ "depth", 0, TP_TEXT(options, depth), "N", "show N levels of a tree" },
	{ "total", 0, TP_MODE(options, total),
	  .help = "show totals also by file, line or address", .code = 1 },
	{ "no-total", 0, TP_MODE(options, total),
	  .help = "show no totals, which is faster", .code = -1 },
	{ "inlines", 0, TP_FLAG(options, inlines),
	  .help = "give inlined functions their own rows" },
	{ "sleepers", 0, TP_FLAG(options, sleepers),
	  .help = "with --wall, also threads that slept throughout" },
	{ "no-header", 0, TP_FLAG(options, no_header),
	  .help = "leave out the profile's description" },
	{ "output", 'o', TP_TEXT(options, input.output), "FILE",
	  "write to this file" },
	/* perf's spellings. */
	{ "stdio", 0, TP_FLAG(options, stdio) },
	{ "children", 0, TP_MODE(options, children), .code = 1 },
	{ "no-children", 0, TP_MODE(options, children), .code = 0 },
	{ TP_GROUP(path_group, offsetof(struct options, input)) },
	{ TP_GROUP(naming_group, offsetof(struct options, input)) },
	{ TP_GROUP(input_group, offsetof(struct options, input)) },
	{ TP_GROUP(filter_group, offsetof(struct options, input)) },
	{ 0 }
};

const struct verb report_verb = {
	.command.name = "tickprof report",
	.command.synopsis = "[OPTION...] [INPUT...]",
	.command.description =
		"Show where the time went. Several inputs are merged. KEYS is a list from:\n"
		"process, thread, comm, application, cpu, context, stack, image, symbol, file,\n"
		"line, address.\n",
	.command.examples =
		"  tickprof report --sysroot output/staging\n"
		"  tickprof report --by process,image --no-idle\n"
		"  tickprof report --own-lines\n"
		"  tickprof report --region frame --longer-than 20ms\n"
		"  tickprof report --callers memcpy --time 2s-5s\n",
	.command.options = table,
	.command.operands = TP_ANY_OPERANDS,
	.summary = "show where the time went",
	.options_size = sizeof(struct options),
	.run = run,
};
