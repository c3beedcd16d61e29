/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One step of 32-bit Arm's table unwinder, which is exported only as a loop. */
#ifndef TP_COMPAT_ARM_UNWIND_H
#define TP_COMPAT_ARM_UNWIND_H

#include <linux/sched.h>
#include <asm/sections.h>
#include <asm/stacktrace.h>

/* The loop reports the frame it was given, and then one for each step. */
static inline bool tp_arm_count_to_two(void *calls, unsigned long pc)
{
	return ++*(unsigned int *)calls < 2;
}

/* In older kernels the callback takes the frame, and true means stop. */
static inline int tp_arm_count_to_two_old(struct stackframe *frame, void *calls)
{
	return !tp_arm_count_to_two(calls, frame->pc);
}

#define TP_ARM_WALK_TAKES_FRAME                                             \
	__builtin_types_compatible_p(typeof(walk_stackframe),               \
				     void(struct stackframe *,              \
					  typeof(&tp_arm_count_to_two_old), \
					  void *))

static inline bool tp_arm_unwind_frame(struct stackframe *frame)
{
	unsigned int calls = 0;

	walk_stackframe(frame,
			__builtin_choose_expr(TP_ARM_WALK_TAKES_FRAME,
					      tp_arm_count_to_two_old,
					      tp_arm_count_to_two),
			&calls);
	return calls == 2;
}

#endif
