// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Usage: churn FILE
 *
 * Threads map, run, protect and unmap code, and fork, until killed: the mmap
 * lock is seldom free, and no mapping lasts.
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/workloads/sampling/burn.h"

#define THREADS 3
#define MAPPED 65536

static int file;

static void remap(void)
{
	void *code =
		mmap(NULL, MAPPED, PROT_READ | PROT_EXEC, MAP_PRIVATE, file, 0);

	if (code == MAP_FAILED || mprotect(code, MAPPED / 2, PROT_READ))
		err(1, "mapping");
	burn_until(now_ns() + NS_PER_MS / 10);
	munmap(code, MAPPED);
}

static void *live_briefly(void *unused)
{
	pid_t child;

	for (int i = 0; i < 20; i++)
		remap();
	child = fork();
	if (!child) {
		remap();
		_exit(0);
	}
	waitpid(child, NULL, 0);
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t threads[THREADS];

	file = argc == 2 ? open(argv[1], O_RDONLY | O_CLOEXEC) : -1;
	if (file < 0)
		return 2;
	loop_ns();
	for (;;) {
		for (int i = 0; i < THREADS; i++)
			if (pthread_create(&threads[i], NULL, live_briefly,
					   NULL))
				errx(1, "no thread");
		for (int i = 0; i < THREADS; i++)
			pthread_join(threads[i], NULL);
	}
}
