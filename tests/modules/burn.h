/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Spends a known time in the calling function, mostly on cheap no-ops. */
#ifndef TP_TESTS_MODULE_BURN_H
#define TP_TESTS_MODULE_BURN_H

#include <linux/ktime.h>
#include <linux/module.h>

/* Spelled out, so that the compiler knows how far a branch must reach. */
#define TEN(text) text text text text text text text text text text

/* Neither inlined, cloned nor merged with a function of the same code. */
#ifdef __clang__
#define DISTINCT noinline
#else
#define DISTINCT __attribute__((noipa))
#endif

static __always_inline void burn_us(unsigned int microseconds)
{
	u64 end = ktime_get_ns() + (u64)microseconds * NSEC_PER_USEC;
	s64 left;

	/* A loop takes from 0.1 to 2 us on the boards; stop short, and ask. */
	while ((left = end - ktime_get_ns()) > 0) {
		unsigned int loops =
			(min_t(u64, left, NSEC_PER_MSEC) >> 11) + 8;

		while (loops--)
			asm volatile(TEN(TEN("nop\n\t")));
	}
}

#endif
