/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The writer's table of weights, summed until it fills or is flushed. */
#ifndef TP_SAMPLEFILE_SUMS_H
#define TP_SAMPLEFILE_SUMS_H

#include "lib/base/intern.h"
#include "lib/samplefile/spool.h"
#include "lib/samplefile/writer.h"

/* All that tells sums apart but the stack. It has no padding. */
struct tp_sum_group {
	uint64_t time_ns;
	uint32_t task;
	uint32_t cpu;
	uint32_t class; /* from the low byte up: context, stack end, flags */
	uint32_t zero;
};

struct tp_sum_key {
	uint32_t group;
	uint32_t stack;
	uint32_t earlier; /* one past the stack's previous sum, or 0 */
};

#define TP_MAX_SUMS 1500

struct tp_sums {
	uint64_t start_ns;
	uint64_t slice_ns;
	uint32_t nr_weights;
	struct tp_intern groups;
	TP_VEC(uint32_t) first_of_group; /* no sum before it is the group's */
	TP_VEC(struct tp_sum_key) keys;
	TP_VEC(uint16_t) latest_of_stack; /* one past its last sum, or 0 */
	TP_VEC(uint64_t) values; /* for each key, a count and the weights */
	/* Most samples are in the last one's group, until its slice ends. */
	struct tp_sum_group last;
	uint32_t last_id;
	uint64_t last_end_ns;
};

/* They must not be full. */
int tp_sums_add(struct tp_sums *sums, const struct tp_sample *sample,
		uint32_t task, uint32_t stack);

static inline bool tp_sums_full(const struct tp_sums *sums)
{
	return sums->keys.count >= TP_MAX_SUMS;
}

/* Moves them all to the spool. */
int tp_sums_drain(struct tp_sums *sums, struct tp_spool *spool);
/* No less than the bytes that a drain would add. */
uint64_t tp_sums_size(const struct tp_sums *sums);
void tp_sums_free(struct tp_sums *sums);

#endif
