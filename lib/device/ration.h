/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A recording's ration is at most half of the memory that is available at its
 * start, and never the last 4 MB. The rest is for the programs that it watches.
 */
#ifndef TP_DEVICE_RATION_H
#define TP_DEVICE_RATION_H

#include "lib/base/error.h"
#include "lib/settings/settings.h"

struct tp_ration {
	uint64_t available;
	uint64_t ring_bytes; /* the most for each CPU; a power of two */
	uint64_t cache_bytes; /* the most for the driver's unwinding rules */
	uint32_t max_nodes; /* the most for source->max_nodes */
};

/*
 * Shares the memory out, and limits this process's heap to its share. Gives
 * -ENOMEM if rings of `least_ring_bytes` do not fit.
 */
int tp_ration_plan(struct tp_ration *ration, const struct tp_settings *settings,
		   uint32_t nr_cpus, uint64_t least_ring_bytes,
		   struct tp_error *error);

/* Returns `wanted` if rings of that size fit, or else warns and returns less. */
uint64_t tp_ration_fit_ring(const struct tp_ration *ration, uint64_t wanted,
			    const struct tp_log *log);

#endif
