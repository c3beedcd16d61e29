/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the kernel has counted of a process. */
#ifndef TP_TASK_USAGE_H
#define TP_TASK_USAGE_H

#include <linux/sched.h>

/*
 * TICKPROF_IOC_USAGE. `held` is NULL, or a reference that an earlier call left
 * there and that the caller drops in the end. Calls must not overlap.
 */
long tp_usage_ioctl(struct task_struct **held, void __user *argument);

#endif
