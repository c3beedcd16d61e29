// SPDX-License-Identifier: GPL-2.0-or-later
/* The instructions that turn interrupts on, on LoongArch. */
#include "kernel/arch/unmask.h"

#define LOOK_BACK 16
#define ALIGNMENT 4

static const struct tp_pattern unmasks[] = {
	{ 0xfffffc00, 0x04000000 }, /* csrxchg or csrwr, on CRMD */
};

bool tp_arch_just_unmasked(struct pt_regs *regs)
{
	return tp_pc_follows(regs, unmasks, ARRAY_SIZE(unmasks), LOOK_BACK,
			     ALIGNMENT);
}
