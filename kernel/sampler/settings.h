/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A sampler's settings. They do not change once it has been created. */
#ifndef TP_SAMPLER_SETTINGS_H
#define TP_SAMPLER_SETTINGS_H

#include <linux/hrtimer.h>
#include <linux/jiffies.h>

#include "include/uapi/tickprof.h"

struct tp_events;

struct tp_sampler_settings {
	struct tickprof_config config;
	u32 max_sample_bytes; /* unless a large stack copy follows */
	u32 window_ns; /* of the events, before each sample; 0 for none */
	u32 budget_ns; /* what a sample may cost before the rate is lowered */
	u32 doze_gap_ns; /* between samples of an idle CPU; 0: never doze */
	u32 max_stride; /* the most periods that one sample may be planned for */
	bool low_res; /* timers run only at ticks */
};

/* Fills in an all-zero `settings`. `events` may be NULL. */
int tp_settings_choose(struct tp_sampler_settings *settings,
		       const struct tickprof_config *asked,
		       const struct tp_events *events);

/* Whether the kernel's timers run only at ticks, as of now. */
static inline bool tp_timers_are_low_res(void)
{
	return hrtimer_resolution >= TICK_NSEC;
}

#endif
