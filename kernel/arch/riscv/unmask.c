// SPDX-License-Identifier: GPL-2.0-or-later
/* The instructions that turn interrupts on, on RISC-V. */
#include "kernel/arch/unmask.h"

#define LOOK_BACK 12
#define ALIGNMENT 2

static const struct tp_pattern unmasks[] = {
	{ 0xfff0307f, 0x10002073 }, /* csrs or csrsi sstatus */
};

bool tp_arch_just_unmasked(struct pt_regs *regs)
{
	return tp_pc_follows(regs, unmasks, ARRAY_SIZE(unmasks), LOOK_BACK,
			     ALIGNMENT);
}
