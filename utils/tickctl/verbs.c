// SPDX-License-Identifier: GPL-2.0-or-later
/* What the verbs share. */
#include "utils/tickctl/verbs.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "utils/common/message.h"

bool is_help_option(const char *word)
{
	return !strcmp(word, "--help") || !strcmp(word, "-h");
}

int refuse_argument(const char *verb, const char *word)
{
	print_error("%s takes no %s '%s'; see `tickctl %s --help`", verb,
		    word[0] == '-' ? "option" : "argument", word, verb);
	return EXIT_USAGE;
}

bool take_option(char **argv, int *index, const char *option,
		 const char **value)
{
	const char *word = argv[*index];
	size_t length = strlen(option);

	if (strncmp(word, option, length) != 0 ||
	    (word[length] && word[length] != '='))
		return false;
	if (word[length])
		*value = word + length + 1;
	else if (argv[*index + 1] && strcmp(argv[*index + 1], "--") != 0)
		*value = argv[++*index];
	else
		*value = NULL;
	return true;
}

int exit_status(int err, const struct tp_error *error)
{
	if (!err)
		return EXIT_SUCCESS;
	print_error("%s", error->text);
	return EXIT_FAILURE;
}

int parse_settings_arguments(int argc, char **argv, const char *help,
			     struct tp_settings *settings)
{
	struct tp_error error;
	int words = 0;

	tp_settings_init(settings);
	for (int i = 1; i < argc && words >= 0; i += words) {
		if (is_help_option(argv[i]))
			return printf(help, tp_settings_help) < 0;
		words = tp_settings_take_option(settings, argv + i, &error);
		if (!words)
			return refuse_argument(argv[0], argv[i]);
	}
	if (words >= 0 && !tp_settings_finish(settings, &error))
		return KEEP_GOING;
	print_error("%s", error.text);
	return EXIT_USAGE;
}

int parse_session_arguments(int argc, char **argv, bool takes_name,
			    const char *help,
			    struct session_arguments *arguments)
{
	struct tp_error error;
	const char *value;

	arguments->session_dir = NULL;
	arguments->name = NULL;
	tp_settings_init(&arguments->settings);
	for (int i = 1; i < argc; i++) {
		if (is_help_option(argv[i]))
			return fputs(help, stdout) < 0;
		if (take_option(argv, &i, "--session-dir", &value)) {
			if (exit_status(tp_settings_set(&arguments->settings,
							"session-dir", value,
							&error),
					&error))
				return EXIT_USAGE;
			arguments->session_dir =
				arguments->settings.session_dir;
		} else if (takes_name && !arguments->name &&
			   argv[i][0] != '-') {
			arguments->name = argv[i];
		} else {
			return refuse_argument(argv[0], argv[i]);
		}
	}
	if (!takes_name || arguments->name)
		return KEEP_GOING;
	print_error("%s needs a name, as in `tickctl %s run1`", argv[0],
		    argv[0]);
	return EXIT_USAGE;
}

const char *spell_size(uint64_t bytes, char text[24])
{
	unsigned int tenths = (unsigned int)((bytes & 0xfffff) * 10 >> 20);

	if (bytes < 1024)
		snprintf(text, 24, "%u bytes", (unsigned int)bytes);
	else if (bytes < 1 << 20)
		snprintf(text, 24, "%uK", (unsigned int)(bytes >> 10));
	else if (tenths)
		snprintf(text, 24, "%" PRIu64 ".%uM", bytes >> 20, tenths);
	else
		snprintf(text, 24, "%" PRIu64 "M", bytes >> 20);
	return text;
}

uint32_t status_hz(const struct tp_status *status)
{
	if (!status->period_ns)
		return 0;
	return (uint32_t)((TP_NS_PER_S + status->period_ns / 2) /
			  status->period_ns);
}

void warn_of_losses(const struct tp_status *status)
{
	if (status->lost)
		print_warning(
			"%" PRIu64 " of %" PRIu64
			" samples were lost; a larger --buffer-size or a lower --hz helps",
			status->lost, status->taken);
}
