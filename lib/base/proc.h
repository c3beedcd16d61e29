/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Processes and threads, as /proc shows them. */
#ifndef TP_BASE_PROC_H
#define TP_BASE_PROC_H

#include <stdbool.h>
#include <stdint.h>

#include "lib/base/vec.h"

#define TP_COMM_SIZE 16

/* The kernel rounds these times down, to a hundredth of a second. */
#define TP_MAX_PIDS 32

/* A few processes, such as those that a recording follows. */
struct tp_pids {
	uint32_t count;
	uint32_t items[TP_MAX_PIDS];
};

struct tp_task_stat {
	char comm[TP_COMM_SIZE];
	uint32_t parent;
	uint32_t nr_threads;
	uint64_t start_ns; /* tells a task from a later one with its id */
	uint64_t cpu_ns;
	uint64_t children_cpu_ns; /* of those that the process has waited for */
	uint64_t code_end; /* the address at which its program's code ends */
};

struct tp_task_ids {
	TP_VEC(uint32_t) list;
};

/* The columns of /proc/stat. */
enum tp_cpu_state {
	TP_CPU_USER,
	TP_CPU_NICE,
	TP_CPU_SYSTEM,
	TP_CPU_IDLE,
	TP_CPU_IO_WAIT,
	TP_CPU_IRQ,
	TP_CPU_SOFTIRQ,
	TP_CPU_STOLEN,
	TP_NR_CPU_STATES
};

/* The time that all CPUs together have spent in each state. */
int tp_cpu_times(uint64_t times_ns[TP_NR_CPU_STATES]);

/* Both give at least 1, and count the CPUs that this process may not use too. */
uint32_t tp_count_possible_cpus(void);
uint32_t tp_count_online_cpus(void);

/* False if there is no /proc, or it is that of another pid namespace. */
bool tp_proc_is_ours(void);
/* Of one thread, or with a `tid` of 0 of the whole process. */
int tp_task_stat(uint32_t pid, uint32_t tid, struct tp_task_stat *stat);
/* Appends a process's threads, or with a `pid` of 0 all processes. */
int tp_list_tasks(uint32_t pid, struct tp_task_ids *ids);
/* A process counts as its own ancestor. */
bool tp_descends_from(uint32_t pid, const struct tp_pids *ancestors);
bool tp_pids_have(const struct tp_pids *pids, uint32_t pid);

#endif
