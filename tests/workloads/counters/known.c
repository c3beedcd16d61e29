// SPDX-License-Identifier: GPL-2.0-or-later
/* known MILLIONS: runs that many million instructions, in known_loop(). */
#include <stdlib.h>

#include "tests/workloads/counters/loop.h"

static __attribute__((noinline)) void known_loop(unsigned long millions)
{
	run_instructions(millions * 1000000);
}

int main(int argc, char **argv)
{
	known_loop(argc > 1 ? strtoul(argv[1], NULL, 10) : 1);
	return 0;
}
