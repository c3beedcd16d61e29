/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A thread's outer frames change far less often than its inner ones. A trail
 * is a run of steps from an earlier walk, with each word of the stack that they
 * depended on. If those words and the code are as they were, a walk that
 * arrives on the trail must go the same way, and its frames can be copied. The
 * result is the same as taking the steps, at a fifth of the cost. The caller
 * answers for the code.
 */
#ifndef TP_STEP_TRAIL_H
#define TP_STEP_TRAIL_H

#include "portable/step/quick.h"

#define TP_TRAIL_STEPS 48

/* No walk reaches this stack pointer. */
#define TP_TRAIL_NOWHERE (~(tp_word)0)

struct tp_trail_word {
	tp_word at;
	tp_word value;
};

struct tp_trail_step {
	/* What the step reads. The second may repeat the first. */
	struct tp_trail_word return_address;
	struct tp_trail_word frame_pointer;
	/* What a walk must have on arrival. */
	tp_word sp;
	tp_word pc;
	tp_word needed_value;
	__u8 needed_reg; /* the frame pointer that matters from here on, or sp */
	__u8 flags;
	struct tickprof_rule rule;
};

/* Where a frame pointer's value at the end of the trail comes from. */
struct tp_trail_source {
	const struct tp_trail_step *step; /* the last to change it, or NULL */
	tp_word at; /* zero if that step loses it */
	tp_word value; /* in this sample */
};

struct tp_trail {
	unsigned int nr_steps;
	/* In this walk, the first step from which the rest still holds. */
	const struct tp_trail_step *next;
	struct tp_step_frame end;
	struct tp_trail_source sources[TICKPROF_REG_LINK];
	struct tp_trail_step steps[TP_TRAIL_STEPS]; /* innermost first */
};

/*
 * To lay a trail: set nr_steps to 0; add each step that tp_step_quick() took
 * from a return address, while there is room; and finish with the frame that
 * they led to. That leaves no steps if they cannot make a trail.
 */
void tp_trail_add(struct tp_trail *trail, const struct tp_step_frame *from,
		  const struct tickprof_rule *rule);
void tp_trail_finish(struct tp_trail *trail, const struct tp_step_frame *end,
		     const struct tp_step_reach *reach);

/*
 * At the start of a walk, finds how much of the trail still holds. Returns the
 * sp from which to call tp_trail_meet().
 */
tp_word tp_trail_check(struct tp_trail *trail,
		       const struct tp_step_frame *frame,
		       const struct tp_step_memory *window);

/*
 * Returns the index of the step that @frame is about to take. If it is not on
 * the trail, returns -1 and sets *retry_sp to the sp from which to try again.
 */
int tp_trail_meet(struct tp_trail *trail, const struct tp_step_frame *frame,
		  tp_word *retry_sp);

/* Moves a frame that has met the trail to the end of it. */
void tp_trail_follow(const struct tp_trail *trail, struct tp_step_frame *frame);

#endif
