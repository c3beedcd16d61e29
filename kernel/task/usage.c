// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * /proc forgets a thread's context switches when it exits, and all of a process
 * once it is reaped. The process's signal_struct has those totals, and lasts as
 * long as a reference to any of its threads.
 */
#include <linux/rcupdate.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/uaccess.h>

#include "include/uapi/tickprof.h"
#include "kernel/task/family.h"
#include "kernel/task/usage.h"

static void add_up(struct signal_struct *process, struct tickprof_usage *usage)
{
	/* They are summed as the kernel keeps them, so that they wrap alike. */
	unsigned long waits, preemptions, minor_faults, major_faults;
	struct task_struct *thread;
	unsigned int sequence;

	usage->ended = !atomic_read(&process->live);
	rcu_read_lock();
	/* An exiting thread moves its figures to the process under this lock. */
	do {
		sequence = read_seqbegin(&process->stats_lock);
		usage->cpu_ns = process->sum_sched_runtime;
		waits = process->nvcsw;
		preemptions = process->nivcsw;
		minor_faults = process->min_flt;
		major_faults = process->maj_flt;
		list_for_each_entry_rcu(thread, &process->thread_head,
					thread_node)
		{
			usage->cpu_ns += thread->se.sum_exec_runtime;
			waits += thread->nvcsw;
			preemptions += thread->nivcsw;
			minor_faults += thread->min_flt;
			major_faults += thread->maj_flt;
		}
	} while (read_seqretry(&process->stats_lock, sequence));
	rcu_read_unlock();
	usage->voluntary_switches = waits;
	usage->involuntary_switches = preemptions;
	usage->minor_faults = minor_faults;
	usage->major_faults = major_faults;
}

long tp_usage_ioctl(struct task_struct **held, void __user *argument)
{
	struct tickprof_usage usage;

	if (copy_from_user(&usage, argument, sizeof(usage)))
		return -EFAULT;
	if (*held && usage.pid)
		return -EALREADY;
	if (!*held) {
		struct pid *process = tp_process_find(usage.pid);

		*held = get_pid_task(process, PIDTYPE_PID);
		put_pid(process);
	}
	if (!*held)
		return -ESRCH;
	add_up((*held)->signal, &usage);
	return copy_to_user(argument, &usage, sizeof(usage)) ? -EFAULT : 0;
}
