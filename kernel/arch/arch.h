/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What each arch/NAME/stack.c and unmask.c provide, and the helpers in steps.c.
 * All of it runs with interrupts off. docs/internals/porting.md is the
 * guide. Of the rest of the driver, arch/ uses only images/ and compat/.
 */
#ifndef TP_ARCH_H
#define TP_ARCH_H

#include <linux/ptrace.h>
#include <linux/sched/task.h>
#include <linux/sched/task_stack.h>

#include "portable/step/step.h"

struct tp_stack {
	struct task_struct *task; /* whose it is */
	u64 *frames; /* innermost first */
	unsigned int nr_frames;
	unsigned int max_frames; /* at least 1 */
	enum tickprof_stack_end end;
	/* The size of the copy that should follow, with its header; or 0. */
	unsigned int copy_size;
};

/* TICKPROF_FEATURE_KERNEL_STACKS and _USER_STACKS, where they apply. */
extern const u32 tp_arch_features;

/*
 * Pushes the frames from the kernel-mode @regs up to the task's entry into the
 * kernel, or to the start of a kernel thread, and returns why it stopped.
 * Called only with TICKPROF_FEATURE_KERNEL_STACKS.
 */
enum tickprof_stack_end tp_arch_walk_kernel(struct pt_regs *regs,
					    struct tp_stack *stack);

/*
 * Sets in the all-zero @regs what tp_arch_walk_kernel() needs to start from where
 * @task left the CPU. The task is asleep, and cannot wake until that walk is over.
 */
void tp_arch_saved_regs(struct task_struct *task, struct pt_regs *regs);

/* Fills in the whole of @frame from the user-mode @regs. */
void tp_arch_user_frame(struct pt_regs *regs, struct tp_step_frame *frame);

/* The general registers, as TICKPROF_PLACE_IN_REG() numbers them. */
static inline void tp_arch_show_registers(const struct pt_regs *regs,
					  struct tp_step_memory *memory)
{
#ifdef CONFIG_MIPS
	memory->registers = (const u8 *)regs->regs;
#else
	memory->registers = (const u8 *)regs;
#endif
	memory->registers_size = min(sizeof(*regs), 32 * sizeof(long));
}

/*
 * Whether the kernel code at @regs has just turned interrupts on. True if that
 * cannot be told.
 */
bool tp_arch_just_unmasked(struct pt_regs *regs);

/* Returns false if the stack is full. @flags are TP_STEP_EXACT and _THUMB. */
bool tp_push_kernel_frame(struct tp_stack *stack, unsigned long pc,
			  unsigned int flags);

/*
 * The first CPU's idle task. Its outer frames are freed init code: stop there.
 */
static inline bool tp_is_boot_task(const struct task_struct *task)
{
	return task == &init_task;
}

/*
 * What the `memory` of a walk by steps is part of. The task's stack is read in
 * place. No bounds of an IRQ stack are exported, so that one is read a word at a
 * time, with faults caught.
 */
struct tp_kernel_memory {
	struct tp_step_memory memory;
	struct task_struct *task;
	unsigned long other_start;
	unsigned long other_size;
	unsigned long word;
};

static inline struct task_struct *tp_walked_task(struct tp_step_memory *memory)
{
	return container_of(memory, struct tp_kernel_memory, memory)->task;
}

static inline bool tp_on_task_stack(struct tp_step_memory *memory,
				    unsigned long address)
{
	return address -
		       (unsigned long)task_stack_page(tp_walked_task(memory)) <
	       THREAD_SIZE;
}

/* Where the walked task's user registers are saved. */
#define tp_outermost_regs(memory) task_pt_regs(tp_walked_task(memory))

/* A kernel whose walk is one step at a time describes itself with these. */
struct tp_kernel_steps {
	void (*load)(const struct pt_regs *regs, struct tp_step_frame *frame);
	/*
	 * If the return address in @frame is in the kernel's entry code, finds
	 * the registers saved there. They may belong to user space.
	 */
	struct pt_regs *(*entry_regs)(const struct tp_step_frame *frame,
				      struct tp_step_memory *memory);
	/* Steps out of a function whose prologue has run. */
	bool (*step)(struct tp_step_frame *frame,
		     struct tp_step_memory *memory);
};

enum tickprof_stack_end tp_walk_by_steps(const struct tp_kernel_steps *steps,
					 struct pt_regs *regs,
					 struct tp_stack *stack);

/* Defines tp_arch_walk_kernel() from the three functions of tp_kernel_steps. */
#define TP_WALK_KERNEL_BY_STEPS(its_load, its_entry_regs, its_step)         \
	enum tickprof_stack_end tp_arch_walk_kernel(struct pt_regs *regs,   \
						    struct tp_stack *stack) \
	{                                                                   \
		static const struct tp_kernel_steps steps = {               \
			.load = (its_load),                                 \
			.entry_regs = (its_entry_regs),                     \
			.step = (its_step),                                 \
		};                                                          \
                                                                            \
		return tp_walk_by_steps(&steps, regs, stack);               \
	}

/* A step by frame pointer, which may lead from an IRQ stack to the task's. */
bool tp_kernel_follow_record(struct tp_step_frame *frame,
			     const struct tickprof_rule *rule,
			     struct tp_step_memory *memory);

/* The step() of a kernel that keeps its ABI's frame records. */
static inline bool tp_kernel_step_by_record(struct tp_step_frame *frame,
					    struct tp_step_memory *memory)
{
	static const struct tickprof_rule rule = {
		.kind = TICKPROF_RULE_FRAME_POINTER,
		.cfa_reg = TICKPROF_REG_FP,
	};

	return tp_kernel_follow_record(frame, &rule, memory);
}

/* The word at any address, or zero if it is not on a stack of this walk. */
unsigned long tp_kernel_stack_word(struct tp_step_memory *memory,
				   const void *address);

#endif
