// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * hot_a and hot_b spin at 3:1 between functions that never run. Tests find
 * lines by the tags in their comments.
 */
#include <stdlib.h>

#define APART __attribute__((noinline, used))

#ifndef LINKAGE
#define LINKAGE
#endif
#ifndef FACTOR
#define FACTOR 31
#endif
#if defined(MIXED) && defined(__mips__)
#define IN_FULL_SET __attribute__((nomips16))
#elif defined(MIXED)
#define IN_FULL_SET __attribute__((target("arm")))
#else
#define IN_FULL_SET
#endif

#ifdef FAR
#define PLACE __attribute__((section(".far")))
#else
#define PLACE
#endif

volatile unsigned int sink;

static inline __attribute__((always_inline)) unsigned int
scramble(unsigned int value)
{
	return value * value ^ FACTOR; /* tag: scramble */
}

static inline __attribute__((always_inline)) unsigned int
mix(unsigned int value)
{
	return scramble(value) + sink; /* tag: mix */
}

APART void decoy_before(void)
{
	sink = 1;
}

LINKAGE APART void hot_a(unsigned int rounds)
{
	while (rounds--)
		sink = mix(rounds); /* tag: hot_a */
}

APART void decoy_between(void)
{
	sink = 2;
}

LINKAGE IN_FULL_SET PLACE APART void hot_b(unsigned int rounds)
{
	while (rounds--)
		sink = (rounds * rounds ^ FACTOR) + sink; /* tag: hot_b */
}

APART __attribute__((noreturn)) void leave(void)
{
	exit(0);
}

APART void ends_in_call(unsigned int status)
{
	sink = status; /* tag: before the call */
	leave(); /* tag: last call */
}

APART void decoy_after(void)
{
	sink = 3;
}

int main(int argc, char **argv)
{
	unsigned long rounds = argc > 1 ? strtoul(argv[1], NULL, 0) : 1;

	while (rounds--) {
		hot_a(300000);
		hot_b(100000);
	}
	ends_in_call(0);
	return 0;
}
