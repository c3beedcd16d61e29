/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What walks of user stacks keep from one sample to the next. */
#ifndef TP_STACK_WALKER_H
#define TP_STACK_WALKER_H

#include "kernel/stack/view.h"
#include "kernel/stack/walk.h"
#include "portable/step/trail.h"

/* The low bits of a thread's id choose its trail. */
#define TP_TRAILS_PER_CPU 4
#define TP_TRAIL_RANGES 6

/* A trail, with its frames and the code that they were in. */
struct tp_thread_trail {
	u32 serial; /* no other trail of this CPU has had it; never 0 */
	/* Frames that were stepped, not copied, since this trail was laid. */
	int nr_missed;
	bool complete; /* then the outermost frame follows those of the steps */
	/* In this generation of the space, the code holds from this step on. */
	int steady_from;
	u64 generation;
	unsigned int nr_ranges;
	struct {
		struct tp_code_range code;
		int last_step;
	} ranges[TP_TRAIL_RANGES];
	struct tp_trail trail;
	u64 frames[TP_TRAIL_STEPS + 1];
};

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
	struct tp_user_view view;
	struct tp_step_frame frame; /* how far the walk has got */
	struct tp_step_reach reach;
	struct tp_known_pair *known;
	unsigned int known_mask; /* the number of pairs, less one */
	unsigned long trail_sp; /* where the walk may next meet its trail */
	struct tp_thread_trail *trails;
	u32 last_serial;
	struct tp_outer_frames last_outer, outer; /* see tp_walk_user() */
	unsigned int nr_shared;
	unsigned long last_extent; /* the bytes that the last walk spanned */
	/* The copy that this walk asked for: */
	unsigned int copy_bytes; /* from sp up */
	struct tickprof_second_stack second_stack; /* of size 0 for none */
};

struct tp_walker {
	struct tp_rules *rules; /* NULL for frame pointers alone */
	unsigned int copy_bytes;
	struct tp_cpu_walker __percpu *cpus;
};

/*
 * Chooses at most @most bytes of stack to copy for the frame that the walk has
 * reached. Returns their number, plus the size of the copy's header.
 */
unsigned int tp_plan_copy(struct tp_cpu_walker *cpu, unsigned int most);

/* Offsets are well spread, so the hash leaves the image id out. */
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
