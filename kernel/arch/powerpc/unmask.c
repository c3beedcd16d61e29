// SPDX-License-Identifier: GPL-2.0-or-later
/* The instructions that turn interrupts on, on 32-bit PowerPC. */
#include "kernel/arch/unmask.h"

#define LOOK_BACK 16
#define ALIGNMENT 4

static const struct tp_pattern unmasks[] = {
	{ 0xfc1fffff, 0x7c000124 }, /* mtmsr */
	{ 0xfc1fffff, 0x7c000106 }, /* wrtee */
	{ 0xffffffff, 0x7c008146 }, /* wrteei 1 */
	{ 0xfc1fffff, 0x7c1013a6 }, /* mtspr EIE, on the 8xx */
};

bool tp_arch_just_unmasked(struct pt_regs *regs)
{
	return tp_pc_follows(regs, unmasks, ARRAY_SIZE(unmasks), LOOK_BACK,
			     ALIGNMENT);
}
