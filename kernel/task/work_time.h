/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The CPU time of the driver's workers, which counts towards the budget. */
#ifndef TP_TASK_WORK_TIME_H
#define TP_TASK_WORK_TIME_H

#include <linux/atomic.h>
#include <linux/sched.h>
#include <linux/timekeeping.h>

#include "kernel/compat/compat.h"

struct tp_work_start {
	u64 clock_ns;
	u64 account_ns;
	unsigned long nr_switches;
};

static inline struct tp_work_start tp_work_begin(void)
{
	return (struct tp_work_start){
		.clock_ns = ktime_get_ns(),
		.account_ns = current->se.sum_exec_runtime,
		.nr_switches = current->nvcsw + current->nivcsw,
	};
}

/*
 * Adds the time since `start` to `total_ns`. The scheduler updates its account
 * only at switches and ticks, so it serves only for work that left the CPU.
 */
static inline void tp_work_end(struct tp_work_start start, atomic64_t *total_ns)
{
	struct tp_work_start end = tp_work_begin();
	u64 spent_ns = end.clock_ns - start.clock_ns;

	if (end.nr_switches != start.nr_switches)
		spent_ns = min(spent_ns, end.account_ns - start.account_ns);
	atomic64_add(spent_ns, total_ns);
}

#endif
