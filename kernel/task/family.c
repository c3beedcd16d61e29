// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * An orphan's parent is init, so the chain of parents loses a child that turns
 * itself into a daemon, and without tracepoints nothing reports a fork. What
 * does survive fork, setsid and exec is a resource limit. Linux has ignored
 * RLIMIT_LOCKS since 2.4.25, so while a family is followed, its members' soft
 * limit is changed from "unlimited" to a large random number: the mark. Only
 * their descendants can inherit it.
 *
 * A process that has a limit of its own there is left alone, and is a member for
 * as long as its chain of parents leads to one.
 */
#include <linux/random.h>
#include <linux/rcupdate.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>

#include "kernel/compat/compat.h"
#include "kernel/task/family.h"

#define MAX_GENERATIONS 64

/* Marks lie below every ABI's RLIM_INFINITY, so programs can copy them. */
#define LEAST_MARK (1UL << 30)
#define MARK_RANGE (1UL << 29)

/* A process has room for one mark, and families could overlap. */
static atomic_t mark_is_taken;

static unsigned long *mark_of(struct task_struct *task)
{
	return &task->signal->rlim[RLIMIT_LOCKS].rlim_cur;
}

static bool bears_mark(struct task_struct *task, unsigned long mark)
{
	return mark && READ_ONCE(*mark_of(task)) == mark;
}

/* Whether one of the task's forebears is `ancestor`, or bears the mark. */
static bool descends_from(struct task_struct *task, const struct pid *ancestor,
			  unsigned long mark)
{
	unsigned int generation;
	bool found = false;

	rcu_read_lock();
	/* A reaped task no longer keeps its parent from being freed. */
	for (generation = 0; generation < MAX_GENERATIONS && !found &&
			     task->pid > 1 && pid_alive(task);
	     generation++) {
		task = rcu_dereference(task->real_parent);
		found = task_tgid(task) == ancestor || bears_mark(task, mark);
	}
	rcu_read_unlock();
	return found;
}

bool tp_family_has(const struct tp_family *family, struct task_struct *task)
{
	if (task_tgid(task) == family->ancestor)
		return !family->children_only;
	return bears_mark(task, family->mark) ||
	       descends_from(task, family->ancestor, family->mark);
}

bool tp_subject_has_current(const struct tp_subject *subject)
{
	if (subject->is_itself)
		return task_tgid(current) == subject->process;
	return descends_from(current, subject->process, 0);
}

/* fork() and setrlimit() hold the same lock. */
static void replace_mark(struct task_struct *process, unsigned long from,
			 unsigned long to)
{
	task_lock(process);
	if (*mark_of(process) == from)
		WRITE_ONCE(*mark_of(process), to);
	task_unlock(process);
}

/* A new process joins the end of the list, so one pass meets those too. */
static void mark_members(const struct tp_family *family)
{
	struct task_struct *process;

	rcu_read_lock();
	for_each_process(process) if (tp_family_has(family, process))
		replace_mark(process, RLIM_INFINITY, family->mark);
	rcu_read_unlock();
}

static void unmark_members(const struct tp_family *family)
{
	struct task_struct *process;

	rcu_read_lock();
	for_each_process(process)
		replace_mark(process, family->mark, RLIM_INFINITY);
	rcu_read_unlock();
}

/* Under RCU. */
static struct task_struct *find_task(unsigned long pid)
{
	return pid > INT_MAX ? NULL : pid_task(find_vpid(pid), PIDTYPE_PID);
}

struct pid *tp_process_find(u32 pid)
{
	struct task_struct *task;
	struct pid *process;

	rcu_read_lock();
	task = find_task(pid);
	process = task ? get_pid(task_tgid(task)) : NULL;
	rcu_read_unlock();
	return process;
}

int tp_subject_choose(struct tp_subject *subject, u32 pid)
{
	subject->is_itself = pid;
	subject->process =
		pid ? tp_process_find(pid) : get_pid(task_tgid(current));
	return subject->process ? 0 : -ESRCH;
}

int tp_family_follow(struct tp_family *family, u32 pid, bool children_only)
{
	*family = (struct tp_family){ .ancestor = tp_process_find(pid),
				      .children_only = children_only };
	if (!family->ancestor)
		return -ESRCH;
	if (!children_only) {
		if (atomic_xchg(&mark_is_taken, 1))
			return -EEXIST;
		family->mark = LEAST_MARK + get_random_u32() % MARK_RANGE;
		mark_members(family);
	}
	return 0;
}

int tp_family_adopt(const struct tp_family *family, unsigned long pid)
{
	struct tp_family branch = { .mark = family->mark };
	struct task_struct *task;
	int error = -ESRCH;

	if (!family->mark)
		return -EINVAL;
	rcu_read_lock();
	task = find_task(pid);
	if (task) {
		branch.ancestor = task_tgid(task);
		mark_members(&branch);
		error = tp_family_has(family, task) ? 0 : -EOPNOTSUPP;
	}
	rcu_read_unlock();
	return error;
}

void tp_family_release(struct tp_family *family)
{
	if (family->mark) {
		unmark_members(family);
		atomic_set_release(&mark_is_taken, 0);
	}
	put_pid(family->ancestor);
}
