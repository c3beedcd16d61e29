// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Where perf's driver owns the PMU it resets it at will, so we ask perf for a
 * pinned counter. That needs no overflow interrupt either. Ownership goes by
 * CPU: where all CPUs share one interrupt, as on the i.MX6, the driver takes
 * only the first.
 */
#include <linux/perf_event.h>

#include "kernel/counter/private.h"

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
	} else {
		attr->config = config->code | (u64)config->unit_mask << 8;
		if (tp_counter_arch.describe_for_perf)
			tp_counter_arch.describe_for_perf(attr, config);
	}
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

const struct tp_backend tp_perf_backend = {
	.survives_idle = true,
	.attach = perf_attach,
	.detach = perf_detach,
	.read = perf_read,
};

enum tp_perf_claim tp_perf_claim_on(unsigned int cpu)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.disabled = true,
		.exclude_kernel = true,
	};
	struct perf_event *event =
		perf_event_create_kernel_counter(&attr, cpu, NULL, NULL, NULL);

	if (!IS_ERR(event))
		perf_event_release_kernel(event);
	/* Only ENOENT says that no driver takes this CPU's hardware events. */
	if (event == ERR_PTR(-ENOENT))
		return TP_PERF_NO_CLAIM;
	if (event == ERR_PTR(-EOPNOTSUPP) || event == ERR_PTR(-EINVAL))
		return TP_PERF_CLAIM_UNFILTERED;
	return TP_PERF_CLAIM;
}
