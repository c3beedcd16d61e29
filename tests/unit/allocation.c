// SPDX-License-Identifier: GPL-2.0-or-later
#include "tests/unit/allocation.h"

#include <stdbool.h>
#include <stddef.h>

/* The names that the linker's --wrap gives. */
void *real_calloc(size_t count, size_t size) __asm__("__real_calloc");
void *real_realloc(void *old, size_t size) __asm__("__real_realloc");
void *failing_calloc(size_t count, size_t size) __asm__("__wrap_calloc");
void *failing_realloc(void *old, size_t size) __asm__("__wrap_realloc");

static unsigned int countdown;

void fail_allocation(unsigned int nth)
{
	countdown = nth;
}

unsigned int suspend_allocation_failure(void)
{
	unsigned int left = countdown;

	countdown = 0;
	return left;
}

static bool strikes(void)
{
	return countdown && !--countdown;
}

void *failing_calloc(size_t count, size_t size)
{
	return strikes() ? NULL : real_calloc(count, size);
}

void *failing_realloc(void *old, size_t size)
{
	return strikes() ? NULL : real_realloc(old, size);
}
