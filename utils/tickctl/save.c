// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/common/message.h"
#include "utils/tickctl/client.h"
#include "utils/tickctl/verbs.h"

static const char help[] =
	"Usage: tickctl save NAME [--session-dir DIR]\n"
	"\n"
	"Renames the current session to samples/NAME. Sampling goes on if it was on,\n"
	"into a new and empty session.\n"
	"\n"
	"Example:\n"
	"  tickctl start; ./benchmark; tickctl save before-the-fix\n";

int verb_save(int argc, char **argv)
{
	struct session_arguments arguments;
	struct tp_status status;
	struct tp_error error;
	int result =
		parse_session_arguments(argc, argv, true, help, &arguments);

	if (result != KEEP_GOING)
		return result;
	result = client_save(arguments.session_dir, arguments.name, &status,
			     &error);
	if (!result)
		print_note("saved %s/samples/%s", status.session_dir,
			   arguments.name);
	return exit_status(result, &error);
}
