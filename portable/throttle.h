/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What one CPU's sampling interrupts cost, and the rate that keeps them within
 * the budget. The reader adds its own cost and may ask for a lower rate still,
 * but this part must hold when there is no reader, or it cannot run.
 */
#ifndef TP_THROTTLE_H
#define TP_THROTTLE_H

#include "portable/portable.h"

/* The most samples between reviews of their cost. */
#define TP_REVIEW_EVERY 64
/* One sample in so many is timed, unless they are far apart. */
#define TP_TIME_EVERY 8
/* A callback counts for no more than so many usual ones. */
#define TP_LONGEST_CALLBACKS 8

#define TP_LATE_MIN_NS 20000U
#define TP_LATE_MAX_NS 500000U

struct tp_costs {
	u32 usual_ns; /* about the length of most callbacks */
	/* Since the last review: */
	u32 latency; /* the least delay from an expiry to its callback */
	u32 nr_samples;
	u64 total_ns;
};

static inline void tp_costs_reset(struct tp_costs *costs)
{
	*costs = (struct tp_costs){
		.usual_ns = costs->usual_ns ?: TP_LATE_MIN_NS,
		.latency = U32_MAX,
	};
}

/*
 * Adds `count` samples like the one that was timed, each with its `interrupts`,
 * and returns their cost. A long callback is clipped, as firmware or a
 * hypervisor may have stretched it. Entry and exit each count as the latency,
 * but for no more than a callback: waking from deep idle is slow without being
 * work.
 */
static inline u64 tp_costs_add(struct tp_costs *costs, u64 callback_ns,
			       unsigned int interrupts, u32 count)
{
	u64 longest_ns = (u64)TP_LONGEST_CALLBACKS * costs->usual_ns;
	u64 entry_ns, cost_ns;

	if (callback_ns > longest_ns)
		callback_ns = longest_ns;
	/* It rises slowly, so that a run of stalls does not become usual. */
	if (callback_ns > costs->usual_ns)
		costs->usual_ns += costs->usual_ns / 16 + 1;
	else
		costs->usual_ns -= (u32)(costs->usual_ns - callback_ns) / 4;
	entry_ns = costs->latency < costs->usual_ns ? costs->latency :
						      costs->usual_ns;
	cost_ns = (callback_ns + 2 * entry_ns * interrupts) * count;
	costs->total_ns += cost_ns;
	costs->nr_samples += count;
	return cost_ns;
}

/* A review comes early if its samples have used up the budget of them all. */
static inline bool tp_costs_need_review(const struct tp_costs *costs,
					u32 budget_ns, u32 stride)
{
	return costs->nr_samples >= TP_REVIEW_EVERY ||
	       costs->total_ns > (u64)TP_REVIEW_EVERY * budget_ns * stride;
}

static inline u32 tp_costs_per_sample(const struct tp_costs *costs)
{
	u64 cost_ns = div_u64(costs->total_ns, costs->nr_samples);

	return cost_ns < U32_MAX / 2 ? (u32)cost_ns : U32_MAX / 2;
}

/* A sample later than this was held up: interrupts were off. */
static inline u32 tp_costs_late_ns(const struct tp_costs *costs)
{
	u64 late = TP_LATE_MIN_NS + 4 * (u64)costs->latency;

	return late < TP_LATE_MAX_NS ? (u32)late : TP_LATE_MAX_NS;
}

/*
 * The least stride that keeps `cost_ns` a sample within `budget_ns` a period.
 * Speeding up again takes a margin of a quarter, so that the rate doesn't flap.
 */
static inline u32 tp_stride_for(u32 cost_ns, u32 budget_ns, u32 present)
{
	u32 needed = (cost_ns + budget_ns - 1) / budget_ns;
	u32 with_margin = (cost_ns + cost_ns / 4 + budget_ns - 1) / budget_ns;

	if (needed >= present)
		return needed;
	return with_margin < present ? with_margin ?: 1 : present;
}

#endif
