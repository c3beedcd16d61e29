// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Usage: odd_leaf ROUNDS
 *
 * For 32-bit Arm. Spends equal times in two leaves. One saves a single register,
 * which leaves its stack pointer between two multiples of 8.
 */
#include <stdlib.h>

#include "tests/workloads/sampling/burn.h"

#define LOOPS 100000

static DISTINCT void odd_leaf(void)
{
#ifdef __arm__
	__asm__ volatile("" ::: "r4");
#endif
	burn_loops(LOOPS);
}

static DISTINCT void even_leaf(void)
{
	burn_loops(LOOPS);
}

int main(int argc, char **argv)
{
	if (argc != 2)
		return 2;
	for (long rounds = strtol(argv[1], NULL, 10); rounds > 0; rounds--) {
		odd_leaf();
		even_leaf();
	}
	return 0;
}
