// SPDX-License-Identifier: GPL-2.0-or-later
/* The instructions that turn interrupts on, on x86. */
#include "kernel/arch/unmask.h"

#define LOOK_BACK 8
#define ALIGNMENT 1

static const struct tp_pattern unmasks[] = {
	{ 0xff, 0xfb }, /* sti */
	{ 0xff, 0x9d }, /* popf */
};

bool tp_arch_just_unmasked(struct pt_regs *regs)
{
	return tp_pc_follows(regs, unmasks, ARRAY_SIZE(unmasks), LOOK_BACK,
			     ALIGNMENT);
}
