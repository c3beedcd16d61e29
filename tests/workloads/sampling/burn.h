/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Spends a known time in the calling function. The loop is mostly no-ops, which
 * an emulator counts as time but hardly has to run.
 */
#ifndef TP_TESTS_BURN_H
#define TP_TESTS_BURN_H

#include <stdint.h>
#include <time.h>

#ifndef BURN_CLOCK
#define BURN_CLOCK CLOCK_MONOTONIC
#endif

#define NS_PER_MS 1000000LL
#define NS_PER_SECOND 1000000000LL
#define CALIBRATION_LOOPS 256
#define LONGEST_STRETCH (10 * NS_PER_MS)

/* Spelled out, so that the compiler knows how far a branch must reach. */
#define TEN(text) text text text text text text text text text text

/* Neither inlined, cloned nor merged with a function of the same code. */
#ifdef __clang__
#define DISTINCT __attribute__((noinline, used))
#else
#define DISTINCT __attribute__((noipa, used))
#endif

static inline int64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(BURN_CLOCK, &now);
	return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

static inline __attribute__((always_inline)) void burn_loops(uint32_t loops)
{
	while (loops--)
		__asm__ volatile(TEN(TEN("nop\n\t")));
}

/* The best of three tries, since an interrupt can spoil one. */
static uint32_t loop_ns(void)
{
	static uint32_t best;

	for (int tries = best ? 0 : 3; tries; tries--) {
		int64_t start = now_ns();
		uint32_t took;

		burn_loops(CALIBRATION_LOOPS);
		took = (uint32_t)(now_ns() - start) / CALIBRATION_LOOPS + 1;
		if (!best || took < best)
			best = took;
	}
	return best;
}

static inline __attribute__((always_inline)) void burn_until(int64_t deadline)
{
	uint32_t each = loop_ns();
	int64_t left;

	while ((left = deadline - now_ns()) > 0) {
		uint32_t stretch =
			(uint32_t)(left < LONGEST_STRETCH ? left :
							    LONGEST_STRETCH);

		burn_loops(stretch / each + 1);
	}
}

#endif
