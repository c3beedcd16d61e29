// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickprof/report.h"

#include <string.h>

#include "lib/profile/load.h"
#include "utils/common/message.h"
#include "utils/tickprof/facts.h"
#include "utils/tickprof/progress.h"
#include "utils/tickprof/verbs.h"

#define TREE_THRESHOLD (SHARE_SCALE / 200)

struct options {
	char *by;
	char *sort;
	char *callers;
	char *callees;
	char *function;
	char *threshold;
	char *limit;
	char *depth;
	char *output;
	int top_down;
	int bottom_up;
	int boot;
	int total; /* 1 or -1 if asked for or against */
	int inlines;
	int no_header;
	struct input_options input;
};

static const struct usage usage = {
	.command = "tickprof report",
	.arguments = "[OPTION...] [INPUT...]",
	.description =
		"Show where the time went. Several inputs are merged. KEYS is a list from:\n"
		"process, thread, comm, application, cpu, context, stack, image, symbol, file,\n"
		"line, address.\n",
	.examples = "  tickprof report --sysroot output/staging\n"
		    "  tickprof report --by process,image --no-idle\n"
		    "  tickprof report --callers memcpy --time 2s-5s\n",
};

static bool choose_view(struct report *report, const struct options *options)
{
	report->callers_of = options->callers ?: options->function;
	report->callees_of = options->callees ?: options->function;
	if (report->callers_of || report->callees_of)
		report->view = VIEW_FUNCTION;
	if (options->top_down + options->bottom_up + options->boot +
		    (report->view == VIEW_FUNCTION) >
	    1) {
		print_error(
			"--tree, --bottom-up, --boot and the views of one function exclude each other; choose one");
		return false;
	}
	if (options->top_down)
		report->view = VIEW_TOP_DOWN;
	if (options->bottom_up)
		report->view = VIEW_BOTTOM_UP;
	if (report->view != VIEW_TABLE)
		report->threshold = TREE_THRESHOLD;
	if (options->boot)
		report->view = VIEW_BOOT;
	return true;
}

