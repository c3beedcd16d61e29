// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The ARM11's PMU: two event counters and a cycle counter, under one control
 * register that starts and stops them together.
 */
#include <linux/percpu.h>

#include "kernel/arch/arm/counter_armv6.h"

#define CONTROL_ENABLE BIT(0)
#define CONTROL_CYCLE_DIVIDER BIT(3)
#define CONTROL_INTERRUPTS GENMASK(6, 4)
#define CONTROL_OVERFLOWS GENMASK(10, 8) /* writing 1 clears one */
#define EVENT_SHIFT(number) ((number) ? 12 : 20)
#define EVENT_MASK 0xffU
#define CYCLE_COUNTER 2
#define CYCLES_CODE 0xff
#define INSTRUCTIONS_CODE 0x07

#define READ_REGISTER(op2, value) \
	asm volatile("mrc p15, 0, %0, c15, c12, " #op2 : "=r"(value))
#define WRITE_REGISTER(op2, value) \
	asm volatile("mcr p15, 0, %0, c15, c12, " #op2 : : "r"(value))

struct shared_state {
	unsigned int users;
	u32 found_control;
};

static DEFINE_PER_CPU(struct shared_state, shared_states);

static u64 armv6_read(const struct tp_counter_cpu *state)
{
	unsigned int number = state->counter->config.number;
	u32 value;

	if (number == CYCLE_COUNTER)
		READ_REGISTER(1, value);
	else if (number == 0)
		READ_REGISTER(2, value);
	else
		READ_REGISTER(3, value);
	return value;
}

static void write_count(const struct tp_counter_cpu *state, u32 value)
{
	unsigned int number = state->counter->config.number;

	if (number == CYCLE_COUNTER)
		WRITE_REGISTER(1, value);
	else if (number == 0)
		WRITE_REGISTER(2, value);
	else
		WRITE_REGISTER(3, value);
}

static int armv6_start(struct tp_counter_cpu *state)
{
	struct shared_state *shared = this_cpu_ptr(&shared_states);
	const struct tickprof_counter *config = &state->counter->config;
	u32 control;

	READ_REGISTER(0, control);
	if (!shared->users++)
		shared->found_control = control;
	control &= ~(CONTROL_CYCLE_DIVIDER | CONTROL_INTERRUPTS);
	if (config->number != CYCLE_COUNTER) {
		control &= ~(EVENT_MASK << EVENT_SHIFT(config->number));
		control |= config->code << EVENT_SHIFT(config->number);
	}
	state->found_value = armv6_read(state);
	WRITE_REGISTER(0, control | (u32)CONTROL_ENABLE);
	write_count(state, state->sum.raw);
	return 0;
}

static void armv6_stop(struct tp_counter_cpu *state)
{
	struct shared_state *shared = this_cpu_ptr(&shared_states);

	if (!--shared->users)
		WRITE_REGISTER(0,
			       shared->found_control | (u32)CONTROL_OVERFLOWS);
	write_count(state, state->found_value);
}

static int armv6_open(struct tp_counter *counter,
		      const struct tickprof_counter_info *pmu)
{
	const struct tickprof_counter *config = &counter->config;

	if (config->unit_mask || config->code > EVENT_MASK ||
	    (config->number == CYCLE_COUNTER && config->code != CYCLES_CODE))
		return -ENOENT;
	counter->width = 32;
	counter->wrap_ns = tp_counter_wrap_ns(32, TP_PMU_MAX_HZ);
	return 0;
}

const struct tp_backend tp_armv6_backend = {
	.nr_steady_codes = 1,
	.steady_codes = { INSTRUCTIONS_CODE },
	.open = armv6_open,
	.start = armv6_start,
	.stop = armv6_stop,
	.read = armv6_read,
};
