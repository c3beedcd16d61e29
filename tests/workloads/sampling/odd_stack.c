// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Usage: odd_stack over|beside|split MILLISECONDS
 *
 * Spends that time in spin(), on a stack that is not one plain mapping:
 *
 *   over    a page of the first stack is replaced with a device
 *   beside  the stack is a small one just below a device, and a large mapping
 *           that grows down makes the first stack seem to reach that far
 *   split   a page of the first stack is locked, which splits its mapping
 *
 * Reading the device, which is stack_chain.ko's, faults the bus.
 */
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "tests/workloads/sampling/burn.h"

#define PAGE ((size_t)4096)
#define OWN_STACK_BYTES (4 * PAGE)
#define DISTANCE ((size_t)4 << 20)

static int64_t duration_ns;

static DISTINCT void spin(void)
{
	burn_until(now_ns() + duration_ns);
}

static DISTINCT void warm_up(void)
{
	burn_until(now_ns() + duration_ns / 4);
}

static void map_memory(void *at, size_t size, int flags)
{
	if (mmap(at, size, PROT_READ | PROT_WRITE,
		 MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0) == MAP_FAILED)
		err(1, "cannot map memory");
}

static void map_device(void *at)
{
	int fd = open("/dev/stack_chain", O_RDWR);

	if (mmap(at, PAGE, PROT_READ, MAP_SHARED | MAP_FIXED, fd, PAGE) != at)
		err(1, "/dev/stack_chain");
}

static DISTINCT void below_odd_page(const char *shape)
{
	char room[2 * PAGE];
	char *page = room + (-(uintptr_t)room & (PAGE - 1));

	memset(room, 0, sizeof(room));
	warm_up();
	if (!strcmp(shape, "over"))
		map_device(page);
	else if (mlock(page, PAGE))
		err(1, "cannot lock a page");
	spin();
	map_memory(page, PAGE, MAP_FIXED);
}

static void beside_device(void)
{
	static ucontext_t first, own;
	char *here = __builtin_frame_address(0);
	char *stack = here - (uintptr_t)here % PAGE - DISTANCE;

	map_memory(NULL, 2 * DISTANCE, MAP_GROWSDOWN);
	map_memory(stack, OWN_STACK_BYTES, MAP_FIXED);
	map_device(stack + OWN_STACK_BYTES);
	getcontext(&own);
	own.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = OWN_STACK_BYTES };
	own.uc_link = &first;
	makecontext(&own, spin, 0);
	swapcontext(&first, &own);
}

int main(int argc, char **argv)
{
	if (argc != 3)
		return 2;
	duration_ns = strtol(argv[2], NULL, 10) * NS_PER_MS;
	if (!strcmp(argv[1], "beside"))
		beside_device();
	else
		below_odd_page(argv[1]);
	return 0;
}
