// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickprof/oprofile/opannotate.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "lib/symbols/source.h"
#include "utils/common/message.h"
#include "utils/tickprof/verbs.h"

/* A count, a space, a share, and the space after them. */
#define MARGIN_WIDTH 15

static const struct usage usage = {
	.command = "opannotate",
	.arguments = "--source|--assembly [OPTION...] [PROFILE SPECIFICATION]",
	.description =
		"Lists source or machine code with its samples, in OProfile's layout.\n",
	.examples = "opannotate --source --base-dirs=/build --search-dirs=src\n"
		    "opannotate --assembly -i hot_loop\n",
};

void op_print_heading(const struct opannotate *annotate,
		      const struct output *output)
{
	const struct op_command *command = &annotate->command;
	FILE *file = output->file;

	fprintf(file, "/* \n * Command line: %s ", command->name);
	for (int i = 1; i < command->argc; i++) {
		output_text(output, command->argv[i]);
		fputc(' ', file);
	}
	fputs("\n * \n * Interpretation of command line:\n", file);
	if (annotate->assembly)
		fputs(" * Output annotated assembly listing with samples\n",
		      file);
	else
		fputs(" * Output annotated source file with samples\n", file);
	if (!annotate->assembly && command->threshold > 0)
		fprintf(file,
			" * Output files with at least %g%% of the samples\n",
			command->threshold);
	else if (!annotate->assembly)
		fputs(" * Output all files\n", file);
	fputs(" * \n", file);
	op_print_preamble(output, &command->current.view, " * ");
	fputs(" */\n", file);
}

void op_print_counts(const struct opannotate *annotate, FILE *file,
		     const uint64_t *counts)
{
	const struct tp_view *view = &annotate->command.current.view;
	char text[NUMBER_SIZE];

	for (size_t i = 0; i < view->columns.count; i++) {
		double share =
			percent_of(counts[i], view->columns.items[i].total);

		fprintf(file, "%s%6" PRIu64 " %s", i ? "  " : "", counts[i],
			op_format_percent(text, share, false));
	}
}

void op_print_margin(const struct opannotate *annotate, FILE *file,
		     const uint64_t *counts)
{
	int width = (int)annotate->command.current.view.columns.count;

	if (!counts) {
		fprintf(file, "%*s:", width * (MARGIN_WIDTH + 1) - 1, "");
		return;
	}
	op_print_counts(annotate, file, counts);
	fputs(" :", file);
}

void op_print_total(struct opannotate *annotate, const struct output *output,
		    const char *name, const uint64_t *counts)
{
	fputs(" /* ", output->file);
	output_text(output, name);
	fputs(" total: ", output->file);
	op_print_counts(annotate, output->file, counts);
	fputs(" */", output->file);
}

void op_print_code(const struct output *output, const char *text)
{
	char *copy = strdup(text), *rest = copy;

	while (rest) {
		output_text(output, strsep(&rest, "\t"));
		if (rest)
			fputc('\t', output->file);
	}
	free(copy);
}

bool op_passes_threshold(const struct opannotate *annotate,
			 const uint64_t *counts)
{
	const struct op_command *command = &annotate->command;

	return percent_of(counts[0],
			  command->current.view.columns.items[0].total) >=
	       command->threshold;
}

static int check_options(const struct opannotate *annotate)
{
	if (!annotate->source && !annotate->assembly)
		return op_refuse("give --source, --assembly or both");
	if (annotate->command.specs.differential)
		return op_refuse("only opreport compares two profiles");
	if (annotate->output_dir && annotate->assembly)
		return op_refuse("--output-dir does not go with --assembly");
	if (annotate->base_dirs && !annotate->search_dirs)
		return op_refuse("--base-dirs needs --search-dirs");
	if (annotate->objdump_params && !annotate->assembly)
		return op_refuse("--objdump-params needs --assembly");
	if (annotate->objdump_params)
		print_warning("--objdump-params is ignored: no objdump is run");
	return 0;
}

static int add_source_dirs(const struct opannotate *annotate)
{
	struct tp_finder *finder = annotate->command.current.input.finder;
	struct tp_names bases = { 0 }, folders = { 0 };
	int err = 0;

	if (op_split_options(annotate->base_dirs, &bases) ||
	    op_split_options(annotate->search_dirs, &folders))
		err = -ENOMEM;
	tp_vec_for_each(folder, &folders.list) {
		tp_vec_for_each(base, &bases.list)
			if (!err)
				err = tp_finder_remap_source(finder, *base,
							     *folder);
		if (!err)
			err = tp_finder_add_source_dir(finder, *folder);
	}
	tp_names_free(&bases);
	tp_names_free(&folders);
	return err ? fail_errno(err) : 0;
}

static int run(struct opannotate *annotate)
{
	struct op_command *command = &annotate->command;

	command->request.symbols = true;
	command->request.details = true;
	/* Code is listed once, whichever applications ran it. */
	command->request.merge |= TP_MERGE_LIB;
	if (check_options(annotate) ||
	    op_split_options(annotate->include_files, &annotate->included) ||
	    op_split_options(annotate->exclude_files, &annotate->excluded) ||
	    op_command_load(command) || op_check_axes(&command->current.view) ||
	    add_source_dirs(annotate) || output_open(&annotate->output, NULL))
		return EXIT_FAILURE;
	return output_close(&annotate->output,
			    annotate->assembly ?
				    op_annotate_assembly(annotate) :
				    op_annotate_source(annotate));
}

int opannotate_main(int argc, const char **argv)
{
	struct opannotate annotate = { 0 };
	const struct poptOption options[] = {
		{ "source", 's', POPT_ARG_NONE, &annotate.source, 0,
		  "list the source", NULL },
		{ "assembly", 'a', POPT_ARG_NONE, &annotate.assembly, 0,
		  "list the machine code", NULL },
		{ "output-dir", 'o', POPT_ARG_STRING, &annotate.output_dir, 0,
		  "write a file for each source under this folder", "DIR" },
		{ "search-dirs", 'd', POPT_ARG_ARGV, &annotate.search_dirs, 0,
		  "where sources are now", "LIST" },
		{ "base-dirs", 'b', POPT_ARG_ARGV, &annotate.base_dirs, 0,
		  "where they were when built", "LIST" },
		{ "include-file", 0, POPT_ARG_ARGV, &annotate.include_files, 0,
		  "only sources that match", "GLOBS" },
		{ "exclude-file", 0, POPT_ARG_ARGV, &annotate.exclude_files, 0,
		  "no source that matches", "GLOBS" },
		{ "objdump-params", 0, POPT_ARG_ARGV, &annotate.objdump_params,
		  0, "accepted, and has no effect", "WORDS" },
		OP_SYMBOL_OPTIONS(annotate.command),
		OP_SHARED_OPTIONS(annotate.command),
		POPT_TABLEEND
	};
	int status;

	op_command_init(&annotate.command, usage.command);
	if (op_command_parse(&annotate.command, &usage, options, argc, argv,
			     &status))
		status = run(&annotate);
	tp_names_free(&annotate.included);
	tp_names_free(&annotate.excluded);
	op_command_uninit(&annotate.command);
	return status;
}
