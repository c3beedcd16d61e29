// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickprof/export.h"

#include <errno.h>
#include <string.h>

#include "lib/base/text.h"
#include "utils/common/message.h"
#include "utils/tickprof/progress.h"
#include "utils/tickprof/verbs.h"

#define FORMAT_NAMES "folded, html, pprof, callgrind, speedscope, gmon or json"

struct options {
	char *format;
	char *output;
	int inlines;
	int no_lines;
	struct input_options input;
};

static const struct format *const formats[] = {
	&folded_format,	    &html_format, &pprof_format, &callgrind_format,
	&speedscope_format, &gmon_format, &json_format,
};

static const struct usage usage = {
	.command = "tickprof export",
	.arguments = "--format FORMAT [OPTION...] [INPUT...]",
	.description =
		"Write a profile as a page with a flame graph, or for another tool. FORMAT is\n" FORMAT_NAMES
		".\n",
	.examples =
		"  tickprof export --format html -o flame.html --sysroot output/staging\n"
		"  tickprof export --format pprof -o cpu.pb.gz && pprof -top cpu.pb.gz\n"
		"  tickprof export --format folded --process app | grep malloc\n",
};

static const struct format *choose_format(const struct options *options)
{
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		if (options->format ?
			    !strcmp(options->format, formats[i]->name) :
			    options->output && tp_ends_with(options->output,
							    formats[i]->suffix))
			return formats[i];
	if (options->format)
		print_error("--format: '%s' is not a format; use " FORMAT_NAMES,
			    options->format);
	else
		print_error("export needs --format, with one of " FORMAT_NAMES);
	return NULL;
}

void ask_periods(struct export *export)
{
	if (!export->chose_event &&
	    export->query.measures[0] == TP_MEASURE_TIME)
		export->query.measures[0] = TP_MEASURE_PERIODS;
}

void ask_all_measures(struct export *export)
{
	const struct tp_profile *profile = export->input->profile;
	struct tp_query *query = &export->query;
	uint32_t usual = tp_profile_default_measure(profile);

	if (usual < TP_MEASURE_EVENT && usual != query->measures[0])
		query->measures[query->nr_measures++] = usual;
	for (uint32_t i = 0; i < profile->events.count; i++)
		if (TP_MEASURE_EVENT + i != query->measures[0])
			query->measures[query->nr_measures++] =
				TP_MEASURE_EVENT + i;
}

/* Most formats have no place for a header, so its worst news is said here. */
static void warn(const struct export *export)
{
	const struct tp_summary *summary = &export->facts.summary;
	char number[NUMBER_SIZE];

	if (!tp_tree_size(&export->tree))
		tp_warn(&progress_log, "the export has no samples: %s",
			why_empty(export->input->profile, summary));
	else if (summary->account.lost)
		tp_warn(&progress_log,
			"%s samples (%.1f%%) were lost; 'tickprof info' says why",
			format_count(number, summary->account.lost),
			percent_of(summary->account.lost,
				   summary->account.lost +
					   summary->account.stored));
}

static int write_file(struct export *export, const struct format *format,
		      const char *path)
{
	struct output output;
	int status = output_open(&output, path);

	if (status)
		return status;
	if (format->binary && output.width) {
		print_error(
			"%s is a binary format, and this is a terminal; name a file with -o",
			format->name);
		return output_close(&output, EXIT_USAGE);
	}
	if (output.path)
		progress_stage("writing");
	export->file = output.file;
	return output_close(&output, format->write(export));
}

static int build_tree(struct export *export, const struct format *format)
{
	struct tp_profile *profile = export->input->profile;
	int err = facts_gather(&export->facts, profile);

	export->state = calloc(1, format->state_size + 1);
	if (err || !export->state)
		return -ENOMEM;
	export->query = input_query(export->input, 0);
	export->query.stacks = true;
	export->query.inlines = export->inlines;
	format->ask(export);
	err = tp_tree_build(&export->tree, profile, &export->query);
	return err ? err : tp_tree_link(&export->tree);
}

int export_input(struct export *export, const struct format *format,
		 const char *path)
{
	int status, err;

	if (!format->takes_arcs &&
	    input_require_stacks(export->input, "this format"))
		return EXIT_FAILURE;
	err = build_tree(export, format);
	if (!err)
		warn(export);
	status = err ? fail_errno(err) : write_file(export, format, path);
	if (export->state && format->free_state)
		format->free_state(export->state);
	free(export->state);
	tp_tree_uninit(&export->tree);
	facts_uninit(&export->facts);
	return status;
}

static int run(const struct options *options, const char *const *paths)
{
	const struct format *format = choose_format(options);
	struct input input;
	struct export export = {
		.input = &input,
		.chose_event = options->input.event,
		.inlines = options->inlines,
		.lines = !options->no_lines,
	};
	int status;

	if (!format)
		return EXIT_USAGE;
	status = input_open(&input, &options->input, paths);
	if (!status)
		status = export_input(&export, format, options->output);
	input_close(&input);
	return status;
}

int export_main(int argc, const char **argv)
{
	struct options o = { 0 };
	const struct poptOption table[] = {
		{ "format", 'f', POPT_ARG_STRING, &o.format, 0,
		  "what to write (default: by FILE's suffix)", "FORMAT" },
		{ "output", 'o', POPT_ARG_STRING, &o.output, 0,
		  "write to this file, not to standard output", "FILE" },
		{ "inlines", 0, POPT_ARG_NONE, &o.inlines, 0,
		  "give inlined functions their own frames", NULL },
		{ "no-lines", 0, POPT_ARG_NONE, &o.no_lines, 0,
		  "leave source lines out of pprof and callgrind", NULL },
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
