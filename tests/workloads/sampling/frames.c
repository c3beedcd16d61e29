// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A loop whose frames are regions, and some of them late for known reasons.
 *
 *   frames loop COUNT MS  Frames of 2 units of MS. Of each 20, the 5th also runs
 *                         rebuild() for 12 units, and the 15th waits as long for a
 *                         lock that the thread "saver" holds in save().
 *                         Prints the microseconds of each frame's work().
 *   frames forever        Such frames with MS 1, none of them late until SIGUSR1.
 *   frames flood MS       Empty regions without pause, in between work().
 *   frames family         A region in each of four threads and in a forked child.
 *   frames disguised      Works, calls itself "sh" as BusyBox does, and works on.
 *   frames cost           Prints the nanoseconds of two readings of the clock, and
 *                         of a pair.
 */
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "include/tickprof.h"
#include "tests/workloads/sampling/burn.h"

#define NR_THREADS 4
#define PAIRS 1000
#define MOST_TIMED 100

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t asked, holding;
static int64_t unit_ns = NS_PER_MS;
static volatile sig_atomic_t must_be_late;
static volatile int nr_calls;
static int64_t work_ns[MOST_TIMED];

static DISTINCT void work(void)
{
	burn_until(now_ns() + 2 * unit_ns);
}

static DISTINCT void rebuild(void)
{
	burn_until(now_ns() + 12 * unit_ns);
}

static DISTINCT void publish(void)
{
	pthread_mutex_lock(&lock);
	pthread_mutex_unlock(&lock);
	nr_calls++;
}

static DISTINCT void save(void)
{
	pthread_mutex_lock(&lock);
	sem_post(&holding);
	usleep((useconds_t)(14 * unit_ns / 1000));
	pthread_mutex_unlock(&lock);
	nr_calls++;
}

static void *run_saver(void *unused)
{
	pthread_setname_np(pthread_self(), "saver");
	while (!sem_wait(&asked))
		save();
	return unused;
}

static void run_frame(int number)
{
	int64_t start_ns;

	if (number % 20 == 15) {
		sem_post(&asked);
		sem_wait(&holding);
	}
	tickprof_region_begin("frame");
	start_ns = now_ns();
	tickprof_region_begin("work");
	work();
	tickprof_region_end("work");
	work_ns[number % MOST_TIMED] = now_ns() - start_ns;
	if (number % 20 == 5)
		rebuild();
	publish();
	tickprof_region_end("frame");
	usleep((useconds_t)(2 * unit_ns / 1000));
}

static void loop(int count)
{
	pthread_t saver;

	sem_init(&asked, 0, 0);
	sem_init(&holding, 0, 0);
	pthread_create(&saver, NULL, run_saver, NULL);
	for (int number = 0; number < count; number++)
		run_frame(number);
	for (int number = 0; number < count && number < MOST_TIMED; number++)
		printf("%d\n", (int)(work_ns[number] / 1000));
}

static void ask_to_be_late(int number)
{
	must_be_late = number;
}

static void forever(void)
{
	signal(SIGUSR1, ask_to_be_late);
	run_frame(0);
	puts("ready");
	fflush(stdout);
	for (;;) {
		int number = must_be_late ? 5 : 0;

		if (number)
			must_be_late = 0;
		run_frame(number);
	}
}

static void flood(int64_t ns)
{
	for (int64_t end_ns = now_ns() + ns; now_ns() < end_ns; work()) {
		for (int i = 0; i < PAIRS; i++) {
			tickprof_region_begin("flood");
			tickprof_region_end("flood");
		}
	}
}

/* The name's memory does not last, and one region is never ended. */
static void *run_member(void *name)
{
	char *copy = strdup(name);

	tickprof_region_begin(copy);
	tickprof_region_begin("unended");
	free(copy);
	work();
	tickprof_region_end(name);
	tickprof_region_end("unbegun");
	return NULL;
}

static void family(void)
{
	static char thread_name[] = "thread", child_name[] = "child";
	pthread_t threads[NR_THREADS];

	unit_ns *= 10;
	for (int i = 0; i < NR_THREADS; i++)
		pthread_create(&threads[i], NULL, run_member, thread_name);
	for (int i = 0; i < NR_THREADS; i++)
		pthread_join(threads[i], NULL);
	tickprof_region_begin("parent");
	if (!fork()) {
		pthread_setname_np(pthread_self(), "forked");
		run_member(child_name);
		tickprof_region_end("parent");
		_exit(0);
	}
	wait(NULL);
	tickprof_region_end("parent");
}

/* The best of many tries, since an interrupt spoils one. */
static inline int time_pair(bool of_clock)
{
	int64_t best_ns = INT64_MAX;
	struct timespec now;

	for (int tries = 0; tries < 50; tries++) {
		int64_t took_ns, start_ns = now_ns();

		for (int i = 0; i < PAIRS / 10; i++) {
			if (of_clock) {
				clock_gettime(CLOCK_MONOTONIC, &now);
				clock_gettime(CLOCK_MONOTONIC, &now);
			} else {
				tickprof_region_begin("frame");
				tickprof_region_end("frame");
			}
		}
		took_ns = now_ns() - start_ns;
		best_ns = took_ns < best_ns ? took_ns : best_ns;
	}
	return (int)(best_ns / (PAIRS / 10));
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";

	if (!strcmp(mode, "loop") && argc == 4) {
		unit_ns *= strtol(argv[3], NULL, 10);
		loop((int)strtol(argv[2], NULL, 10));
	} else if (!strcmp(mode, "flood") && argc == 3) {
		flood(strtol(argv[2], NULL, 10) * NS_PER_MS);
	} else if (!strcmp(mode, "forever")) {
		forever();
	} else if (!strcmp(mode, "family")) {
		family();
	} else if (!strcmp(mode, "disguised")) {
		unit_ns *= 25;
		work();
		pthread_setname_np(pthread_self(), "sh");
		work();
	} else if (!strcmp(mode, "cost")) {
		printf("%d %d\n", time_pair(true), time_pair(false));
	} else {
		return 2;
	}
	return 0;
}
