// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Work that a sampler can be blind to. ROUNDS times:
 *
 *   blind tick ROUNDS      sleeps until a tick, and works for 7.5 of its 10 ms
 *   blind threads ROUNDS   the same in the thread "locked", while the first
 *                          thread takes all the time that is left
 *   blind straddle ROUNDS  works for 7.5 ms around each multiple of 10 ms
 *   blind children ROUNDS  waits for a child that works for 300 us, and then
 *                          works for as long itself
 *
 * It prints the CPU time that the kernel gives to the hidden part, in ms.
 */
#define BURN_CLOCK CLOCK_THREAD_CPUTIME_ID

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/workloads/sampling/burn.h"

#define TICK_NS 10000000
#define LOCKED_NS 7500000
#define CHILD_NS 300000

static atomic_bool finished;

/* Without high-resolution timers, the shortest sleep lasts until a tick. */
static DISTINCT void *work_after_ticks(void *rounds)
{
	const struct timespec instant = { .tv_nsec = 100000 };

	for (long round = *(long *)rounds; round > 0; round--) {
		nanosleep(&instant, NULL);
		burn_until(now_ns() + LOCKED_NS);
	}
	printf("%lld\n", now_ns() / NS_PER_MS);
	finished = true;
	return NULL;
}

/* With high-resolution timers, the tick lies on that grid. */
static DISTINCT int work_across_ticks(long rounds)
{
	for (; rounds > 0; rounds--) {
		struct timespec at;

		clock_gettime(CLOCK_MONOTONIC, &at);
		at.tv_nsec += TICK_NS - (at.tv_nsec + TICK_NS / 2) % TICK_NS;
		at.tv_sec += at.tv_nsec / NS_PER_SECOND;
		at.tv_nsec %= NS_PER_SECOND;
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &at, NULL);
		burn_until(now_ns() + LOCKED_NS);
	}
	printf("%lld\n", now_ns() / NS_PER_MS);
	return 0;
}

static void *locked_thread(void *rounds)
{
	const struct sched_param urgent = { .sched_priority = 1 };

	prctl(PR_SET_NAME, "locked");
	if (pthread_setschedparam(pthread_self(), SCHED_FIFO, &urgent))
		exit(1);
	return work_after_ticks(rounds);
}

static DISTINCT int fill_in_beside_thread(long rounds)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, locked_thread, &rounds))
		return 1;
	while (!finished)
		burn_loops(100);
	return pthread_join(thread, NULL);
}

static DISTINCT void in_child(void)
{
	burn_until(now_ns() + CHILD_NS);
}

static DISTINCT void in_parent(void)
{
	burn_until(now_ns() + CHILD_NS);
}

static long long ms_of(struct timeval time)
{
	return time.tv_sec * 1000LL + time.tv_usec / 1000;
}

static int alternate_with_children(long rounds)
{
	struct rusage children;

	loop_ns();
	for (; rounds > 0; rounds--) {
		if (!fork()) {
			in_child();
			_exit(0);
		}
		if (wait(NULL) < 0)
			return 1;
		in_parent();
	}
	getrusage(RUSAGE_CHILDREN, &children);
	printf("%lld\n", ms_of(children.ru_utime) + ms_of(children.ru_stime));
	return 0;
}

int main(int argc, char **argv)
{
	long rounds = argc == 3 ? strtol(argv[2], NULL, 10) : 0;

	if (rounds <= 0)
		return 2;
	if (!strcmp(argv[1], "threads"))
		return fill_in_beside_thread(rounds);
	if (!strcmp(argv[1], "straddle"))
		return work_across_ticks(rounds);
	if (!strcmp(argv[1], "children"))
		return alternate_with_children(rounds);
	work_after_ticks(&rounds);
	return 0;
}
