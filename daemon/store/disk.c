// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <linux/magic.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "daemon/store/private.h"
#include "lib/base/io.h"
#include "lib/device/memory.h"

/* A sixteenth of the disk always stays free, clamped to these two sizes. */
#define LEAST_FLOOR (16ULL << 10)
#define MOST_FLOOR (256ULL << 10)
/* On a large disk, this much room is enough for others. */
#define AMPLE_ROOM (64ULL << 20)
/* The part of the free memory that counts as free space in RAM, as a divisor. */
#define MEMORY_SHARE 4

static bool is_in_ram(const struct statfs *disk)
{
	return (uint32_t)disk->f_type == TMPFS_MAGIC ||
	       (uint32_t)disk->f_type == RAMFS_MAGIC;
}

bool disk_is_in_ram(int fd)
{
	struct statfs disk;
	struct stat file;

	/* A terminal, or a named pipe, lies in RAM but leads elsewhere. */
	return !fstat(fd, &file) && S_ISREG(file.st_mode) &&
	       !fstatfs(fd, &disk) && is_in_ram(&disk);
}

uint64_t disk_limit(int fd, uint64_t held, enum disk_share share)
{
	uint64_t free_bytes = UINT64_MAX / 2, floor = MOST_FLOOR, space, leave;
	struct statfs disk;
	struct stat file;

	if (fstat(fd, &file) || fstatfs(fd, &disk) ||
	    !(S_ISREG(file.st_mode) || S_ISDIR(file.st_mode)))
		return UINT64_MAX;
	if (disk.f_blocks) {
		uint64_t unit = (uint64_t)(disk.f_frsize ?: disk.f_bsize);

		free_bytes = disk.f_bavail * unit;
		floor = TP_MIN(floor, disk.f_blocks * unit / 16);
		floor = TP_MAX(floor, LEAST_FLOOR);
	}
	if (is_in_ram(&disk)) {
		uint64_t memory = tp_memory_available() / MEMORY_SHARE;

		free_bytes = TP_MIN(free_bytes, memory);
	}
	space = held + free_bytes;
	leave = TP_MIN(space / share, AMPLE_ROOM);
	leave = TP_MAX(leave, floor);
	return space - TP_MIN(space, leave);
}

int disk_append(int fd, const void *bytes, size_t size)
{
	ssize_t done = write(fd, bytes, size);
	off_t start;
	int err;

	if (done < 0)
		return tp_write_all(fd, bytes, size);
	if ((size_t)done == size)
		return 0;
	start = lseek(fd, 0, SEEK_CUR) - done;
	err = tp_write_all(fd, (const char *)bytes + done, size - (size_t)done);
	/* Truncating makes room for a last record, which says what happened. */
	if (err && start >= 0 && !ftruncate(fd, start))
		lseek(fd, start, SEEK_SET);
	return err;
}

int disk_sync(int fd)
{
	if (fdatasync(fd) && errno != EINVAL && errno != ENOTSUP)
		return -errno;
	return 0;
}

int fail_to_write(struct tp_error *error, int err, const char *name)
{
	const char *advice = "";

	if (err == -ENOSPC)
		advice =
			" but what is kept free for other programs; make room, write elsewhere, or use --max-size or --ram";
	else if (err == -EDQUOT || err == -EFBIG)
		advice = "; make room, or use --max-size or --ram";
	else if (err == -EROFS || err == -EIO || err == -EACCES)
		advice = "; check the file system, or write elsewhere";
	return tp_fail(error, err, "cannot write %s: %s%s", name,
		       strerror(-err), advice);
}
