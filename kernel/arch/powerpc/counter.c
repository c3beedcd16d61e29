// SPDX-License-Identifier: GPL-2.0-or-later
/* PowerPC: the time base, and the four counters of the e500 family. */
#include <linux/of.h>
#include <linux/timex.h>
#include <asm/reg.h>
#include <asm/time.h>

#include "kernel/arch/numbered_counters.h"

#if defined(CONFIG_FSL_EMB_PERFMON) && defined(CONFIG_BOOKE)

#define EVENT_CYCLES 1
#define EVENT_INSTRUCTIONS 2

#define SET(reg, value)            \
	do {                       \
		mtpmr(reg, value); \
		isync();           \
	} while (0)

TP_NUMBERED_REGISTERS(u32, control, PMRN_PMLCA, mfpmr, SET)
TP_NUMBERED_REGISTERS(u32, count, PMRN_PMC, mfpmr, SET)

static u64 pmu_read(const struct tp_counter_cpu *state)
{
	return read_count(state->counter->config.number);
}

static int pmu_start(struct tp_counter_cpu *state)
{
	const struct tickprof_counter *config = &state->counter->config;
	u32 control = config->code << PMLCA_EVENT_SHIFT;

	if (config->flags & TICKPROF_COUNTER_NO_USER)
		control |= PMLCA_FCU;
	if (config->flags & TICKPROF_COUNTER_NO_KERNEL)
		control |= PMLCA_FCS;
	state->found_control = read_control(config->number);
	state->found_value = read_count(config->number);
	/* The overflow condition goes off before the top bit can come on. */
	write_control(config->number, control);
	write_count(config->number, state->sum.raw);
	/* Firmware may have frozen them all. Each has a freeze of its own. */
	mtpmr(PMRN_PMGC0, mfpmr(PMRN_PMGC0) & ~PMGC0_FAC);
	isync();
	return 0;
}

static void pmu_stop(struct tp_counter_cpu *state)
{
	unsigned int number = state->counter->config.number;

	write_control(number, PMLCA_FC);
	write_count(number, state->found_value);
	write_control(number, state->found_control);
}

static bool is_e500v1_or_v2(u32 pvr)
{
	return PVR_VER(pvr) == PVR_VER_E500V1 || PVR_VER(pvr) == PVR_VER_E500V2;
}

static int pmu_open(struct tp_counter *counter,
		    const struct tickprof_counter_info *pmu)
{
	u32 max_code = is_e500v1_or_v2(pmu->cpu_id) ? 0x7f : 0xff;

	return tp_numbered_counter_open(counter, max_code, 32);
}

static const struct tp_backend pmu_backend = {
	.nr_steady_codes = 2,
	.steady_codes = { EVENT_CYCLES, EVENT_INSTRUCTIONS },
	.open = pmu_open,
	.start = pmu_start,
	.stop = pmu_stop,
	.read = pmu_read,
};

/*
 * QEMU and KVM claim to be an e500 but lack its counters, and the kernel does
 * not survive reading a register that is absent. Real chips' device trees
 * describe the cache beyond the core, and theirs do not.
 */
static bool is_real_core(void)
{
	struct device_node *cpu = of_get_cpu_node(smp_processor_id(), NULL);
	bool has_cache = of_find_property(cpu, "next-level-cache", NULL);

	of_node_put(cpu);
	return has_cache;
}

static const struct tp_backend *probe_pmu(struct tickprof_counter_info *info)
{
	if (!is_real_core())
		return NULL;
	info->pmu = TICKPROF_PMU_E500;
	info->flags = TICKPROF_PMU_FILTERS;
	info->counters = BIT(TP_MAX_NUMBERED_COUNTERS) - 1;
	return &pmu_backend;
}

#else

static const struct tp_backend *probe_pmu(struct tickprof_counter_info *info)
{
	return NULL;
}

#endif

static u64 clock_read(const struct tp_counter_cpu *state)
{
	return get_cycles();
}

static const struct tp_backend clock_backend = {
	.open = tp_word_clock_open,
	.read = clock_read,
};

static const struct tp_backend *
powerpc_probe(struct tickprof_counter_info *info)
{
	info->cpu_id = mfspr(SPRN_PVR);
	info->clock_hz = tb_ticks_per_sec;
	return probe_pmu(info);
}

const struct tp_counter_arch tp_counter_arch = {
	.probe = powerpc_probe,
	.clock = &clock_backend,
};
