// SPDX-License-Identifier: GPL-2.0-or-later
#include <linux/sched/signal.h>

#include "kernel/compat/compat.h"
#include "kernel/sampler/process.h"
#include "portable/script_name.h"

static void list_forebears(struct task_struct *task, u32 *pids)
{
	unsigned int i;

	/* A reaped task no longer keeps its parent from being freed. */
	for (i = 0; i < TICKPROF_NR_FOREBEARS && task->pid && pid_alive(task);
	     i++) {
		task = rcu_dereference(task->real_parent);
		pids[i] = task->tgid;
	}
}

/* What is known of the task's process, or else of the one that it is a copy of. */
static const struct tp_known_process *
find_namesake(const struct tp_processes *processes, struct task_struct *leader)
{
	const struct tp_known_process *known =
		tp_process_recall(processes, leader);

	if (known || !(leader->flags & PF_FORKNOEXEC))
		return known;
	leader = rcu_dereference(leader->real_parent);
	return pid_alive(leader) ? tp_process_recall(processes, leader) : NULL;
}

/* Returns false if that needs the task's arguments, and they are out of reach. */
static bool read_name(struct tp_processes *processes, struct tp_walker *walker,
		      struct tp_space *space)
{
	struct tickprof_process *news = &processes->news;
	const char *flags = tp_interpreter_flags(news->interpreter), *line;
	unsigned int size;

	if (!flags && !processes->tells_arguments)
		return true;
	line = walker ? tp_walk_read_arguments(walker, space, &size) : NULL;
	if (!line)
		return false;
	if (flags)
		tp_find_script_name(line, size, flags, news->script);
	if (processes->tells_arguments) {
		news->argument_bytes = size;
		memcpy(processes->news_bytes + sizeof(*news), line, size);
	}
	return true;
}

void tp_process_meet(struct tp_processes *processes, struct tp_walker *walker,
		     struct tp_space *space)
{
	struct task_struct *leader = space->task->group_leader;
	struct tp_known_process *known =
		&processes->known[tp_process_index(leader->tgid)];
	struct tickprof_process *news = &processes->news;
	const struct tp_known_process *namesake;
	bool is_named;

	memset(news, 0, sizeof(*news));
	memcpy(news->interpreter, leader->comm, TICKPROF_COMM_SIZE - 1);
	is_named = read_name(processes, walker, space);
	rcu_read_lock();
	list_forebears(leader, news->forebears);
	namesake = is_named ? NULL : find_namesake(processes, leader);
	rcu_read_unlock();
	if (namesake && !strcmp(namesake->interpreter, news->interpreter))
		memcpy(news->script, namesake->script, TICKPROF_COMM_SIZE);
	if (!news->script[0])
		news->interpreter[0] = '\0';
	news->header.type = TICKPROF_RECORD_PROCESS;
	news->header.size = sizeof(*news) + ALIGN(news->argument_bytes, 8);
	news->start_ns = leader->start_time;
	news->pid = leader->tgid;
	/* PREEMPT_RT's interrupts may never get to read the arguments. */
	processes->news_is_whole = is_named || (TP_PREEMPT_RT && walker);

	processes->told &= ~BIT(tp_process_index(news->pid));
	known->pid = news->pid;
	known->life = tp_process_life(leader);
	memcpy(known->interpreter, news->interpreter, TICKPROF_COMM_SIZE);
	memcpy(known->script, news->script, TICKPROF_COMM_SIZE);
}

void tp_process_tell(struct tp_processes *processes, struct tp_ring *ring)
{
	struct tickprof_process *news = &processes->news;

	if (tp_ring_write(ring, processes->news_bytes, news->header.size) &&
	    processes->news_is_whole)
		processes->told |= BIT(tp_process_index(news->pid));
	news->header.size = 0;
}
