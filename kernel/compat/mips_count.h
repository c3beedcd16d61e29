/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The rate of CP0's Count, which old kernels do not export. */
#ifndef TP_COMPAT_MIPS_COUNT_H
#define TP_COMPAT_MIPS_COUNT_H

#include <linux/delay.h>
#include <asm/mipsregs.h>
#include <asm/time.h>

/* Call it with interrupts off. objects.mk looks for the export. */
static inline u32 tp_mips_count_hz(void)
{
#ifdef TP_LACKS_MIPS_HPT_FREQUENCY
	u32 start = read_c0_count();

	/* This is only as exact as the kernel's calibration of its delays. */
	udelay(USEC_PER_MSEC);
	return (read_c0_count() - start) * MSEC_PER_SEC;
#else
	return mips_hpt_frequency;
#endif
}

#endif
