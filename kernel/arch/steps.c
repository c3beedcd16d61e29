// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Walks the kernel's stack a step at a time: from the interrupted pc, perhaps on
 * an IRQ stack, through each set of registers that entry code saved, to the top
 * of the task's own stack.
 */
#include "kernel/arch/arch.h"
#include "kernel/compat/compat.h"
#include "kernel/images/text.h"

/* Entry code may push this much beneath the user's registers. */
#define ENTRY_SLACK (2 * sizeof(long))

/*
 * A kernel thread's first function, with no caller, is this near those
 * registers.
 */
#define THREAD_START_SLACK (16 * sizeof(long))

/* The same for the boot task, whose frames from start_kernel() lie there. */
#define BOOT_START_SLACK 512

static void show_task_stack(struct tp_step_memory *memory)
{
	memory->bytes = task_stack_page(tp_walked_task(memory));
	memory->start = (unsigned long)memory->bytes;
	memory->size = THREAD_SIZE;
	memory->limit = memory->start + THREAD_SIZE;
}

static int move_window(struct tp_step_memory *memory, tp_word address)
{
	struct tp_kernel_memory *stacks =
		container_of(memory, struct tp_kernel_memory, memory);

	if (tp_on_task_stack(memory, address)) {
		show_task_stack(memory);
		return TP_STEP_OK;
	}
	if (address - stacks->other_start >= stacks->other_size ||
	    copy_from_kernel_nofault(&stacks->word, (void *)address,
				     sizeof(long)))
		return TICKPROF_END_KERNEL;
	memory->bytes = (const u8 *)&stacks->word;
	memory->start = address;
	memory->size = sizeof(long);
	memory->limit = stacks->other_start + stacks->other_size;
	return TP_STEP_OK;
}

static enum tp_step_answer read_code(struct tp_step_memory *memory,
				     tp_word address, void *to,
				     unsigned int size)
{
	if (!tp_kernel_text(address) ||
	    copy_from_kernel_nofault(to, (void *)address, size))
		return TP_STEP_NO;
	return TP_STEP_YES;
}

static void open_stacks(struct tp_kernel_memory *stacks,
			struct task_struct *task, unsigned long sp)
{
	stacks->memory.move = move_window;
	stacks->memory.read_code = read_code;
	stacks->task = task;
	show_task_stack(&stacks->memory);
	stacks->other_start = sp;
	stacks->other_size =
		tp_on_task_stack(&stacks->memory, sp) ? 0 : THREAD_SIZE;
	/*
	 * A vmapped IRQ stack is aligned. Stop at its end: a device may follow.
	 */
	if (stacks->other_size && IS_ENABLED(CONFIG_VMAP_STACK))
		stacks->other_size = ALIGN(sp, THREAD_SIZE) - sp;
}

unsigned long tp_kernel_stack_word(struct tp_step_memory *memory,
				   const void *address)
{
	unsigned int abi =
		IS_ENABLED(CONFIG_64BIT) ? TP_CPU_ABI_64 : TP_CPU_ABI_32;
	tp_word value;

	if (tp_step_read(memory, abi, (tp_word)address, &value) != TP_STEP_OK)
		return 0;
	return value;
}

bool tp_kernel_follow_record(struct tp_step_frame *frame,
			     const struct tickprof_rule *rule,
			     struct tp_step_memory *memory)
{
	tp_word *regs = frame->regs;
	tp_word sp = regs[TICKPROF_REG_SP];

	/* A step must go up, so start from the bottom of the other stack. */
	if (!tp_on_task_stack(memory, sp) &&
	    tp_on_task_stack(memory, regs[TICKPROF_REG_FP]))
		regs[TICKPROF_REG_SP] =
			(tp_word)task_stack_page(tp_walked_task(memory));
	if (tp_step(frame, rule, memory) == TP_STEP_OK)
		return true;
	regs[TICKPROF_REG_SP] = sp;
	return false;
}

bool tp_push_kernel_frame(struct tp_stack *stack, unsigned long pc,
			  unsigned int flags)
{
	u64 frame;

	if (stack->nr_frames == stack->max_frames)
		return false;
	frame = tp_kernel_frame(pc);
	if (flags & TP_STEP_EXACT)
		frame |= TICKPROF_FRAME_EXACT;
	if (flags & TP_STEP_THUMB)
		frame |= TICKPROF_FRAME_THUMB;
	stack->frames[stack->nr_frames++] = frame;
	return true;
}

static bool near_top(const struct tp_step_frame *frame,
		     struct tp_step_memory *memory, unsigned long slack)
{
	unsigned long sp = frame->regs[TICKPROF_REG_SP];

	return tp_on_task_stack(memory, sp) &&
	       sp + slack >= (unsigned long)tp_outermost_regs(memory);
}

static bool may_be_outermost(const struct tp_step_frame *frame,
			     struct tp_step_memory *memory)
{
	return near_top(frame, memory,
			tp_is_boot_task(tp_walked_task(memory)) ?
				BOOT_START_SLACK :
				THREAD_START_SLACK);
}

/* An interrupted function may be a leaf, or in its prologue or epilogue. */
static bool step_frameless(struct tp_step_frame *frame,
			   struct tp_step_memory *memory)
{
	struct tp_step_frame caller = *frame;
	struct tickprof_rule rule;

	tp_step_guess_rule(frame, memory, &rule);
	if (rule.kind == TICKPROF_RULE_FRAME_POINTER ||
	    tp_step(&caller, &rule, memory) != TP_STEP_OK ||
	    tp_step_follows_call(&caller, memory) != TP_STEP_YES)
		return false;
	*frame = caller;
	return true;
}

enum tickprof_stack_end tp_walk_by_steps(const struct tp_kernel_steps *steps,
					 struct pt_regs *regs,
					 struct tp_stack *stack)
{
	struct tp_kernel_memory stacks;
	struct tp_step_memory *memory = &stacks.memory;
	struct tp_step_frame frame;

	steps->load(regs, &frame);
	open_stacks(&stacks, stack->task, frame.regs[TICKPROF_REG_SP]);
	/* A task leaves the CPU in a call, so its pc is a return address. */
	if (unlikely(stack->task != current))
		tp_step_set_return(&frame,
				   frame.pc | (frame.flags & TP_STEP_THUMB));

	/* Stop before anything that user space left in a register. */
	while (!near_top(&frame, memory, ENTRY_SLACK)) {
		bool at_start = may_be_outermost(&frame, memory);
		bool exact = frame.flags & TP_STEP_EXACT;

		if (!tp_push_kernel_frame(stack, frame.pc, frame.flags))
			return TICKPROF_END_DEPTH;

		regs = exact ? NULL : steps->entry_regs(&frame, memory);
		if (regs == tp_outermost_regs(memory))
			return TICKPROF_END_COMPLETE;
		if (regs && user_mode(regs))
			return TICKPROF_END_KERNEL;

		if (regs)
			steps->load(regs, &frame);
		else if (exact && step_frameless(&frame, memory))
			continue;
		else if (!steps->step(&frame, memory) ||
			 !tp_kernel_text(frame.pc))
			return at_start || may_be_outermost(&frame, memory) ?
				       TICKPROF_END_COMPLETE :
				       TICKPROF_END_KERNEL;
	}
	/* Entry code may set a return address to a label that no call precedes. */
	if (!tp_push_kernel_frame(stack, frame.pc, frame.flags | TP_STEP_EXACT))
		return TICKPROF_END_DEPTH;
	return TICKPROF_END_COMPLETE;
}
