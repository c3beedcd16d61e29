// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The kit's tickctl also holds the daemon. The two have much code in common, which
 * a board then stores and loads only once.
 */
#include <string.h>
#include <sys/prctl.h>

#include "daemon/command_line.h"
#include "lib/base/text.h"
#include "oprofile/control/opcontrol.h"
#include "utils/tickctl/verbs.h"

#define DAEMON_NAME "tickprofd"

int main(int argc, char **argv)
{
	if (!argc || strcmp(tp_basename(argv[0]), DAEMON_NAME) != 0)
		return tickctl_main(&oprofile_control, argv);
	prctl(PR_SET_NAME, DAEMON_NAME);
	return tickprofd_main(argc, argv);
}
