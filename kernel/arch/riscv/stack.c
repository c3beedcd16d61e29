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

static bool step(struct tp_step_frame *frame, struct tp_step_memory *memory)
{
	static const struct tickprof_rule rule = {
		.kind = TICKPROF_RULE_FRAME_POINTER,
		.cfa_reg = TICKPROF_REG_FP,
	};

	return tp_kernel_follow_record(frame, &rule, memory);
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
