/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Stack walking, as the rest of the driver sees it. */
#ifndef TP_STACK_H
#define TP_STACK_H

#include "kernel/walk.h"

struct pt_regs;

/* TICKPROF_FEATURE_KERNEL_STACKS and TICKPROF_FEATURE_USER_STACKS. */
u32 tp_stacks_features(void);

/*
 * Checks config->rule_cache_bytes, or fills in its default; the other fields
 * are final. Returns an ERR_PTR on failure.
 */
struct tp_stacks *tp_stacks_create(struct tickprof_config *config);

/* Sampling has stopped. Takes NULL. */
void tp_stacks_destroy(struct tp_stacks *stacks);

/* Commands 0x10 to 0x1f, one at a time, perhaps while sampling. */
long tp_stacks_ioctl(struct tp_stacks *stacks, unsigned int command,
		     void __user *argument);

/* Pushes the frames of the interrupted code, and says why they end. */
enum tickprof_stack_end tp_stack_walk(struct tp_walk *walk,
				      struct pt_regs *regs);

#endif
