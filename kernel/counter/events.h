/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the rest of the driver sees of the counters. */
#ifndef TP_COUNTER_EVENTS_H
#define TP_COUNTER_EVENTS_H

#include <linux/types.h>

#include "include/uapi/tickprof_counter.h"

/* Module load and unload. Neither touches the hardware. */
int tp_counters_init(void);
void tp_counters_exit(void);
/* Requests from 0x20 to 0x2f but SELECT. They need no sampler and no lock. */
long tp_counters_ioctl(unsigned int command, void __user *argument);

/* The events that weight a sampler's samples. NULL stands for none. */
struct tp_events;

/* TICKPROF_IOC_COUNTER_SELECT. Returns the events or an ERR_PTR(). */
struct tp_events *tp_events_select(void __user *argument);
/* After the timers have stopped. This and the next four take NULL. */
void tp_events_free(struct tp_events *events);
unsigned int tp_events_count(const struct tp_events *events);
/* How long before each sample to call tp_events_open_window(); 0 for never. */
u32 tp_events_window_ns(const struct tp_events *events);
/* -ERANGE if this mean period is longer than the one given to SELECT. */
int tp_events_check_period(const struct tp_events *events, u32 period_ns);
/* The longest that is safe between two samples, as counters wrap. */
u64 tp_events_max_gap_ns(const struct tp_events *events);

/* The rest run on the sampled CPU with interrupts off, and never get NULL. */

/* When its timer starts: events counted before that go to no sample. */
void tp_events_start_cpu(struct tp_events *events);
/* The last thing that the interrupt before a sample does. */
void tp_events_open_window(struct tp_events *events);
/* The first thing that a sample's interrupt does, even if it stores nothing. */
void tp_events_latch(struct tp_events *events);
/*
 * Fills weights[1] onwards from the latch. weights[0] already holds the
 * periods, and `context` is an enum tickprof_context.
 */
void tp_events_fill(struct tp_events *events, u64 *weights, u8 context);

#endif
