// SPDX-License-Identifier: GPL-2.0-or-later
#include "host/symbols/file/mapping.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

/* A sample file may name a device or a pipe, which must not even be opened. */
int tp_open_regular(const char *path, struct stat *status)
{
	int fd;

	if (stat(path, status))
		return -errno;
	if (!S_ISREG(status->st_mode))
		return S_ISDIR(status->st_mode) ? -EISDIR : -ENOEXEC;
	fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	return fd < 0 ? -errno : fd;
}

int tp_map_fd(int fd, struct tp_blob *bytes)
{
	struct stat status;
	void *data;

	*bytes = (struct tp_blob){ 0 };
	if (fstat(fd, &status))
		return -errno;
	if (!status.st_size)
		return 0;
	if ((uint64_t)status.st_size > SIZE_MAX / 2)
		return -EFBIG;
	data = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd,
		    0);
	if (data == MAP_FAILED)
		return -errno;
	*bytes = (struct tp_blob){ data, (size_t)status.st_size };
	return 0;
}

int tp_map_path(const char *path, struct tp_blob *bytes)
{
	struct stat status;
	int fd = tp_open_regular(path, &status);
	int err;

	if (fd < 0)
		return fd;
	err = tp_map_fd(fd, bytes);
	close(fd);
	return err;
}

void tp_unmap(struct tp_blob *bytes)
{
	if (bytes->size)
		munmap((void *)(uintptr_t)bytes->data, bytes->size);
	*bytes = (struct tp_blob){ 0 };
}
