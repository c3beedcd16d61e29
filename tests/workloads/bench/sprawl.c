// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Usage: sprawl libraries|code|data COUNT [churn]
 *
 * Fixed work in a large address space. "libraries" loads /opt/libraries/N.so
 * for each N below COUNT, and works in each in turn. The others make COUNT
 * mappings of that kind. With "churn" the mappings keep changing meanwhile.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "tests/workloads/sampling/burn.h"

#define TURNS 4800
#define LOOPS_A_TURN 1000
#define CHURN_BYTES (64 << 10)
#define MAX_LIBRARIES 1200

typedef void work_function(uint32_t loops);

static DISTINCT void own_work(uint32_t loops)
{
	burn_loops(loops);
}

static work_function *load_library(int number)
{
	char path[64];
	void *library;

	snprintf(path, sizeof(path), "/opt/libraries/%d.so", number);
	library = dlopen(path, RTLD_NOW);
	return library ? (work_function *)dlsym(library, "library_work") : NULL;
}

static bool add_mappings(int count, bool are_code)
{
	int fd = open("/proc/self/exe", O_RDONLY);

	/* All start at offset 0, so the kernel cannot join two of them. */
	while (count--)
		if (mmap(NULL, 1, PROT_READ | (are_code ? PROT_EXEC : 0),
			 MAP_PRIVATE, fd, 0) == MAP_FAILED)
			return false;
	return true;
}

static void churn(void)
{
	munmap(mmap(NULL, CHURN_BYTES, PROT_READ | PROT_WRITE,
		    MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0),
	       CHURN_BYTES);
}

int main(int argc, char **argv)
{
	work_function *works[MAX_LIBRARIES] = { own_work };
	int count = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 0;
	int nr_works = 1;

	if (count < 1)
		return 2;
	if (!strcmp(argv[1], "libraries")) {
		if (count > MAX_LIBRARIES)
			return 2;
		for (nr_works = 0; nr_works < count; nr_works++) {
			works[nr_works] = load_library(nr_works);
			if (!works[nr_works])
				return 1;
		}
	} else if (!add_mappings(count, !strcmp(argv[1], "code"))) {
		return 1;
	}
	for (int turn = 0; turn < TURNS; turn++) {
		works[turn % nr_works](LOOPS_A_TURN);
		if (argc > 3)
			churn();
	}
	return 0;
}
