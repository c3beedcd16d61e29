// SPDX-License-Identifier: GPL-2.0-or-later
/* A library for sprawl.c. */
#include "tests/workloads/sampling/burn.h"

void library_work(uint32_t loops);

void library_work(uint32_t loops)
{
	burn_loops(loops);
}
