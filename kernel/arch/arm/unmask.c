// SPDX-License-Identifier: GPL-2.0-or-later
/* The instructions that turn interrupts on, on 32-bit Arm. */
#include "kernel/arch/unmask.h"

#ifdef CONFIG_THUMB2_KERNEL
#define LOOK_BACK 12
#define ALIGNMENT 2

static const struct tp_pattern unmasks[] = {
	{ 0x0000fffa, 0x0000b662 }, /* cpsie i */
	{ 0xf1fffff0, 0x8100f380 }, /* msr cpsr_c, rN */
};
#else
#define LOOK_BACK 16
#define ALIGNMENT 4

static const struct tp_pattern unmasks[] = {
	{ 0xfffffe80, 0xf1080080 }, /* cpsie i */
	{ 0x0ff1fff0, 0x0121f000 }, /* msr cpsr_c, rN */
};
#endif

bool tp_arch_just_unmasked(struct pt_regs *regs)
{
	return tp_pc_follows(regs, unmasks, ARRAY_SIZE(unmasks), LOOK_BACK,
			     ALIGNMENT);
}
