// SPDX-License-Identifier: GPL-2.0-or-later
/* VM exits on LoongArch. */
#include "kernel/arch/kvm.h"

/* Reasons are exception codes, and then these. events/spans/ has the names. */
enum {
	EXIT_PRIVILEGED = 22,
	EXIT_CPUCFG = 64,
	EXIT_CSR,
	EXIT_IOCSR,
	EXIT_IDLE,
	EXIT_CACHE,
};

static u32 reason_for(u32 instruction)
{
	if (instruction >> 10 == 0x1b)
		return EXIT_CPUCFG;
	if (instruction >> 24 == 0x04)
		return EXIT_CSR;
	if (instruction >> 22 == 0x18)
		return EXIT_CACHE;
	if (instruction >> 13 == 0x3240)
		return EXIT_IOCSR;
	return instruction >> 15 == 0xc91 ? EXIT_IDLE : EXIT_PRIVILEGED;
}

static void exited(void *observer, void *vcpu, unsigned int code)
{
	tp_kvm_left(observer, code, TICKPROF_ABI_LOONGARCH64);
}

/* All privileged instructions share one exception, so look at which it was. */
static void trapped(void *observer, void *vcpu, unsigned int instruction)
{
	u32 reason = reason_for(instruction);

	tp_kvm_left(observer, reason, TICKPROF_ABI_LOONGARCH64);
	/* As kvm_vcpu_wakeup does, so that all idle exits make one row. */
	if (reason == EXIT_IDLE)
		tp_kvm_refine(observer, TICKPROF_DETAIL_IDLE);
}

/* After an exit that the kernel handles by itself, only kvm_reenter fires. */
const struct tp_hook tp_kvm_hooks[] = {
	TP_KVM_COMMON_HOOKS,
	{ "kvm_enter", tp_kvm_entered },
	{ "kvm_reenter", tp_kvm_entered },
	{ "kvm_exit", exited },
	{ "kvm_exit_gspr", trapped },
	{ NULL },
};
