// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * For LD_PRELOAD. In tickctl and tickprofd, clock_gettime() fails as a recent
 * glibc's does on a MIPS kernel before 4.13.
 */
#include <dlfcn.h>
#include <errno.h>
#include <string.h>

/* They have 64-bit time, so this is the name that they call. */
int refuse(int clock, void *now) __asm__("__clock_gettime64");

int refuse(int clock, void *now)
{
	int (*real)(int clock, void *now);

	if (strncmp(program_invocation_short_name, "tick", 4) == 0) {
		errno = ENOSYS;
		return -1;
	}
	*(void **)&real = dlsym(RTLD_NEXT, "__clock_gettime64");
	return real(clock, now);
}
