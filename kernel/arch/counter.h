/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a kind of counter hardware provides to kernel/counter/. */
#ifndef TP_ARCH_COUNTER_H
#define TP_ARCH_COUNTER_H

#include <linux/list.h>
#include <linux/spinlock.h>

#include "kernel/compat/compat.h"
#include "portable/counter_arith.h"
#include "include/uapi/tickprof_counter.h"

/* A PMU does not say how fast it can count: allow 4 events a cycle at 2 GHz. */
#define TP_PMU_MAX_HZ 8000000000ULL

/* One CPU's part of a counter. Only that CPU touches it, with interrupts off. */
struct tp_counter_cpu {
	struct list_head link; /* in the CPU's bank */
	struct tp_counter *counter;
	/* The counter's, or perf's on a CPU whose PMU perf's driver owns. */
	const struct tp_backend *backend;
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
	atomic_t nr_overdue; /* times that it went unread for perhaps a wrap */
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
	bool survives_idle; /* it keeps counting when an idle CPU loses power */
	/*
	 * Events of which a working programmable counter is sure to count one.
	 * Most events may never happen, so these are tried in their place.
	 */
	u8 nr_steady_codes;
	u8 steady_codes[2];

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

/* A back end's open(), for a clock of a word's width that user mode may read. */
static inline int tp_word_clock_open(struct tp_counter *counter,
				     const struct tickprof_counter_info *pmu)
{
	counter->width = BITS_PER_LONG;
	counter->wrap_ns = tp_counter_wrap_ns(BITS_PER_LONG, pmu->clock_hz);
	counter->access = TICKPROF_ACCESS_CLOCK;
	return 0;
}

struct perf_event_attr;

/* What each arch/NAME/counter.c provides. */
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
	/*
	 * Optional: corrects `attr` for an event that perf does not know as the
	 * raw event code | unit_mask << 8.
	 */
	void (*describe_for_perf)(struct perf_event_attr *attr,
				  const struct tickprof_counter *config);
};

extern const struct tp_counter_arch tp_counter_arch;

#endif
