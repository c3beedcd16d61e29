/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Collects programs' regions and marks, at a bounded rate. NULL has none. */
#ifndef TICKPROFD_REGIONS_H
#define TICKPROFD_REGIONS_H

#include "daemon/regions/callers.h"
#include "daemon/source/source.h"

struct regions_sink {
	/* Gets a struct tp_region or tp_mark. False: it had no room for it. */
	bool (*item)(void *data, enum tp_record_type type, const void *item);
	void *data;
};

struct regions {
	struct callers callers;
	const struct tp_settings *settings;
	uint64_t start_ns;
	uint64_t collected_ns;
	bool is_lively; /* so it is read by the clock, and not when somebody calls */
	bool has_overrun; /* --trigger-region's; the reader clears it */
	uint32_t per_second;
	uint32_t credit; /* the items that may be stored now */
	uint32_t nr_missed; /* since the last regions_count_missed() */
	const struct regions_sink *sink; /* while collecting */
};

/* NULL: out of memory. */
struct regions *regions_new(const struct tp_settings *settings,
			    const struct source_target *target,
			    uint32_t period_ns);
void regions_free(struct regions *regions);

void regions_collect(struct regions *regions, const struct regions_sink *sink);
/* Once all the samples that are older than the last collection are stored. */
void regions_forget_exited(struct regions *regions);
/* Stores how many regions have been left out since the last call. */
void regions_count_missed(struct regions *regions, struct tp_writer *writer);
/* Whether the process may have regions, so that its samples need their times. */
bool regions_may_cover(const struct regions *regions, uint32_t pid);

#define REGIONS_PERIOD_NS (250 * TP_NS_PER_MS)

/* When regions_collect() is due: once this is readable, or at this time. */
static inline int regions_poll_fd(const struct regions *regions)
{
	return regions && !regions->is_lively ? regions->callers.listener : -1;
}

static inline uint64_t regions_deadline(const struct regions *regions)
{
	return regions && regions->is_lively ?
		       regions->collected_ns + REGIONS_PERIOD_NS :
		       UINT64_MAX;
}

#endif
