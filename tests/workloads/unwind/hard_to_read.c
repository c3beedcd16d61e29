// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Usage: hard_to_read SHAPE MILLISECONDS
 *
 * Spins in a thread whose stack is:
 *
 *   tall    larger than any copy, in frames that must each be learnt
 *   wide    so large that a ring holds only a few copies
 *   absent  paged out, but for its innermost frames
 *   locked  the same, but locked in memory first
 */
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "tests/workloads/sampling/burn.h"

#define PAGE ((size_t)4096)
#define STACK_BYTES (64 * PAGE)
#define KEEP(bytes) __asm__ volatile("" : : "r"(bytes) : "memory")

static int64_t duration_ns;
static char *stack;
static bool pages_out;

/* Shared memory keeps its contents when it is dropped, as if it were swapped. */
static DISTINCT void spin(void)
{
	char *above =
		stack +
		((char *)__builtin_frame_address(0) - stack) / PAGE * PAGE +
		2 * PAGE;
	int64_t deadline = now_ns() + duration_ns;

	if (pages_out)
		madvise(above, (size_t)(stack + STACK_BYTES - above) - PAGE,
			MADV_DONTNEED);
	burn_until(deadline);
}

#define LEVEL(name, callee)             \
	static DISTINCT void name(void) \
	{                               \
		char bytes[12000];      \
                                        \
		callee();               \
		KEEP(bytes);            \
	}

LEVEL(level1, spin)
LEVEL(level2, level1)
LEVEL(level3, level2)
LEVEL(level4, level3)
LEVEL(level5, level4)
LEVEL(level6, level5)
LEVEL(level7, level6)
LEVEL(level8, level7)
LEVEL(level9, level8)

static DISTINCT void *outermost(void *shape)
{
	if (strcmp(shape, "tall") != 0)
		level4();
	else
		level9();
	KEEP(shape);
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_attr_t attributes;
	pthread_t thread;

	stack = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE,
		     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (argc != 3 || stack == MAP_FAILED ||
	    (!strcmp(argv[1], "locked") && mlock(stack, STACK_BYTES)))
		return 2;
	duration_ns = strtol(argv[2], NULL, 10) * NS_PER_MS;
	pages_out = !strcmp(argv[1], "absent") || !strcmp(argv[1], "locked");
	pthread_attr_init(&attributes);
	pthread_attr_setstack(&attributes, stack, STACK_BYTES);
	return pthread_create(&thread, &attributes, outermost, argv[1]) ||
	       pthread_join(thread, NULL);
}
