// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * For LD_PRELOAD. While the file /tmp/stall-write or /tmp/stall-sync exists,
 * tickprofd's writes to files, or its syncs, do not return. A call that stalls
 * creates /tmp/stalled. While /tmp/fail-write exists, writes then fail.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool is_daemons_file(int fd)
{
	struct stat status;

	return !strcmp(program_invocation_short_name, "tickprofd") &&
	       !fstat(fd, &status) && S_ISREG(status.st_mode) && status.st_size;
}

static void stall_while(const char *path)
{
	if (!access(path, F_OK))
		close(open("/tmp/stalled", O_WRONLY | O_CREAT, 0600));
	while (!access(path, F_OK))
		usleep(50000);
}

ssize_t write(int fd, const void *buf, size_t n)
{
	if (is_daemons_file(fd)) {
		stall_while("/tmp/stall-write");
		if (!access("/tmp/fail-write", F_OK)) {
			errno = EIO;
			return -1;
		}
	}
	return syscall(SYS_write, fd, buf, n);
}

int fdatasync(int fildes)
{
	if (is_daemons_file(fildes))
		stall_while("/tmp/stall-sync");
	return (int)syscall(SYS_fdatasync, fildes);
}
