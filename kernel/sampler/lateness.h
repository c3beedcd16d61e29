/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Tells whether interrupts were off when a sample was due. See lateness.c. */
#ifndef TP_LATENESS_H
#define TP_LATENESS_H

#include <linux/hrtimer.h>

#include "kernel/sampler/accounts.h"

/* What one CPU has learnt of its delays. Only that CPU's timer uses it. */
struct tp_lateness {
	u32 period_ns;
	u32 ticks; /* in a period, if the timer has low resolution; else 0 */
	bool on_tick; /* samples share the tick's interrupt */
	u32 cost_ns; /* of one sample */

	/* The kernel's counts at the last sample. */
	u32 interrupts;
	u32 timer_interrupts;
	u32 timer_retries;

	u32 limit_ns; /* entering the interrupt never takes this long */
	u32 prompt_ns; /* a low quantile of all delays */
	u32 usual_ns; /* a high quantile of the delays with no cause */

	u32 host_ns; /* the longest recent delay that a host caused */
	u32 host_score; /* grows with such delays, and shrinks without */
	u32 outliers; /* recent delays that were far longer than host_ns */

	u32 wake_ns; /* the longest recent wake-up from idle */
	struct tp_idle_meter meter;
	s64 idle_surplus_ns; /* that we called idle and the kernel did not */
};

/* One run of the sampling timer. */
struct tp_arrival {
	const struct hrtimer *timer;
	struct pt_regs *regs; /* may be NULL */
	u64 now;
	u32 delay_ns; /* since the timer should have run */
	u64 periods;
};

/* All of these run on the sampled CPU, with interrupts off. */

void tp_lateness_init(struct tp_lateness *lateness, u32 period_ns, bool on_tick,
		      bool low_res);
/* Before the first sample, and after any pause in sampling. */
void tp_lateness_resume(struct tp_lateness *lateness,
			const struct hrtimer *timer, u64 now);
/* At each review of the cost, with what has been measured since the last. */
void tp_lateness_review(struct tp_lateness *lateness, u32 limit_ns,
			u32 cost_ns);
/* Call it for every sample, as it learns from those that are on time too. */
bool tp_interrupts_were_off(struct tp_lateness *lateness,
			    const struct tp_arrival *arrival, bool idle);

#endif
