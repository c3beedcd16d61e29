/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The kinds of sample, which users know as contexts. Views ask this table what
 * a sample's weight means, and never test for one context.
 */
#ifndef TP_PROFILE_KIND_H
#define TP_PROFILE_KIND_H

#include <stdbool.h>

#include "include/uapi/tickprof.h"

/* The last kind stands for every context that only a newer writer knows. */
#define TP_NR_KINDS (TICKPROF_NR_CONTEXTS + 1)

struct tp_kind {
	const char *name; /* in options, tables and JSON */
	const char *label; /* in sentences */
	/* A frame that is put below the sampled code to take its time, or NULL. */
	const char *leaf;
	bool is_cpu_time; /* over a run, these kinds add up to the CPUs' time */
	/* Time that another kind has too. Only a filter that asks for it passes it. */
	bool is_repeat;
	bool is_idle; /* --no-idle, diff and top leave it out */
};

const struct tp_kind *tp_kind_of(unsigned int context);
/* NULL when no kind has that name. */
const struct tp_kind *tp_kind_by_name(const char *name);

static inline const char *tp_context_name(unsigned int context)
{
	return tp_kind_of(context)->name;
}

#endif
