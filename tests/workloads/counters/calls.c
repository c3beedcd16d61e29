// SPDX-License-Identifier: GPL-2.0-or-later
/* 10,000 calls of getppid(), in four threads; then 20 sleeps of 10 ms. */
#include <pthread.h>
#include <time.h>
#include <unistd.h>

#define THREADS 4

static void *call(void *unused)
{
	for (int i = 0; i < 10000 / THREADS; i++)
		getppid();
	return NULL;
}

int main(void)
{
	const struct timespec pause = { .tv_nsec = 10000000 };
	pthread_t threads[THREADS];

	for (int i = 0; i < THREADS; i++)
		if (pthread_create(&threads[i], NULL, call, NULL))
			return 1;
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	for (int i = 0; i < 20; i++)
		nanosleep(&pause, NULL);
	return 0;
}
