/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Which threads matter most. By wall time, a thread that sleeps throughout ties
 * with one that runs throughout; by CPU time, a long wait counts for nothing. So
 * all the running is made to weigh as much as all the time off the CPU, if that
 * is more. The page's timeline.js orders its lanes in the same way.
 */
#ifndef TICKPROF_BUSYNESS_H
#define TICKPROF_BUSYNESS_H

#include <stdint.h>

/* What to multiply a thread's running by, given the sums over all threads. */
static inline double running_factor(uint64_t running, uint64_t off_cpu)
{
	return running && off_cpu > running ?
		       (double)off_cpu / (double)running :
		       1;
}

#endif
