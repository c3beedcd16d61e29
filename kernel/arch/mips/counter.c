// SPDX-License-Identifier: GPL-2.0-or-later
/* MIPS: CP0's Count, and up to four performance counters. */
#include <linux/perf_event.h>
#include <linux/smp.h>
#include <asm/cpu-features.h>
#include <asm/hazards.h>
#include <asm/mipsmtregs.h>
#include <asm/mipsregs.h>

#include "kernel/arch/numbered_counters.h"
#include "kernel/compat/mips_count.h"

#define MAX_CODE 0x7ff
#define CYCLES_CODE 0
/* How our tables, and perf, mark the codes that only odd counters have. */
#define ODD_CODE 0x400
#define PERF_ODD_CODE 0x80

/* From the architecture's manuals; older kernels do not define them. */
#define CONTROL_EXCEPTION BIT(0)
#define CONTROL_KERNEL BIT(1)
#define CONTROL_SUPERVISOR BIT(2)
#define CONTROL_USER BIT(3)
#define CONTROL_EVENT(code) (((code)&0x3ff) << 5)
#define CONTROL_ONLY_VPE(vpe) (BIT(20) | (vpe) << 16)
#define CONTROL_ANOTHER_FOLLOWS BIT(31)
#define CONFIG7_COUNTERS_PER_THREAD BIT(19)

#define GET(reg) read_c0_##reg()
#define SET(reg, value) write_c0_##reg(value)

TP_NUMBERED_REGISTERS(u32, control, perfctrl, GET, SET)
TP_NUMBERED_REGISTERS(u32, count, perfcntr, GET, SET)

/* Whether this CPU is one of several VPEs of a core, as on a 34K or a 1004K. */
static bool is_vpe(void)
{
	return IS_ENABLED(CONFIG_MIPS_MT_SMP) && cpu_has_mipsmt;
}

static unsigned int this_vpe(void)
{
	return read_c0_tcbind() & TCBIND_CURVPE;
}

/* How many VPEs see the same counters as this one. */
static unsigned int nr_sharers(void)
{
#ifdef CONFIG_MIPS_MT_SMP
	if (is_vpe() && !(read_c0_config7() & CONFIG7_COUNTERS_PER_THREAD))
		return smp_num_siblings;
#endif
	return 1;
}

/* VPEs divide shared counters in pairs: odd and even ones differ in events. */
static unsigned int nr_own_counters(void)
{
	unsigned int count = 1, sharers = nr_sharers();

	while (count < TP_MAX_NUMBERED_COUNTERS &&
	       (read_control(count - 1) & CONTROL_ANOTHER_FOLLOWS))
		count++;
	return sharers > 1 ? round_down(count / sharers, 2) : count;
}

static unsigned int register_of(const struct tp_counter_cpu *state)
{
	unsigned int number = state->counter->config.number;

	return nr_sharers() > 1 ? number + 2 * this_vpe() : number;
}

static u64 pmu_read(const struct tp_counter_cpu *state)
{
	return read_count(register_of(state));
}

static int pmu_start(struct tp_counter_cpu *state)
{
	const struct tickprof_counter *config = &state->counter->config;
	unsigned int number = register_of(state);
	u32 control = CONTROL_EVENT(config->code);

	if (!(config->flags & TICKPROF_COUNTER_NO_USER))
		control |= CONTROL_USER;
	if (!(config->flags & TICKPROF_COUNTER_NO_KERNEL))
		control |=
			CONTROL_KERNEL | CONTROL_SUPERVISOR | CONTROL_EXCEPTION;
	/* Otherwise each VPE would count the events of all. */
	if (is_vpe())
		control |= CONTROL_ONLY_VPE(this_vpe());
	state->found_control = read_control(number);
	state->found_value = read_count(number);
	/* The interrupt enable goes off before the top bit can come on. */
	write_control(number, control);
	write_count(number, state->sum.raw);
	back_to_back_c0_hazard();
	return 0;
}

static void pmu_stop(struct tp_counter_cpu *state)
{
	unsigned int number = register_of(state);

	write_control(number, 0);
	write_count(number, state->found_value);
	write_control(number, state->found_control);
}

static int pmu_open(struct tp_counter *counter,
		    const struct tickprof_counter_info *pmu)
{
	return tp_numbered_counter_open(counter, MAX_CODE, 32);
}

static const struct tp_backend pmu_backend = {
	.nr_steady_codes = 1,
	.steady_codes = { CYCLES_CODE },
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
	unsigned int count;

	info->cpu_id = read_c0_prid();
	if (cpu_has_counter)
		info->clock_hz = tp_mips_count_hz();
	count = cpu_has_perf ? nr_own_counters() : 0;
	if (!count)
		return NULL;
	info->pmu = TICKPROF_PMU_MIPS;
	info->flags = TICKPROF_PMU_FILTERS;
	info->counters = BIT(count) - 1;
	return &pmu_backend;
}

static void describe_for_perf(struct perf_event_attr *attr,
			      const struct tickprof_counter *config)
{
	if (config->code & ODD_CODE)
		attr->config = (config->code & ~ODD_CODE) | PERF_ODD_CODE;
}

const struct tp_counter_arch tp_counter_arch = {
	.probe = mips_probe,
	.clock = &clock_backend,
	.describe_for_perf =
		IS_ENABLED(CONFIG_PERF_EVENTS) ? describe_for_perf : NULL,
};
