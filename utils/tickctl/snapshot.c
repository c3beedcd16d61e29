// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/common/message.h"
#include "utils/tickctl/client.h"
#include "utils/tickctl/verbs.h"

static const char help[] =
	"Usage: tickctl snapshot NAME\n"
	"\n"
	"Copies what the current session or --ram holds to samples/NAME, which is never\n"
	"rotated. Sampling goes on, and nothing is emptied.\n"
	"\n"
	"Example:\n"
	"  tickctl start --hz 100 --ram 1M\n"
	"  tickctl snapshot just-after-the-glitch\n";

int verb_snapshot(int argc, char **argv)
{
	struct session_arguments arguments;
	struct tp_status status;
	struct tp_error error;
	int result =
		parse_session_arguments(argc, argv, true, help, &arguments);

	if (result != KEEP_GOING)
		return result;
	result = client_snapshot(arguments.session_dir, arguments.name, &status,
				 &error);
	if (!result)
		print_note("saved %s/samples/%s", status.session_dir,
			   arguments.name);
	return exit_status(result, &error);
}
