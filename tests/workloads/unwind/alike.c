// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Functions that are much alike. When it builds for size, a compiler moves what
 * they share into routines: outlined code, or shared prologues and epilogues.
 */
#include "tests/workloads/stack_common.h"

static volatile unsigned int cells[6];

static FRAME unsigned int mix(unsigned int a, unsigned int b)
{
	return a * b + cells[0];
}

#define STIR()                        \
	do {                          \
		cells[1] += cells[0]; \
		cells[2] ^= cells[1]; \
		cells[3] += cells[2]; \
		cells[4] ^= cells[3]; \
	} while (0)

/* A function that is a leaf but for outlined code, and one that needs a frame. */
#define PAIR(n)                                                   \
	static FRAME void leaf##n(unsigned int turns)             \
	{                                                         \
		do {                                              \
			STIR();                                   \
			cells[5] += (n);                          \
		} while (--turns);                                \
	}                                                         \
                                                                  \
	static FRAME unsigned int caller##n(unsigned int turns)   \
	{                                                         \
		unsigned int sum = (n);                           \
                                                                  \
		for (unsigned int i = 1; i <= turns; i++) {       \
			STIR();                                   \
			sum += mix(cells[2] + 3, cells[4] * (n)); \
			leaf##n(i);                               \
		}                                                 \
		return sum;                                       \
	}

PAIR(1)
PAIR(2)
PAIR(3)
PAIR(4)

int main(int argc, char **argv)
{
	unsigned int turns = (unsigned int)argc + 1;

	cells[0] = caller1(turns) + caller2(turns) + caller3(turns) +
		   caller4(turns);
	return !argv;
}
