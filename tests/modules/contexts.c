// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Known shares of time in contexts that user space cannot reach. Writing a
 * number of rounds to a parameter runs them, each period_us long:
 *
 *   tasklet      30% in a tasklet, and the rest asleep
 *   irqs_off     10% with interrupts off, and the rest spinning with them on
 *   handler      20% in the handler of an interrupt, and the rest spinning
 *   mmap_locked  holding the caller's mmap lock, from first round to last
 */
#include <linux/hrtimer.h>
#include <linux/interrupt.h>
#include <linux/irq_work.h>
#include <linux/mm.h>
#include <linux/sched/signal.h>

#include "burn.h"

static unsigned int period_us = 10000;
module_param(period_us, uint, 0600);

static void sleep_until(ktime_t end)
{
	set_current_state(TASK_UNINTERRUPTIBLE);
	schedule_hrtimeout(&end, HRTIMER_MODE_ABS);
}

static DISTINCT void busy_tasklet(struct tasklet_struct *unused)
{
	burn_us(period_us / 10 * 3);
}

static DECLARE_TASKLET(tasklet, busy_tasklet);

static void tasklet_round(ktime_t end)
{
	local_bh_disable();
	tasklet_schedule(&tasklet);
	local_bh_enable();
	sleep_until(end);
}

static DISTINCT void turns_interrupts_on(void)
{
	local_irq_disable();
	burn_us(period_us / 10);
	local_irq_enable();
	/* The interrupt may take a few instructions to arrive. */
	burn_us(1);
}

static DISTINCT void spin_until(ktime_t end)
{
	burn_us(max_t(s64, ktime_us_delta(end, ktime_get()), 0));
	cond_resched();
}

static void irqs_off_round(ktime_t end)
{
	turns_interrupts_on();
	spin_until(end);
}

static void busy_handler(struct irq_work *unused)
{
	burn_us(period_us / 5);
}

/* Otherwise PREEMPT_RT would give it to a thread. */
#ifdef IRQ_WORK_INIT_HARD
static struct irq_work interrupt = IRQ_WORK_INIT_HARD(busy_handler);
#else
static DEFINE_IRQ_WORK(interrupt, busy_handler);
#endif

static void handler_round(ktime_t end)
{
	irq_work_queue(&interrupt);
	spin_until(end);
}

static DISTINCT void mmap_locked_round(ktime_t end)
{
	burn_us(period_us / 10);
	sleep_until(end);
}

static int run_rounds(const char *text, const struct kernel_param *parameter)
{
	void (*round)(ktime_t) = parameter->arg;
	ktime_t end = ktime_get();
	unsigned int rounds;
	int error = kstrtouint(text, 10, &rounds);

	while (!error && rounds-- && !signal_pending(current)) {
		end = ktime_add_us(end, period_us);
		round(end);
	}
	return error;
}

static int run_locked(const char *text, const struct kernel_param *parameter)
{
	int error;

	mmap_write_lock(current->mm);
	error = run_rounds(text, parameter);
	mmap_write_unlock(current->mm);
	return error;
}

static const struct kernel_param_ops rounds_ops = { .set = run_rounds };
static const struct kernel_param_ops locked_ops = { .set = run_locked };
module_param_cb(tasklet, &rounds_ops, tasklet_round, 0200);
module_param_cb(irqs_off, &rounds_ops, irqs_off_round, 0200);
module_param_cb(handler, &rounds_ops, handler_round, 0200);
module_param_cb(mmap_locked, &locked_ops, mmap_locked_round, 0200);

static void __exit contexts_exit(void)
{
	tasklet_kill(&tasklet);
	irq_work_sync(&interrupt);
}

module_exit(contexts_exit);
MODULE_DESCRIPTION("Burns time in known contexts, for tickprof's tests");
MODULE_LICENSE("GPL");
