/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One pinned timer on each CPU, whose callback runs in the hard interrupt. */
#ifndef TP_SAMPLER_TIMER_H
#define TP_SAMPLER_TIMER_H

#include <linux/hrtimer.h>
#include <linux/percpu.h>

#include "kernel/sampler/doze.h"
#include "kernel/sampler/lateness.h"
#include "kernel/sampler/sample.h"
#include "kernel/sampler/settings.h"
#include "kernel/task/family.h"
#include "portable/schedule.h"
#include "portable/thinning.h"
#include "portable/throttle.h"

/* While sampling, only this CPU changes it, with interrupts off. */
struct tp_cpu {
	struct hrtimer timer;
	/* The sampler sets these two, `thinning` and `writer`. */
	const struct tp_sampler_settings *settings;
	const struct tp_family *followed; /* NULL: every task */
	u64 end_ns;
	struct tp_schedule schedule;
	struct tp_lateness lateness;
	u32 stride; /* one period in so many is sampled */
	u8 until_timed; /* samples until one is timed */
	u8 time_every;
	u8 idle_run; /* samples in a row that found the CPU idle */
	bool opening_window; /* the next interrupt is not a sample */
	bool tick_found; /* the schedule lies halfway between ticks */
	bool dozing;
	struct tp_doze doze;
	struct hrtimer watcher; /* looks for work while the CPU dozes */
	struct tp_costs costs;
	u32 throttle; /* the stride that the interrupts' cost calls for */
	u64 cost_ns; /* of all interrupts so far */

	/* For tp_timers_pace(), which may run on any CPU: */
	u32 least_stride;
	u32 cost; /* cost_ns in coarser units, so that it is one word */
	u32 reported_cost;

	/* What the last interrupt found running, for TICKPROF_CONFIG_WALL: */
	pid_t holder_tid;
	char holder[TICKPROF_COMM_SIZE];

	struct tp_thinning thinning;
	struct tp_writer writer;
};

struct tp_timers {
	struct tp_cpu __percpu *cpus;
	u64 end_ns; /* no sample is taken from then on; set it while stopped */
	struct hlist_node hotplug;
};

/* Module load and unload. */
int tp_timers_init(void);
void tp_timers_exit(void);

/* On each CPU that is online, and each that comes online later. */
int tp_timers_start(struct tp_timers *timers);
void tp_timers_stop(struct tp_timers *timers);

/* After each sample that is written to this CPU's ring, with interrupts off. */
void tp_cpu_tend_ring(struct tp_cpu *cpu, u64 periods);

/* Does the timers' part of TICKPROF_IOC_PACE. Calls must not overlap. */
void tp_timers_pace(struct tp_timers *timers, struct tickprof_pace *pace);
/* Publishes what rings withhold, where the reader has caught up. It may sleep. */
void tp_timers_release_withheld(struct tp_timers *timers);

#endif
