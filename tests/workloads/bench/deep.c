// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Usage: deep MILLIONS [STACKS]
 *
 * Runs about that many million instructions in a loop 16 calls deep, main
 * included. The work is fixed, so whatever else takes time shows in the elapsed
 * time. It is spread over STACKS different stacks, at most 16,384.
 */
#include <stdlib.h>

#include "tests/workloads/sampling/burn.h"

#define LOOPS_A_MILLION 9804

/* Keeps the compiler from making a tail call, or one call of two. */
#define AFTER(text) __asm__ volatile("/* " text " */" ::: "memory")

/* Each level takes one bit of the path to choose between two call sites. */
#define LEVEL(name, callee)                          \
	static DISTINCT void name(unsigned int path) \
	{                                            \
		if (path & 1) {                      \
			callee(path / 2);            \
			AFTER("odd");                \
		} else {                             \
			callee(path / 2);            \
			AFTER("even");               \
		}                                    \
	}

static DISTINCT void level16(unsigned int path)
{
	burn_loops(LOOPS_A_MILLION + path);
}

LEVEL(level15, level16)
LEVEL(level14, level15)
LEVEL(level13, level14)
LEVEL(level12, level13)
LEVEL(level11, level12)
LEVEL(level10, level11)
LEVEL(level9, level10)
LEVEL(level8, level9)
LEVEL(level7, level8)
LEVEL(level6, level7)
LEVEL(level5, level6)
LEVEL(level4, level5)
LEVEL(level3, level4)
LEVEL(level2, level3)

int main(int argc, char **argv)
{
	unsigned long millions = argc > 1 ? strtoul(argv[1], NULL, 10) : 0;
	unsigned long stacks = argc > 2 ? strtoul(argv[2], NULL, 10) : 1;

	if (!stacks)
		return 2;
	for (unsigned long i = 0; i < millions; i++)
		level2((unsigned int)(i % stacks));
	return 0;
}
