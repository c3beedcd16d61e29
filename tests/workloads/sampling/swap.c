// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Usage: swap ROUNDS MILLISECONDS LIBRARY LIBRARY
 *
 * Runs the first library of swapped.c, unloads it, and runs the second at the
 * same address. At a real-time priority, it lets the driver's worker look at
 * its mappings only while the second is loaded. Prints where each one lay.
 */
#include <dlfcn.h>
#include <err.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#define PAUSE_US 30000

static void *load_and_run(const char *path, long milliseconds)
{
	void *library = dlopen(path, RTLD_NOW);
	void (*run)(long);

	if (!library)
		errx(1, "%s", dlerror());
	*(void **)&run = dlsym(library, "run");
	if (!run)
		errx(1, "%s", dlerror());
	run(milliseconds);
	prctl(PR_SET_NAME, "swap");
	printf("%p\n", *(void **)&run);
	return library;
}

int main(int argc, char **argv)
{
	const struct sched_param priority = { .sched_priority = 50 };
	long milliseconds;

	if (argc != 5)
		return 2;
	milliseconds = strtol(argv[2], NULL, 10);
	if (sched_setscheduler(0, SCHED_FIFO, &priority))
		err(1, "cannot have a real-time priority");
	for (long round = strtol(argv[1], NULL, 10); round > 0; round--) {
		void *second;

		dlclose(load_and_run(argv[3], milliseconds));
		second = load_and_run(argv[4], milliseconds);
		usleep(PAUSE_US);
		dlclose(second);
	}
	return 0;
}
