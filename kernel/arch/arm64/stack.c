// SPDX-License-Identifier: GPL-2.0-or-later
/* arm64: the kernel always keeps frame records. */
#include "kernel/arch/arch.h"
#include "kernel/compat/compat.h"

const u32 tp_arch_features =
	TICKPROF_FEATURE_KERNEL_STACKS | TICKPROF_FEATURE_USER_STACKS;

static void load(const struct pt_regs *regs, struct tp_step_frame *frame)
{
	frame->pc = regs->pc;
	frame->regs[TICKPROF_REG_SP] = regs->sp;
	frame->regs[TICKPROF_REG_FP] = regs->regs[29];
	frame->regs[TICKPROF_REG_FP2] = 0;
	frame->regs[TICKPROF_REG_LINK] = regs->regs[30];
	frame->abi = TICKPROF_ABI_ARM64;
	frame->flags = TP_STEP_EXACT;
	/* Pointer authentication signs the bits that an address leaves over. */
	frame->address_bits = vabits_actual;
}

static void load_compat(const struct pt_regs *regs, struct tp_step_frame *frame)
{
	frame->pc = (u32)regs->pc & ~1U;
	frame->regs[TICKPROF_REG_SP] = (u32)regs->compat_sp;
	frame->regs[TICKPROF_REG_FP] = (u32)regs->compat_fp;
	frame->regs[TICKPROF_REG_FP2] = (u32)regs->compat_usr(7);
	frame->regs[TICKPROF_REG_LINK] = (u32)regs->compat_lr;
	frame->abi = TICKPROF_ABI_ARM;
	frame->flags =
		TP_STEP_EXACT | (compat_thumb_mode(regs) ? TP_STEP_THUMB : 0);
	frame->address_bits = 0;
}

void tp_arch_saved_regs(struct task_struct *task, struct pt_regs *regs)
{
	regs->pc = thread_saved_pc(task);
	regs->sp = thread_saved_sp(task);
	regs->regs[29] = thread_saved_fp(task);
	regs->pstate = PSR_MODE_EL1h;
}

void tp_arch_user_frame(struct pt_regs *regs, struct tp_step_frame *frame)
{
	if (compat_user_mode(regs))
		load_compat(regs, frame);
	else
		load(regs, frame);
}

/*
 * Entry code points x29 at a record within the saved registers. That holds the
 * interrupted x29 and pc, or in newer kernels two zeros.
 */
static struct pt_regs *entry_regs(const struct tp_step_frame *frame,
				  struct tp_step_memory *memory)
{
	unsigned long *record = (void *)frame->regs[TICKPROF_REG_FP];
	struct pt_regs *regs =
		(void *)record - offsetof(struct pt_regs, stackframe);
	unsigned long fp, pc;

	if (regs == tp_outermost_regs(memory))
		return regs;
	if (tp_kernel_stack_word(memory, &regs->sp) !=
	    (unsigned long)(regs + 1))
		return NULL;
	fp = tp_kernel_stack_word(memory, &record[0]);
	pc = tp_kernel_stack_word(memory, &record[1]);
	if ((fp || pc) &&
	    (fp != tp_kernel_stack_word(memory, &regs->regs[29]) ||
	     pc != tp_kernel_stack_word(memory, &regs->pc)))
		return NULL;
	return regs;
}

TP_WALK_KERNEL_BY_STEPS(load, entry_regs, tp_kernel_step_by_record)
