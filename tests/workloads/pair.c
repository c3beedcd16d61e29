// SPDX-License-Identifier: GPL-2.0-or-later
/* Spins in hot_a and hot_b at 3:1, for as many ms of CPU time as it is told. */
#include <stdlib.h>
#include <time.h>

#define ROUND 20000

static volatile unsigned int sink;

static __attribute__((noinline)) void hot_a(void)
{
	unsigned int i;

	for (i = 0; i < 3 * ROUND; i++)
		sink = sink * 3 + 1;
}

static __attribute__((noinline)) void hot_b(void)
{
	unsigned int i;

	for (i = 0; i < ROUND; i++)
		sink = sink * 3 + 1;
}

int main(int argc, char **argv)
{
	long milliseconds = argc > 1 ? strtol(argv[1], NULL, 10) : 600;

	while (clock() / (CLOCKS_PER_SEC / 1000) < milliseconds) {
		hot_a();
		hot_b();
	}
	return 0;
}
