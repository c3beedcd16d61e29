// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickctl/client.h"
#include "utils/tickctl/verbs.h"

static const char help[] =
	"Usage: tickctl stop\n"
	"\n"
	"Stops sampling, and writes and syncs the session. The daemon stays, but lets\n"
	"go of the driver. A later `tickctl start` adds to the same session.\n"
	"\n"
	"Example:\n"
	"  tickctl start; sleep 10; tickctl stop\n";

int verb_stop(int argc, char **argv)
{
	struct session_arguments arguments;
	struct tp_status status;
	struct tp_error error;
	int result =
		parse_session_arguments(argc, argv, false, help, &arguments);

	if (result != KEEP_GOING)
		return result;
	result = client_stop(arguments.session_dir, &status, &error);
	if (!result)
		warn_of_losses(&status);
	return exit_status(result, &error);
}
