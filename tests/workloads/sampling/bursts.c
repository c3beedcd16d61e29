// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Usage: bursts COUNT BURST_MS PAUSE_MS
 *
 * Sleeps, works for BURST_MS, and repeats. The thread is called burst0, burst1
 * and so on. The pauses differ a little, so the bursts meet the tick and the
 * sampler at many phases.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>

#include "tests/workloads/sampling/burn.h"

#define PAUSE_STEP_NS 37300000LL

static DISTINCT void burst(int64_t deadline)
{
	burn_until(deadline);
}

static void sleep_for(int64_t ns)
{
	struct timespec time = { .tv_sec = (time_t)(ns / NS_PER_SECOND),
				 .tv_nsec = (long)(ns % NS_PER_SECOND) };

	nanosleep(&time, NULL);
}

int main(int argc, char **argv)
{
	long count, burst_ms, pause_ms;
	char name[32];

	if (argc != 4)
		return 2;
	count = strtol(argv[1], NULL, 10);
	burst_ms = strtol(argv[2], NULL, 10);
	pause_ms = strtol(argv[3], NULL, 10);
	for (long n = 0; n < count; n++) {
		snprintf(name, sizeof(name), "burst%ld", n);
		prctl(PR_SET_NAME, name);
		sleep_for(pause_ms * NS_PER_MS + n * PAUSE_STEP_NS);
		burst(now_ns() + burst_ms * NS_PER_MS);
	}
	return 0;
}
