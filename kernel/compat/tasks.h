/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Looking at other tasks than the current one. */
#ifndef TP_COMPAT_TASKS_H
#define TP_COMPAT_TASKS_H

#include <linux/kthread.h>
#include <linux/pid_namespace.h>
#include <linux/sched.h>

#include "probed.h"

#ifndef TP_HAVE_KTHREAD_USE_MM
#include <linux/mmu_context.h>

#define kthread_use_mm use_mm
#define kthread_unuse_mm unuse_mm
#endif

#ifdef TP_HAVE_TASK_STATE_RENAMED
#define tp_task_state(task) READ_ONCE((task)->__state)
#else
#define tp_task_state(task) READ_ONCE((task)->state)
#endif

/* From 6.12 a task that has gone to sleep may linger in its run queue. */
#ifdef TP_HAVE_SCHED_DELAYED
#define tp_task_lingers(task) ((task)->se.sched_delayed)
#else
#define tp_task_lingers(task) false
#endif

/* Whether it cannot run again until something wakes it. */
static inline bool tp_task_is_asleep(const struct task_struct *task)
{
	unsigned int state = tp_task_state(task);

	if (state == TASK_RUNNING || state == TASK_WAKING)
		return false;
	/* A waker queues the task before it sets the state. */
	smp_rmb();
	return !READ_ONCE(task->on_rq) || tp_task_lingers(task);
}

/* For another task. Once this is false, its registers have been saved. */
static inline bool tp_task_is_on_cpu(const struct task_struct *task)
{
#ifdef CONFIG_SMP
	return smp_load_acquire(&task->on_cpu);
#else
	return false;
#endif
}

/* It rises as the task leaves a CPU. */
static inline unsigned long tp_task_switches(const struct task_struct *task)
{
	return READ_ONCE(task->nvcsw) + READ_ONCE(task->nivcsw);
}

/* A number that changes when a task is created, just before it is listed. */
static inline unsigned int tp_last_pid(void)
{
#ifdef TP_HAVE_PID_IDR
	return READ_ONCE(init_pid_ns.idr.idr_next);
#else
	return READ_ONCE(init_pid_ns.last_pid);
#endif
}

#endif
