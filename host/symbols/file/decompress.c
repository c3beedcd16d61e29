// SPDX-License-Identifier: GPL-2.0-or-later
#include <archive.h>
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include "host/symbols/file/file.h"
#include "lib/base/bytes.h"

/* A few hostile kilobytes must not be able to fill the machine's memory. */
#define MAX_PLAIN_SIZE (4ULL << 30)
#define GZIP_TRAILER_SIZE 8

static int copy_out(struct archive *in, struct tp_blob packed, int fd)
{
	bool gzip = archive_filter_code(in, 0) == ARCHIVE_FILTER_GZIP;
	const void *block;
	la_int64_t offset;
	uLong crc = 0;
	size_t size;
	int status, err;

	while (!(status =
			 archive_read_data_block(in, &block, &size, &offset))) {
		if ((uint64_t)offset + size > MAX_PLAIN_SIZE)
			return -EFBIG;
		err = tp_write_all(fd, block, size);
		if (err)
			return err;
		if (gzip)
			crc = crc32_z(crc, block, size);
	}
	/* libarchive verifies the checksums of xz and zstd, but not gzip's. */
	if (gzip &&
	    crc != tp_load32(packed.data + packed.size - GZIP_TRAILER_SIZE,
			     false))
		return -EBADMSG;
	return status == ARCHIVE_EOF ? 0 : -EBADMSG;
}

static int unpack(struct archive *in, struct tp_blob packed, int fd)
{
	struct archive_entry *entry;

	archive_read_support_filter_gzip(in);
	archive_read_support_filter_xz(in);
	archive_read_support_filter_zstd(in);
	archive_read_support_format_raw(in);
	if (archive_read_open_memory(in, packed.data, packed.size) ||
	    archive_read_next_header(in, &entry))
		return -EBADMSG;
	if (archive_filter_code(in, 0) == ARCHIVE_FILTER_NONE)
		return -ENOEXEC;
	return copy_out(in, packed, fd);
}

int tp_decompress(struct tp_blob packed)
{
	struct archive *in;
	int fd, err;

	if (packed.size < GZIP_TRAILER_SIZE)
		return -ENOEXEC;
	fd = memfd_create("tickprof", MFD_CLOEXEC);
	if (fd < 0)
		return -errno;
	in = archive_read_new();
	err = in ? unpack(in, packed, fd) : -ENOMEM;
	archive_read_free(in);
	if (!err)
		return fd;
	close(fd);
	return err;
}
