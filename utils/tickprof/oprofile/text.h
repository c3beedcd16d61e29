/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The pieces of OProfile's text that more than one report prints. */
#ifndef TICKPROF_OPROFILE_TEXT_H
#define TICKPROF_OPROFILE_TEXT_H

#include "lib/oprofile/view.h"
#include "utils/tickprof/output.h"

/* Seven characters, or more. Fills `text` and returns it. */
const char *op_format_percent(char text[NUMBER_SIZE], double percent,
			      bool with_sign);

bool op_is_timer(const struct tp_view_column *column);
const char *op_cpu_name(const struct tp_view *view);
double op_cpu_mhz(const struct tp_view *view); /* 0 when not known */
/* The CPU, the events and the columns, with `prefix` before each line. */
void op_print_preamble(const struct output *output, const struct tp_view *view,
		       const char *prefix);

#endif
