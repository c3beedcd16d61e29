// SPDX-License-Identifier: GPL-2.0-or-later
/* tickctl, with OProfile's control tools added. */
#include "oprofile/control/opcontrol.h"
#include "utils/tickctl/verbs.h"

static const struct verb *const links[] = { &opcontrol_verb, &ophelp_verb,
					    NULL };

int main(int argc, char **argv)
{
	static const struct extension oprofile = { .links = links };

	return tickctl_main(&oprofile, argv);
}
