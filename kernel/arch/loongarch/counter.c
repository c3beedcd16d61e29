// SPDX-License-Identifier: GPL-2.0-or-later
/* LoongArch: the stable timer, and up to four performance counters. */
#include <linux/bitfield.h>
#include <linux/timex.h>
#include <asm/loongarch.h>
#include <asm/time.h>

#include "kernel/arch/numbered_counters.h"

#define EVENT_CYCLES 0
#define EVENT_INSTRUCTIONS 1

#define SET(reg, value) csr_write64(value, reg)

TP_NUMBERED_REGISTERS(u64, control, LOONGARCH_CSR_PERFCTRL, csr_read64, SET)
TP_NUMBERED_REGISTERS(u64, count, LOONGARCH_CSR_PERFCNTR, csr_read64, SET)

static u64 pmu_read(const struct tp_counter_cpu *state)
{
	const struct tp_counter *counter = state->counter;

	return read_count(counter->config.number) &
	       tp_counter_mask(counter->width);
}

static int pmu_start(struct tp_counter_cpu *state)
{
	const struct tickprof_counter *config = &state->counter->config;
	u32 control = config->code;

	if (!(config->flags & TICKPROF_COUNTER_NO_USER))
		control |= CSR_PERFCTRL_PLV3;
	if (!(config->flags & TICKPROF_COUNTER_NO_KERNEL))
		control |= CSR_PERFCTRL_PLV0;
	state->found_control = read_control(config->number);
	state->found_value = read_count(config->number);
	/* The interrupt enable goes off before the top bit can come on. */
	write_control(config->number, control);
	write_count(config->number, state->sum.raw);
	return 0;
}

static void pmu_stop(struct tp_counter_cpu *state)
{
	unsigned int number = state->counter->config.number;

	write_control(number, 0);
	write_count(number, state->found_value);
	write_control(number, state->found_control);
}

static int pmu_open(struct tp_counter *counter,
		    const struct tickprof_counter_info *pmu)
{
	unsigned int width =
		FIELD_GET(CPUCFG6_PMBITS, read_cpucfg(LOONGARCH_CPUCFG6)) + 1;

	return tp_numbered_counter_open(counter, CSR_PERFCTRL_EVENT, width);
}

static const struct tp_backend pmu_backend = {
	.nr_steady_codes = 2,
	.steady_codes = { EVENT_CYCLES, EVENT_INSTRUCTIONS },
	.open = pmu_open,
	.start = pmu_start,
	.stop = pmu_stop,
	.read = pmu_read,
};

static u64 clock_read(const struct tp_counter_cpu *state)
{
	return get_cycles();
}

static const struct tp_backend clock_backend = {
	.open = tp_word_clock_open,
	.read = clock_read,
};

static const struct tp_backend *
loongarch_probe(struct tickprof_counter_info *info)
{
	u32 features = read_cpucfg(LOONGARCH_CPUCFG6);
	unsigned int count = FIELD_GET(CPUCFG6_PMNUM, features) + 1;

	info->cpu_id = read_cpucfg(LOONGARCH_CPUCFG0);
	info->clock_hz = const_clock_freq;
	if (!(features & CPUCFG6_PMP))
		return NULL;
	info->pmu = TICKPROF_PMU_LOONGARCH;
	info->flags = TICKPROF_PMU_FILTERS;
	info->counters =
		BIT(min_t(unsigned int, count, TP_MAX_NUMBERED_COUNTERS)) - 1;
	return &pmu_backend;
}

const struct tp_counter_arch tp_counter_arch = {
	.probe = loongarch_probe,
	.clock = &clock_backend,
};
