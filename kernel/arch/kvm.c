// SPDX-License-Identifier: GPL-2.0-or-later
/* The probes of KVM's tracepoints that all architectures share. */
#include "kernel/arch/kvm.h"

#define MMIO_WRITE 2 /* a type of kvm_mmio; the others are reads */

void tp_kvm_mmio_done(void *observer, int type, int length, u64 address,
		      void *value)
{
	tp_kvm_refine(observer, type == MMIO_WRITE ?
					TICKPROF_DETAIL_MMIO_WRITE :
					TICKPROF_DETAIL_MMIO_READ);
}

void tp_kvm_vcpu_woke(void *observer, __u64 ns, bool waited, bool valid)
{
	tp_kvm_refine(observer, TICKPROF_DETAIL_IDLE);
}

void tp_kvm_task_ended(void *data, TP_PROCESS_EXIT_ARGUMENTS)
{
	struct tp_vm_observer *observer = data;

	observer->ended(observer, false);
}

void tp_kvm_entered(void *data)
{
	struct tp_vm_observer *observer = data;

	observer->ended(observer, true);
}
