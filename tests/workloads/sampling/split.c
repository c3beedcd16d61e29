// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Usage: split MILLISECONDS
 *
 * Spends that CPU time 3:1 in NAME_a and NAME_b, among functions that never
 * run. It calls its thread NAME, so a sample's task tells whose names it must
 * have. Built with -shared, it is a library for reload.c.
 */
#include <stdlib.h>
#include <sys/prctl.h>

#define BURN_CLOCK CLOCK_THREAD_CPUTIME_ID
#include "tests/workloads/sampling/burn.h"

#ifndef NAME
#define NAME hot
#endif

#define PASTE(name, suffix) name##suffix
#define NAMED(name, suffix) PASTE(name, suffix)
#define QUOTE(name) #name
#define QUOTED(name) QUOTE(name)
#define BURNER(suffix)                                             \
	static DISTINCT void NAMED(NAME, suffix)(int64_t deadline) \
	{                                                          \
		burn_until(deadline);                              \
	}

BURNER(_decoy_before)
BURNER(_a)
BURNER(_decoy_between)
BURNER(_b)
BURNER(_decoy_after)

void split(long milliseconds);

void split(long milliseconds)
{
	int64_t quarter = milliseconds * NS_PER_MS / 4;
	int64_t start;

	prctl(PR_SET_NAME, QUOTED(NAME));
	start = now_ns();
	NAMED(NAME, _a)(start + 3 * quarter);
	NAMED(NAME, _b)(start + 4 * quarter);
}

int main(int argc, char **argv)
{
	if (argc != 2)
		return 2;
	split(strtol(argv[1], NULL, 10));
	return 0;
}
