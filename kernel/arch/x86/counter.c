// SPDX-License-Identifier: GPL-2.0-or-later
/* x86: the time-stamp counter. Its PMU is always perf's. */
#include <linux/timex.h>
#include <asm/cpufeature.h>
#include <asm/msr.h>
#include <asm/tsc.h>

#include "kernel/arch/counter.h"

static u64 tsc_read(const struct tp_counter_cpu *state)
{
	return rdtsc_ordered();
}

static int tsc_open(struct tp_counter *counter,
		    const struct tickprof_counter_info *pmu)
{
	counter->width = 64;
	counter->wrap_ns = tp_counter_wrap_ns(64, pmu->clock_hz);
	counter->access = TICKPROF_ACCESS_X86_TSC;
	return 0;
}

static const struct tp_backend tsc_backend = {
	.open = tsc_open,
	.read = tsc_read,
};

static const struct tp_backend *x86_probe(struct tickprof_counter_info *info)
{
	if (boot_cpu_has(X86_FEATURE_TSC))
		info->clock_hz = tsc_khz * 1000ULL;
	/* perf places the events, and refuses those that do not fit. */
	info->pmu = TICKPROF_PMU_X86;
	info->flags = TICKPROF_PMU_FILTERS;
	info->counters = BIT(TICKPROF_MAX_EVENTS) - 1;
	return NULL;
}

const struct tp_counter_arch tp_counter_arch = {
	.probe = x86_probe,
	.clock = &tsc_backend,
};
