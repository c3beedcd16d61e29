/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Stacks show an interpreter's functions, and not those of the script it runs. */
#ifndef TICKPROF_VIEWS_SCRIPTS_H
#define TICKPROF_VIEWS_SCRIPTS_H

#include "utils/tickprof/views/facts.h"

/* For each busy runtime whose script has no names, says what would show them. */
void facts_add_script_notes(struct facts *facts,
			    const struct tp_profile *profile);

#endif
