// SPDX-License-Identifier: GPL-2.0-or-later
/* 64-bit RISC-V: frame pointers, if the kernel was built with them. */
#include "kernel/arch/arch.h"
#include "kernel/compat/compat.h"

#define SAVED_REGS_SIZE ALIGN(sizeof(struct pt_regs), 16)

/* The field of sstatus that gives a task's word size, and its value for 32. */
#define STATUS_UXL GENMASK(33, 32)
#define STATUS_UXL_32 BIT(32)

const u32 tp_arch_features =
	TICKPROF_FEATURE_USER_STACKS |
	(IS_ENABLED(CONFIG_FRAME_POINTER) ? TICKPROF_FEATURE_KERNEL_STACKS : 0);

static void load(const struct pt_regs *regs, struct tp_step_frame *frame)
{
	frame->pc = regs->epc;
	frame->regs[TICKPROF_REG_SP] = regs->sp;
	frame->regs[TICKPROF_REG_FP] = regs->s0;
	frame->regs[TICKPROF_REG_FP2] = 0;
	frame->regs[TICKPROF_REG_LINK] = regs->ra;
	frame->abi = TICKPROF_ABI_RISCV64;
	frame->flags = TP_STEP_EXACT;
	frame->address_bits = 0;
}

void tp_arch_saved_regs(struct task_struct *task, struct pt_regs *regs)
{
	regs->epc = task->thread.ra;
	regs->sp = task->thread.sp;
	regs->s0 = task->thread.s[0];
	regs->status = SR_PP;
}

void tp_arch_user_frame(struct pt_regs *regs, struct tp_step_frame *frame)
{
	load(regs, frame);
	if (IS_ENABLED(CONFIG_COMPAT) &&
	    (regs->status & STATUS_UXL) == STATUS_UXL_32)
		frame->abi = TICKPROF_ABI_RISCV32;
}

/*
 * Entry code calls its handler with sp at the saved registers, and with the
 * interrupted sp, which is just above them, in s0.
 */
static struct pt_regs *entry_regs(const struct tp_step_frame *frame,
				  struct tp_step_memory *memory)
{
	struct pt_regs *regs = (void *)frame->regs[TICKPROF_REG_SP];
	unsigned long above = (unsigned long)regs + SAVED_REGS_SIZE;

	if (frame->regs[TICKPROF_REG_FP] != above ||
	    tp_kernel_stack_word(memory, &regs->sp) != above ||
	    !(tp_kernel_stack_word(memory, &regs->status) & SR_PP))
		return NULL;
	return regs;
}

TP_WALK_KERNEL_BY_STEPS(load, entry_regs, tp_kernel_step_by_record)
