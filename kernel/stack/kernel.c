// SPDX-License-Identifier: GPL-2.0-or-later
/* The kernel's part of a stack, which the architecture walks. */
#include "kernel/compat/compat.h"
#include "kernel/stack/walk.h"

static struct pt_regs *user_regs_below(const struct tp_stack *stack)
{
	struct task_struct *task = stack->task;
	struct pt_regs *regs;

	/*
	 * Below a cut kernel stack, user frames would seem to call the wrong
	 * code.
	 */
	if (stack->end != TICKPROF_END_COMPLETE || !task->mm ||
	    task->flags & TP_PF_NO_USER_CODE)
		return NULL;
	regs = task_pt_regs(task);
	return user_mode(regs) ? regs : NULL;
}

struct pt_regs *tp_walk_kernel(struct pt_regs *regs, struct tp_stack *stack)
{
	if (user_mode(regs))
		return regs;

	if (tp_arch_features & TICKPROF_FEATURE_KERNEL_STACKS)
		stack->end = tp_arch_walk_kernel(regs, stack);
	else
		tp_push_kernel_frame(stack, instruction_pointer(regs),
				     TP_STEP_EXACT);
	return user_regs_below(stack);
}

/*
 * The kernel's unwinders may follow any word of a stack that changes under them.
 * A waker takes pi_lock first, so that lock keeps a sleeping task's stack still.
 * Nothing that a module can take does so for a task that is ready to run.
 */
struct pt_regs *tp_walk_kernel_of_absent(struct tp_stack *stack)
{
	struct task_struct *task = stack->task;
	struct pt_regs saved = {};

	raw_spin_lock(&task->pi_lock);
	if (tp_arch_features & TICKPROF_FEATURE_KERNEL_STACKS &&
	    tp_task_is_asleep(task) && !tp_task_is_on_cpu(task)) {
		tp_arch_saved_regs(task, &saved);
		stack->end = tp_arch_walk_kernel(&saved, stack);
	}
	raw_spin_unlock(&task->pi_lock);
	return user_regs_below(stack);
}

u32 tp_walk_features(void)
{
	return tp_arch_features;
}
