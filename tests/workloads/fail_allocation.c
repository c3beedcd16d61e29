// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * For LD_PRELOAD, with glibc. Makes tickprofd's allocation number $FAIL_AT fail,
 * and then creates the file $FAIL_MARK.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void *real_malloc(size_t size) __asm__("__libc_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *real_realloc(void *old, size_t size) __asm__("__libc_realloc");

static bool fails(void)
{
	const char *at = getenv("FAIL_AT"), *mark = getenv("FAIL_MARK");
	static long count;

	if (!at || !mark ||
	    strcmp(program_invocation_short_name, "tickprofd") != 0 ||
	    ++count != strtol(at, NULL, 10))
		return false;
	close(open(mark, O_WRONLY | O_CREAT, 0600));
	errno = ENOMEM;
	return true;
}

void *malloc(size_t size)
{
	return fails() ? NULL : real_malloc(size);
}

void *calloc(size_t nmemb, size_t size)
{
	return fails() ? NULL : real_calloc(nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
	return fails() ? NULL : real_realloc(ptr, size);
}
