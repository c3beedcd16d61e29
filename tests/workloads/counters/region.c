// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * region EVENT [move | COMMAND]: as nobody, prints what libtickprof says of a
 * loop of a million instructions, and of two readings with nothing between.
 * Before that, it may run a command as root, or move from CPU 0 to CPU 1 and
 * print the count in a millisecond there.
 */
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "include/tickprof.h"
#include "tests/workloads/counters/loop.h"

#define NOBODY 65534
#define TRIES 20
#define RATE_TRIES 5

static void move_to(size_t cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		abort();
}

/* The least of several, since an interrupt may fall into any one. */
static void measure(struct tickprof_handle *handle)
{
	uint64_t reading = UINT64_MAX, loop = UINT64_MAX;

	for (int i = 0; i < TRIES; i++) {
		uint64_t first, second, third;

		tickprof_read(handle, &first);
		tickprof_read(handle, &second);
		run_instructions(1000000);
		tickprof_read(handle, &third);
		if (second - first < reading)
			reading = second - first;
		if (third - second < loop)
			loop = third - second;
	}
	printf("reading %" PRIu64 "\nloop %" PRIu64 "\n", reading, loop);
}

static int64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static int compare_counts(const void *left, const void *right)
{
	uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;

	return (a > b) - (a < b);
}

/*
 * Unlike the loop, this has a known answer on a board that runs in real time.
 * The median, since QEMU may stall between the counter and the clock.
 */
static void report_rate(struct tickprof_handle *handle)
{
	uint64_t per_ms[RATE_TRIES];

	for (int i = 0; i < RATE_TRIES; i++) {
		uint64_t before, after;
		int64_t start;

		tickprof_read(handle, &before);
		start = now_ns();
		usleep(100000);
		tickprof_read(handle, &after);
		per_ms[i] = (after - before) * 1000000 /
			    (uint64_t)(now_ns() - start);
	}
	qsort(per_ms, RATE_TRIES, sizeof(*per_ms), compare_counts);
	printf("millisecond %" PRIu64 "\n", per_ms[RATE_TRIES / 2]);
}

static void report_move(struct tickprof_handle *handle)
{
	uint64_t before, after;

	tickprof_read(handle, &before);
	move_to(1);
	printf("moved %d\n", tickprof_read(handle, &after));
	printf("gained %" PRIu64 "\n", after - before);
	printf("stayed %d\n", tickprof_read(handle, &after));
	report_rate(handle);
}

int main(int argc, char **argv)
{
	const char *action = argc > 2 ? argv[2] : "";
	struct tickprof_handle *handle;
	uint64_t count;

	if (argc < 2)
		return 2;
	if (!strcmp(action, "move"))
		move_to(0);
	if (seteuid(NOBODY))
		return 2;
	printf("open %d\n", tickprof_open(&handle, argv[1]));
	printf("read %d\n", tickprof_read(handle, &count));
	if (!strcmp(action, "move"))
		report_move(handle);
	/* NOLINTNEXTLINE(cert-env33-c): the test gives the command. */
	else if (*action && (seteuid(0) || system(action)))
		return 2;
	measure(handle);
	tickprof_close(handle);
	return 0;
}
