/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef TP_FAMILY_H
#define TP_FAMILY_H

#include <linux/rcupdate.h>
#include <linux/sched/signal.h>

#define TP_MAX_GENERATIONS 64

/*
 * Whether the running task is a child of that process, or a later descendant.
 * It does not sleep. Orphans stay in the family if the process is a subreaper.
 */
static inline bool tp_current_descends_from(const struct pid *ancestor)
{
	struct task_struct *task = current;
	unsigned int generation;
	bool found = false;

	rcu_read_lock();
	/* A reaped task no longer keeps its parent from being freed. */
	for (generation = 0; generation < TP_MAX_GENERATIONS && !found &&
			     task->pid > 1 && pid_alive(task);
	     generation++) {
		task = rcu_dereference(task->real_parent);
		found = task_tgid(task) == ancestor;
	}
	rcu_read_unlock();
	return found;
}

#endif
