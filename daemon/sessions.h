/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What may be done to a session, whether or not sampling goes on meanwhile. */
#ifndef TICKPROFD_SESSIONS_H
#define TICKPROFD_SESSIONS_H

#include "daemon/profiler.h"

int sessions_reset(struct profiler *profiler, struct tp_error *error);
int sessions_save(struct profiler *profiler, const char *name,
		  struct tp_error *error);
int sessions_snapshot(struct profiler *profiler, const char *name,
		      struct tp_error *error);
/* The snapshot that --trigger-load sets off. It logs how it went. */
void sessions_snapshot_load(struct profiler *profiler);

#endif
