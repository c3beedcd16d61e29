// SPDX-License-Identifier: GPL-2.0-or-later
#include <inttypes.h>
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

int verb_start(int argc, char **argv)
{
	struct tp_settings settings;
	struct tp_status status;
	struct tp_error error;
	int result = parse_settings_arguments(argc, argv, help, &settings);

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
