// SPDX-License-Identifier: GPL-2.0-or-later
/* tickctl, with OProfile's control tools added. */
#include "oprofile/control/opcontrol.h"
#include "utils/tickctl/verbs.h"

int main(int argc, char **argv)
{
	return tickctl_main(&oprofile_control, argv);
}
