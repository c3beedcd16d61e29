/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Samples the followed threads while they are off the CPU. */
#ifndef TP_SAMPLER_WALL_H
#define TP_SAMPLER_WALL_H

#include "kernel/sampler/timer.h"

struct tp_wall;

/*
 * It takes its settings from the timers, which have started, and writes to their
 * rings. It adds its own CPU time to `cost_ns`. NULL: there is no memory.
 */
struct tp_wall *tp_wall_start(struct tp_timers *timers, atomic64_t *cost_ns);
/* Waits until the time that is owed has been written. Calls must not overlap. */
void tp_wall_settle(struct tp_wall *wall);
/* Does so too, and frees it. Takes NULL. */
void tp_wall_stop(struct tp_wall *wall);

#endif
