/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The kernel's own account of who has had the CPU. The scheduler reads a clock
 * at each task switch, so unlike a sampler it misses no task, however short its
 * turns are and whenever they fall.
 */
#ifndef TICKPROFD_CENSUS_H
#define TICKPROFD_CENSUS_H

#include <time.h>

#include "lib/base/intern.h"
#include "lib/base/macros.h"
#include "lib/base/proc.h"

/* A thread's time, or that of a parent's children, is two rounded counts. */
#define CENSUS_ROUNDING_NS ((int64_t)(20 * TP_NS_PER_MS))

/*
 * One task's time by both accounts, since they last agreed. The census adds to
 * `ran_ns`; the other fields are the audit's.
 */
struct balance {
	int64_t ran_ns;
	int64_t sampled_ns;
	bool disputed; /* the accounts have differed by more than chance */
	uint32_t application; /* from a sample since the last audit, or 0 */
	uint64_t pending_periods; /* sampled, and still open to correction */
	uint64_t excess_periods; /* of those, how many to take back */
	uint64_t remainder; /* of the last division in sharing that out */
};

struct census_thread {
	uint32_t tid;
	bool alive;
	bool counted; /* its latest time is in its balance, not the process's */
	struct tp_task_stat stat;
	struct balance balance;
};

struct census_process {
	uint32_t pid;
	bool alive;
	bool followed;
	clockid_t clock;
	uint64_t cpu_ns;
	struct tp_task_stat stat;
	bool threaded; /* it has been seen with more than one thread */
	TP_VEC(struct census_thread) threads; /* only if threaded */
	struct balance balance; /* all that is not in `threads` */
};

struct census {
	struct tp_pids roots; /* follow their families; none: everything */
	bool without_root;
	uint32_t last_pid; /* that the kernel had given out */
	TP_VEC(struct census_process) processes;
	struct tp_keys pids; /* numbered as `processes` is */
	/* Processes that have exited, and whose time only a parent recalls. */
	struct balance exited;
};

/* False if this kernel's account is no finer than its tick, or is hidden. */
bool census_is_possible(void);

/* Adds to each balance the time since the last call, or since the task began. */
int census_take(struct census *census);
void census_free(struct census *census);

/* Where a thread's samples belong. NULL: it is not followed. */
struct balance *census_balance(struct census *census, uint32_t pid,
			       uint32_t tid);

#endif
