// SPDX-License-Identifier: GPL-2.0-or-later
#include "oprofile/report/opreport.h"

#include <string.h>

#include "utils/common/message.h"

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
	int status = op_split_options(&report->sort, &words);
	size_t count = 0;

	for (size_t i = 0; !status && i < words.list.count; i++) {
		const char *word = words.list.items[i];
		enum sort_key key = 0;

		while (key < NR_SORT_KEYS && strcmp(word, sort_names[key]) != 0)
			key++;
		if (key == NR_SORT_KEYS)
			status = print_failure(
				"cannot sort by '%s'; choose from sample, image, app-name, symbol, debug and vma",
				word);
		else if (key == SORT_ADDRESS && !report->symbols)
			status = print_failure("--sort=vma needs --symbols");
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

	if (!report->symbols &&
	    (report->debug_info || report->show_address ||
	     report->accumulated || command->include.count ||
	     command->exclude.count || differential))
		return print_failure(
			"-g, -w, -a, -i, -e and comparisons need --symbols (-l)");
	if (report->details && report->callgraph)
		return print_failure("give --callgraph or --details, not both");
	if (differential && (nested || report->xml))
		return print_failure(
			"a comparison cannot have --callgraph, --details or --xml");
	if (report->xml && (report->accumulated || report->global_percent))
		return print_failure(
			"--xml cannot have --accumulated or --global-percent");
	if (report->symbols && report->global_percent && !nested)
		return print_failure(
			"with --symbols, --global-percent needs --details or --callgraph");
	if (report->xml && report->sort.count)
		print_warning("--xml ignores --sort");
	return 0;
}

static int check_columns(const struct opreport *report)
{
	const struct op_command *command = &report->command;
	size_t nr_old = command->old.sheet.columns.count;
	size_t nr_new = command->current.sheet.columns.count;

	if (command->specs.differential && nr_old != nr_new)
		return print_failure(
			"the two profiles have %zu and %zu columns; narrow them with a tag, or sum them with --merge",
			nr_old, nr_new);
	return report->xml ? 0 : op_check_axes(&command->current.sheet);
}

static int print_report(struct opreport *report)
{
	if (report->xml)
		return op_print_xml(report);
	if (!report->no_header)
		op_print_preamble(&report->output,
				  &report->command.current.sheet, "");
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

static int run_tool(void *values, const struct tp_arguments *arguments)
{
	struct opreport *report = values;
	int status = op_command_init(&report->command, arguments);

	if (!status)
		status = run(report);
	op_command_uninit(&report->command);
	return status;
}

static const struct tp_option table[] = {
	{ "symbols", 'l', TP_FLAG(opreport, symbols),
	  .help = "a row for each symbol" },
	{ "details", 'd', TP_FLAG(opreport, details),
	  .help = "also a row for each address" },
	{ "callgraph", 'c', TP_FLAG(opreport, callgraph),
	  .help = "callers and callees" },
	{ "debug-info", 'g', TP_FLAG(opreport, debug_info),
	  .help = "add the file and line" },
	{ "show-address", 'w', TP_FLAG(opreport, show_address),
	  .help = "add the address" },
	{ "accumulated", 'a', TP_FLAG(opreport, accumulated),
	  .help = "add running totals" },
	{ "global-percent", '%', TP_FLAG(opreport, global_percent),
	  .help = "nested rows as shares of the whole" },
	{ "sort", 's', TP_LIST(opreport, sort), "LIST",
	  "by sample, image, app-name, symbol, debug, vma" },
	{ "reverse-sort", 'r', TP_FLAG(opreport, reverse),
	  .help = "in the opposite order" },
	{ "long-filenames", 'f', TP_FLAG(opreport, long_filenames),
	  .help = "whole paths" },
	{ "no-header", 'n', TP_FLAG(opreport, no_header),
	  .help = "no preamble or titles" },
	{ "output-file", 'o', TP_TEXT(opreport, output_file), "FILE",
	  "write there" },
	{ "xml", 'X', TP_FLAG(opreport, xml), .help = "write XML" },
	{ TP_GROUP(op_symbol_group, offsetof(struct opreport, command)) },
	{ TP_GROUP(op_session_group, offsetof(struct opreport, command)) },
	{ 0 }
};

const struct verb opreport_verb = {
	OP_TOOL("opreport"),
	.command.synopsis = "[OPTION...] [PROFILE SPECIFICATION]",
	.command.description =
		"Reports on a session in OProfile's layouts. The session may be tickprof's or\n"
		"OProfile's own. See opreport(1) for profile specifications.\n",
	.command.examples =
		"  opreport -l --session-dir=board/var/lib/oprofile --root=rootfs\n"
		"  opreport -l { session:before } { }\n",
	.command.options = table,
	.options_size = sizeof(struct opreport),
	.run = run_tool,
};
