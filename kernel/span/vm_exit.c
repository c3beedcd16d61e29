// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * VM exits: from leaving the guest to entering it again, whether the kernel
 * went straight back or by way of user space.
 */
#include "kernel/span/private.h"

static struct tp_spans *spans_of(struct tp_vm_observer *observer)
{
	return container_of(observer, struct tp_spans, vm);
}

/* MIPS announces one exit twice, and is more exact the second time. */
static void guest_left(struct tp_vm_observer *observer, u32 reason, u16 abi)
{
	struct tp_open_span *span = tp_span_of_task(spans_of(observer));

	if (span)
		span->reason = reason;
	else
		tp_span_enter_task(spans_of(observer), reason, abi);
}

/* An exit keeps the first detail that it is given. */
static void refine_exit(struct tp_vm_observer *observer,
			enum tickprof_span_detail detail)
{
	struct tp_open_span *span = tp_span_of_task(spans_of(observer));

	if (span && !span->detail)
		span->detail = detail;
}

/* A guest's last exit has no length that would mean anything. */
static void exit_ended(struct tp_vm_observer *observer, bool reentered)
{
	if (reentered)
		tp_span_leave_task(spans_of(observer));
	else
		tp_span_abandon_task(spans_of(observer));
}

void tp_spans_observe_vm(struct tp_spans *spans)
{
	BUILD_BUG_ON(offsetof(struct tp_spans, vm));
	spans->vm.left = guest_left;
	spans->vm.refine = refine_exit;
	spans->vm.ended = exit_ended;
}
