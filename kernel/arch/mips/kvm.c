// SPDX-License-Identifier: GPL-2.0-or-later
/* VM exits on MIPS. */
#include "kernel/arch/kvm.h"

static void exited(void *observer, void *vcpu, unsigned int reason)
{
	tp_kvm_left(observer, reason, TICKPROF_ABI_MIPS32);
}

const struct tp_hook tp_kvm_hooks[] = {
	TP_KVM_COMMON_HOOKS,
	{ "kvm_enter", tp_kvm_entered },
	{ "kvm_reenter", tp_kvm_entered },
	{ "kvm_exit", exited },
	{ NULL },
};
