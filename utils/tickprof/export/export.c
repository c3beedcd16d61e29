// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickprof/export/export.h"

#include <errno.h>
#include <string.h>

#include "lib/base/text.h"
#include "utils/common/message.h"
#include "utils/tickprof/verbs.h"
#include "utils/tickprof/views/progress.h"

#define FORMAT_NAMES \
	"folded, html, firefox, otlp, pprof, callgrind, speedscope, gmon, samples or json"

struct options {
	const char *format;
	bool inlines;
	bool no_lines;
	bool arguments;
	bool sources;
	tp_option_list labels;
	struct input_options input;
};

/* The first whose suffix fits is chosen, so plain ".json" comes last. */
static const struct format *const formats[] = {
	&folded_format,	 &html_format,	    &firefox_format,	&otlp_format,
	&pprof_format,	 &callgrind_format, &speedscope_format, &gmon_format,
	&samples_format, &json_format,
};

static const struct format *choose_format(const struct options *options)
{
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		if (options->format ?
			    !strcasecmp(options->format, formats[i]->name) :
			    options->input.output &&
				    tp_ends_with(options->input.output,
						 formats[i]->suffix))
			return formats[i];
	if (options->format)
		print_error("--format: '%s' is not a format; use " FORMAT_NAMES,
			    options->format);
	else
		print_error("export needs --format, with one of " FORMAT_NAMES);
	return NULL;
}

static int check_options(const struct options *options,
			 const struct format *format)
{
	if (options->sources && format != &html_format)
		return print_misuse(
			"--sources is for the page; leave it out, or use --format html");
	if (options->labels.count && format != &otlp_format)
		return print_misuse(
			"--label is for OpenTelemetry; leave it out, or use --format otlp");
	tp_vec_for_each(label, &options->labels)
		if (!strchr(*label, '=') || **label == '=')
			return print_misuse(
				"--label: '%s' is not KEY=VALUE; write it like firmware=2.4.1",
				*label);
	return 0;
}

void ask_periods(struct export *export)
{
	if (!export->chose_event &&
	    export->query.measures[0] == TP_MEASURE_TIME)
		export->query.measures[0] = TP_MEASURE_PERIODS;
}

static void warn_of_no_samples(struct export *export)
{
	struct tp_buffer why = { 0 };

	put_why_empty(&why, export->input->profile, &export->facts.summary,
		      &export->input->filter);
	print_warning("the export has no samples: %s", tp_buffer_string(&why));
	tp_put_format(facts_add_warning(&export->facts), "no samples: %s",
		      tp_buffer_string(&why));
	tp_buffer_free(&why);
}

static bool shows_arguments(const struct export *export,
			    const struct format *format)
{
	return format->arguments == ARGUMENTS_ALWAYS ||
	       (format->arguments == ARGUMENTS_IF_ASKED && export->arguments);
}

static int write_file(struct export *export, const struct format *format,
		      const char *path)
{
	struct output output;
	int status =
		output_open_for(&output, path,
				shows_arguments(export, format) &&
					holds_arguments(export->input->profile),
				PRECIOUS_NOTHING);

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
	export->query.short_names &= format == &html_format;
	format->ask(export);
	err = tp_tree_build(&export->tree, profile, &export->query);
	return err ? err : tp_tree_link(&export->tree);
}

static void complete_facts(struct export *export, const struct format *format)
{
	facts_add_filter(&export->facts, &export->query, &export->tree);
	if (!shows_arguments(export, format))
		facts_drop_arguments(&export->facts);
	if (!tp_tree_size(&export->tree))
		warn_of_no_samples(export);
}

static int export_input(struct export *export, const struct format *format,
			const char *path)
{
	int status, err;

	if (!format->takes_arcs &&
	    input_require_stacks(export->input, "this format"))
		return EXIT_FAILURE;
	err = build_tree(export, format);
	if (!err)
		complete_facts(export, format);
	status = err ? fail_errno(err) : write_file(export, format, path);
	if (export->state && format->free_state)
		format->free_state(export->state);
	free(export->state);
	tp_tree_uninit(&export->tree);
	facts_uninit(&export->facts);
	return status;
}

static int run(void *values, const struct tp_arguments *arguments)
{
	const struct options *options = values;
	const struct format *format = choose_format(options);
	struct input input;
	struct export export = {
		.input = &input,
		.chose_event = options->input.event,
		.inlines = options->inlines,
		.arguments = options->arguments,
		.sources = options->sources,
		.labels = options->labels.items,
		.lines = !options->no_lines,
	};
	int status;

	if (!format || check_options(options, format))
		return EXIT_USAGE;
	status = input_open(&input, &options->input, arguments->context,
			    arguments->operands);
	if (!status)
		status = export_input(&export, format, options->input.output);
	input_close(&input);
	return status;
}

static const struct tp_option table[] = {
	{ "format", 'f', TP_TEXT(options, format),
	  "folded|html|firefox|otlp|pprof|callgrind|speedscope|gmon|samples|json",
	  "what to write (default: by FILE's suffix)" },
	{ "output", 'o', TP_TEXT(options, input.output), "FILE",
	  "write to this file, not to standard output" },
	{ "inlines", 0, TP_FLAG(options, inlines),
	  .help = "give inlined functions their own frames" },
	{ "no-lines", 0, TP_FLAG(options, no_lines),
	  .help = "leave source lines out of pprof, otlp and callgrind" },
	{ "sources", 0, TP_FLAG(options, sources),
	  .help = "show the hot source lines on the page" },
	{ "label", 0, TP_LIST(options, labels), "KEY=VALUE",
	  "for otlp, an attribute of the board; repeatable" },
	{ "arguments", 0, TP_FLAG(options, arguments),
	  .help = "show the command's arguments in html and firefox" },
	{ TP_GROUP(path_group, offsetof(struct options, input)) },
	{ TP_GROUP(naming_group, offsetof(struct options, input)) },
	{ TP_GROUP(source_group, offsetof(struct options, input)) },
	{ TP_GROUP(input_group, offsetof(struct options, input)) },
	{ TP_GROUP(filter_group, offsetof(struct options, input)) },
	{ 0 }
};

const struct verb export_verb = {
	.command.name = "tickprof export",
	.command.synopsis = "--format FORMAT [OPTION...] [INPUT...]",
	.command.description =
		"Write a profile as a page with a flame graph, or for another tool.\n",
	.command.examples =
		"  tickprof export --format html -o flame.html --sysroot output/staging\n"
		"  tickprof export --format pprof -o cpu.pb.gz && pprof -top cpu.pb.gz\n"
		"  tickprof export --format otlp --label firmware=2.4.1 -o unit.otlp\n"
		"  tickprof export --format folded --process app | grep malloc\n",
	.command.options = table,
	.command.operands = TP_ANY_OPERANDS,
	.summary = "write a flame graph, or a file for another tool",
	.options_size = sizeof(struct options),
	.run = run,
};
