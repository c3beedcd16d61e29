/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What walks of user stacks keep from one sample to the next. */
#ifndef TP_STACK_WALKER_H
#define TP_STACK_WALKER_H

#include "kernel/stack/trail.h"

/* Threads share them by their ids. */
#define TP_TRAILS_PER_CPU 4

/*
 * The rule for one frame, checked and ready. An image never changes, so these
 * never go stale.
 */
struct tp_known_frame {
	u64 frame; /* as it is stored in a sample, flags and all */
	struct tickprof_rule rule;
	u32 span; /* for tp_step_quick() */
};

struct tp_known_pair {
	struct tp_known_frame newer;
	struct tp_known_frame older;
};

/* Used only by its own CPU, with interrupts off. */
struct tp_cpu_walker {
	struct tp_view view;
	struct tp_step_frame frame; /* how far the walk has got */
	struct tp_step_reach reach;
	struct tp_known_pair *known;
	unsigned int known_mask; /* the number of pairs, less one */
	unsigned long trail_sp; /* where the walk may next meet its trail */
	struct tp_trail *trails;
	unsigned int copy_bytes; /* of the copy that this walk asked for */
	unsigned long last_extent; /* the bytes that the last walk spanned */
};

struct tp_walker {
	struct tp_rules *rules; /* NULL for frame pointers alone */
	unsigned int copy_bytes;
	struct tp_cpu_walker __percpu *cpus;
};

/* Offsets are well spread, so the image need not take part. */
static inline struct tp_known_pair *
tp_known_pair_for(const struct tp_cpu_walker *cpu, u64 frame)
{
	u32 offset = lower_32_bits(frame);

	return &cpu->known[((offset ^ offset >> 9) >> 2) & cpu->known_mask];
}

static inline struct tp_known_frame *
tp_known_find(const struct tp_cpu_walker *cpu, u64 frame)
{
	struct tp_known_pair *pair = tp_known_pair_for(cpu, frame);

	if (likely(pair->newer.frame == frame))
		return &pair->newer;
	return pair->older.frame == frame ? &pair->older : NULL;
}

#endif
