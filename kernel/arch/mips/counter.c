// SPDX-License-Identifier: GPL-2.0-or-later
/* MIPS: CP0's Count, and up to four performance counters. */
#include <asm/cpu-features.h>
#include <asm/hazards.h>
#include <asm/mipsregs.h>
#include <asm/time.h>

#include "kernel/counter/backend.h"

#define MAX_COUNTERS 4
/* Tables add 0x400 to the codes that only odd-numbered counters have. */
#define MAX_CODE 0x7ff

/* A register's number is part of the instruction. */
#define ACCESSORS(name, reg)                                     \
	static u32 read_##name(unsigned int number)              \
	{                                                        \
		switch (number) {                                \
		case 0:                                          \
			return read_c0_##reg##0();               \
		case 1:                                          \
			return read_c0_##reg##1();               \
		case 2:                                          \
			return read_c0_##reg##2();               \
		default:                                         \
			return read_c0_##reg##3();               \
		}                                                \
	}                                                        \
	static void write_##name(unsigned int number, u32 value) \
	{                                                        \
		switch (number) {                                \
		case 0:                                          \
			write_c0_##reg##0(value);                \
			break;                                   \
		case 1:                                          \
			write_c0_##reg##1(value);                \
			break;                                   \
		case 2:                                          \
			write_c0_##reg##2(value);                \
			break;                                   \
		default:                                         \
			write_c0_##reg##3(value);                \
		}                                                \
	}

ACCESSORS(control, perfctrl)
ACCESSORS(count, perfcntr)

static u64 pmu_read(const struct tp_counter_cpu *state)
{
	return read_count(state->counter->config.number);
}

static int pmu_start(struct tp_counter_cpu *state)
{
	const struct tickprof_counter *config = &state->counter->config;
	u32 control =
		config->code << MIPS_PERFCTRL_EVENT_S & MIPS_PERFCTRL_EVENT;

	if (!(config->flags & TICKPROF_COUNTER_NO_USER))
		control |= MIPS_PERFCTRL_U;
	if (!(config->flags & TICKPROF_COUNTER_NO_KERNEL))
		control |=
			MIPS_PERFCTRL_K | MIPS_PERFCTRL_S | MIPS_PERFCTRL_EXL;
	state->found_control = read_control(config->number);
	state->found_value = read_count(config->number);
	/* The interrupt enable goes off before the top bit can come on. */
	write_control(config->number, control);
	write_count(config->number, state->sum.raw);
	back_to_back_c0_hazard();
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
	if (counter->config.unit_mask || counter->config.code > MAX_CODE)
		return -ENOENT;
	counter->width = 32;
	counter->wrap_ns = tp_counter_wrap_ns(32, TP_PMU_MAX_HZ);
	return 0;
}

static const struct tp_backend pmu_backend = {
	.open = pmu_open,
	.start = pmu_start,
	.stop = pmu_stop,
	.read = pmu_read,
};

/* Count drives the kernel's timer, so it is never written. */
static u64 clock_read(const struct tp_counter_cpu *state)
{
	return (u32)read_c0_count();
}

static int clock_open(struct tp_counter *counter,
		      const struct tickprof_counter_info *pmu)
{
	counter->width = 32;
	counter->wrap_ns = tp_counter_wrap_ns(32, pmu->clock_hz);
	/* From release 2 on, the kernel lets every program read it. */
	if (cpu_has_mips_r2_r6)
		counter->access = TICKPROF_ACCESS_MIPS_COUNT;
	return 0;
}

static const struct tp_backend clock_backend = {
	.open = clock_open,
	.read = clock_read,
};

static const struct tp_backend *mips_probe(struct tickprof_counter_info *info)
{
	unsigned int count = 1;

	info->cpu_id = read_c0_prid();
	if (cpu_has_counter)
		info->clock_hz = mips_hpt_frequency;
	if (!cpu_has_perf)
		return NULL;
	while (count < MAX_COUNTERS &&
	       (read_control(count - 1) & MIPS_PERFCTRL_M))
		count++;
	info->pmu = TICKPROF_PMU_MIPS;
	info->flags = TICKPROF_PMU_FILTERS;
	info->counters = BIT(count) - 1;
	return &pmu_backend;
}

const struct tp_counter_arch tp_counter_arch = {
	.probe = mips_probe,
	.clock = &clock_backend,
};
