// SPDX-License-Identifier: GPL-2.0-or-later
/* Runs a command, and writes the nanoseconds that it took to standard error. */
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	struct timespec start, end;
	int status;
	pid_t child;

	clock_gettime(CLOCK_MONOTONIC, &start);
	if (argc < 2 ||
	    posix_spawnp(&child, argv[1], NULL, NULL, argv + 1, environ) ||
	    waitpid(child, &status, 0) < 0)
		return 1;
	clock_gettime(CLOCK_MONOTONIC, &end);
	fprintf(stderr, "%lld\n",
		(end.tv_sec - start.tv_sec) * 1000000000LL + end.tv_nsec -
			start.tv_nsec);
	return status != 0;
}
