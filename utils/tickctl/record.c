// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "lib/base/parse.h"
#include "utils/common/message.h"
#include "utils/tickctl/child.h"
#include "utils/tickctl/recording.h"
#include "utils/tickctl/verbs.h"

#define MAX_DURATION_NS (10ULL * 365 * 24 * 3600 * TP_NS_PER_S)

static const char help[] =
	"Usage: tickctl record [SETTINGS] [-a] [-o FILE|-] [--duration SECONDS]\n"
	"                      [-- COMMAND...]\n"
	"\n"
	"Runs COMMAND, and samples it and its descendants into one file. Exits with the\n"
	"command's status, or 128 + its signal; 127 if it is not found, 126 if it cannot\n"
	"be run, and 125 if recording fails.\n"
	"\n"
	"  -a, --all               sample the whole system\n"
	"  -o, --output FILE       the file (profile.tprof); with -, standard output,\n"
	"                          and the command's output goes to standard error\n"
	"  --duration SECONDS      end after this long, and end the command\n"
	"  --boot                  collect what was sampled under tickprof.boot=1\n"
	"  -q, --quiet             print only warnings and errors\n"
	"\n"
	"%s\n"
	"Examples:\n"
	"  tickctl record -- gzip -k big.log\n"
	"  tickctl record -a --duration 10 -o /tmp/board.tprof\n";

static int set_duration(struct recording_options *options, const char *value,
			struct tp_error *error)
{
	if (value &&
	    !tp_parse_time(value, TP_NS_PER_S, &options->duration_ns) &&
	    options->duration_ns && options->duration_ns <= MAX_DURATION_NS)
		return 0;
	return tp_fail(
		error, -EINVAL,
		"--duration cannot be '%.64s': give seconds, such as 10 or 0.5",
		value ? value : "");
}

static int set_output(struct recording_options *options, const char *value,
		      struct tp_error *error)
{
	options->output = value;
	if (value && *value)
		return 0;
	return tp_fail(error, -EINVAL,
		       "-o needs a file's name, or - for standard output");
}

/* Leaves *index at the option's last word. */
static int take_argument(char **argv, int *index,
			 struct recording_options *options,
			 struct tp_error *error)
{
	const char *word = argv[*index], *value;
	int words;

	if (!strcmp(word, "-a") || !strcmp(word, "--all")) {
		options->everything = true;
		return 0;
	}
	if (!strcmp(word, "-q") || !strcmp(word, "--quiet")) {
		options->quiet = true;
		return 0;
	}
	if (take_option(argv, index, "-o", &value) ||
	    take_option(argv, index, "--output", &value))
		return set_output(options, value, error);
	if (!strncmp(word, "-o", 2))
		return set_output(options, word + 2, error);
	if (take_option(argv, index, "--duration", &value))
		return set_duration(options, value, error);
	words = tp_settings_take_option(&options->settings, argv + *index,
					error);
	if (!words)
		return tp_fail(
			error, -EINVAL,
			"record takes no option '%s'; see `tickctl record --help`",
			word);
	*index += TP_MAX(words - 1, 0);
	return TP_MIN(words, 0);
}

static int check(struct recording_options *options, struct tp_error *error)
{
	int err = tp_settings_finish(&options->settings, error);

	if (err)
		return err;
	if (options->settings.boot &&
	    (options->command || options->duration_ns))
		return tp_fail(
			error, -EINVAL,
			"--boot collects the past, and takes no command or --duration");
	if (options->settings.boot)
		options->duration_ns = 1;
	if (options->everything && options->settings.pid)
		return tp_fail(
			error, -EINVAL,
			"-a and --pid each say what to sample: give only one");
	if (!options->command && !options->everything &&
	    !options->settings.pid && !options->duration_ns)
		return tp_fail(
			error, -EINVAL,
			"there is nothing to record: give -- COMMAND, -a or --pid PID");
	return 0;
}

int record_to_stream(int argc, char **argv, struct recording_stream *stream)
{
	struct recording_options options = { .output = "profile.tprof",
					     .stream = stream };
	struct tp_error error;
	int err = 0;
	int i;

	tp_settings_init(&options.settings);
	for (i = 1; i < argc && argv[i][0] == '-' && !err; i++) {
		if (!strcmp(argv[i], "--")) {
			i++;
			break;
		}
		if (is_help_option(argv[i]))
			return printf(help, tp_settings_help) < 0;
		err = take_argument(argv, &i, &options, &error);
	}
	options.command = i < argc ? argv + i : NULL;
	if (!err)
		err = check(&options, &error);
	if (!err)
		return recording_run(&options);
	print_error("%s", error.text);
	return EXIT_OWN_FAILURE;
}

int verb_record(int argc, char **argv)
{
	return record_to_stream(argc, argv, NULL);
}
