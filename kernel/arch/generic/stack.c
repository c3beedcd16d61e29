// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Any other architecture: the user's pc alone, and whatever the kernel's own
 * stack saver finds beyond our interrupt.
 */
#include "kernel/arch/arch.h"
#include "kernel/compat/compat.h"
#include "kernel/images/text.h"

#include <linux/stacktrace.h>

/* The trace starts with our own frames, which must fit as well. */
#define TRACE_SIZE 96

const u32 tp_arch_features =
	IS_ENABLED(CONFIG_STACKTRACE) ? TICKPROF_FEATURE_KERNEL_STACKS : 0;

/* The kernel's saver serves only the current task. */
void tp_arch_saved_regs(struct task_struct *task, struct pt_regs *regs)
{
}

void tp_arch_user_frame(struct pt_regs *regs, struct tp_step_frame *frame)
{
	*frame = (struct tp_step_frame){
		.pc = instruction_pointer(regs),
		.abi = TICKPROF_ABI_OTHER,
		.flags = TP_STEP_EXACT,
	};
}

static unsigned int save_trace(unsigned long *trace)
{
#ifdef CONFIG_STACKTRACE
	return stack_trace_save(trace, TRACE_SIZE, 0);
#else
	return 0;
#endif
}

enum tickprof_stack_end tp_arch_walk_kernel(struct pt_regs *regs,
					    struct tp_stack *stack)
{
	static DEFINE_PER_CPU(unsigned long[TRACE_SIZE], traces);
	unsigned long *trace = *this_cpu_ptr(&traces);
	unsigned long pc = instruction_pointer(regs);
	unsigned int size = save_trace(trace);
	unsigned int i = 0;

	if (stack->task != current)
		return TICKPROF_END_KERNEL;
	tp_push_kernel_frame(stack, pc, TP_STEP_EXACT);
	/* Unless the pc is in the trace, nothing shows where our frames end. */
	while (i < size && trace[i] != pc)
		i++;
	if (i == size)
		return TICKPROF_END_KERNEL;
	/* Some savers go on to a user address. */
	while (++i < size && tp_kernel_text(trace[i])) {
		if (!tp_push_kernel_frame(stack, trace[i], 0))
			return TICKPROF_END_DEPTH;
	}
	return i == TRACE_SIZE ? TICKPROF_END_DEPTH : TICKPROF_END_COMPLETE;
}
