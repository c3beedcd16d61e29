// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * RISC-V. cycle and instret run by themselves. The other counters belong to the
 * firmware, which programs them when asked through SBI's PMU extension.
 */
#include <linux/perf_event.h>
#include <linux/uaccess.h>
#include <asm/csr.h>
#include <asm/sbi.h>

#include "kernel/arch/counter.h"

#define FIRST_CSR 0xc00
#define CYCLE_COUNTER 0
#define INSTRET_COUNTER 2
#define FIRST_PROGRAMMABLE 3
#define NR_CSRS 32

/* From the SBI specification; older kernels do not define them. */
#define BASE_EXTENSION 0x10
#define BASE_GET_MARCHID 5
#define PMU_EXTENSION 0x504d55
#define PMU_GET_INFO 1
#define PMU_CONFIGURE 2
#define PMU_START 3
#define PMU_STOP 4
#define INFO_CSR(info) ((info)&0xfff)
#define INFO_WIDTH(info) (((info) >> 12 & 0x3f) + 1)
#define INFO_IS_FIRMWARE(info) ((long)(info) < 0)
#define START_WITH_VALUE 1
#define STOP_AND_RELEASE 1
#define EVENT_CYCLES 1
#define EVENT_INSTRUCTIONS 2
#define EVENT_CACHE 0x10000
#define EVENT_RAW 0x20000

/* A CSR's number is part of the instruction. A refused read keeps `failed`. */
#define READ_1(n)                                         \
	case n:                                           \
		asm volatile("1: csrr %0, %2\n"           \
			     "   li %1, 0\n"              \
			     "2:\n" _ASM_EXTABLE(1b, 2b)  \
			     : "+r"(*value), "+r"(failed) \
			     : "i"(FIRST_CSR + (n)));     \
		break;
#define READ_4(n) READ_1(n) READ_1((n) + 1) READ_1((n) + 2) READ_1((n) + 3)
#define READ_16(n) READ_4(n) READ_4((n) + 4) READ_4((n) + 8) READ_4((n) + 12)

static noinline bool read_csr_counter(unsigned int index, unsigned long *value)
{
	unsigned long failed = 1;

	*value = 0;
	switch (index) {
		READ_16(0)
		READ_16(16)
	}
	return !failed;
}

static bool is_readable(unsigned int index)
{
	unsigned long value;

	return read_csr_counter(index, &value);
}

/* Returns the value, or a negative number for any error. */
static long call_pmu(int function, unsigned long counter, unsigned long flags,
		     u64 first, u64 second)
{
#ifdef CONFIG_RISCV_SBI
	struct sbiret result;

	/* A 64-bit argument takes two registers on a 32-bit CPU. */
	if (IS_ENABLED(CONFIG_32BIT) && function == PMU_START)
		second = first >> 32;
	result = sbi_ecall(PMU_EXTENSION, function, counter, 1, flags, first,
			   second, second >> 32);
	return result.error ?: result.value;
#else
	return -1;
#endif
}

static u64 riscv_read(const struct tp_counter_cpu *state)
{
	unsigned long value;

	read_csr_counter(state->counter->access_index, &value);
	return value & tp_counter_mask(state->counter->width);
}

static void riscv_stop(struct tp_counter_cpu *state)
{
	unsigned int number = state->counter->config.number;

	if (number >= FIRST_PROGRAMMABLE)
		call_pmu(PMU_STOP, number, STOP_AND_RELEASE, 0, 0);
}

static int riscv_start(struct tp_counter_cpu *state)
{
	const struct tp_counter *counter = state->counter;
	const struct tickprof_counter *config = &counter->config;
	u64 event = config->code, data = 0;

	if (config->number < FIRST_PROGRAMMABLE)
		return 0;
	if (event & TICKPROF_RISCV_RAW) {
		data = (event & ~TICKPROF_RISCV_RAW) | (u64)config->unit_mask
							       << 8;
		event = EVENT_RAW;
	}
	if (call_pmu(PMU_CONFIGURE, config->number, 0, event, data) !=
	    config->number)
		return -ENOENT;
	if (call_pmu(PMU_START, config->number, START_WITH_VALUE,
		     state->sum.raw & tp_counter_mask(counter->width), 0) < 0 ||
	    !is_readable(counter->access_index)) {
		riscv_stop(state);
		return -ENOENT;
	}
	return 0;
}

