// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * For LD_PRELOAD, on a MIPS kernel before 4.13. Its vDSO leaves some clocks to a
 * system call that Debian's glibc does not make, so workloads would never end.
 * tickprof's own programs, which have 64-bit time, do not call these names.
 */
#include <dlfcn.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
	static int (*in_libc)(clockid_t clock_id, struct timespec * tp);

	if (!in_libc)
		*(void **)&in_libc = dlsym(RTLD_NEXT, "clock_gettime");
	if (!in_libc(clock_id, tp))
		return 0;
	return (int)syscall(SYS_clock_gettime, clock_id, tp);
}

clock_t clock(void)
{
	struct timespec used;

	if (clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used))
		return -1;
	return used.tv_sec * CLOCKS_PER_SEC + used.tv_nsec / 1000;
}
