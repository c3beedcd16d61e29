/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A stack frame at one instruction, measured from the CFA. */
#ifndef TP_UNWIND_FRAME_H
#define TP_UNWIND_FRAME_H

#include "lib/unwind/machine.h"

#define TP_FRAME_UNKNOWN INT32_MIN
#define TP_FRAME_POINTERS TICKPROF_REG_LINK /* the registers before it */

/* Indexed by enum tickprof_reg. It has no padding, so bytes can be compared. */
struct tp_frame {
	int32_t points_at[TP_FRAME_POINTERS];
	int16_t slots[TICKPROF_NR_REGS]; /* or TICKPROF_SLOT_LOST */
	uint32_t live; /* a bit for each register that is still the caller's */
};

/* In these two the machine's original sp is the CFA. */
void tp_frame_capture(struct tp_frame *frame, const struct tp_machine *machine,
		      const struct tp_isa *isa);
void tp_frame_restore(const struct tp_frame *frame, struct tp_machine *machine,
		      const struct tp_isa *isa);

void tp_frame_from_rule(struct tp_frame *frame,
			const struct tickprof_rule *rule);
/* The kind is TICKPROF_RULE_NONE if no rule can say it. */
void tp_frame_to_rule(const struct tp_frame *frame, bool prefer_fp,
		      struct tickprof_rule *rule);

/* Keeps what holds in both. False if they can't be of one instruction. */
bool tp_frame_meet(struct tp_frame *frame, const struct tp_frame *other);
/* Makes it the frame after a call. False if the way back would be lost. */
bool tp_frame_call(struct tp_frame *frame);

/* As at a function's start. */
bool tp_frame_is_empty(const struct tp_frame *frame);
bool tp_frame_has_fp(const struct tp_frame *frame);

#endif
