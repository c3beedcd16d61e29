/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A thread's outer frames change far less often than its inner ones. A trail
 * is a run of steps from an earlier walk, with each word of the stack that they
 * depended on. If those words and the mappings are as they were, a walk that
 * arrives on the trail must go the same way, and its frames can be copied. That
 * is a proof and not a guess, at a fifth of the cost of taking the steps.
 */
#ifndef TP_STACK_TRAIL_H
#define TP_STACK_TRAIL_H

#include "kernel/stack/view.h"
#include "lib/unwind/step_quick.h"

#define TP_TRAIL_STEPS 48
#define TP_TRAIL_RANGES 6

/* No walk reaches this stack pointer. */
#define TP_TRAIL_NOWHERE ULONG_MAX
/* The trail has led to the outermost frame. */
#define TP_TRAIL_COMPLETE 0

struct tp_trail_word {
	unsigned long at;
	unsigned long value;
};

struct tp_trail_step {
	/* What the step reads. The second may repeat the first. */
	struct tp_trail_word return_address;
	struct tp_trail_word frame_pointer;
	/* What a walk must have on arrival. */
	unsigned long sp;
	unsigned long pc;
	unsigned long needed_value;
	u8 needed_reg; /* the frame pointer that matters from here on, or sp */
	u8 flags;
	struct tickprof_rule rule;
};

/* Where a frame pointer's value at the end of the trail comes from. */
struct tp_trail_source {
	const struct tp_trail_step *step; /* the last to change it, or NULL */
	unsigned long at; /* zero if that step loses it */
	unsigned long value; /* in this sample */
};

struct tp_trail {
	/* Frames walked the long way since this trail was laid. */
	int nr_missed;
	unsigned int nr_steps;
	unsigned int nr_ranges;
	bool complete; /* then the outermost frame follows those of the steps */
	/* In this sample, the first step from which the rest still holds. */
	const struct tp_trail_step *next;
	struct tp_step_frame end;
	struct tp_trail_source sources[TICKPROF_REG_LINK];
	struct {
		struct tp_code_range code;
		const struct tp_trail_step *last_user;
	} ranges[TP_TRAIL_RANGES];
	struct tp_trail_step steps[TP_TRAIL_STEPS]; /* innermost first */
	u64 frames[TP_TRAIL_STEPS + 1];
};

/*
 * To lay a trail: clear it; add each quick step from @from, at a return address
 * in @code, until one is refused; and finish with the frame they led to.
 */
void tp_trail_clear(struct tp_trail *trail);
bool tp_trail_add(struct tp_trail *trail, const struct tp_step_frame *from,
		  const struct tickprof_rule *rule, u64 encoded,
		  const struct tp_code_range *code);
void tp_trail_finish(struct tp_trail *trail, const struct tp_step_frame *end,
		     const struct tp_step_reach *reach);
/* Then, if that frame is the outermost, says so. */
void tp_trail_complete(struct tp_trail *trail, u64 encoded,
		       const struct tp_code_range *code);

/*
 * At the start of a walk, finds how much of the trail still holds. Returns the
 * sp at which to call tp_trail_follow().
 */
unsigned long tp_trail_check(struct tp_trail *trail,
			     const struct tp_step_frame *frame,
			     const struct tp_step_memory *window);

/*
 * If @frame is on the trail, moves it to the end and pushes the frames on the
 * way. Returns the sp at which to try again, or TP_TRAIL_COMPLETE.
 */
unsigned long tp_trail_follow(struct tp_trail *trail, struct tp_view *view,
			      struct tp_step_frame *frame,
			      struct tp_stack *stack);

#endif
