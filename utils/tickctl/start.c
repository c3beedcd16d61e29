// SPDX-License-Identifier: GPL-2.0-or-later
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "utils/common/message.h"
#include "utils/tickctl/client.h"
#include "utils/tickctl/verbs.h"

static const char help[] =
	"Usage: tickctl start [SETTINGS]\n"
	"\n"
	"Samples the whole system into SESSION_DIR/samples/current, adding to what is\n"
	"there. It loads the driver and starts the daemon if need be. After a stop, a\n"
	"start with no settings goes on with the same ones.\n"
	"\n"
	"%s\n"
	"Example:\n"
	"  tickctl start --hz 250 --max-size 2M\n";

static int parse_arguments(int argc, char **argv, struct tp_settings *settings)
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

int verb_start(int argc, char **argv)
{
	struct tp_settings settings;
	struct tp_status status;
	struct tp_error error;
	int result = parse_arguments(argc, argv, &settings);

	if (result != KEEP_GOING)
		return result;
	result = client_start(&settings, &status, &error);
	if (result)
		return exit_status(result, &error);
	print_note("sampling at %" PRIu32 " Hz into %s%s", status_hz(&status),
		   status.in_ram ? "memory" : status.session_dir,
		   status.in_ram ? "" : "/samples/current");
	return EXIT_SUCCESS;
}
