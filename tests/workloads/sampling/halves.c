// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Usage: halves MILLISECONDS [PRIORITY]
 *
 * Spins for that long by the clock, in first_half and then in second_half. With
 * a priority it is a real-time task, and leaves its CPU to nobody.
 */
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/workloads/sampling/burn.h"

static DISTINCT void first_half(int64_t deadline)
{
	burn_until(deadline);
}

static DISTINCT void second_half(int64_t deadline)
{
	burn_until(deadline);
}

int main(int argc, char **argv)
{
	struct sched_param real_time = { 0 };
	int64_t start = now_ns(), length;

	if (argc < 2)
		return 2;
	length = strtol(argv[1], NULL, 10) * NS_PER_MS;
	if (argc > 2) {
		real_time.sched_priority = (int)strtol(argv[2], NULL, 10);
		if (sched_setscheduler(0, SCHED_FIFO, &real_time)) {
			perror("sched_setscheduler");
			return 1;
		}
	}
	first_half(start + length / 2);
	second_half(start + length);
	return 0;
}
