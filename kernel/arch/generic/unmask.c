// SPDX-License-Identifier: GPL-2.0-or-later
/* Any other architecture: any instruction might have turned interrupts on. */
#include "kernel/arch/arch.h"

bool tp_arch_just_unmasked(struct pt_regs *regs)
{
	return true;
}
