// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Interrupts, softirqs and system calls. With control-flow integrity, a probe
 * must have exactly its tracepoint's prototype.
 */
#include <linux/compat.h>
#include <linux/interrupt.h>

#include "kernel/compat/span.h"
#include "kernel/span/private.h"
#include "portable/arch/list.h"

static void irq_entered(void *spans, int irq, struct irqaction *action)
{
	tp_span_enter_nested(spans, irq);
}

static void irq_left(void *spans, int irq, struct irqaction *action, int result)
{
	tp_span_leave_nested(spans, action->name);
}

#ifdef CONFIG_X86

/* The local APIC's own interrupts have no handler in the usual sense. */
static void vector_entered(void *spans, int vector)
{
	tp_span_enter_nested(spans, TICKPROF_REASON_OTHER_RANGE | vector);
}

#define VECTOR_PROBE(name)                               \
	static void name##_left(void *spans, int vector) \
	{                                                \
		tp_span_leave_nested(spans, #name);      \
	}
#define VECTOR_HOOKS(name)                           \
	{ #name "_exit", name##_left, true },        \
	{                                            \
#name "_entry", vector_entered, true \
	}

VECTOR_PROBE(local_timer)
VECTOR_PROBE(reschedule)
VECTOR_PROBE(call_function)
VECTOR_PROBE(call_function_single)

#endif

const struct tp_hook tp_irq_hooks[] = {
	{ "irq_handler_exit", irq_left },
	{ "irq_handler_entry", irq_entered },
#ifdef CONFIG_X86
	VECTOR_HOOKS(local_timer),
	VECTOR_HOOKS(reschedule),
	VECTOR_HOOKS(call_function),
	VECTOR_HOOKS(call_function_single),
#endif
	{ NULL },
};

static void softirq_entered(void *spans, unsigned int number)
{
	tp_span_enter_nested(spans, number);
}

static void softirq_left(void *spans, unsigned int number)
{
	tp_span_leave_nested(spans, NULL);
}

const struct tp_hook tp_softirq_hooks[] = {
	{ "softirq_exit", softirq_left },
	{ "softirq_entry", softirq_entered },
	{ NULL },
};

static enum tickprof_abi syscall_abi(void)
{
	bool narrow = !IS_ENABLED(CONFIG_64BIT) || in_compat_syscall();

	return narrow ? TP_CPU_ABI_32 : TP_CPU_ABI_64;
}

static void syscall_entered(void *spans, struct pt_regs *regs, long number)
{
	tp_span_enter_task(spans, number, syscall_abi());
}

static void syscall_left(void *spans, struct pt_regs *regs, long result)
{
	tp_span_leave_task(spans);
}

/* exit() and exit_group() end here. */
static void task_ended(void *spans, TP_PROCESS_EXIT_ARGUMENTS)
{
	tp_span_leave_task(spans);
}

const struct tp_hook tp_syscall_hooks[] = {
	{ "sched_process_exit", task_ended },
	{ "sys_exit", syscall_left },
	{ "sys_enter", syscall_entered },
	{ NULL },
};