static bool choose_order(struct report *report, const struct options *options)
{
	const char *sort = options->sort;

	if (!sort || !strcmp(sort, "self"))
		return true;
	if (!strcmp(sort, "total")) {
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

static bool choose_keys(struct report *report, const struct options *options)
{
	struct key_list *keys = &report->keys;

	if ((options->by && !parse_keys("--by", options->by, keys)) ||
	    !choose_order(report, options))
		return false;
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

static bool settle(struct report *report, const struct options *options)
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

	if (report->view != VIEW_TABLE || report->by_total ||
	    options->total > 0)
		return true;
	return !options->total && (keys & TP_FRAME_KEYS) &&
	       !(keys & (TP_KEY_FILE | TP_KEY_LINE | TP_KEY_ADDRESS));
}

/* Arcs and stacks do not add up, so it is one or the other. */
static int require_arcs(const struct input *input)
{
	const char *obstacle = NULL;
	struct tp_account account;

	tp_profile_account(input->profile, &account);
	if (account.nr_segments)
		obstacle =
			"an OProfile session's call arcs cannot be merged with stacks; report on each input alone";
	else if (!input->profile->has_arcs)
		obstacle =
			"this OProfile session was recorded without --callgraph, so it knows no callers; use a flat report";
	if (!obstacle)
		return 0;
	progress_end();
	print_error("%s", obstacle);
	return EXIT_FAILURE;
}

static int require_one_boot(const struct input *input)
{
	const struct tp_profile *profile = input->profile;

	if (profile->runs.count == 1 &&
	    profile->runs.items[0].settings.flags & TP_SEGMENT_BOOT)
		return 0;
	print_error(
		"--boot needs one recording of a boot, as `tickctl record --boot` makes; %s is not that",
		input->name);
	return EXIT_FAILURE;
}

static int make_query(struct report *report, const struct input *input,
		      const struct options *options)
{
	const struct tp_profile *profile = input->profile;
	struct tp_query *query = &report->query;
	uint32_t usual = tp_profile_default_measure(profile);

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
	if (report->view != VIEW_TABLE)
		return input_require_stacks(input, "a call tree");
	if (usual != input->measure && usual < TP_MEASURE_EVENT)
		query->measures[query->nr_measures++] = usual;
	for (uint32_t i = 0; i < profile->events.count; i++)
		if (TP_MEASURE_EVENT + i != input->measure)
			query->measures[query->nr_measures++] =
				TP_MEASURE_EVENT + i;
	if (report->by_total || options->total > 0)
		return input_require_stacks(input, "a total");
	query->stacks &= !profile->lacks_stacks;
	return 0;
}

static void print_empty(const struct report *report, const struct facts *facts)
{
	const struct tp_profile *profile = report->tree.profile;
	const struct tp_filter *filter = report->query.filter;
	FILE *file = report->output.file;
	char span[NUMBER_SIZE];

	if (tp_tree_size(&report->tree))
		fputs("No samples to show: the event did not occur in them.\n",
		      file);
	else if (facts->summary.samples &&
		 filter->from_ns >= facts->summary.span_ns && filter->from_ns)
		fprintf(file,
			"No samples: the time range starts after the profile's %s.\n",
			format_duration(span, (double)facts->summary.span_ns));
	else
		fprintf(file, "No samples: %s.\n",
			why_empty(profile, &facts->summary));
}

static int print_report(struct report *report, const struct options *options)
{
	unsigned int lines = 0;
	struct facts facts;
	int status = 0, err = facts_gather(&facts, report->tree.profile);

	if (!err && !options->no_header) {
		facts_add_filter(&facts, &report->query, &report->tree);
		lines = facts_print(&facts, &report->output);
		fputc('\n', report->output.file);
	}
	if ((report->view == VIEW_TABLE || report->view == VIEW_BOOT) &&
	    !options->limit && !options->threshold)
		report->limit = rows_that_fit(&report->output, lines);
	if (err)
		status = fail_errno(err);
	else if (report->view == VIEW_BOOT)
		status = print_boot(report, options->threshold);
	else if (!report->tree.sum[0])
		print_empty(report, &facts);
	else if (report->view == VIEW_TABLE)
		status = print_table(report);
	else
		status = print_trees(report);
	facts_uninit(&facts);
	return status;
}

static int run(struct options *options, const char *const *paths)
{
	struct report report = { .view = VIEW_TABLE };
	struct input input;
	int status, err;

	if (!settle(&report, options))
		return EXIT_USAGE;
	options->input.flat = !wants_stacks(&report, options) &&
			      !(report.keys.mask & TP_KEY_APPLICATION);
	status = input_open(&input, &options->input, paths);
	if (!status)
		status = make_query(&report, &input, options);
	if (status)
		goto close_input;
	err = tp_tree_build(&report.tree, input.profile, &report.query);
	status = err ? fail_errno(err) :
		       output_open(&report.output, options->output);
	if (!status)
		status = output_close(&report.output,
				      print_report(&report, options));
	tp_tree_uninit(&report.tree);
close_input:
	input_close(&input);
	return status;
}

int report_main(int argc, const char **argv)
{
	struct options o = { 0 };
	const struct poptOption table[] = {
		{ "by", 'b', POPT_ARG_STRING, &o.by, 0,
		  "group by these (default: image,symbol)", "KEYS" },
		{ "sort", 's', POPT_ARG_STRING, &o.sort, 0,
		  "order the rows; without --by, KEYS group",
		  "self|total|KEYS" },
		{ "tree", 0, POPT_ARG_NONE, &o.top_down, 0,
		  "the call tree, from the top down", NULL },
		{ "bottom-up", 0, POPT_ARG_NONE, &o.bottom_up, 0,
		  "hot functions, each with a tree of its callers", NULL },
		{ "callers", 0, POPT_ARG_STRING, &o.callers, 0,
		  "the tree of one function's callers", "NAME" },
		{ "callees", 0, POPT_ARG_STRING, &o.callees, 0,
		  "the tree of what one function calls", "NAME" },
		{ "function", 'f', POPT_ARG_STRING, &o.function, 0,
		  "both of those", "NAME" },
		{ "boot", 0, POPT_ARG_NONE, &o.boot, 0,
		  "the stages of a boot, and its initcalls", NULL },
		{ "threshold", 't', POPT_ARG_STRING, &o.threshold, 0,
		  "hide smaller shares (trees: 0.5)", "PERCENT" },
		{ "limit", 'n', POPT_ARG_STRING, &o.limit, 0,
		  "show N rows; 0 for all (default: a screenful)", "N" },
		{ "depth", 0, POPT_ARG_STRING, &o.depth, 0,
		  "show N levels of a tree", "N" },
		{ "total", 0, POPT_ARG_VAL, &o.total, 1,
		  "show totals also by file, line or address", NULL },
		{ "no-total", 0, POPT_ARG_VAL, &o.total, -1,
		  "show no totals, which is faster", NULL },
		{ "inlines", 0, POPT_ARG_NONE, &o.inlines, 0,
		  "give inlined functions their own rows", NULL },
		{ "no-header", 0, POPT_ARG_NONE, &o.no_header, 0,
		  "leave out the profile's description", NULL },
		{ "output", 'o', POPT_ARG_STRING, &o.output, 0,
		  "write to this file", "FILE" },
		INPUT_OPTIONS(o.input),
		FILTER_OPTIONS(o.input),
		POPT_TABLEEND
	};
	struct cmdline cmdline;

	input_options_init(&o.input);
	if (cmdline_parse(&cmdline, &usage, table, argc, argv))
		cmdline.status = run(&o, cmdline.args);
	cmdline_uninit(&cmdline);
	return cmdline.status;
}
