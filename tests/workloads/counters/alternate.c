// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * alternate ROUNDS: two functions take turns of 200,000 instructions, which is
 * 200 us on an emulated board. Each turn of noisy() causes 100 SW_INCR events.
 */
#include <stdlib.h>

#include "tests/workloads/counters/loop.h"

#define STEPS 100
#define STEP_INSTRUCTIONS 2000

#if defined(__aarch64__)
#define INCREMENT "msr pmswinc_el0, %0"
#elif defined(__arm__)
#define INCREMENT "mcr p15, 0, %0, c9, c12, 4"
#else
#define INCREMENT ""
#endif

static __attribute__((noinline)) void noisy(void)
{
	for (int i = 0; i < STEPS; i++) {
		run_instructions(STEP_INSTRUCTIONS);
		__asm__ volatile(INCREMENT : : "r"(0x7fffffffUL));
	}
}

static __attribute__((noinline)) void quiet(void)
{
	for (int i = 0; i < STEPS; i++)
		run_instructions(STEP_INSTRUCTIONS);
}

int main(int argc, char **argv)
{
	for (long i = argc > 1 ? strtol(argv[1], NULL, 10) : 1; i > 0; i--) {
		noisy();
		quiet();
	}
	return 0;
}
