// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Usage: usage [FIFO]
 *
 * Runs two threads in turn. Each touches 1,000 new pages, sleeps 50 times, and
 * ends once it has had 200 ms of CPU time. With a FIFO, it then writes a line
 * there, waits for one on standard input, and does it all again.
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#define BURN_CLOCK CLOCK_THREAD_CPUTIME_ID
#include "tests/workloads/sampling/burn.h"

#define NR_THREADS 2
#define NR_PAGES 1000
#define NR_SLEEPS 50
#define CPU_NS (200 * NS_PER_MS)

static void *work(void *unused)
{
	size_t page = (size_t)getpagesize(), size = NR_PAGES * page;
	char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	madvise(memory, size, MADV_NOHUGEPAGE);
	for (size_t at = 0; at < size; at += page)
		((volatile char *)memory)[at] = 1;
	munmap(memory, size);
	for (int i = 0; i < NR_SLEEPS; i++)
		usleep(2000);
	burn_until(CPU_NS);
	return unused;
}

static void run_threads(void)
{
	for (int i = 0; i < NR_THREADS; i++) {
		pthread_t thread;

		if (pthread_create(&thread, NULL, work, NULL))
			errx(1, "no thread");
		pthread_join(thread, NULL);
	}
}

int main(int argc, char **argv)
{
	char line;
	int fd;

	run_threads();
	if (argc < 2)
		return 0;
	fd = open(argv[1], O_WRONLY);
	if (write(fd, "\n", 1) != 1 || close(fd) ||
	    read(STDIN_FILENO, &line, 1) != 1)
		err(1, "%s", argv[1]);
	run_threads();
	return 0;
}
