// SPDX-License-Identifier: GPL-2.0-or-later
/* The kernel's part of a stack, which the architecture walks. */
#include "kernel/compat/compat.h"
#include "kernel/stack/walk.h"

struct pt_regs *tp_walk_kernel(struct pt_regs *regs, struct tp_stack *stack)
{
	stack->nr_frames = 0;
	stack->copy_size = 0;
	stack->end = TICKPROF_END_COMPLETE;
	if (user_mode(regs))
		return regs;

	if (tp_arch_features & TICKPROF_FEATURE_KERNEL_STACKS)
		stack->end = tp_arch_walk_kernel(regs, stack);
	else
		tp_push_kernel_frame(stack, instruction_pointer(regs),
				     TP_STEP_EXACT);

	/*
	 * Below a cut kernel stack, user frames would seem to call the wrong
	 * code.
	 */
	if (stack->end != TICKPROF_END_COMPLETE || !current->mm ||
	    current->flags & TP_PF_NO_USER_CODE)
		return NULL;
	regs = task_pt_regs(current);
	return user_mode(regs) ? regs : NULL;
}

u32 tp_walk_features(void)
{
	return tp_arch_features;
}
