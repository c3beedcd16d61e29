/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What each arch/NAME.c provides, and the helpers that it may use. All of it
 * runs in the timer's interrupt. docs/porting.md is the guide.
 */
#ifndef TP_ARCH_H
#define TP_ARCH_H

#include <linux/sched/task.h>

#include "kernel/stack/walk.h"
#include "lib/unwind/step.h"

/* TICKPROF_FEATURE_KERNEL_STACKS and _USER_STACKS, where they apply. */
extern const u32 tp_arch_features;

/*
 * Pushes the frames from the kernel-mode @regs up to the task's entry into the
 * kernel, or to the start of a kernel thread, and returns why it stopped.
 * Called only with TICKPROF_FEATURE_KERNEL_STACKS.
 */
enum tickprof_stack_end tp_arch_walk_kernel(struct pt_regs *regs,
					    struct tp_stack *stack);

/* Fills in the whole of @frame from the user-mode @regs. */
void tp_arch_user_frame(struct pt_regs *regs, struct tp_step_frame *frame);

/* Returns false if the stack is full. @flags are TP_STEP_EXACT and _THUMB. */
bool tp_push_kernel_frame(struct tp_stack *stack, unsigned long pc,
			  unsigned int flags);

/* The first CPU's idle task: its stack is whole where freed init code begins. */
static inline bool tp_is_boot_task(void)
{
	return current == &init_task;
}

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

/* A step() by frame pointer, which may lead from an IRQ stack to the task's. */
bool tp_kernel_follow_record(struct tp_step_frame *frame,
			     const struct tickprof_rule *rule,
			     struct tp_step_memory *memory);

/* The word at any address, or zero if it is not on a stack of this walk. */
unsigned long tp_kernel_stack_word(struct tp_step_memory *memory,
				   const void *address);

#endif
