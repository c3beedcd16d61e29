// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickctl/client.h"
#include "utils/tickctl/verbs.h"

static const char help[] =
	"Usage: tickctl reset [--session-dir DIR]\n"
	"\n"
	"Deletes the samples of the current session. Sampling goes on if it was on,\n"
	"and saved sessions are kept.\n"
	"\n"
	"Example:\n"
	"  tickctl start; ./warm-up; tickctl reset; ./benchmark; tickctl stop\n";

int verb_reset(int argc, char **argv)
{
	struct session_arguments arguments;
	struct tp_error error;
	int result =
		parse_session_arguments(argc, argv, false, help, &arguments);

	if (result != KEEP_GOING)
		return result;
	return exit_status(client_reset(arguments.session_dir, &error), &error);
}
