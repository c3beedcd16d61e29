// SPDX-License-Identifier: GPL-2.0-or-later
#include <linux/tick.h>

#include "kernel/sampler/accounts.h"

#define TP_IDLE_TIME_UNKNOWN U64_MAX

/*
 * How long this CPU has been idle since boot, to the microsecond and without
 * the interrupt handlers that ran meanwhile. Only a kernel that stops its tick
 * keeps that account, and the newest do not; others give TP_IDLE_TIME_UNKNOWN.
 */
static u64 idle_time_ns(void)
{
	int cpu = smp_processor_id();
	u64 idle_us = get_cpu_idle_time_us(cpu, NULL);

	if (!TP_IDLE_TIME_IS_EXACT || idle_us == U64_MAX)
		return TP_IDLE_TIME_UNKNOWN;
	return (idle_us + get_cpu_iowait_time_us(cpu, NULL)) * NSEC_PER_USEC;
}

struct tp_idle_reading tp_idle_meter_read(struct tp_idle_meter *meter, u64 now)
{
	u64 total = idle_time_ns();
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
