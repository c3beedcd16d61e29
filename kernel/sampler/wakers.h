/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds what ends the waits that wall.c has sampled. */
#ifndef TP_SAMPLER_WAKERS_H
#define TP_SAMPLER_WAKERS_H

#include "kernel/sampler/timer.h"

struct tp_wakers;
struct tp_wait;

#if defined(CONFIG_TRACEPOINTS) && defined(CONFIG_IRQ_WORK)

/* As tp_wall_start(). The rest take the NULL that it gives on any failure. */
struct tp_wakers *tp_wakers_start(struct tp_timers *timers,
				  atomic64_t *cost_ns);
/* Once every wait has been forgotten. */
void tp_wakers_stop(struct tp_wakers *wakers);

/* The rest are the visitor's. The waits that are watched have lasted until `now`. */
void tp_wakers_advance(struct tp_wakers *wakers, u64 now);
/*
 * `sample` shows the task asleep after `nr_switches` switches, and has the weight
 * of that wait so far. It is copied. Keep the task pinned. May give NULL.
 */
struct tp_wait *tp_wakers_watch(struct tp_wakers *wakers,
				const struct task_struct *task,
				unsigned long nr_switches,
				const struct tickprof_sample *sample,
				u32 bytes);
void tp_wakers_forget(struct tp_wait *wait);

#define TP_HAS_WAKERS 1

#else

#define tp_wakers_start(timers, cost_ns) NULL
#define tp_wakers_stop(wakers) ((void)0)
#define tp_wakers_advance(wakers, now) ((void)0)
#define tp_wakers_watch(wakers, task, nr_switches, sample, bytes) NULL
#define tp_wakers_forget(wait) ((void)0)

#define TP_HAS_WAKERS 0

#endif
#endif
