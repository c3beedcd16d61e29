/* SPDX-License-Identifier: GPL-2.0-or-later */
/* From what the user typed to events on counters. */
#ifndef TP_EVENTS_CHOICE_H
#define TP_EVENTS_CHOICE_H

#include "lib/events/catalog.h"

#define TP_DEFAULT_CYCLES_COUNT 100000

struct tp_choice {
	struct tp_event_kind kind;
	uint64_t count; /* events to a "sample" in OProfile's views */
	uint32_t unit_mask;
	uint32_t extra;
	const char *unit_mask_description;
	uint32_t
		modes; /* TICKPROF_COUNTER_NO_KERNEL, TICKPROF_COUNTER_NO_USER */
	/* Set by tp_choices_assign(), for events of the PMU: */
	uint32_t allowed;
	uint32_t counter;
};

/*
 * In these, `pmu` is what the driver found, or NULL to take the table's word.
 * A choice lasts as long as the catalog.
 */

/* Whether its code may mean another event on some of this board's CPUs. */
bool tp_event_differs_by_cpu(const struct tp_event_kind *kind,
			     const struct tickprof_counter_info *pmu);

/* The PMU's counters that can count it; for other sources, 1 or 0. */
uint32_t tp_event_counters(const struct tp_event_kind *kind,
			   const struct tickprof_counter_info *pmu);

/* Reads "default", or NAME[:COUNT[:UNITMASK[:KERNEL[:USER]]]]. */
int tp_choice_parse(struct tp_catalog *catalog,
		    const struct tickprof_counter_info *pmu, const char *spec,
		    struct tp_choice *choice, struct tp_error *error);

/* Finds a counter for each, if there is any way to. Refuses duplicates. */
int tp_choices_assign(struct tp_choice *choices, size_t count,
		      const struct tickprof_counter_info *pmu,
		      struct tp_error *error);

/* Fills in `error` for a name that this CPU cannot count. Returns -ENOENT. */
int tp_fail_unknown_event(const struct tp_catalog *catalog,
			  const struct tickprof_counter_info *pmu,
			  const char *name, struct tp_error *error);

#endif
