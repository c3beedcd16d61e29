// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickprof/cmdline.h"

#include <stdio.h>
#include <string.h>

#include "lib/base/parse.h"
#include "lib/base/text.h"
#include "utils/common/message.h"

#define OPTION_HELP 0x7fff

static void print_help(const struct cmdline *cmdline, const struct usage *usage)
{
	const char *argv[] = { usage->command, NULL };
	poptContext context = poptGetContext(NULL, 1, argv, cmdline->table, 0);
	struct tp_buffer intro = { 0 };

	tp_put_format(&intro, "%s\n%s", usage->arguments, usage->description);
	poptSetOtherOptionHelp(context, tp_buffer_string(&intro));
	poptPrintHelp(context, stdout, 0);
	printf("\nExamples:\n%s", usage->examples);
	poptFreeContext(context);
	tp_buffer_free(&intro);
}

bool cmdline_parse(struct cmdline *cmdline, const struct usage *usage,
		   const struct poptOption *options, int argc,
		   const char **argv)
{
	static const char *none[] = { NULL };
	int result;

	*cmdline = (struct cmdline){
		.args = none,
		.table = {
			{ "help", 'h', POPT_ARG_NONE, NULL, OPTION_HELP,
			  "show this help", NULL },
			{ NULL, 0, POPT_ARG_INCLUDE_TABLE, (void *)options, 0,
			  NULL, NULL },
		},
	};
	cmdline->context = poptGetContext(NULL, argc, argv, cmdline->table,
					  POPT_CONTEXT_NO_EXEC);
	do
		result = poptGetNextOpt(cmdline->context);
	while (result >= 0 && result != OPTION_HELP);
	if (result == OPTION_HELP) {
		print_help(cmdline, usage);
		return false;
	}
	if (result != -1) {
		print_error(
			"%s: %s; see '%s --help'",
			poptBadOption(cmdline->context, POPT_BADOPTION_NOALIAS),
			poptStrerror(result), usage->command);
		cmdline->status = EXIT_USAGE;
		return false;
	}
	if (poptPeekArg(cmdline->context))
		cmdline->args = poptGetArgs(cmdline->context);
	while (cmdline->args[cmdline->nr_args])
		cmdline->nr_args++;
	return true;
}

static void free_list(char ***list)
{
	for (char **item = *list; item && *item; item++)
		free(*item);
	free(*list);
	*list = NULL;
}

/* NOLINTNEXTLINE(misc-no-recursion): tables nest only as the source says. */
static void free_values(const struct poptOption *option)
{
	for (; option->longName || option->shortName || option->arg; option++) {
		unsigned int type = option->argInfo & POPT_ARG_MASK;

		if (!option->arg)
			continue;
		if (type == POPT_ARG_INCLUDE_TABLE) {
			free_values(option->arg);
		} else if (type == POPT_ARG_ARGV) {
			free_list(option->arg);
		} else if (type == POPT_ARG_STRING) {
			free(*(char **)option->arg);
			*(char **)option->arg = NULL;
		}
	}
}

void cmdline_uninit(struct cmdline *cmdline)
{
	free_values(cmdline->table);
	poptFreeContext(cmdline->context);
}

bool parse_percent_option(const char *option, const char *text, uint64_t *share)
{
	char number[32];

	if (!text)
		return true;
	snprintf(number, sizeof(number), "%.*s",
		 (int)strlen(text) - tp_ends_with(text, "%"), text);
	if (!tp_parse_scaled(number, SHARE_SCALE / 100, share))
		return true;
	print_error("%s: '%s' is not a percentage; write it like 0.5", option,
		    text);
	return false;
}

bool parse_count_option(const char *option, const char *text, uint32_t *count)
{
	if (!text || !tp_parse_u32(text, UINT32_MAX, count))
		return true;
	print_error("%s: '%s' is not a count; give a whole number", option,
		    text);
	return false;
}
