// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * VM exits: from leaving the guest to entering it again, whether the kernel
 * went straight back or by way of user space. Tracepoints in between say more
 * of the reason. Each architecture has its own, with arguments of its own.
 */
#include "kernel/compat/span.h"
#include "kernel/span/spans.h"

/* Only arm64's probes have exact prototypes; the others' differ by kernel. */
#if defined(CONFIG_ARM64) || (!TP_CHECKS_PROTOTYPES &&  \
			      (defined(CONFIG_RISCV) || \
			       defined(CONFIG_MIPS) || defined(CONFIG_X86)))

#define MMIO_WRITE 2 /* a type of kvm_mmio; the others are reads */

/* MIPS announces one exit twice, and is more exact the second time. */
static void guest_left(struct tp_spans *spans, u32 reason, u16 abi)
{
	struct tp_open_span *span = tp_span_of_task(spans);

	if (span)
		span->reason = reason;
	else
		tp_span_enter_task(spans, reason, abi);
}

static void refine(struct tp_spans *spans, enum tickprof_span_detail detail)
{
	struct tp_open_span *span = tp_span_of_task(spans);

	if (span && !span->detail)
		span->detail = detail;
}

static void mmio_done(void *spans, int type, int length, u64 address,
		      void *value)
{
	refine(spans, type == MMIO_WRITE ? TICKPROF_DETAIL_MMIO_WRITE :
					   TICKPROF_DETAIL_MMIO_READ);
}

static void vcpu_woke(void *spans, __u64 ns, bool waited, bool valid)
{
	refine(spans, TICKPROF_DETAIL_IDLE);
}

/* A guest's last exit has no length that would mean anything. */
static void task_ended(void *spans, TP_PROCESS_EXIT_ARGUMENTS)
{
	tp_span_abandon_task(spans);
}

#define COMMON_HOOKS                                                           \
	{ "sched_process_exit", task_ended }, { "kvm_mmio", mmio_done, true }, \
	{                                                                      \
		"kvm_vcpu_wakeup", vcpu_woke, true                             \
	}

#ifdef CONFIG_ARM64

#define EXCEPTION_CODE(result) ((result)&0xffff)
#define EXCEPTION_TRAP 2

static void entered(void *spans, unsigned long pc)
{
	tp_span_leave_task(spans);
}

static void exited(void *spans, int result, unsigned int class,
		   unsigned long pc)
{
	u32 code = EXCEPTION_CODE(result);

	guest_left(spans,
		   code == EXCEPTION_TRAP ? class :
					    TICKPROF_REASON_OTHER_RANGE | code,
		   TICKPROF_ABI_ARM64);
}

static void waited(void *spans, unsigned long pc, bool for_event)
{
	refine(spans, for_event ? TICKPROF_DETAIL_SPIN : TICKPROF_DETAIL_IDLE);
}

const struct tp_span_hook tp_kvm_hooks[] = {
	COMMON_HOOKS,
	{ "kvm_wfx_arm64", waited, true },
	{ "kvm_entry", entered },
	{ "kvm_exit", exited },
	{ NULL },
};

#else

static void entered(void *spans)
{
	tp_span_leave_task(spans);
}

#if defined(CONFIG_RISCV)

/* The argument is a struct kvm_cpu_trap, which starts with sepc and scause. */
static void exited(void *spans, const unsigned long *trap)
{
	u32 range = (long)trap[1] < 0 ? TICKPROF_REASON_OTHER_RANGE : 0;

	guest_left(spans, range | (trap[1] & 0xffff), TICKPROF_ABI_RISCV64);
}

const struct tp_span_hook tp_kvm_hooks[] = {
	COMMON_HOOKS,
	{ "kvm_entry", entered },
	{ "kvm_exit", exited },
	{ NULL },
};

#elif defined(CONFIG_MIPS)

static void exited(void *spans, void *vcpu, unsigned int reason)
{
	guest_left(spans, reason, TICKPROF_ABI_MIPS32);
}

const struct tp_span_hook tp_kvm_hooks[] = {
	COMMON_HOOKS,
	{ "kvm_enter", entered },
	{ "kvm_reenter", entered },
	{ "kvm_exit", exited },
	{ NULL },
};

#else

/* x86 keeps the reason in the vendor's private state; only details tell. */
static void exited(void *spans)
{
	guest_left(spans, 0, TICKPROF_ABI_X86_64);
}

static void port_used(void *spans, unsigned int written)
{
	refine(spans, written ? TICKPROF_DETAIL_PORT_WRITE :
				TICKPROF_DETAIL_PORT_READ);
}

static void hypercall_made(void *spans)
{
	refine(spans, TICKPROF_DETAIL_HYPERCALL);
}

const struct tp_span_hook tp_kvm_hooks[] = {
	COMMON_HOOKS,
	{ "kvm_pio", port_used, true },
	{ "kvm_hypercall", hypercall_made, true },
	{ "kvm_entry", entered },
	{ "kvm_exit", exited },
	{ NULL },
};

#endif
#endif

#else

const struct tp_span_hook tp_kvm_hooks[] = {
	{ NULL },
};

#endif
