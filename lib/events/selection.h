/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A set of events for this machine, and asking the driver to count it. */
#ifndef TP_EVENTS_SELECTION_H
#define TP_EVENTS_SELECTION_H

#include "lib/events/choice.h"

struct tp_selection {
	int driver_fd; /* the caller's */
	struct tp_machine machine;
	struct tp_catalog catalog;
	size_t count;
	bool is_usual; /* tp_selection_add_usual() has been tried */
	struct tp_choice choices[TICKPROF_MAX_EVENTS];
	/* The caller sets period_ns, window_ns and pid, and reads the results. */
	struct tickprof_counter_set request;
};

/*
 * Loads the tables for this machine; with a negative `driver_fd`, by a guess
 * at its CPU. Close it even after a failure.
 */
int tp_selection_open(struct tp_selection *selection, int driver_fd,
		      const char *const *dirs, size_t nr_dirs,
		      struct tp_error *error);
void tp_selection_close(struct tp_selection *selection);
/* What the driver found, or NULL if it was not asked. */
const struct tickprof_counter_info *
tp_selection_pmu(const struct tp_selection *selection);

int tp_selection_add(struct tp_selection *selection, const char *spec,
		     struct tp_error *error);
/* Cycles and instructions if they count here, or else a clock that does. */
int tp_selection_add_usual(struct tp_selection *selection,
			   struct tp_error *error);

/* Tries each of the PMU's counters, and gives a bit for each that stands still. */
uint32_t tp_selection_find_frozen(struct tp_selection *selection);

/*
 * Makes one of the TICKPROF_IOC_COUNTER_ requests that take a set. Returns its
 * result, or a negative errno with the reason in plain words.
 */
int tp_selection_submit(struct tp_selection *selection, unsigned long command,
			struct tp_error *error);

#endif
