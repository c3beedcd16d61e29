// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickprof/oprofile/opreport.h"

#include <string.h>

#include "utils/common/message.h"
#include "utils/tickprof/verbs.h"

static const struct usage usage = {
	.command = "opreport",
	.arguments = "[OPTION...] [PROFILE SPECIFICATION]",
	.description =
		"Reports on a session in OProfile's layouts. The session may be tickprof's or\n"
		"OProfile's own. See opreport(1) for profile specifications.\n",
	.examples =
		"opreport -l --session-dir=board/var/lib/oprofile --root=rootfs\n"
		"opreport -l { session:before } { }\n",
};

static const char *const sort_names[NR_SORT_KEYS] = {
	[SORT_SAMPLE] = "sample",	 [SORT_IMAGE] = "image",
	[SORT_APPLICATION] = "app-name", [SORT_SYMBOL] = "symbol",
	[SORT_DEBUG] = "debug",		 [SORT_ADDRESS] = "vma",
};

static void append_key(struct opreport *report, size_t *count,
		       enum sort_key key)
{
	for (size_t i = 0; i < *count; i++)
		if (report->order[i] == key)
			return;
	report->order[(*count)++] = key;
}

static int read_sort_keys(struct opreport *report)
{
	struct tp_names words = { 0 };
	int status = op_split_options(report->sort, &words);
	size_t count = 0;

	for (size_t i = 0; !status && i < words.list.count; i++) {
		const char *word = words.list.items[i];
		enum sort_key key = 0;

		while (key < NR_SORT_KEYS && strcmp(word, sort_names[key]) != 0)
			key++;
		if (key == NR_SORT_KEYS)
			status = op_refuse(
				"cannot sort by '%s'; choose from sample, image, app-name, symbol, debug and vma",
				word);
		else if (key == SORT_ADDRESS && !report->symbols)
			status = op_refuse("--sort=vma needs --symbols");
		else
			append_key(report, &count, key);
	}
	tp_names_free(&words);
	for (enum sort_key key = 0; key < NR_SORT_KEYS; key++)
		append_key(report, &count, key);
	return status;
}

static int check_options(const struct opreport *report)
{
	const struct op_command *command = &report->command;
	bool differential = command->specs.differential;
	bool nested = report->details || report->callgraph;

	if (!report->symbols && (report->debug_info || report->show_address ||
				 report->accumulated || command->include ||
				 command->exclude || differential))
		return op_refuse(
			"-g, -w, -a, -i, -e and comparisons need --symbols (-l)");
	if (report->details && report->callgraph)
		return op_refuse("give --callgraph or --details, not both");
	if (differential && (nested || report->xml))
		return op_refuse(
			"a comparison cannot have --callgraph, --details or --xml");
	if (report->xml && (report->accumulated || report->global_percent))
		return op_refuse(
			"--xml cannot have --accumulated or --global-percent");
	if (report->symbols && report->global_percent && !nested)
		return op_refuse(
			"with --symbols, --global-percent needs --details or --callgraph");
	if (report->xml && report->sort)
		print_warning("--xml ignores --sort");
	return 0;
}

static int check_columns(const struct opreport *report)
{
	const struct op_command *command = &report->command;
	size_t nr_old = command->old.view.columns.count;
	size_t nr_new = command->current.view.columns.count;

	if (command->specs.differential && nr_old != nr_new)
		return op_refuse(
			"the two profiles have %zu and %zu columns; narrow them with a tag, or sum them with --merge",
			nr_old, nr_new);
	return report->xml ? 0 : op_check_axes(&command->current.view);
}

static int print_report(struct opreport *report)
{
	if (report->xml)
		return op_print_xml(report);
	if (!report->no_header)
		op_print_preamble(&report->output,
				  &report->command.current.view, "");
	return report->symbols ? op_print_symbols(report) :
				 op_print_images(report);
}

static int run(struct opreport *report)
{
	struct op_command *command = &report->command;
	int err;

	report->symbols |= report->details | report->callgraph | report->xml;
	report->show_address |= report->details;
	command->request.symbols = report->symbols;
	command->request.details = report->details;
	command->request.calls = report->callgraph;
	if (check_options(report) || read_sort_keys(report) ||
	    op_command_load(command) || check_columns(report) ||
	    output_open(&report->output, report->output_file))
		return EXIT_FAILURE;
	err = print_report(report);
	return output_close(&report->output, err ? fail_errno(err) : 0);
}

int opreport_main(int argc, const char **argv)
{
	struct opreport report = { 0 };
	const struct poptOption options[] = {
		{ "symbols", 'l', POPT_ARG_NONE, &report.symbols, 0,
		  "a row for each symbol", NULL },
		{ "details", 'd', POPT_ARG_NONE, &report.details, 0,
		  "also a row for each address", NULL },
		{ "callgraph", 'c', POPT_ARG_NONE, &report.callgraph, 0,
		  "callers and callees", NULL },
		{ "debug-info", 'g', POPT_ARG_NONE, &report.debug_info, 0,
		  "add the file and line", NULL },
		{ "show-address", 'w', POPT_ARG_NONE, &report.show_address, 0,
		  "add the address", NULL },
		{ "accumulated", 'a', POPT_ARG_NONE, &report.accumulated, 0,
		  "add running totals", NULL },
		{ "global-percent", '%', POPT_ARG_NONE, &report.global_percent,
		  0, "nested rows as shares of the whole", NULL },
		{ "sort", 's', POPT_ARG_ARGV, &report.sort, 0,
		  "by sample, image, app-name, symbol, debug, vma", "LIST" },
		{ "reverse-sort", 'r', POPT_ARG_NONE, &report.reverse, 0,
		  "in the opposite order", NULL },
		{ "long-filenames", 'f', POPT_ARG_NONE, &report.long_filenames,
		  0, "whole paths", NULL },
		{ "no-header", 'n', POPT_ARG_NONE, &report.no_header, 0,
		  "no preamble or titles", NULL },
		{ "output-file", 'o', POPT_ARG_STRING, &report.output_file, 0,
		  "write there", "FILE" },
		{ "xml", 'X', POPT_ARG_NONE, &report.xml, 0, "write XML",
		  NULL },
		OP_SYMBOL_OPTIONS(report.command),
		OP_SHARED_OPTIONS(report.command),
		POPT_TABLEEND
	};
	int status;

	op_command_init(&report.command, usage.command);
	if (op_command_parse(&report.command, &usage, options, argc, argv,
			     &status))
		status = run(&report);
	op_command_uninit(&report.command);
	return status;
}
