/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * When one CPU is sampled. The schedule never depends on when an interrupt was
 * delivered, so code that holds interrupts off cannot shift it, and the weights
 * add up to the time that has passed.
 */
#ifndef TP_SCHEDULE_H
#define TP_SCHEDULE_H

#include "portable/random.h"

/* A longer backlog is divided out instead of stepped through. */
#define TP_SCHEDULE_MAX_STEPS 8

struct tp_schedule {
	u64 expiry;
	u64 covered; /* the end of the time that this expiry stands for */
	u32 weight; /* that time, in periods */
	u32 period; /* at most a second */
	u32 random;
	s32 drift; /* from a regular grid: within a period either way */
	bool jittered;
};

/*
 * Up to half a period either way, which makes the phase against any periodic
 * work uniform. Reflecting the drift at its bounds keeps it uniform, and also
 * keeps the count of samples exact.
 */
static inline s32 tp_schedule_jitter(struct tp_schedule *schedule)
{
	s32 period = (s32)schedule->period;
	s32 before = schedule->drift;
	s32 drift = before - period / 2 +
		    (s32)tp_random_below(&schedule->random, schedule->period);

	if (drift > period)
		drift = 2 * period - drift;
	else if (drift < -period)
		drift = -2 * period - drift;
	schedule->drift = drift;
	return drift - before;
}

/* At a lowered rate, one period in `stride` is picked to stand for them all. */
static inline void tp_schedule_step(struct tp_schedule *schedule, u32 stride)
{
	u32 step = schedule->period;

	if (schedule->jittered)
		step += (u32)tp_schedule_jitter(schedule);
	schedule->covered += step;
	schedule->expiry = schedule->covered;
	schedule->weight = stride;
	if (unlikely(stride > 1)) {
		u32 pick = tp_random_below(&schedule->random, stride);

		schedule->expiry += (u64)pick * schedule->period;
		schedule->covered += (u64)(stride - 1) * schedule->period;
	}
}

/* The first expiry is about a period after `origin`. */
static inline void tp_schedule_start(struct tp_schedule *schedule, u64 origin,
				     u32 period, bool jittered, u32 seed)
{
	*schedule = (struct tp_schedule){
		.covered = origin,
		.period = period,
		.random = seed,
		.jittered = jittered,
	};
	tp_schedule_step(schedule, 1);
}

/* Moves past `now`. Returns the weight of the due expiry and any missed. */
static inline u64 tp_schedule_advance(struct tp_schedule *schedule, u64 now,
				      u32 stride)
{
	u64 weight = schedule->weight;

	tp_schedule_step(schedule, stride);
	while (unlikely(schedule->expiry <= now)) {
		u64 far = (u64)TP_SCHEDULE_MAX_STEPS * schedule->period;

		weight += schedule->weight;
		if (now > schedule->covered + far) {
			u64 missed = div_u64(now - schedule->covered - far,
					     schedule->period);

			schedule->covered += missed * schedule->period;
			weight += missed;
		}
		tp_schedule_step(schedule, stride);
	}
	return weight;
}

#endif
