/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the kernel itself has counted of the CPU that we are running on. */
#ifndef TP_ACCOUNTS_H
#define TP_ACCOUNTS_H

#include <linux/hardirq.h>
#include <linux/kernel_stat.h>

#include "kernel/compat/compat.h"

/* The hard interrupts that this CPU has taken. The count wraps. */
static inline u32 tp_interrupt_count(void)
{
	u32 count = kstat_this_cpu->irqs_sum;
#ifdef CONFIG_X86
	/* x86 counts its timer and its calls between CPUs apart. */
	const unsigned int *vectors = (const void *)this_cpu_ptr(&irq_stat);
	unsigned int i;

	for (i = 0; i < sizeof(irq_cpustat_t) / sizeof(*vectors); i++)
		count += vectors[i];
#endif
	return count;
}

/*
 * Divides the time between two readings into idle and awake.
 */
struct tp_idle_meter {
	u64 read_at;
	u64 idle_ns;
};

struct tp_idle_reading {
	bool known; /* if not, all of the time counts as awake */
	u64 idle_ns;
	u64 awake_ns;
};

/* The time since the meter was last read. Call it with interrupts off. */
struct tp_idle_reading tp_idle_meter_read(struct tp_idle_meter *meter, u64 now);

#endif
