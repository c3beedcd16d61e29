// SPDX-License-Identifier: GPL-2.0-or-later
/* 32-bit Arm: frame pointers, or the kernel's EHABI tables. */
#include "kernel/arch/arch.h"
#include "kernel/compat/arm_unwind.h"
#include "kernel/compat/compat.h"
#include "kernel/images/text.h"

/* Entry code leaves a hole of at most this size above the saved registers. */
#define MAX_ENTRY_HOLE 128

#define KERNEL_FP \
	(IS_ENABLED(CONFIG_THUMB2_KERNEL) ? TICKPROF_REG_FP2 : TICKPROF_REG_FP)

const u32 tp_arch_features =
	TICKPROF_FEATURE_USER_STACKS |
	(IS_ENABLED(CONFIG_ARM_UNWIND) || IS_ENABLED(CONFIG_FRAME_POINTER) ?
		 TICKPROF_FEATURE_KERNEL_STACKS :
		 0);

static void load(const struct pt_regs *regs, struct tp_step_frame *frame)
{
	frame->pc = regs->ARM_pc & ~1UL;
	frame->regs[TICKPROF_REG_SP] = regs->ARM_sp;
	frame->regs[TICKPROF_REG_FP] = regs->ARM_fp;
	frame->regs[TICKPROF_REG_FP2] = regs->ARM_r7;
	frame->regs[TICKPROF_REG_LINK] = regs->ARM_lr;
	frame->abi = TICKPROF_ABI_ARM;
	frame->flags = TP_STEP_EXACT | (thumb_mode(regs) ? TP_STEP_THUMB : 0);
	frame->address_bits = 0;
}

void tp_arch_saved_regs(struct task_struct *task, struct pt_regs *regs)
{
	regs->ARM_pc = thread_saved_pc(task);
	regs->ARM_sp = thread_saved_sp(task);
	regs->ARM_fp = task_thread_info(task)->cpu_context.fp;
	regs->ARM_r7 = task_thread_info(task)->cpu_context.r7;
	regs->ARM_cpsr =
		SVC_MODE | (IS_ENABLED(CONFIG_THUMB2_KERNEL) ? PSR_T_BIT : 0);
}

void tp_arch_user_frame(struct pt_regs *regs, struct tp_step_frame *frame)
{
	load(regs, frame);
}

/*
 * Entry code makes no frame of its own, and calls its handler with sp at the
 * saved registers. It leaves r11 alone.
 */
static struct pt_regs *entry_regs(const struct tp_step_frame *frame,
				  struct tp_step_memory *memory)
{
	struct pt_regs *regs = (void *)frame->regs[TICKPROF_REG_SP];
	unsigned long hole, cpsr;

	if (tp_kernel_stack_word(memory, &regs->ARM_ORIG_r0) != ~0UL)
		return NULL;
	hole = tp_kernel_stack_word(memory, &regs->ARM_sp) -
	       (unsigned long)(regs + 1);
	cpsr = tp_kernel_stack_word(memory, &regs->ARM_cpsr);
	if (hole > MAX_ENTRY_HOLE || (cpsr & MODE_MASK) != SVC_MODE)
		return NULL;
	if (!IS_ENABLED(CONFIG_ARM_UNWIND) &&
	    regs->ARM_fp != frame->regs[TICKPROF_REG_FP])
		return NULL;
	return regs;
}

static bool step_by_record(struct tp_step_frame *frame,
			   struct tp_step_memory *memory)
{
	bool clang = IS_ENABLED(CONFIG_CC_IS_CLANG);
	const struct tickprof_rule rule = {
		.kind = TICKPROF_RULE_CFA,
		.cfa_reg = TICKPROF_REG_FP,
		.cfa_offset = clang ? 8 : 4,
		.return_slot = clang ? -4 : -8,
		.fp_slot = clang ? -8 : -16,
		.fp2_slot = TICKPROF_SLOT_LOST,
	};

	return tp_kernel_follow_record(frame, &rule, memory);
}

static bool step_by_table(struct tp_step_frame *frame,
			  struct tp_step_memory *memory)
{
	struct tp_step_frame caller = *frame;
	struct stackframe state = {
		.fp = frame->regs[KERNEL_FP],
		.sp = frame->regs[TICKPROF_REG_SP],
		.lr = frame->regs[TICKPROF_REG_LINK],
		.pc = tp_step_rule_address(frame),
	};

	/*
	 * At the top of the IRQ stack is call_with_stack(), whose frame pointer
	 * leads to the task's. In Thumb-2 the unwinder does not let it cross.
	 */
	if (IS_ALIGNED(state.sp, THREAD_SIZE) &&
	    !tp_on_task_stack(memory, state.sp) &&
	    tp_on_task_stack(memory, state.fp))
		state.sp = state.fp;
	/* In generated code, the unwinder would print a warning each time. */
	if (!tp_kernel_text(frame->pc) || !tp_arm_unwind_frame(&state))
		return false;
	tp_step_set_return(&caller, state.pc);
	caller.regs[TICKPROF_REG_SP] = state.sp;
	caller.regs[KERNEL_FP] = state.fp;
	caller.regs[TICKPROF_REG_LINK] = 0;
	/*
	 * The tables are wrong in the middle of a prologue, so test for a call.
	 * None precedes the return into a system call or a new thread, at the
	 * top. Nor, in older kernels, that into an interrupt's entry code.
	 */
	if ((unsigned long)tp_outermost_regs(memory) - state.sp > 8 &&
	    tp_step_follows_call(&caller, memory) != TP_STEP_YES &&
	    !entry_regs(&caller, memory))
		return false;
	*frame = caller;
	return true;
}

enum tickprof_stack_end tp_arch_walk_kernel(struct pt_regs *regs,
					    struct tp_stack *stack)
{
	static const struct tp_kernel_steps steps = {
		.load = load,
		.entry_regs = entry_regs,
		.step = IS_ENABLED(CONFIG_ARM_UNWIND) ? step_by_table :
							step_by_record,
	};

	return tp_walk_by_steps(&steps, regs, stack);
}
