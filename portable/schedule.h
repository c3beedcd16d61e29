/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * When one CPU is sampled. The schedule never depends on when an interrupt was
 * delivered, so code that holds interrupts off cannot shift it, and the weights
 * add up to the time that has passed.
 */
#ifndef TP_SCHEDULE_H
#define TP_SCHEDULE_H

#include "kernel/portable.h"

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

/* Uniform below `limit`. Only the generator's good, high bits matter. */
static inline u32 tp_schedule_random(struct tp_schedule *schedule, u32 limit)
{
	schedule->random = schedule->random * 1664525U + 1013904223U;
	return (u32)((u64)schedule->random * limit >> 32);
}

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
		    (s32)tp_schedule_random(schedule, schedule->period);

	if (drift > period)
		drift = 2 * period - drift;
	else if (drift < -period)
		drift = -2 * period - drift;
	schedule->drift = drift;
	return drift - before;
}

/* At a lowered rate, one period in 2^slowdown is picked to stand for all. */
static inline void tp_schedule_step(struct tp_schedule *schedule,
				    unsigned int slowdown)
{
	u32 step = schedule->period;

	if (schedule->jittered)
		step += (u32)tp_schedule_jitter(schedule);
	schedule->covered += step;
	schedule->expiry = schedule->covered;
	schedule->weight = 1U << slowdown;
	if (unlikely(slowdown)) {
		u32 pick = tp_schedule_random(schedule, schedule->weight);

		schedule->expiry += (u64)pick * schedule->period;
		schedule->covered +=
			(u64)(schedule->weight - 1) * schedule->period;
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
	tp_schedule_step(schedule, 0);
}

/* Moves past `now`. Returns the weight of the due expiry and any missed. */
static inline u64 tp_schedule_advance(struct tp_schedule *schedule, u64 now,
				      unsigned int slowdown)
{
	u64 weight = schedule->weight;

	tp_schedule_step(schedule, slowdown);
	while (unlikely(schedule->expiry <= now)) {
		u64 far = (u64)TP_SCHEDULE_MAX_STEPS * schedule->period;

		weight += schedule->weight;
		if (now > schedule->covered + far) {
			u64 missed = div_u64(now - schedule->covered - far,
					     schedule->period);

			schedule->covered += missed * schedule->period;
			weight += missed;
		}
		tp_schedule_step(schedule, slowdown);
	}
	return weight;
}

/* Samples between reviews of their cost; one in TP_COST_EVERY is timed. */
#define TP_REVIEW_EVERY 64
#define TP_COST_EVERY 8

#define TP_LATE_MIN_NS 20000U
#define TP_LATE_MAX_NS 500000U

/* What has been measured since the last review. */
struct tp_costs {
	u32 latency; /* the least delay from an expiry to its callback */
	u32 longest;
	u64 total;
};

static inline void tp_costs_reset(struct tp_costs *costs)
{
	*costs = (struct tp_costs){ .latency = U32_MAX };
}

static inline void tp_costs_add(struct tp_costs *costs, u32 callback_ns)
{
	costs->total += callback_ns;
	if (callback_ns > costs->longest)
		costs->longest = callback_ns;
}

/*
 * What a sample costs, with the `interrupts` that it adds. The longest callback
 * is left out, as firmware or a hypervisor may have stretched it. Entry and
 * exit each count as the latency, but for no more than the callback: waking
 * from deep idle is slow without being work.
 */
static inline u64 tp_costs_per_sample(const struct tp_costs *costs,
				      unsigned int interrupts)
{
	u64 callback = div_u64(costs->total - costs->longest,
			       TP_REVIEW_EVERY / TP_COST_EVERY - 1);
	u64 entry = costs->latency < callback ? costs->latency : callback;

	return callback + 2 * entry * interrupts;
}

/* A sample later than this was held up: interrupts were off. */
static inline u32 tp_costs_late_ns(const struct tp_costs *costs)
{
	u64 late = TP_LATE_MIN_NS + 4 * (u64)costs->latency;

	return late < TP_LATE_MAX_NS ? (u32)late : TP_LATE_MAX_NS;
}

/*
 * The least slowdown that keeps `cost` within `budget` a period. Speeding up
 * again takes a margin of a quarter, so that the rate doesn't flap.
 */
static inline unsigned int tp_slowdown_for(u64 cost, u32 budget,
					   unsigned int now, unsigned int most)
{
	unsigned int slowdown = 0;

	while (slowdown < most && (slowdown < now ? cost + cost / 4 : cost) >
					  (u64)budget << slowdown)
		slowdown++;
	return slowdown;
}

#endif
