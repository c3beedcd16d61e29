/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Event counters, as the rest of the driver sees them. */
#ifndef TP_COUNTER_H
#define TP_COUNTER_H

#include <linux/types.h>

#include "kernel/uapi/tickprof.h"

struct pt_regs;
struct tp_counters;

/* What the chosen events need of the timer. */
struct tp_counter_plan {
	u32 nr_events;
	u32 window_ns; /* 0 for none; under half a period, and never on the tick */
	u64 max_gap_ns; /* between reads, before a counter could wrap; 0: any */
};

/* These run in process context, one at a time. */

/* With no events chosen yet. Returns an ERR_PTR on failure. */
struct tp_counters *tp_counters_create(void);
void tp_counters_destroy(struct tp_counters *counters);

/* Commands 0x20 to 0x2f, before or after tp_counters_configure(). */
long tp_counters_ioctl(struct tp_counters *counters, unsigned int command,
		       void __user *argument);

/*
 * The flags and period_ns of `config` are final, and `plan` is zeroed. Off the
 * tick, samples are from half a period to one and a half apart. A lowered rate
 * keeps within max_gap_ns. May be called again if configuring fails.
 */
int tp_counters_configure(struct tp_counters *counters,
			  const struct tickprof_config *config,
			  struct tp_counter_plan *plan);

/*
 * The rest is called only if there are events. These two run on the CPU in
 * question, in its hotplug thread, with its timer off: at start and stop, as
 * the CPU comes and goes, and around suspend. They may sleep.
 */
int tp_counters_start_cpu(struct tp_counters *counters);
void tp_counters_stop_cpu(struct tp_counters *counters);

/*
 * In the timer interrupt, window_ns before a sample. It is left out if that
 * interrupt comes so late that the sample is already due.
 */
void tp_counters_open_window(struct tp_counters *counters, u64 now_ns);

/*
 * In the timer interrupt, before each sample, even one that is then filtered
 * out or lost. Stores each event's full and window deltas. `regs` may be NULL.
 */
void tp_counters_read(struct tp_counters *counters, struct pt_regs *regs,
		      u64 now_ns, u64 *weights);

/* At the end of that interrupt, so that its own events can be left out. */
void tp_counters_sample_done(struct tp_counters *counters);

#endif
