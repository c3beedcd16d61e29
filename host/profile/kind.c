// SPDX-License-Identifier: GPL-2.0-or-later
#include "host/profile/kind.h"

#include <strings.h>

#include "lib/base/macros.h"

static const struct tp_kind kinds[TP_NR_KINDS] = {
	[TICKPROF_CONTEXT_USER] = {
		.name = "user",
		.label = "user",
		.is_cpu_time = true,
	},
	[TICKPROF_CONTEXT_KERNEL] = {
		.name = "kernel",
		.label = "kernel",
		.is_cpu_time = true,
	},
	[TICKPROF_CONTEXT_SOFTIRQ] = {
		.name = "softirq",
		.label = "softirq",
		.is_cpu_time = true,
	},
	/*
	 * The sampled code only turned interrupts back on; it is not the cause.
	 */
	[TICKPROF_CONTEXT_IRQS_OFF] = {
		.name = "irqs-off",
		.label = "interrupts off",
		.leaf = "[interrupts off]",
		.is_cpu_time = true,
	},
	[TICKPROF_CONTEXT_IDLE] = {
		.name = "idle",
		.label = "idle",
		.is_cpu_time = true,
		.is_idle = true,
	},
	/* CPU time that the kernel charged to a task but no sample saw. */
	[TICKPROF_CONTEXT_UNSEEN] = {
		.name = "unseen",
		.label = "unseen",
		.leaf = "[unseen]",
		.is_cpu_time = true,
	},
	[TICKPROF_CONTEXT_RUNNABLE] = {
		.name = "runnable",
		.label = "runnable",
		.leaf = "[runnable]",
	},
	[TICKPROF_CONTEXT_WAITING] = {
		.name = "waiting",
		.label = "waiting",
		.leaf = "[waiting]",
	},
	[TICKPROF_CONTEXT_WOKEN] = {
		.name = "woken",
		.label = "woken",
		.leaf = "[woken]",
		.is_repeat = true,
	},
	[TP_NR_KINDS - 1] = {
		.name = "other",
		.label = "other",
		.is_cpu_time = true,
	},
};

const struct tp_kind *tp_kind_of(unsigned int context)
{
	return &kinds[TP_MIN(context, TP_NR_KINDS - 1)];
}

const struct tp_kind *tp_kind_by_name(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (!strcasecmp(name, kinds[i].name))
			return &kinds[i];
	return NULL;
}
