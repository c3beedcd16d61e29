/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A counter that can be read before the kernel has set anything up. */
#ifndef TP_COMPAT_EARLY_COUNTER_H
#define TP_COMPAT_EARLY_COUNTER_H

#include <linux/bitops.h>
#include <linux/timex.h>

/* tp_early_count() gives 0 for as long as there is no such counter. */

#if defined(CONFIG_ARM64)

#define TP_EARLY_COUNT_MASK U64_MAX

static inline u64 tp_early_count(void)
{
	isb();
	return read_sysreg(cntvct_el0);
}

#elif defined(CONFIG_ARM) && __LINUX_ARM_ARCH__ >= 7 && defined(CONFIG_CPU_CP15)

#include <asm/cputype.h>

#define TP_HAS_GENERIC_TIMER (read_cpuid_ext(CPUID_EXT_PFR1) >> 16 & 0xf)
#define TP_EARLY_COUNT_MASK (TP_HAS_GENERIC_TIMER ? U64_MAX : U32_MAX)

static inline u64 tp_early_count(void)
{
	u64 count;

	if (!TP_HAS_GENERIC_TIMER)
		return get_cycles();
	isb();
	asm volatile("mrrc p15, 1, %Q0, %R0, c14" : "=r"(count));
	return count;
}

#elif defined(CONFIG_CPU_MIPS32) || defined(CONFIG_CPU_MIPS64)

#define TP_EARLY_COUNT_MASK U32_MAX

/* get_cycles() waits for the CPU to be probed, but these all have Count. */
static inline u64 tp_early_count(void)
{
	return (u32)read_c0_count();
}

#else

#define TP_EARLY_COUNT_MASK GENMASK_ULL(8 * sizeof(cycles_t) - 1, 0)

static inline u64 tp_early_count(void)
{
	return get_cycles();
}

#endif

#endif
