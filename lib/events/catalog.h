/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What a CPU can count, as read from text files. A folder of tables holds
 * ARCH/CPU/events and ARCH/CPU/unit_masks in OProfile's grammar, and *.conf
 * files that match CPUs to tables and describe counters outside the PMU. See
 * tickprof-events(5). All strings belong to the catalog.
 */
#ifndef TP_EVENTS_CATALOG_H
#define TP_EVENTS_CATALOG_H

#include <stdint.h>

#include "include/uapi/tickprof_counter.h"
#include "lib/base/error.h"
#include "lib/base/vec.h"
#include "lib/events/machine.h"

enum tp_mask_type {
	TP_MASK_MANDATORY,
	TP_MASK_EXCLUSIVE,
	TP_MASK_BITMASK
};

struct tp_unit_mask {
	uint32_t value;
	uint32_t extra; /* further bits of an x86 event selector */
	const char *name; /* or NULL */
	const char *description;
};

/* Where in an event file something was written. */
struct tp_text_position {
	const char *path;
	unsigned int line;
};

struct tp_mask_set {
	const char *name;
	enum tp_mask_type type;
	uint32_t default_value;
	const char *default_name; /* or NULL */
	TP_VEC(struct tp_unit_mask) masks;
	struct tp_text_position place;
	bool used;
};

struct tp_event_kind {
	const char *name;
	const char *alias; /* "cycles", "instructions" or NULL */
	const char *generic; /* perf's names for it, as in "one|two"; or NULL */
	const char *description;
	uint32_t source; /* enum tickprof_counter_source */
	uint32_t flags; /* TICKPROF_COUNTER_* */
	uint32_t code;
	uint32_t counters; /* a bit for each; 0 if the table does not say */
	uint32_t minimum;
	size_t mask_set; /* for tp_catalog_masks() */
	const char *mechanism; /* from ext:, which we cannot count; or NULL */
	const struct tickprof_mmio *mmio; /* or NULL */
};

/* A line of a .conf file that names a CPU's table. */
struct tp_cpu_rule {
	struct tp_machine_test test;
	const char *type; /* such as "arm/armv7-ca9" */
	const char *description;
	const char *cycles; /* what the portable names stand for, or NULL */
	const char *instructions;
};

/* One that describes a counter. */
struct tp_counter_rule {
	struct tp_machine_test test;
	struct tp_event_kind kind;
};

/* The name of a system call or the like; see reasons.h. */
struct tp_reason {
	const char *table; /* its path */
	uint32_t number;
	const char *name;
};

/* All zeroes is an empty one, with no folders. */
struct tp_catalog {
	const char *cpu_type; /* NULL while no table is loaded */
	const char *cpu_description;
	TP_VEC(struct tp_event_kind) events;
	TP_VEC(struct tp_cpu_rule) cpu_rules;
	/* Private: */
	TP_VEC(struct tp_counter_rule) counter_rules;
	TP_VEC(struct tp_mask_set) mask_sets;
	TP_VEC(struct tp_reason) reasons;
	TP_VEC(const char *) dirs;
	TP_VEC(const char *) loaded; /* paths */
	TP_VEC(void *) owned;
};

/*
 * Reads the .conf files of `dirs`, and then of the standard folders. The first
 * folder that has a table provides it. Close the catalog even after a failure.
 */
int tp_catalog_open(struct tp_catalog *catalog, const char *const *dirs,
		    size_t nr_dirs, struct tp_error *error);
void tp_catalog_close(struct tp_catalog *catalog);

/* Call one of these two, once. `type` may also be the path of a table. */
int tp_catalog_load_cpu(struct tp_catalog *catalog, const char *type,
			struct tp_error *error);
int tp_catalog_load_machine(struct tp_catalog *catalog,
			    const struct tp_machine *machine,
			    struct tp_error *error);

/* By name or alias, in any letter case; or NULL. */
const struct tp_event_kind *tp_catalog_find(const struct tp_catalog *catalog,
					    const char *name);
/* Never NULL: an event without unit masks has a set named "zero". */
const struct tp_mask_set *tp_catalog_masks(const struct tp_catalog *catalog,
					   const struct tp_event_kind *kind);
bool tp_mask_set_is_empty(const struct tp_mask_set *set);

#endif
