// SPDX-License-Identifier: GPL-2.0-or-later
#include "host/input/gzip.h"

#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "lib/base/io.h"

/* A few hostile megabytes must not be able to fill the machine's memory. */
#define MAX_PLAIN_SIZE (2ULL << 30)
/* zlib drops the chunk in which it meets damage. */
#define CHUNK_SIZE 4096

static int unpack(gzFile packed, int fd)
{
	uint8_t chunk[CHUNK_SIZE];
	uint64_t total = 0;
	int size, err = 0;

	while (!err && (size = gzread(packed, chunk, sizeof(chunk))) > 0) {
		total += (uint64_t)size;
		err = total > MAX_PLAIN_SIZE ?
			      -EFBIG :
			      tp_write_all(fd, chunk, (size_t)size);
	}
	return err || lseek(fd, 0, SEEK_SET) >= 0 ? err : -errno;
}

static int make_copy(struct tp_plain_file *file, gzFile packed,
		     const char *name, const struct tp_log *log,
		     struct tp_error *error)
{
	int err, state;

	file->fd = memfd_create("tickprof", MFD_CLOEXEC);
	err = file->fd < 0 ? -errno : unpack(packed, file->fd);
	if (err)
		return tp_fail(
			error, err,
			"%s is too large to unpack in memory; run gunzip on it",
			name);
	gzerror(packed, &state);
	if (state != Z_OK)
		tp_warn(log,
			"%s: the gzip file is %s, so samples may be missing; copy it again",
			name, state == Z_BUF_ERROR ? "cut short" : "damaged");
	snprintf(file->path_of_copy, sizeof(file->path_of_copy),
		 "/proc/self/fd/%d", file->fd);
	file->path = file->path_of_copy;
	return 0;
}

int tp_plain_file_open(struct tp_plain_file *file, const char *path,
		       const char *name, const struct tp_log *log,
		       struct tp_error *error)
{
	struct stat status;
	gzFile packed;
	int err = 0;

	*file = (struct tp_plain_file){ .path = path, .fd = -1 };
	/* Whoever reads the file next will say what is wrong with it. */
	if (stat(path, &status) || !S_ISREG(status.st_mode))
		return 0;
	packed = gzopen(path, "re");
	if (!packed)
		return 0;
	if (!gzdirect(packed))
		err = make_copy(file, packed, name, log, error);
	gzclose(packed);
	return err;
}

void tp_plain_file_close(struct tp_plain_file *file)
{
	if (file->fd >= 0)
		close(file->fd);
}
