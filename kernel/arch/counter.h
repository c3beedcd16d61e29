/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a kind of counter hardware has to provide. */
#ifndef TP_COUNTER_BACKEND_H
#define TP_COUNTER_BACKEND_H

#include <linux/list.h>
#include <linux/spinlock.h>

#include "kernel/compat/compat.h"
#include "kernel/counter/arith.h"
#include "kernel/uapi/tickprof_counter.h"

/* A PMU does not say how fast it can count: allow 4 events a cycle at 2 GHz. */
#define TP_PMU_MAX_HZ 8000000000ULL

/* One CPU's part of a counter. Only that CPU touches it, with interrupts off. */
struct tp_counter_cpu {
	struct list_head link; /* in the CPU's bank */
	struct tp_counter *counter;
	struct tp_counter_sum sum;
	bool running;
	/* The back end's: */
	void *handle;
	u64 found_value;
	u32 found_control;
};

struct tp_counter {
	struct list_head link;
	const struct tp_backend *backend;
	struct tickprof_counter config;
	unsigned int users;
	unsigned int exposures; /* users who let programs read it */
	struct tp_counter_cpu __percpu *cpus;
	/* For a system-wide counter, which every CPU reads: */
	raw_spinlock_t lock;
	struct tp_counter_sum sum;
	/* Set by the back end's open(): */
	void *handle;
	unsigned int width;
	u64 wrap_ns;
	u32 access; /* enum tickprof_access */
	u32 access_index;
	unsigned long access_bits; /* for set_user_access() */
};

/* All but open() and read() are optional. */
struct tp_backend {
	bool system_wide; /* there is one counter, not one for each CPU */
	bool survives_idle; /* it needs no help when a CPU loses power */

	/* These may sleep. open() checks `config` against the PMU. */
	int (*open)(struct tp_counter *counter,
		    const struct tickprof_counter_info *pmu);
	void (*close)(struct tp_counter *counter);
	void (*suspend)(struct tp_counter *counter);
	void (*resume)(struct tp_counter *counter);
	int (*attach)(struct tp_counter_cpu *state, unsigned int cpu);
	void (*detach)(struct tp_counter_cpu *state);

	/*
	 * These run on the CPU, with interrupts off. start() goes on from
	 * state->sum.raw if the counter can be written, and stop() puts back
	 * what start() found. read() gives `width` bits, counting up.
	 */
	int (*start)(struct tp_counter_cpu *state);
	void (*stop)(struct tp_counter_cpu *state);
	u64 (*read)(const struct tp_counter_cpu *state);
};

/* What each architecture provides, in its own file. */
struct tp_counter_arch {
	/*
	 * Describes the calling CPU, touching no register that may be absent.
	 * Returns the back end that drives its PMU, if there is one.
	 */
	const struct tp_backend *(*probe)(struct tickprof_counter_info *info);
	const struct tp_backend *clock; /* optional */
	/* Optional: the register that lets user mode read counters. */
	unsigned long (*get_user_access)(void);
	void (*set_user_access)(unsigned long bits);
};

extern const struct tp_counter_arch tp_counter_arch;
extern const struct tp_backend tp_mmio_backend;
extern const struct tp_backend tp_armv6_backend;

#ifdef CONFIG_PERF_EVENTS
/* The back end to use if perf's driver owns the PMU, or else NULL. */
const struct tp_backend *tp_perf_probe(void);
#else
static inline const struct tp_backend *tp_perf_probe(void)
{
	return NULL;
}
#endif

#endif
