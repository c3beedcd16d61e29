// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * waits mix ROUNDS MS     The thread "mixer" computes, sleeps, reads a pipe and
 *                         takes a mutex in turn, for 2, 3, 4 and 5 times MS.
 * waits rival MS          The threads "victim" and "rival" compute on one CPU.
 * waits sleepers COUNT MS So many threads sleep; the first joins them after MS.
 * waits volley MS         Two threads wake each other without pause; then a nap.
 * waits churn MS          Threads and processes start, exit and are killed.
 *
 * The first two print the milliseconds that each part really took.
 */
#include <err.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/workloads/sampling/burn.h"

#define SMALL_STACK (128 << 10)

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static sem_t go;
static int pipe_ends[2];
static int64_t unit_ns;
static volatile int nr_calls; /* so that no wait is a tail call */

static void sleep_ns(int64_t ns)
{
	const struct timespec time = { ns / NS_PER_SECOND, ns % NS_PER_SECOND };

	if (nanosleep(&time, NULL))
		err(1, "the sleep was disturbed");
}

static pthread_t start(void *(*function)(void *), const char *name)
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, SMALL_STACK);
	if (pthread_create(&thread, &attributes, function, (void *)name))
		errx(1, "cannot start %s", name);
	return thread;
}

static DISTINCT void compute(void)
{
	burn_until(now_ns() + 2 * unit_ns);
}

static DISTINCT void take_a_nap(void)
{
	sleep_ns(3 * unit_ns);
	nr_calls++;
}

static DISTINCT void read_the_pipe(void)
{
	char byte;

	sem_post(&go);
	if (read(pipe_ends[0], &byte, 1) != 1)
		err(1, "the read was disturbed");
}

static DISTINCT void take_the_mutex(void)
{
	pthread_mutex_lock(&mutex);
	pthread_mutex_unlock(&mutex);
	nr_calls++;
}

static DISTINCT void fill_the_pipe(void)
{
	if (write(pipe_ends[1], "", 1) != 1)
		err(1, "write");
}

static DISTINCT void free_the_mutex(void)
{
	pthread_mutex_unlock(&mutex);
	nr_calls++;
}

static void *partner(void *name)
{
	pthread_setname_np(pthread_self(), name);
	while (!sem_wait(&go)) {
		pthread_mutex_lock(&mutex);
		sleep_ns(4 * unit_ns);
		fill_the_pipe();
		sleep_ns(5 * unit_ns);
		free_the_mutex();
	}
	err(1, "sem_wait");
}

static void mix(int rounds)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} parts[] = { { "compute", compute },
		      { "take_a_nap", take_a_nap },
		      { "read_the_pipe", read_the_pipe },
		      { "take_the_mutex", take_the_mutex } };
	int64_t took_ns[4] = { 0 };

	if (pipe(pipe_ends) || sem_init(&go, 0, 0))
		err(1, "pipe");
	start(partner, "partner");
	pthread_setname_np(pthread_self(), "mixer");
	for (int turn = 0; turn < 4 * rounds; turn++) {
		int64_t began_ns = now_ns();

		parts[turn % 4].run();
		took_ns[turn % 4] += now_ns() - began_ns;
	}
	for (int i = 0; i < 4; i++)
		printf("%s %d\n", parts[i].name, (int)(took_ns[i] / NS_PER_MS));
}

static DISTINCT void *contend(void *name)
{
	int64_t began_ns = now_ns();
	struct timespec ran;

	pthread_setname_np(pthread_self(), name);
	burn_until(began_ns + unit_ns);
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &ran);
	printf("%s_ran %d\n%s_lived %d\n", (char *)name,
	       (int)(ran.tv_sec * 1000 + ran.tv_nsec / NS_PER_MS), (char *)name,
	       (int)((now_ns() - began_ns) / NS_PER_MS));
	return NULL;
}

static void rival(void)
{
	pthread_t victim = start(contend, "victim");

	pthread_join(start(contend, "rival"), NULL);
	pthread_join(victim, NULL);
}

static DISTINCT void *sleep_for_good(void *name)
{
	pthread_setname_np(pthread_self(), name);
	pause();
	errx(1, "a sleeper was woken");
}

static sem_t back;

static void *return_the_ball(void *unused)
{
	while (!sem_wait(&go))
		sem_post(&back);
	return unused;
}

static void volley(void)
{
	if (sem_init(&go, 0, 0) || sem_init(&back, 0, 0))
		err(1, "sem_init");
	start(return_the_ball, "");
	for (int64_t end_ns = now_ns() + unit_ns; now_ns() < end_ns;) {
		sem_post(&go);
		sem_wait(&back);
	}
	for (int i = 0; i < 10; i++)
		sleep_ns(3 * unit_ns / 10);
	unit_ns /= 10;
	take_a_nap();
}

static void *doze_off(void *unused)
{
	usleep((useconds_t)(random() % 3000));
	return unused;
}

static void breed_until_killed(void)
{
	for (;;) {
		pthread_t first = start(doze_off, "");

		pthread_detach(start(doze_off, ""));
		if (random() % 8 == 0)
			execlp("sleep", "sleep", "0.004", NULL);
		pthread_join(first, NULL);
	}
}

static void churn(void)
{
	for (int64_t end_ns = now_ns() + unit_ns; now_ns() < end_ns;) {
		pid_t child = fork();

		if (child < 0)
			err(1, "fork");
		if (!child)
			breed_until_killed();
		usleep((useconds_t)(random() % 20000));
		kill(child, SIGKILL);
		waitpid(child, NULL, 0);
	}
}

static int number(const char *text)
{
	return (int)strtol(text, NULL, 10);
}

int main(int argc, char **argv)
{
	if (argc < 3)
		errx(2, "see the top of waits.c");
	unit_ns = number(argv[argc - 1]) * NS_PER_MS;
	if (!strcmp(argv[1], "mix")) {
		mix(number(argv[2]));
	} else if (!strcmp(argv[1], "rival")) {
		rival();
	} else if (!strcmp(argv[1], "volley")) {
		volley();
	} else if (!strcmp(argv[1], "churn")) {
		churn();
	} else {
		for (int count = number(argv[2]); count; count--)
			start(sleep_for_good, "sleeper");
		burn_until(now_ns() + unit_ns);
		pause();
	}
	return 0;
}
