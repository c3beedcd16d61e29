// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Usage: crowd libraries|mappings|threads COUNT MILLISECONDS LIBRARY
 *
 * Runs the library of swapped.c in a process that has very many of something:
 *
 *   libraries  that many copies of it, each for the time given
 *   mappings   that many further executable mappings
 *   threads    that many threads, which all run it at once
 */
#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "tests/workloads/sampling/burn.h"

#define MAX_LIBRARY_BYTES (1 << 20)
#define STACK_BYTES (256 << 10)
#define MAX_COUNT 10000

typedef void run_function(long milliseconds);

static long milliseconds;
static pthread_barrier_t all_started;

static run_function *load(const char *path)
{
	void *library = dlopen(path, RTLD_NOW);
	run_function *run;

	if (!library)
		errx(1, "%s", dlerror());
	*(void **)&run = dlsym(library, "run");
	if (!run)
		errx(1, "%s", dlerror());
	return run;
}

static DISTINCT void *call_library(void *run)
{
	(*(run_function **)run)(milliseconds);
	__asm__ volatile(""); /* not a tail call */
	return NULL;
}

static void with_libraries(int count, int original)
{
	static run_function *runs[MAX_COUNT];

	for (int i = 0; i < count; i++) {
		char path[64];
		off_t offset = 0;
		int copy;

		snprintf(path, sizeof(path), "/tmp/crowd-%d.so", i);
		copy = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0755);
		if (sendfile(copy, original, &offset, MAX_LIBRARY_BYTES) <= 0 ||
		    close(copy))
			err(1, "%s", path);
		runs[i] = load(path);
	}
	for (int i = 0; i < count; i++)
		call_library(&runs[i]);
}

static void with_mappings(int count, int file, run_function *run)
{
	while (count--)
		if (mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, file,
			 0) == MAP_FAILED)
			err(1, "cannot map the library");
	call_library(&run);
}

static void *start_together(void *run)
{
	pthread_barrier_wait(&all_started);
	return call_library(run);
}

static void with_threads(int count, run_function *run)
{
	static pthread_t threads[MAX_COUNT];
	pthread_attr_t attributes;

	pthread_barrier_init(&all_started, NULL, (unsigned int)count);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_BYTES);
	for (int i = 0; i < count; i++)
		if (pthread_create(&threads[i], &attributes, start_together,
				   &run))
			errx(1, "no thread");
	for (int i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
}

int main(int argc, char **argv)
{
	int count = argc == 5 ? (int)strtol(argv[2], NULL, 10) : 0;
	int file;

	if (count <= 0 || count > MAX_COUNT)
		return 2;
	milliseconds = strtol(argv[3], NULL, 10);
	file = open(argv[4], O_RDONLY | O_CLOEXEC);
	if (file < 0)
		err(1, "%s", argv[4]);
	if (!strcmp(argv[1], "libraries"))
		with_libraries(count, file);
	else if (!strcmp(argv[1], "mappings"))
		with_mappings(count, file, load(argv[4]));
	else
		with_threads(count, load(argv[4]));
	return 0;
}
