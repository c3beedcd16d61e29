// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>

#include "utils/common/message.h"
#include "utils/tickctl/record/child.h"
#include "utils/tickctl/record/recording.h"
#include "utils/tickctl/verbs.h"

static int check(struct recording_options *options, struct tp_error *error)
{
	if (options->settings.boot &&
	    (options->command || options->duration_ns))
		return tp_fail(
			error, -EINVAL,
			"--boot collects the past, and takes no command or --duration");
	if (options->settings.boot)
		options->duration_ns = 1;
	if (options->everything && options->settings.pids.count)
		return tp_fail(
			error, -EINVAL,
			"-a and --pid each say what to sample: give only one");
	if (!options->command && !options->everything &&
	    !options->settings.pids.count && !options->duration_ns)
		return tp_fail(
			error, -EINVAL,
			"there is nothing to record: give -- COMMAND, -a or --pid PID");
	return 0;
}

static int run(void *values, const struct tp_arguments *arguments)
{
	struct recording_options *options = values;
	struct tp_error error;

	if (arguments->count)
		options->command = (char *const *)arguments->operands;
	if (!check(options, &error))
		return recording_run(options);
	print_error("%s", error.text);
	return EXIT_OWN_FAILURE;
}

static const struct tp_option table[] = {
	{ "all", 'a', TP_FLAG(recording_options, everything),
	  .help = "sample the whole system" },
	{ "output", 'o', TP_TEXT(recording_options, output), "FILE",
	  "the file, or - for standard output, which sends the command's output to standard error",
	  "profile.tprof" },
	{ "duration", 0, TP_SECONDS(recording_options, duration_ns), "SECONDS",
	  "end after this long, and end the command",
	  .limits = &duration_limits },
	{ "quiet", 'q', TP_FLAG(recording_options, quiet),
	  .help = "print only warnings and errors" },
	{ TP_GROUP(tp_settings_group,
		   offsetof(struct recording_options, settings)) },
	{ 0 }
};

const struct verb record_verb = {
	.command.name = "tickctl record",
	.command.synopsis = "[SETTINGS] [-a] [-o FILE|-] [--duration SECONDS]\n"
			    "                      [-- COMMAND...]",
	.command.description =
		"Runs COMMAND, and samples it and its descendants into one file. Exits with the\n"
		"command's status, or 128 + its signal; 127 if it is not found, 126 if it cannot\n"
		"be run, and 125 if recording fails. An earlier profile is kept as FILE.old, and\n"
		"any other file is refused.\n",
	.command.examples =
		"  tickctl record -- gzip -k big.log\n"
		"  tickctl record -a --duration 10 -o /tmp/board.tprof\n",
	.command.options = table,
	.command.operands = TP_COMMAND_OPERANDS,
	.summary = "profile a command, or everything, into one file",
	.options_size = sizeof(struct recording_options),
	.run = run,
	.misuse_status = EXIT_OWN_FAILURE,
};
