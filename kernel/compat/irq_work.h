/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Having this CPU interrupt itself. */
#ifndef TP_COMPAT_IRQ_WORK_H
#define TP_COMPAT_IRQ_WORK_H

#include <asm/irq_regs.h>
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

#if defined(CONFIG_X86_64) && (defined(CONFIG_UNWINDER_ORC) || \
			       defined(CONFIG_UNWINDER_FRAME_POINTER))

#include <asm/unwind.h>

/* x86's handler does not publish them, so look up the stack. */
static inline struct pt_regs *tp_irq_work_regs(void)
{
	struct unwind_state state;

	for (unwind_start(&state, current, NULL, NULL); !unwind_done(&state);
	     unwind_next_frame(&state)) {
		bool partial = false;
		struct pt_regs *regs = unwind_get_entry_regs(&state, &partial);

		if (regs)
			return partial ? NULL : regs;
	}
	return NULL;
}

#else

/* For work in a hard interrupt: the registers that it interrupted, or NULL. */
#define tp_irq_work_regs() get_irq_regs()

#endif
#endif
