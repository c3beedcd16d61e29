// SPDX-License-Identifier: GPL-2.0-or-later
/* The instructions that turn interrupts on, on arm64. */
#include "kernel/arch/unmask.h"

#define LOOK_BACK 16
#define ALIGNMENT 4

static const struct tp_pattern unmasks[] = {
	{ 0xfffff2ff, 0xd50342ff }, /* msr daifclr, with the I bit */
	{ 0xffffffe0, 0xd51b4220 }, /* msr daif, xN */
	{ 0xffffffe0, 0xd5184600 }, /* msr icc_pmr_el1, xN */
};

bool tp_arch_just_unmasked(struct pt_regs *regs)
{
	return tp_pc_follows(regs, unmasks, ARRAY_SIZE(unmasks), LOOK_BACK,
			     ALIGNMENT);
}
