// SPDX-License-Identifier: GPL-2.0-or-later
/* VM exits on RISC-V. */
#include "kernel/arch/kvm.h"

/* The argument is a struct kvm_cpu_trap, which starts with sepc and scause. */
static void exited(void *observer, const unsigned long *trap)
{
	u32 range = (long)trap[1] < 0 ? TICKPROF_REASON_OTHER_RANGE : 0;

	tp_kvm_left(observer, range | (trap[1] & 0xffff), TICKPROF_ABI_RISCV64);
}

const struct tp_hook tp_kvm_hooks[] = {
	TP_KVM_COMMON_HOOKS,
	{ "kvm_entry", tp_kvm_entered },
	{ "kvm_exit", exited },
	{ NULL },
};
