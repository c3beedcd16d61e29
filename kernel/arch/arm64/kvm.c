// SPDX-License-Identifier: GPL-2.0-or-later
/* VM exits on arm64. */
#include "kernel/arch/kvm.h"

#define EXCEPTION_CODE(result) ((result)&0xffff)
#define EXCEPTION_TRAP 2

static void entered(void *observer, unsigned long pc)
{
	tp_kvm_entered(observer);
}

static void exited(void *observer, int result, unsigned int class,
		   unsigned long pc)
{
	u32 code = EXCEPTION_CODE(result);

	tp_kvm_left(observer,
		    code == EXCEPTION_TRAP ? class :
					     TICKPROF_REASON_OTHER_RANGE | code,
		    TICKPROF_ABI_ARM64);
}

static void waited(void *observer, unsigned long pc, bool for_event)
{
	tp_kvm_refine(observer,
		      for_event ? TICKPROF_DETAIL_SPIN : TICKPROF_DETAIL_IDLE);
}

const struct tp_hook tp_kvm_hooks[] = {
	TP_KVM_COMMON_HOOKS,
	{ "kvm_wfx_arm64", waited, true },
	{ "kvm_entry", entered },
	{ "kvm_exit", exited },
	{ NULL },
};
