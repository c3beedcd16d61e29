// SPDX-License-Identifier: GPL-2.0-or-later
/* Finds what the CPUs can count. Where they differ, offers what all have. */
#include <linux/smp.h>

#include "kernel/counter/private.h"

/* The maker and the part, without the revision. */
#define ARM_KIND_BITS 0xff00fff0

void tp_pmu_probe_here(void *data)
{
	struct tp_pmu *pmu = data;

	memset(pmu, 0, sizeof(*pmu));
	pmu->backend = tp_counter_arch.probe(&pmu->info);
}

void tp_pmu_probe(struct tp_pmu *pmu)
{
	struct tickprof_counter_info *info = &pmu->info;
	u32 flags_of_any = 0;
	unsigned int cpu;

	smp_call_function_single(cpumask_first(cpu_online_mask),
				 tp_pmu_probe_here, pmu, true);
	for_each_online_cpu(cpu) {
		enum tp_perf_claim claim = tp_perf_claim_on(cpu);
		struct tp_pmu other;

		smp_call_function_single(cpu, tp_pmu_probe_here, &other, true);
		if (other.backend != pmu->backend)
			pmu->backend = NULL;
		info->flags &= other.info.flags;
		info->counters &= other.info.counters;
		info->common_events &= other.info.common_events;
		if ((IS_ENABLED(CONFIG_ARM) || IS_ENABLED(CONFIG_ARM64)) &&
		    (info->cpu_id ^ other.info.cpu_id) & ARM_KIND_BITS)
			flags_of_any |= TICKPROF_PMU_MIXED;
		if (claim != TP_PERF_NO_CLAIM)
			flags_of_any |= TICKPROF_PMU_THROUGH_PERF;
		if (claim == TP_PERF_CLAIM_UNFILTERED)
			info->flags &= ~TICKPROF_PMU_FILTERS;
	}
	info->flags |= flags_of_any;
	if (info->pmu == TICKPROF_PMU_NONE ||
	    (!pmu->backend && !(info->flags & TICKPROF_PMU_THROUGH_PERF))) {
		info->pmu = TICKPROF_PMU_NONE;
		info->flags = 0;
		info->counters = 0;
		info->fixed_counters = 0;
	}
}
