/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * KVM's tracepoints differ from one architecture to the next. Each
 * arch/NAME/kvm.c lists its own, with probes that report to an observer.
 */
#ifndef TP_ARCH_KVM_H
#define TP_ARCH_KVM_H

#include "include/uapi/tickprof_span.h"
#include "kernel/compat/span.h"

/*
 * A list of hooks ends in a NULL name. They are attached in order, so a probe
 * that ends a span comes before the one that begins it.
 */
struct tp_hook {
	const char *tracepoint;
	void *probe;
	bool optional;
};

/* Is told what the running task's guest does. */
struct tp_vm_observer {
	void (*left)(struct tp_vm_observer *observer, u32 reason, u16 abi);
	/* Says more of the reason for the exit in progress. */
	void (*refine)(struct tp_vm_observer *observer,
		       enum tickprof_span_detail detail);
	/*
	 * The exit is over: the guest runs again, or else its task has ended.
	 */
	void (*ended)(struct tp_vm_observer *observer, bool reentered);
};

/* The first argument of each probe is the observer. */
extern const struct tp_hook tp_kvm_hooks[];

static inline void tp_kvm_left(struct tp_vm_observer *observer, u32 reason,
			       u16 abi)
{
	observer->left(observer, reason, abi);
}

static inline void tp_kvm_refine(struct tp_vm_observer *observer,
				 enum tickprof_span_detail detail)
{
	observer->refine(observer, detail);
}

/* kvm.c: shared probes. The first ignores its tracepoint's arguments. */
void tp_kvm_entered(void *data);
void tp_kvm_task_ended(void *data, TP_PROCESS_EXIT_ARGUMENTS);
void tp_kvm_mmio_done(void *observer, int type, int length, u64 address,
		      void *value);
void tp_kvm_vcpu_woke(void *observer, __u64 ns, bool waited, bool valid);

/* clang-format off */
#define TP_KVM_COMMON_HOOKS				\
	{ "sched_process_exit", tp_kvm_task_ended },	\
	{ "kvm_mmio", tp_kvm_mmio_done, true },		\
	{ "kvm_vcpu_wakeup", tp_kvm_vcpu_woke, true }
/* clang-format on */

#endif
