// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * While loaded, a hard interrupt handler takes busy_us of every period_us on
 * one CPU, whatever that CPU is doing. The handler is a timer's callback, or
 * with own_interrupt=1 has an interrupt to itself, as a device's does.
 */
#include <linux/hrtimer.h>
#include <linux/irq_work.h>
#include <linux/version.h>

#include "burn.h"

static unsigned int period_us = 1013;
static unsigned int busy_us = 405;
static bool own_interrupt;
module_param(period_us, uint, 0400);
module_param(busy_us, uint, 0400);
module_param(own_interrupt, bool, 0400);

/* Unlike burn_us(), this is precise for a few microseconds on a slow CPU. */
static void busy_handler(struct irq_work *unused)
{
	u64 end = ktime_get_ns() + (u64)busy_us * NSEC_PER_USEC;

	if (busy_us > 200)
		burn_us(busy_us - 100);
	while (ktime_get_ns() < end)
		cpu_relax();
}

/* Otherwise PREEMPT_RT would give it to a thread. */
#ifdef IRQ_WORK_INIT_HARD
static struct irq_work interrupt = IRQ_WORK_INIT_HARD(busy_handler);
#else
static DEFINE_IRQ_WORK(interrupt, busy_handler);
#endif

static enum hrtimer_restart timer_fired(struct hrtimer *timer)
{
	if (own_interrupt)
		irq_work_queue(&interrupt);
	else
		busy_handler(NULL);
	hrtimer_forward_now(timer, (u64)period_us * NSEC_PER_USEC);
	return HRTIMER_RESTART;
}

static struct hrtimer timer;

static int __init handlers_init(void)
{
	if (busy_us >= period_us)
		return -EINVAL;
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 13, 0)
	hrtimer_init(&timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	timer.function = timer_fired;
#else
	hrtimer_setup(&timer, timer_fired, CLOCK_MONOTONIC,
		      HRTIMER_MODE_REL_PINNED_HARD);
#endif
	hrtimer_start(&timer, NSEC_PER_MSEC, HRTIMER_MODE_REL_PINNED_HARD);
	return 0;
}

static void __exit handlers_exit(void)
{
	hrtimer_cancel(&timer);
	irq_work_sync(&interrupt);
}

module_init(handlers_init);
module_exit(handlers_exit);
MODULE_DESCRIPTION("Burns time in interrupt handlers, for tickprof's tests");
MODULE_LICENSE("GPL");
