// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Where perf's driver owns the PMU it resets it at will, so we ask perf for a
 * pinned counter on each CPU. That needs no overflow interrupt either.
 */
#include <linux/perf_event.h>

#include "kernel/counter/backend.h"

#define MIPS_ODD_COUNTER 0x400
#define MIPS_PERF_ODD_COUNTER 0x80
#define SBI_CACHE_EVENT 0x10000

static void describe_riscv(struct perf_event_attr *attr,
			   const struct tickprof_counter *config)
{
	u32 code = config->code;

	if (code & TICKPROF_RISCV_RAW) {
		attr->config = (code & ~TICKPROF_RISCV_RAW) |
			       (u64)config->unit_mask << 8;
	} else if (code & SBI_CACHE_EVENT) {
		/* SBI packs cache, operation and result more tightly. */
		attr->type = PERF_TYPE_HW_CACHE;
		attr->config = (code >> 3 & 0xff) | (code >> 1 & 3) << 8 |
			       (code & 1) << 16;
	} else {
		attr->type = PERF_TYPE_HARDWARE;
		attr->config = code - 1;
	}
}

static void describe(struct perf_event_attr *attr,
		     const struct tickprof_counter *config)
{
	attr->size = sizeof(*attr);
	attr->pinned = true;
	attr->exclude_kernel = !!(config->flags & TICKPROF_COUNTER_NO_KERNEL);
	attr->exclude_user = !!(config->flags & TICKPROF_COUNTER_NO_USER);
	attr->type = PERF_TYPE_RAW;
	if (config->flags & TICKPROF_COUNTER_CYCLES) {
		attr->type = PERF_TYPE_HARDWARE;
		attr->config = PERF_COUNT_HW_CPU_CYCLES;
	} else if (config->flags & TICKPROF_COUNTER_INSTRUCTIONS) {
		attr->type = PERF_TYPE_HARDWARE;
		attr->config = PERF_COUNT_HW_INSTRUCTIONS;
	} else if (IS_ENABLED(CONFIG_RISCV)) {
		describe_riscv(attr, config);
	} else if (IS_ENABLED(CONFIG_MIPS) &&
		   (config->code & MIPS_ODD_COUNTER)) {
		attr->config = (config->code & ~MIPS_ODD_COUNTER) |
			       MIPS_PERF_ODD_COUNTER;
	} else {
		attr->config = config->code | (u64)config->unit_mask << 8;
	}
}

static int perf_open(struct tp_counter *counter,
		     const struct tickprof_counter_info *pmu)
{
	counter->width = 64;
	/* With no interrupt, perf's own sum is right only if it is read. */
	counter->wrap_ns = tp_counter_wrap_ns(32, TP_PMU_MAX_HZ);
	return 0;
}

static int perf_attach(struct tp_counter_cpu *state, unsigned int cpu)
{
	struct perf_event_attr attr = { 0 };
	struct perf_event *event;

	describe(&attr, &state->counter->config);
	event = perf_event_create_kernel_counter(&attr, cpu, NULL, NULL, NULL);
	if (IS_ERR(event))
		return PTR_ERR(event) == -ENOMEM ? -ENOMEM : -ENOENT;
	if (READ_ONCE(event->state) != PERF_EVENT_STATE_ACTIVE) {
		perf_event_release_kernel(event);
		return -EBUSY;
	}
	state->handle = event;
	return 0;
}

static void perf_detach(struct tp_counter_cpu *state)
{
	perf_event_release_kernel(state->handle);
}

/* perf_event_read_local() would do, but is not exported. */
static u64 perf_read(const struct tp_counter_cpu *state)
{
	struct perf_event *event = state->handle;

	if (READ_ONCE(event->oncpu) == smp_processor_id())
		event->pmu->read(event);
	return local64_read(&event->count);
}

static const struct tp_backend perf_backend = {
	.survives_idle = true,
	.open = perf_open,
	.attach = perf_attach,
	.detach = perf_detach,
	.read = perf_read,
};

const struct tp_backend *tp_perf_probe(void)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.disabled = true,
	};
	struct perf_event *event = perf_event_create_kernel_counter(
		&attr, cpumask_first(cpu_online_mask), NULL, NULL, NULL);

	/* Only ENOENT says that no driver claims hardware events. */
	if (IS_ERR(event))
		return PTR_ERR(event) == -ENOENT ? NULL : &perf_backend;
	perf_event_release_kernel(event);
	return &perf_backend;
}
