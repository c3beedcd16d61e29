// SPDX-License-Identifier: GPL-2.0-or-later
/* Spins in hot_a and hot_b at 3:1, for as many ms of CPU time as it is told. */
#include <stdlib.h>
#include <time.h>

#define ROUND 40000

static volatile unsigned int sink;

/*
 * Each step waits for the last one's multiply. A chain through memory would not
 * do: a CPU may speed up one such loop and not its twin.
 */
static inline __attribute__((always_inline)) void spin(unsigned int steps)
{
	unsigned int value = sink;

	while (steps--)
		value = value * value + 1;
	sink = value;
}

static __attribute__((noinline)) void hot_a(void)
{
	spin(3 * ROUND);
}

static __attribute__((noinline)) void hot_b(void)
{
	spin(ROUND);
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
