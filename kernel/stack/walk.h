/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Stack walking, as the rest of the driver sees it. A sample's stack is its
 * kernel part, across every entry into the kernel, and then its user part.
 */
#ifndef TP_STACK_WALK_H
#define TP_STACK_WALK_H

#include <linux/ptrace.h>
#include <linux/types.h>

#include "kernel/uapi/tickprof_rule.h"

struct tp_space;
struct tp_walker;

struct tp_stack {
	u64 *frames; /* innermost first */
	unsigned int nr_frames;
	unsigned int max_frames; /* at least 1 */
	enum tickprof_stack_end end;
	/* The size of the copy that should follow, with its header; or 0. */
	unsigned int copy_size;
};

/* An executable mapping of the interrupted task. */
struct tp_code_range {
	unsigned long start;
	unsigned long size;
	u64 frame; /* for start; adding a distance gives any other's */
	bool readable; /* known not to be device memory */
};

/* These three are the walk's to call, and the sampler's to define. */

/*
 * Returns false if @address is not in executable memory. When the mappings are
 * out of reach, it gives one RAW range that covers all of user space.
 */
bool tp_space_find_code(struct tp_space *space, unsigned long address,
			struct tp_code_range *range);
/* The end of the ordinary memory that holds @sp, or 0 if there is none. */
unsigned long tp_space_stack_end(struct tp_space *space, unsigned long sp);
/* The frame for an address in the kernel or a module. */
u64 tp_kernel_frame(unsigned long address);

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

/* The rest run in the timer's callback, in this order. */

/*
 * Starts @stack, of which only frames and max_frames need be set, from the
 * interrupted @regs. Returns the task's user registers if the stack goes on
 * there, and NULL if it is finished.
 */
struct pt_regs *tp_walk_kernel(struct pt_regs *regs, struct tp_stack *stack);

void tp_walk_user(struct tp_walker *walker, struct tp_space *space,
		  struct pt_regs *user_regs, struct tp_stack *stack);

/*
 * If the walk set copy_size, writes the copy to @to, while the mappings are
 * still held. Returns the bytes used: a multiple of 8, at most copy_size. The
 * sampler sets END_NO_COPY instead if it has no room.
 */
unsigned int tp_walk_copy_stack(struct tp_walker *walker,
				struct tickprof_stack_copy *to);

#endif
