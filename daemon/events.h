/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns --event and --window into the driver's setup and the file's records. */
#ifndef TICKPROFD_EVENTS_H
#define TICKPROFD_EVENTS_H

#include "daemon/source.h"

struct events;

/*
 * Call it before TICKPROF_IOC_CONFIGURE. It fills in the source's events and
 * window, which last until events_free(); call that even after a failure.
 */
int events_select(struct events **events, struct source *source, int driver_fd,
		  const struct tp_settings *settings, const struct tp_log *log,
		  struct tp_error *error);
/* NULL is harmless. */
void events_free(struct events *events);

#endif
