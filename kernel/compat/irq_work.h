/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Having this CPU interrupt itself. */
#ifndef TP_COMPAT_IRQ_WORK_H
#define TP_COMPAT_IRQ_WORK_H

#include <linux/cpumask.h>
#include <linux/irq_work.h>

/* On PREEMPT_RT, other work is left to a thread. */
static inline void tp_init_hard_irq_work(struct irq_work *work,
					 void (*function)(struct irq_work *))
{
#ifdef IRQ_WORK_INIT_HARD
	*work = IRQ_WORK_INIT_HARD(function);
#else
	init_irq_work(work, function);
#endif
}

/* Whether work runs as soon as interrupts are on, and not at the next tick. */
static inline bool tp_irq_work_is_prompt(void)
{
#ifdef CONFIG_ARM
	/* Its own answer needs smp_on_up, which is not exported. */
	return num_possible_cpus() > 1;
#else
	return arch_irq_work_has_interrupt();
#endif
}

#endif
