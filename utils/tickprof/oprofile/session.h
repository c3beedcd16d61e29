/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the sessions that a specification names, old or new, and loads them. */
#ifndef TICKPROF_OPROFILE_SESSION_H
#define TICKPROF_OPROFILE_SESSION_H

#include "utils/tickprof/oprofile/command.h"

int op_side_load(struct op_side *side, struct op_command *command,
		 const struct tp_spec *spec);
/* After any result, or none. */
void op_side_uninit(struct op_side *side);

#endif
