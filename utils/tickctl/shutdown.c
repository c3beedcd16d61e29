// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>

#include "utils/tickctl/client.h"
#include "utils/tickctl/verbs.h"

static const char help[] =
	"Usage: tickctl shutdown\n"
	"\n"
	"Stops sampling, writes the session and ends the daemon. What --ram holds is\n"
	"dropped. With no daemon running, it has nothing to do and succeeds.\n"
	"\n"
	"Example:\n"
	"  tickctl shutdown && rmmod tickprof\n";

int verb_shutdown(int argc, char **argv)
{
	struct session_arguments arguments;
	struct tp_error error;
	int result =
		parse_session_arguments(argc, argv, false, help, &arguments);

	if (result != KEEP_GOING)
		return result;
	result = client_shutdown(arguments.session_dir, NULL, &error);
	return exit_status(result == -ESRCH ? 0 : result, &error);
}
