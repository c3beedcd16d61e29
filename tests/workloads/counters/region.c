// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * region EVENT [move | COMMAND]: as nobody, prints what libtickprof says of a
 * loop of a million instructions, and of two readings with nothing between.
 * In between, it may move from CPU 0 to CPU 1, or run a command as root.
 */
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "libtickprof/tickprof.h"
#include "tests/workloads/counters/loop.h"

#define NOBODY 65534
#define TRIES 20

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

static void report_move(struct tickprof_handle *handle)
{
	uint64_t before, after;

	tickprof_read(handle, &before);
	move_to(1);
	printf("moved %d\n", tickprof_read(handle, &after));
	printf("gained %" PRIu64 "\n", after - before);
	printf("stayed %d\n", tickprof_read(handle, &after));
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
