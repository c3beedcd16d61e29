// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A window holds the way out of the interrupt that opened it and the way into
 * the one that closes it: as much as one interrupt that does nothing. So spin
 * on the counters while such an interrupt arrives, and see what it adds.
 */
#include <linux/hrtimer.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "kernel/counter/private.h"

#define TRIALS 8
#define LEAD_NS (50 * NSEC_PER_USEC)

struct calibration {
	struct hrtimer timer;
	bool fired;
	const struct tp_counter_set *set;
	struct tp_interrupt_cost *least;
};

static enum hrtimer_restart fire(struct hrtimer *timer)
{
	WRITE_ONCE(container_of(timer, struct calibration, timer)->fired, true);
	return HRTIMER_NORESTART;
}

static void read_all(const struct tp_counter_set *set,
		     struct tp_interrupt_cost *reading)
{
	reading->ns = ktime_get_ns();
	tp_counter_set_read(set, reading->events);
}

/*
 * Another interrupt can only add to a trial, so keep the least of each figure.
 */
static void run_trial(struct calibration *calibration)
{
	const struct tp_counter_set *set = calibration->set;
	struct tp_interrupt_cost *least = calibration->least;
	struct tp_interrupt_cost readings[2] = {};
	const struct tp_interrupt_cost *before, *after;
	unsigned int turn = 0, i;

	preempt_disable();
	local_irq_disable();
	calibration->fired = false;
	hrtimer_start(&calibration->timer, ns_to_ktime(LEAD_NS),
		      HRTIMER_MODE_REL_PINNED_HARD);
	read_all(set, &readings[turn]);
	while (!READ_ONCE(calibration->fired)) {
		local_irq_enable();
		cpu_relax();
		local_irq_disable();
		turn ^= 1;
		read_all(set, &readings[turn]);
	}
	local_irq_enable();
	preempt_enable();

	after = &readings[turn];
	before = &readings[turn ^ 1];
	least->ns = min(least->ns, after->ns - before->ns);
	for (i = 0; i < set->count; i++)
		least->events[i] = min(least->events[i],
				       after->events[i] - before->events[i]);
}

static long calibrate_here(void *data)
{
	unsigned int trial;

	for (trial = 0; trial < TRIALS; trial++)
		run_trial(data);
	return 0;
}

int tp_interrupt_cost_measure(struct tp_interrupt_cost *cost,
			      const struct tp_counter_set *set,
			      unsigned int cpu)
{
	struct calibration *calibration =
		kzalloc(sizeof(*calibration), GFP_KERNEL);

	if (!calibration)
		return -ENOMEM;
	memset(cost, 0xff, sizeof(*cost));
	calibration->set = set;
	calibration->least = cost;
	hrtimer_setup(&calibration->timer, fire, CLOCK_MONOTONIC,
		      HRTIMER_MODE_REL_PINNED_HARD);
	work_on_cpu(cpu, calibrate_here, calibration);
	hrtimer_cancel(&calibration->timer);
	kfree(calibration);
	return 0;
}
