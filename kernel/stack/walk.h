/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Stack walking, as the rest of the driver sees it. Start here to read this
 * folder. A sample's stack is its kernel part, across every entry into the
 * kernel (kernel.c), and then its user part (user.c).
 *
 * For each user frame the walk tries these in turn:
 *
 *   1. the trail, a run of outer frames from an earlier walk
 *      (portable/step/trail.h);
 *   2. the frames whose rules this CPU has already checked (walker.h);
 *   3. the rules that the daemon has taught (rules.h);
 *   4. a copy of the stack (copy.c), from which the daemon finishes the walk and
 *      then teaches what it found. With no daemon to ask, frame pointers.
 *
 * Locks
 *
 * A walk runs with interrupts and page faults off. The trails, the known frames
 * and the view of user memory (view.h) belong to one CPU and need no lock. Only
 * the taught rules are shared: a raw lock guards their chains, and a mutex,
 * taken first, lets one ioctl teach at a time. The mmap lock belongs to
 * images/space.h, which may hold it from any point of a walk to its end.
 *
 * Lifetimes
 *
 * Rules and known frames are filed by image id and offset. An id never comes to
 * mean other code, so they may be evicted but never go stale. A trail holds
 * addresses, so each use checks it against the stack and the mappings. Nothing
 * here refers to a task, an mm or a file beyond one sample, and all the memory
 * is the tp_walker's, which is freed after the timers have stopped.
 */
#ifndef TP_STACK_WALK_H
#define TP_STACK_WALK_H

#include <linux/ptrace.h>
#include <linux/types.h>

#include "kernel/arch/arch.h"

struct tp_space;
struct tp_walker;

/* A stack's outermost frames, known by the trail that they were copied from. */
struct tp_outer_frames {
	u32 trail; /* 0 for none */
	unsigned int count;
};

/* on_sig_stack(), for any task. */
static inline bool tp_on_signal_stack(const struct task_struct *task,
				      unsigned long sp)
{
	return sp - task->sas_ss_sp - 1 < task->sas_ss_size;
}

/* TICKPROF_FEATURE_KERNEL_STACKS and _USER_STACKS, where they apply. */
u32 tp_walk_features(void);

/*
 * Reads TICKPROF_CONFIG_RULES and ring_bytes from @config, and settles its
 * copy_bytes and rule_cache_bytes. Returns an ERR_PTR on failure.
 */
struct tp_walker *tp_walker_create(struct tickprof_config *config);
/* Only once no walk can be running. Takes NULL. */
void tp_walker_destroy(struct tp_walker *walker);
/* TICKPROF_IOC_TEACH. May run beside walks and beside itself. */
int tp_walker_teach(struct tp_walker *walker, const void __user *argument);

/* The rest run with interrupts off, in this order. */

/*
 * Adds to @stack, which ends as complete so far, from the interrupted
 * @regs. Returns the task's user registers if the stack goes on
 * there, and NULL if it is finished.
 */
struct pt_regs *tp_walk_kernel(struct pt_regs *regs, struct tp_stack *stack);
/*
 * In its place for a task that is off the CPU, and that the caller keeps from
 * exiting. It adds frames only if the task is asleep.
 */
struct pt_regs *tp_walk_kernel_of_absent(struct tp_stack *stack);

/*
 * On the way in, @outer describes a stack that the reader has already; on the
 * way out, this one. Returns how many of that stack's outermost frames this one
 * has too. They are left out of @stack.
 */
unsigned int tp_walk_user(struct tp_walker *walker, struct tp_space *space,
			  struct pt_regs *user_regs, struct tp_stack *stack,
			  struct tp_outer_frames *outer);

/*
 * If the walk set copy_size, writes that many bytes to @to, all but the number
 * of mappings, and lists the copy's code with tp_space_list_code(). The sampler
 * sets END_NO_COPY instead if it has no room.
 */
void tp_walk_copy_stack(struct tp_walker *walker,
			struct tickprof_stack_copy *to);

/*
 * Gives up to TICKPROF_MAX_ARGUMENT_BYTES of the task's command line, which last
 * until the next walk. NULL if it cannot be read now.
 */
const char *tp_walk_read_arguments(struct tp_walker *walker,
				   struct tp_space *space, unsigned int *size);

#endif
