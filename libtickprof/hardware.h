/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reading a counter from user mode, on each architecture that can. */
#ifndef LIBTICKPROF_HARDWARE_H
#define LIBTICKPROF_HARDWARE_H

#include <stdbool.h>
#include <stdint.h>

#include "include/uapi/tickprof_counter.h"

#if defined(__aarch64__) || \
	(defined(__arm__) && (!defined(__thumb__) || defined(__thumb2__)))

#ifdef __aarch64__
#define READ_CYCLES "isb; mrs %0, pmccntr_el0"
#define READ_SELECTED \
	"msr pmselr_el0, %2; isb; mrs %0, pmxevcntr_el0; mrs %1, pmselr_el0"
#else
/* Programs for older CPUs may run on ARMv7, but cannot name its barrier. */
#if __ARM_ARCH >= 7
#define ISB "isb;"
#else
#define ISB ".inst 0xf57ff06f;"
#endif
#define READ_CYCLES ISB "mrc p15, 0, %0, c9, c13, 0"
#define READ_SELECTED                                                   \
	"mcr p15, 0, %2, c9, c12, 5;" ISB "mrc p15, 0, %0, c9, c13, 2;" \
	"mrc p15, 0, %1, c9, c12, 5"
#endif

static inline bool hardware_can_read(uint32_t access)
{
	return access == TICKPROF_ACCESS_ARM_CYCLES ||
	       access == TICKPROF_ACCESS_ARM_EVENT;
}

static inline unsigned long hardware_read(uint32_t access, unsigned long index)
{
	unsigned long value, selected;

	if (access == TICKPROF_ACCESS_ARM_CYCLES) {
		__asm__ volatile(READ_CYCLES : "=r"(value) : : "memory");
		return value;
	}
	/* A thread that preempts us may select another counter. */
	do
		__asm__ volatile(READ_SELECTED
				 : "=&r"(value), "=&r"(selected)
				 : "r"(index)
				 : "memory");
	while (selected != index);
	return value;
}

#elif defined(__riscv)

/* A CSR's number is part of the instruction. */
#define READ_1(n)                                   \
	case n:                                     \
		__asm__ volatile("csrr %0, %1"      \
				 : "=r"(value)      \
				 : "i"(0xc00 + (n)) \
				 : "memory");       \
		break;
#define READ_4(n) READ_1(n) READ_1((n) + 1) READ_1((n) + 2) READ_1((n) + 3)
#define READ_16(n) READ_4(n) READ_4((n) + 4) READ_4((n) + 8) READ_4((n) + 12)

static inline bool hardware_can_read(uint32_t access)
{
	return access == TICKPROF_ACCESS_RISCV_CSR;
}

/* Inlined, it spares its caller a stack frame. */
static inline __attribute__((always_inline)) unsigned long
hardware_read(uint32_t access, unsigned long index)
{
	unsigned long value = 0;

	switch (index % 32) {
		READ_16(0)
		READ_16(16)
	}
	return value;
}

#elif defined(__mips__) && !defined(__mips16)

static inline bool hardware_can_read(uint32_t access)
{
	return access == TICKPROF_ACCESS_MIPS_COUNT;
}

static inline unsigned long hardware_read(uint32_t access, unsigned long index)
{
	unsigned long value;

	__asm__ volatile(".set push; .set mips32r2; rdhwr %0, $2; .set pop"
			 : "=r"(value)
			 :
			 : "memory");
	return value;
}

#elif defined(__powerpc__) || defined(__loongarch64)

#ifdef __powerpc__
#define READ_CLOCK "mfspr %0, 268" /* the time base, or its lower half */
#else
#define READ_CLOCK "rdtime.d %0, $zero"
#endif

static inline bool hardware_can_read(uint32_t access)
{
	return access == TICKPROF_ACCESS_CLOCK;
}

static inline unsigned long hardware_read(uint32_t access, unsigned long index)
{
	unsigned long value;

	__asm__ volatile(READ_CLOCK : "=r"(value) : : "memory");
	return value;
}

#elif defined(__x86_64__)

static inline bool hardware_can_read(uint32_t access)
{
	return access == TICKPROF_ACCESS_X86_TSC;
}

static inline unsigned long hardware_read(uint32_t access, unsigned long index)
{
	unsigned long low, high;

	__asm__ volatile("lfence; rdtsc" : "=a"(low), "=d"(high) : : "memory");
	return high << 32 | low;
}

#else

static inline bool hardware_can_read(uint32_t access)
{
	return false;
}

static inline unsigned long hardware_read(uint32_t access, unsigned long index)
{
	return 0;
}

#endif
#endif
