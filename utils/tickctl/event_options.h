/* SPDX-License-Identifier: GPL-2.0-or-later */
/* --event and --events-dir, for the verbs that use counters by themselves. */
#ifndef TICKCTL_EVENT_OPTIONS_H
#define TICKCTL_EVENT_OPTIONS_H

#include "lib/events/selection.h"
#include "lib/settings/settings.h"

struct event_options {
	uint32_t nr_specs;
	char specs[TICKPROF_MAX_EVENTS][TP_SETTINGS_MAX_EVENT];
	tp_option_list dirs;
};

/* Both options, and --events-dir alone. Each fills a struct event_options. */
extern const struct tp_option_group event_group, events_dir_group;

/*
 * Opens the driver, and chooses those events, or else the usual ones. Call
 * close_selection() even after a failure.
 */
int open_selection(struct tp_selection *selection,
		   const struct event_options *options, struct tp_error *error);
/* Chooses none, and makes do without the driver, with a warning. */
int open_listing(struct tp_selection *selection,
		 const struct event_options *options, const char *cpu_type,
		 struct tp_error *error);
void close_selection(struct tp_selection *selection);

/*
 * select_events.c: answers the daemon's one request on `control_fd`. It fails
 * only if it cannot; an event that is refused goes into the reply.
 */
int select_events_for_daemon(int control_fd, struct tp_error *error);

#endif
