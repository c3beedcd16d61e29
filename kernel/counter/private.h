/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Running counters, as 64-bit totals for each CPU, whatever the hardware. */
#ifndef TP_COUNTER_PRIVATE_H
#define TP_COUNTER_PRIVATE_H

#include "kernel/arch/counter.h"

/* mmio.c and perf.c: the back ends that belong to no architecture. */

extern const struct tp_backend tp_mmio_backend;

extern const struct tp_backend tp_perf_backend; /* it has no open() */

/* Whether perf's driver owns the PMU of an online CPU. */
enum tp_perf_claim {
	TP_PERF_NO_CLAIM,
	TP_PERF_CLAIM,
	TP_PERF_CLAIM_UNFILTERED, /* and cannot tell kernel from user mode */
};

#ifdef CONFIG_PERF_EVENTS
enum tp_perf_claim tp_perf_claim_on(unsigned int cpu);
#else
#define tp_perf_claim_on(cpu) TP_PERF_NO_CLAIM
#endif

/* pmu.c: what the CPUs can count. */

struct tp_pmu {
	struct tickprof_counter_info info;
	const struct tp_backend
		*backend; /* to drive it without perf, or NULL */
};

/* Describes the calling CPU alone, in a struct tp_pmu. */
void tp_pmu_probe_here(void *data);
/* What all online CPUs have. The caller holds cpus_read_lock(). */
void tp_pmu_probe(struct tp_pmu *pmu);

/* counter.c: who uses which counter. These may sleep. */

int tp_counter_core_init(void);
void tp_counter_core_exit(void);
/* Starts it on every CPU, or shares a running one. Completes `config`. */
struct tp_counter *tp_counter_get(struct tickprof_counter *config);
void tp_counter_put(struct tp_counter *counter);
/* Lets user mode read it, or takes that back. Calls nest. */
void tp_counter_expose(struct tp_counter *counter, bool exposed);

/* bank.c: the counters of one CPU. Call these on it, with interrupts off. */

void tp_bank_init(void);
int tp_bank_add(struct tp_counter *counter);
void tp_bank_remove(struct tp_counter *counter);
void tp_bank_set_idle(bool powered_down);
void tp_bank_set_suspended(bool suspended);
void tp_bank_sync_user_access(void);
/*
 * This CPU's total. What a system-wide counter has gained goes to the CPU that
 * reads it next, so the totals of all CPUs always add up.
 */
u64 tp_counter_read(struct tp_counter *counter);

/* set.c: the counters of one request. */

struct tp_counter_set {
	unsigned int count;
	struct tp_counter *counters[TICKPROF_MAX_EVENTS];
	/* TICKPROF_COUNTER_NO_* flags that the hardware could not apply. */
	u32 unfiltered[TICKPROF_MAX_EVENTS];
};

/* Returns a copy to give to tp_request_answer(), or an ERR_PTR(). */
struct tickprof_counter_set *tp_request_fetch(void __user *argument);
/* Copies it back and frees it. Returns `error`, or else -EFAULT or 0. */
int tp_request_answer(struct tickprof_counter_set *request,
		      void __user *argument, int error);
int tp_counter_set_get(struct tp_counter_set *set,
		       struct tickprof_counter_set *request);
void tp_counter_set_put(struct tp_counter_set *set);

static inline void tp_counter_set_read(const struct tp_counter_set *set,
				       u64 *totals)
{
	unsigned int i;

	for (i = 0; i < set->count; i++)
		totals[i] = tp_counter_read(set->counters[i]);
}

static inline bool tp_counter_set_wants(const struct tp_counter_set *set,
					unsigned int index, bool user_mode)
{
	return !(set->unfiltered[index] &
		 (user_mode ? TICKPROF_COUNTER_NO_USER :
			      TICKPROF_COUNTER_NO_KERNEL));
}

/* calibrate.c */

struct tp_interrupt_cost {
	u64 ns;
	u64 events[TICKPROF_MAX_EVENTS];
};

/* What it takes to enter and leave a timer interrupt on an online CPU. */
int tp_interrupt_cost_measure(struct tp_interrupt_cost *cost,
			      const struct tp_counter_set *set,
			      unsigned int cpu);

/* tally.c and share.c */

int tp_tally_init(void);
void tp_tally_exit(void);
long tp_tally_ioctl(void __user *argument);
int tp_share_init(void);
void tp_share_exit(void);
long tp_share_ioctl(void __user *argument);

#endif
