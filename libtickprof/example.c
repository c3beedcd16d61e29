// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Counts the cycles, or any event, that a sort takes:
 *
 *   cc example.c $(pkg-config --cflags --libs tickprof) -o example
 *   tickctl counters on && ./example instructions
 */
/* lint-flags: -Iinclude */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <tickprof.h>

#define LENGTH 10000

static int compare(const void *left, const void *right)
{
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;

	return (a > b) - (a < b);
}

int main(int argc, char **argv)
{
	const char *event = argc > 1 ? argv[1] : "cycles";
	static uint32_t numbers[LENGTH];
	struct tickprof_handle *counter;
	enum tickprof_result result;
	uint64_t count;

	for (uint32_t i = 0; i < LENGTH; i++)
		numbers[i] = i * 2654435761U;

	tickprof_open(&counter, event);
	qsort(numbers, LENGTH, sizeof(*numbers), compare);
	result = tickprof_read(counter, &count);
	tickprof_close(counter);

	if (result == TICKPROF_OK)
		printf("the sort took %" PRIu64 " %s\n", count, event);
	else if (result == TICKPROF_CPU_CHANGED)
		puts("the thread changed CPU; try again, or use taskset");
	else
		printf("there is no counter of %s here\n", event);
	return 0;
}
