// SPDX-License-Identifier: GPL-2.0-or-later
/* x86-64: the kernel's own unwinder, by ORC tables or by frame pointers. */
#include "kernel/arch/arch.h"
#include "kernel/compat/compat.h"

#include <asm/unwind.h>

/* The third unwinder, "guess", reports stale return addresses too. */
const u32 tp_arch_features =
	TICKPROF_FEATURE_USER_STACKS |
	(IS_ENABLED(CONFIG_UNWINDER_GUESS) ? 0 :
					     TICKPROF_FEATURE_KERNEL_STACKS);

/* The kernel's unwinder finds them by itself. */
void tp_arch_saved_regs(struct task_struct *task, struct pt_regs *regs)
{
}

void tp_arch_user_frame(struct pt_regs *regs, struct tp_step_frame *frame)
{
	bool wide = user_64bit_mode(regs);
	unsigned long mask = wide ? ~0UL : U32_MAX;

	frame->pc = regs->ip & mask;
	frame->regs[TICKPROF_REG_SP] = regs->sp & mask;
	frame->regs[TICKPROF_REG_FP] = regs->bp & mask;
	frame->regs[TICKPROF_REG_FP2] = regs->bx & mask;
	frame->regs[TICKPROF_REG_LINK] = 0;
	frame->abi = wide ? TICKPROF_ABI_X86_64 : TICKPROF_ABI_I386;
	frame->flags = TP_STEP_EXACT;
	frame->address_bits = 0;
}

static enum tickprof_stack_end
end_of_failed_walk(const struct unwind_state *state)
{
	if (tp_is_boot_task(state->task) &&
	    state->stack_mask & BIT(STACK_TYPE_TASK))
		return TICKPROF_END_COMPLETE;
	return TICKPROF_END_KERNEL;
}

enum tickprof_stack_end tp_arch_walk_kernel(struct pt_regs *regs,
					    struct tp_stack *stack)
{
	struct unwind_state state;

	if (stack->task == current)
		tp_push_kernel_frame(stack, regs->ip, TP_STEP_EXACT);
	else
		regs = NULL;
	for (unwind_start(&state, stack->task, regs, NULL);
	     !unwind_done(&state); unwind_next_frame(&state)) {
		bool partial;
		struct pt_regs *saved = unwind_get_entry_regs(&state, &partial);
		unsigned long pc;

		/* By frame pointers, the unwinder starts with what we gave. */
		if (saved && saved == regs)
			continue;
		if (saved && user_mode(saved))
			return TICKPROF_END_COMPLETE;
		pc = unwind_get_return_address(&state);
		if (!pc || unwind_error(&state))
			return end_of_failed_walk(&state);
		if (!tp_push_kernel_frame(stack, pc, saved ? TP_STEP_EXACT : 0))
			return TICKPROF_END_DEPTH;
	}
	return unwind_error(&state) ? end_of_failed_walk(&state) :
				      TICKPROF_END_COMPLETE;
}