static int riscv_open(struct tp_counter *counter,
		      const struct tickprof_counter_info *pmu)
{
	const struct tickprof_counter *config = &counter->config;
	unsigned int index = config->number, width = 64;

	if (config->unit_mask && !(config->code & TICKPROF_RISCV_RAW))
		return -ENOENT;
	if ((index == CYCLE_COUNTER) != (config->code == EVENT_CYCLES) ||
	    (index == INSTRET_COUNTER) != (config->code == EVENT_INSTRUCTIONS))
		return -ENOENT;
	if (index >= FIRST_PROGRAMMABLE) {
		long info = call_pmu(PMU_GET_INFO, index, 0, 0, 0);

		index = INFO_CSR(info) - FIRST_CSR;
		width = INFO_WIDTH(info);
		if (INFO_IS_FIRMWARE(info) || index >= NR_CSRS)
			return -ENOENT;
	}
	counter->width = min_t(unsigned int, width, BITS_PER_LONG);
	counter->wrap_ns = tp_counter_wrap_ns(counter->width, TP_PMU_MAX_HZ);
	counter->access = TICKPROF_ACCESS_RISCV_CSR;
	counter->access_index = index;
	counter->access_bits = BIT(index);
	return 0;
}

static const struct tp_backend riscv_backend = {
	.open = riscv_open,
	.start = riscv_start,
	.stop = riscv_stop,
	.read = riscv_read,
};

static void probe_firmware(struct tickprof_counter_info *info)
{
#ifdef CONFIG_RISCV_SBI
	unsigned int number;

	if (sbi_spec_is_0_1())
		return;
	info->cpu_id =
		(unsigned long)sbi_ecall(BASE_EXTENSION, BASE_GET_MARCHID, 0, 0,
					 0, 0, 0, 0)
			.value;
	if (sbi_probe_extension(PMU_EXTENSION) <= 0)
		return;
	for (number = FIRST_PROGRAMMABLE; number < NR_CSRS; number++)
		if (!INFO_IS_FIRMWARE(call_pmu(PMU_GET_INFO, number, 0, 0, 0)))
			info->counters |= BIT(number);
#endif
}

static const struct tp_backend *riscv_probe(struct tickprof_counter_info *info)
{
	if (is_readable(CYCLE_COUNTER))
		info->fixed_counters |= BIT(CYCLE_COUNTER);
	if (is_readable(INSTRET_COUNTER))
		info->fixed_counters |= BIT(INSTRET_COUNTER);
	info->counters = info->fixed_counters;
	probe_firmware(info);
	if (!info->counters)
		return NULL;
	info->pmu = TICKPROF_PMU_RISCV;
	return &riscv_backend;
}

static unsigned long get_user_access(void)
{
	return csr_read(CSR_SCOUNTEREN);
}

static void set_user_access(unsigned long bits)
{
	csr_write(CSR_SCOUNTEREN, bits);
}

static void describe_for_perf(struct perf_event_attr *attr,
			      const struct tickprof_counter *config)
{
	u32 code = config->code;

	if (code & TICKPROF_RISCV_RAW) {
		attr->config = (code & ~TICKPROF_RISCV_RAW) |
			       (u64)config->unit_mask << 8;
	} else if (code & EVENT_CACHE) {
		/* SBI packs cache, operation and result more tightly. */
		attr->type = PERF_TYPE_HW_CACHE;
		attr->config = (code >> 3 & 0xff) | (code >> 1 & 3) << 8 |
			       (code & 1) << 16;
	} else {
		attr->type = PERF_TYPE_HARDWARE;
		attr->config = code - 1;
	}
}

const struct tp_counter_arch tp_counter_arch = {
	.probe = riscv_probe,
	.get_user_access = get_user_access,
	.set_user_access = set_user_access,
	.describe_for_perf = describe_for_perf,
};
