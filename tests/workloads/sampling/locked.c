// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Usage: locked PERIOD_US ROUNDS
 *
 * Work in lock-step with the clock: phase_N runs for the Nth tenth of every
 * period, and first_30 is under the first three.
 */
#include <stdlib.h>

#include "tests/workloads/sampling/burn.h"

#define PHASE(n)                                                     \
	static DISTINCT void phase_##n(int64_t start, int64_t tenth) \
	{                                                            \
		burn_until(start + ((n) + 1) * tenth);               \
	}

PHASE(0)
PHASE(1)
PHASE(2)
PHASE(3)
PHASE(4)
PHASE(5)
PHASE(6)
PHASE(7)
PHASE(8)
PHASE(9)

static DISTINCT void first_30(int64_t start, int64_t tenth)
{
	phase_0(start, tenth);
	phase_1(start, tenth);
	phase_2(start, tenth);
	__asm__ volatile(""); /* not a tail call */
}

int main(int argc, char **argv)
{
	static void (*const parts[])(int64_t, int64_t) = {
		first_30, phase_3, phase_4, phase_5,
		phase_6,  phase_7, phase_8, phase_9,
	};
	int64_t period, start;

	if (argc != 3)
		return 2;
	period = strtol(argv[1], NULL, 10) * 1000LL;
	start = now_ns() / period * period;
	for (long round = strtol(argv[2], NULL, 10); round > 0; round--) {
		for (size_t i = 0; i < sizeof(parts) / sizeof(parts[0]); i++)
			parts[i](start, period / 10);
		start += period;
	}
	return 0;
}
