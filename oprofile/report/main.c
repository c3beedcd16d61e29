// SPDX-License-Identifier: GPL-2.0-or-later
/* tickprof, with OProfile's report tools and its sessions added. */
#include "oprofile/files/old_session.h"
#include "oprofile/report/command.h"
#include "utils/tickprof/verbs.h"

static const struct verb *const links[] = {
	&opreport_verb, &opannotate_verb, &oparchive_verb,
	&opgprof_verb,	&opimport_verb,	  NULL,
};

int main(int argc, char **argv)
{
	static const struct extension oprofile = { links,
						   &tp_old_session_kind };

	return tickprof_main(&oprofile, argv);
}
