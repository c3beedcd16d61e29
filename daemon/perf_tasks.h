/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Tasks, their names and their mappings, as perf_event tells of them. One that
 * was there before sampling began is looked up in /proc at its first sample.
 */
#ifndef TICKPROFD_PERF_TASKS_H
#define TICKPROFD_PERF_TASKS_H

#include "daemon/mappings.h"
#include "daemon/perf_files.h"

struct perf_space;

struct perf_task {
	uint32_t tid;
	uint32_t pid;
	char comm[TICKPROF_COMM_SIZE];
	struct perf_space *space; /* shared by a process's threads */
	uint32_t exit_round; /* 0 while it lives */
};

struct perf_tasks {
	TP_VEC(struct perf_task) by_tid;
	struct perf_files files;
	uint32_t round;
	uint32_t nr_losses;
	bool have_exits;
};

void perf_tasks_init(struct perf_tasks *tasks, struct images *images);
void perf_tasks_free(struct perf_tasks *tasks);

/* Lasts until the next call that takes an id. NULL: out of memory. */
struct perf_task *perf_tasks_get(struct perf_tasks *tasks, uint32_t pid,
				 uint32_t tid);
/* `task` may be NULL. A `pc` that should be mapped helps to mend a loss. */
const struct mappings *perf_task_mappings(struct perf_tasks *tasks,
					  struct perf_task *task, uint64_t pc);

void perf_tasks_fork(struct perf_tasks *tasks, uint32_t pid, uint32_t tid,
		     uint32_t parent_pid, uint32_t parent_tid);
void perf_tasks_rename(struct perf_tasks *tasks, uint32_t pid, uint32_t tid,
		       const char *comm, bool exec);
void perf_tasks_map(struct perf_tasks *tasks, uint32_t tid,
		    const struct perf_mapping *mapping);
void perf_tasks_exit(struct perf_tasks *tasks, uint32_t tid);
/* Records were lost. */
void perf_tasks_doubt(struct perf_tasks *tasks);
void perf_tasks_end_round(struct perf_tasks *tasks);

#endif
