// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * stack_helper_page MILLISECONDS
 *
 * Calls each function in the page that 32-bit Arm kernels map at the top of every
 * process. Code for ARMv5 goes there for every atomic operation, and for TLS.
 */
#include "tests/workloads/stack_common.h"

/* NOLINTBEGIN(performance-no-int-to-ptr): the ABI fixes these addresses */
#define CMPXCHG64 ((int (*)(int64_t *, int64_t *, int64_t *))0xffff0f60)
#define MEMORY_BARRIER ((void (*)(void))0xffff0fa0)
#define CMPXCHG ((int (*)(int, int, int *))0xffff0fc0)
#define GET_TLS ((void *(*)(void))0xffff0fe0)

static FRAME void use_helpers(unsigned int turns)
{
	static int64_t wide;
	static int narrow;

	while (turns--) {
		int64_t old = wide, next = old + 1;

		CMPXCHG64(&old, &next, &wide);
		CMPXCHG(narrow, narrow + 1, &narrow);
		MEMORY_BARRIER();
		GET_TLS();
	}
}
/* NOLINTEND(performance-no-int-to-ptr) */

LINK(outer, use_helpers)

int main(int argc, char **argv)
{
	int64_t deadline;

	if (argc != 2)
		return 2;
	deadline = deadline_after(argv[1]);
	while (now_ms() < deadline)
		outer(5000);
	return 0;
}
