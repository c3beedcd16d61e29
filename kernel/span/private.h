/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One measurement of spans, in memory that is fixed at its start. */
#ifndef TP_SPAN_PRIVATE_H
#define TP_SPAN_PRIVATE_H

#include <linux/tracepoint.h>

#include "include/uapi/tickprof_span.h"
#include "kernel/arch/kvm.h"
#include "kernel/compat/compat.h"
#include "kernel/task/family.h"

#define TP_SPAN_ROW_BITS 8
#define TP_SPAN_TASK_BITS 11
#define TP_SPAN_MAX_NESTING 4
#define TP_SPAN_MAX_HOOKS 16

struct tp_open_span {
	u64 start_ns;
	u32 reason;
	u16 abi;
	u16 detail;
};

/* Only its CPU touches this, with interrupts off. */
struct tp_span_cpu {
	struct tickprof_span_row rows[1 << TP_SPAN_ROW_BITS];
	/* Interrupts and softirqs, which end on the CPU where they began. */
	struct tp_open_span nested[TP_SPAN_MAX_NESTING];
	unsigned int depth;
	u64 lost;
	u64 unfinished;
};

/* A system call or a VM exit. Once it is claimed, only its task touches it. */
struct tp_task_span {
	struct task_struct *task;
	struct tp_open_span span;
};

struct tp_attachment {
	const struct tp_hook *hook;
	struct tracepoint *tracepoint;
	struct module *module; /* that holds it, or NULL */
	bool registered;
};

/* Every probe gets this as its first argument. */
struct tp_spans {
	struct tp_vm_observer
		vm; /* first: to KVM's probes, it is all there is */
	struct tp_subject subject; /* with no process: all tasks */
	struct tp_task_span *tasks; /* NULL for kinds that need none */
	struct tp_attachment attachments[TP_SPAN_MAX_HOOKS];
	struct tp_span_cpu **cpus;
	/* For read(): */
	struct mutex mutex;
	u64 start_ns;
	u64 end_ns; /* 0 while it runs */
};

/* sums.c. Probes call these, in any context but an NMI. */

void tp_span_enter_nested(struct tp_spans *spans, u32 reason);
void tp_span_leave_nested(struct tp_spans *spans, const char *name);
void tp_span_enter_task(struct tp_spans *spans, u32 reason, u16 abi);
/* The running task's open span, or NULL. */
struct tp_open_span *tp_span_of_task(struct tp_spans *spans);
void tp_span_leave_task(struct tp_spans *spans);
void tp_span_abandon_task(struct tp_spans *spans);
/* Once the probes are gone. `result` is zeroed, with room for all rows. */
void tp_spans_merge(const struct tp_spans *spans,
		    struct tickprof_spans *result);

/* hooks.c. Detach even after a failure; doing so twice is harmless. */

int tp_spans_attach(struct tp_spans *spans, const struct tp_hook *hooks);
void tp_spans_detach(struct tp_spans *spans);

/* vm_exit.c: has the probes of tp_kvm_hooks open and close spans. */

void tp_spans_observe_vm(struct tp_spans *spans);

/* probes.c */

extern const struct tp_hook tp_irq_hooks[];
extern const struct tp_hook tp_softirq_hooks[];
extern const struct tp_hook tp_syscall_hooks[];

#endif
