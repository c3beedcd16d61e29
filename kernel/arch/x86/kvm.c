// SPDX-License-Identifier: GPL-2.0-or-later
/* VM exits on x86. */
#include "kernel/arch/kvm.h"

/* x86 keeps the reason in the vendor's private state; only details tell. */
static void exited(void *observer)
{
	tp_kvm_left(observer, 0, TICKPROF_ABI_X86_64);
}

static void port_used(void *observer, unsigned int written)
{
	tp_kvm_refine(observer, written ? TICKPROF_DETAIL_PORT_WRITE :
					  TICKPROF_DETAIL_PORT_READ);
}

static void hypercall_made(void *observer)
{
	tp_kvm_refine(observer, TICKPROF_DETAIL_HYPERCALL);
}

const struct tp_hook tp_kvm_hooks[] = {
	TP_KVM_COMMON_HOOKS,
	{ "kvm_pio", port_used, true },
	{ "kvm_hypercall", hypercall_made, true },
	{ "kvm_entry", tp_kvm_entered },
	{ "kvm_exit", exited },
	{ NULL },
};
