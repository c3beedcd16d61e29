/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A line on a terminal's standard error, for work that takes over a second. */
#ifndef TICKPROF_PROGRESS_H
#define TICKPROF_PROGRESS_H

/* `stage`, such as "reading samples", must be a string literal. */
void progress_stage(const char *stage);
/* Wipes the line. Call it before printing a result. */
void progress_end(void);

#endif
