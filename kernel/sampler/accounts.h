/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the kernel itself has counted of the CPU that we are running on. */
#ifndef TP_ACCOUNTS_H
#define TP_ACCOUNTS_H

#include <linux/hardirq.h>
#include <linux/kernel_stat.h>
#include <linux/tick.h>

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

#define TP_IDLE_TIME_UNKNOWN U64_MAX

/*
 * How long this CPU has been idle since boot, to the microsecond and without
 * the interrupt handlers that ran meanwhile. Only a kernel that stops its tick
 * keeps that account, and the newest do not; others give TP_IDLE_TIME_UNKNOWN.
 */
static inline u64 tp_idle_time_ns(void)
{
	int cpu = smp_processor_id();
	u64 idle_us = get_cpu_idle_time_us(cpu, NULL);

	if (!TP_IDLE_TIME_IS_EXACT || idle_us == U64_MAX)
		return TP_IDLE_TIME_UNKNOWN;
	return (idle_us + get_cpu_iowait_time_us(cpu, NULL)) * NSEC_PER_USEC;
}

/*
 * Divides the time between two calls of tp_idle_time_ns() into idle and awake.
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
static inline struct tp_idle_reading
tp_idle_meter_read(struct tp_idle_meter *meter, u64 now)
{
	u64 total = tp_idle_time_ns();
	u64 elapsed = now - meter->read_at;
	struct tp_idle_reading reading = {
		.known = total != TP_IDLE_TIME_UNKNOWN &&
			 meter->idle_ns != TP_IDLE_TIME_UNKNOWN,
	};

	/* The account can step back when a wait for I/O ends. */
	if (reading.known && total > meter->idle_ns)
		reading.idle_ns = min(total - meter->idle_ns, elapsed);
	reading.awake_ns = elapsed - reading.idle_ns;
	meter->read_at = now;
	meter->idle_ns = total;
	return reading;
}

#endif
