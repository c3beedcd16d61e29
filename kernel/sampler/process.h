/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What one CPU knows of the processes that it has sampled: whether the reader has
 * been told where each came from, and the name of the script that it runs. All of
 * it runs with interrupts off.
 */
#ifndef TP_SAMPLER_PROCESS_H
#define TP_SAMPLER_PROCESS_H

#include <linux/sched.h>

#include "kernel/images/space.h"
#include "kernel/stack/walk.h"
#include "portable/ring.h"

#define TP_KNOWN_PROCESSES 32
/* A reader's files each stand alone, so all is told again after so many samples. */
#define TP_SAMPLES_PER_TELLING 1024

struct tp_known_process {
	u32 pid;
	u32 life; /* differs after an exec or a renaming, and when the pid is used again */
	char interpreter[TICKPROF_COMM_SIZE];
	char script[TICKPROF_COMM_SIZE]; /* empty if it runs none */
};

struct tp_processes {
	u32 told; /* a bit for each entry of `known` */
	u32 nr_samples;
	bool tells_arguments;
	bool news_is_whole; /* or else the next sample tries again */
	union {
		struct tickprof_process news; /* if its size is set */
		u8 news_bytes[sizeof(struct tickprof_process) +
			      TICKPROF_MAX_ARGUMENT_BYTES];
	};
	struct tp_known_process known[TP_KNOWN_PROCESSES];
};

/* BusyBox starts as "exe", and only then says that it is a shell. */
static inline u32 tp_process_life(const struct task_struct *task)
{
	u32 name;

	task = task->group_leader;
	memcpy(&name, task->comm, sizeof(name));
	return (u32)task->start_time + (u32)task->self_exec_id + name;
}

static inline unsigned int tp_process_index(u32 pid)
{
	return pid % TP_KNOWN_PROCESSES;
}

/* NULL if this CPU has not met the task's process. */
static inline const struct tp_known_process *tp_process_recall(
	const struct tp_processes *processes, const struct task_struct *task)
{
	const struct tp_known_process *known =
		&processes->known[tp_process_index(task->tgid)];

	return known->pid == task->tgid &&
			       known->life == tp_process_life(task) ?
		       known :
		       NULL;
}

/* Call it once for each sample. */
static inline bool tp_process_is_told(struct tp_processes *processes,
				      const struct task_struct *task)
{
	if (unlikely(!(++processes->nr_samples % TP_SAMPLES_PER_TELLING)))
		processes->told = 0;
	return processes->told & BIT(tp_process_index(task->tgid)) &&
	       tp_process_recall(processes, task);
}

/*
 * Learns of the process in `space`, and prepares the news. `walker` is NULL unless
 * it has just walked there, so that the task's memory may be read.
 */
void tp_process_meet(struct tp_processes *processes, struct tp_walker *walker,
		     struct tp_space *space);
/* Between samples. If the ring cannot spare the room, a later sample tries again. */
void tp_process_tell(struct tp_processes *processes, struct tp_ring *ring);

#endif
