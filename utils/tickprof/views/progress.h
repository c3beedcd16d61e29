/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A line on a terminal's standard error, for work that takes over a second. */
#ifndef TICKPROF_PROGRESS_H
#define TICKPROF_PROGRESS_H

#include "lib/base/error.h"

/* `stage`, such as "reading samples", must be a string literal. */
void progress_stage(const char *stage);
/* Wipes the line. Call it before printing anything. */
void progress_end(void);

/* Like stderr_log, but keeps warnings clear of the line. */
extern const struct tp_log progress_log;

#endif
