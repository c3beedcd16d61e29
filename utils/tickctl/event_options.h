/* SPDX-License-Identifier: GPL-2.0-or-later */
/* --event and --events-dir, for the verbs that use counters by themselves. */
#ifndef TICKCTL_EVENT_OPTIONS_H
#define TICKCTL_EVENT_OPTIONS_H

#include "lib/events/selection.h"
#include "lib/settings/settings.h"

#define EVENTS_DIR_HELP \
	"  --events-dir DIR  look for event tables in DIR first; repeatable\n"

/* The strings are argv's. */
struct event_options {
	const char *specs[TICKPROF_MAX_EVENTS];
	size_t nr_specs;
	const char *dirs[TP_SETTINGS_MAX_EVENTS_DIRS];
	size_t nr_dirs;
};

/*
 * As take_option(), but return 1 if they took it and 0 if it is another. After
 * printing an error, they return -1.
 */
int take_value(char **argv, int *index, const char *option, const char **value);
int take_events_dir(struct event_options *options, char **argv, int *index);
/* This takes either option. */
int take_event_option(struct event_options *options, char **argv, int *index);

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

#endif
