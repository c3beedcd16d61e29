// SPDX-License-Identifier: GPL-2.0-or-later
/* MIPS: the kernel's analysis of prologues, which needs kallsyms. */
#include "kernel/arch/arch.h"
#include "kernel/compat/compat.h"

#include <asm/cpu-features.h>
#include <asm/irq.h>
#include <asm/stacktrace.h>

#define CAUSE_SYSTEM_CALL 8

const u32 tp_arch_features =
	TICKPROF_FEATURE_USER_STACKS |
	(IS_ENABLED(CONFIG_KALLSYMS) ? TICKPROF_FEATURE_KERNEL_STACKS : 0);

static void load(const struct pt_regs *regs, struct tp_step_frame *frame)
{
	frame->pc = regs->cp0_epc;
	frame->regs[TICKPROF_REG_SP] = regs->regs[29];
	frame->regs[TICKPROF_REG_FP] = regs->regs[30];
	frame->regs[TICKPROF_REG_FP2] = regs->regs[17];
	frame->regs[TICKPROF_REG_LINK] = regs->regs[31];
	frame->abi = IS_ENABLED(CONFIG_64BIT) ? TP_CPU_ABI_64 : TP_CPU_ABI_32;
	frame->flags = TP_STEP_EXACT;
	frame->address_bits = 0;
}

static bool runs_o32(void)
{
	return IS_ENABLED(CONFIG_MIPS32_O32) &&
	       test_thread_flag(TIF_32BIT_REGS);
}

void tp_arch_saved_regs(struct task_struct *task, struct pt_regs *regs)
{
	regs->cp0_epc = task->thread.reg31;
	regs->regs[29] = task->thread.reg29;
}

void tp_arch_user_frame(struct pt_regs *regs, struct tp_step_frame *frame)
{
	unsigned int reg;

	load(regs, frame);
	if (IS_ENABLED(CONFIG_64BIT)) {
		/* Tasks of n32 and n64 have no decoder. */
		if (!runs_o32())
			return;
		frame->abi = TICKPROF_ABI_MIPS32;
		/* The CPU keeps a 32-bit value sign-extended. */
		for (reg = 0; reg < TICKPROF_NR_REGS; reg++)
			frame->regs[reg] = (u32)frame->regs[reg];
	}
	/* On a CPU without MIPS16, an odd pc is in microMIPS, which is not read. */
	if (frame->pc & 1 && cpu_has_mips16) {
		frame->pc--;
		frame->flags |= TP_STEP_THUMB;
	}
	/* A system call does not save s8 or s1: what is there is older. */
	if ((regs->cp0_cause & CAUSEF_EXCCODE) >> CAUSEB_EXCCODE ==
	    CAUSE_SYSTEM_CALL) {
		frame->regs[TICKPROF_REG_FP] = 0;
		frame->regs[TICKPROF_REG_FP2] = 0;
	}
}

static unsigned long stack_base(unsigned long sp)
{
	return sp & ~(THREAD_SIZE - 1);
}

/*
 * Entry code calls its handler with sp at the saved registers, or at the top
 * of the IRQ stack, where it leaves their address.
 */
static struct pt_regs *entry_regs(const struct tp_step_frame *frame,
				  struct tp_step_memory *memory)
{
	unsigned long sp = frame->regs[TICKPROF_REG_SP];
	struct pt_regs *regs = (void *)sp;

	if (!tp_on_task_stack(memory, (unsigned long)regs) &&
	    sp == stack_base(sp) + IRQ_STACK_START)
		regs = (void *)tp_kernel_stack_word(memory, regs);
	if (regs == tp_outermost_regs(memory))
		return regs;
	if (tp_kernel_stack_word(memory, &regs->regs[29]) !=
		    (unsigned long)(regs + 1) ||
	    !tp_kernel_stack_word(memory, &regs->cp0_epc))
		return NULL;
	return regs;
}

static bool step(struct tp_step_frame *frame, struct tp_step_memory *memory)
{
#ifdef CONFIG_KALLSYMS
	unsigned long link = frame->regs[TICKPROF_REG_LINK];
	unsigned long sp = frame->regs[TICKPROF_REG_SP];
	unsigned long pc = tp_step_rule_address(frame);

	pc = unwind_stack_by_address(stack_base(sp), &sp, pc, &link);
	if (!pc)
		return false;
	tp_step_set_return(frame, pc);
	frame->regs[TICKPROF_REG_SP] = sp;
	frame->regs[TICKPROF_REG_LINK] = 0;
	return true;
#else
	return false;
#endif
}

enum tickprof_stack_end tp_arch_walk_kernel(struct pt_regs *regs,
					    struct tp_stack *stack)
{
	static const struct tp_kernel_steps steps = {
		.load = load,
		.entry_regs = entry_regs,
		.step = step,
	};

	return tp_walk_by_steps(&steps, regs, stack);
}
