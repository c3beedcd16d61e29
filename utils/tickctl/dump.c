// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickctl/client.h"
#include "utils/tickctl/verbs.h"

static const char help[] =
	"Usage: tickctl dump\n"
	"\n"
	"Writes and syncs every sample so far, while sampling goes on.\n"
	"\n"
	"Example:\n"
	"  tickctl dump && cat /var/lib/tickprof/samples/current/*.tprof >/tmp/now.tprof\n";

int verb_dump(int argc, char **argv)
{
	struct session_arguments arguments;
	struct tp_error error;
	int result =
		parse_session_arguments(argc, argv, false, help, &arguments);

	if (result != KEEP_GOING)
		return result;
	return exit_status(client_dump(arguments.session_dir, NULL, &error),
			   &error);
}
