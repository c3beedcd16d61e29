// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/symbols/decompress.h"

#include <errno.h>
#include <limits.h>
#include <lzma.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include "lib/base/io.h"

/* A few hostile kilobytes must not be able to fill the machine's memory. */
#define MAX_PLAIN_SIZE (4ULL << 30)
#define MAX_XZ_MEMORY (1ULL << 30)
#define GZIP_WINDOW (16 + MAX_WBITS)

struct sink {
	int fd;
	uint64_t total;
	uint8_t buffer[128 << 10];
};

static int drain(struct sink *sink, size_t size)
{
	sink->total += size;
	if (sink->total > MAX_PLAIN_SIZE)
		return -EFBIG;
	return tp_write_all(sink->fd, sink->buffer, size);
}

static int unpack_gzip(const void *data, size_t size, struct sink *sink)
{
	z_stream stream = { .next_in = data, .avail_in = (uInt)size };
	int status, err;

	if (size > UINT_MAX)
		return -EFBIG;
	if (inflateInit2(&stream, GZIP_WINDOW) != Z_OK)
		return -ENOMEM;
	do {
		stream.next_out = sink->buffer;
		stream.avail_out = sizeof(sink->buffer);
		status = inflate(&stream, Z_NO_FLUSH);
		err = drain(sink, sizeof(sink->buffer) - stream.avail_out);
	} while (!err && status == Z_OK);
	inflateEnd(&stream);
	return err || status == Z_STREAM_END ? err : -EBADMSG;
}

static int unpack_xz(const void *data, size_t size, struct sink *sink)
{
	lzma_stream stream = LZMA_STREAM_INIT;
	lzma_ret status;
	int err;

	if (lzma_stream_decoder(&stream, MAX_XZ_MEMORY, 0) != LZMA_OK)
		return -ENOMEM;
	stream.next_in = data;
	stream.avail_in = size;
	do {
		stream.next_out = sink->buffer;
		stream.avail_out = sizeof(sink->buffer);
		status = lzma_code(&stream, LZMA_FINISH);
		err = drain(sink, sizeof(sink->buffer) - stream.avail_out);
	} while (!err && status == LZMA_OK);
	lzma_end(&stream);
	return err || status == LZMA_STREAM_END ? err : -EBADMSG;
}

static int unpack_zstd(const void *data, size_t size, struct sink *sink)
{
	ZSTD_DCtx *stream = ZSTD_createDCtx();
	ZSTD_inBuffer in = { data, size, 0 };
	size_t wanted;
	int err;

	if (!stream)
		return -ENOMEM;
	do {
		ZSTD_outBuffer out = { sink->buffer, sizeof(sink->buffer), 0 };

		wanted = ZSTD_decompressStream(stream, &out, &in);
		if (ZSTD_isError(wanted) ||
		    (wanted && !out.pos && in.pos == in.size))
			err = -EBADMSG;
		else
			err = drain(sink, out.pos);
	} while (!err && wanted);
	ZSTD_freeDCtx(stream);
	return err;
}

static const struct format {
	const char *magic;
	int (*unpack)(const void *data, size_t size, struct sink *sink);
} formats[] = {
	{ "\037\213", unpack_gzip },
	{ "\3757zXZ", unpack_xz },
	{ "\050\265\057\375", unpack_zstd },
	{ NULL, NULL },
};

static const struct format *find_format(const void *data, size_t size)
{
	for (const struct format *format = formats; format->magic; format++) {
		size_t length = strlen(format->magic);

		if (size >= length && !memcmp(data, format->magic, length))
			return format;
	}
	return NULL;
}

bool tp_is_compressed(const void *data, size_t size)
{
	return find_format(data, size) != NULL;
}

int tp_decompress(const void *data, size_t size)
{
	const struct format *format = find_format(data, size);
	struct sink *sink;
	int fd, err;

	if (!format)
		return -EBADMSG;
	fd = memfd_create("tickprof", MFD_CLOEXEC);
	if (fd < 0)
		return -errno;
	sink = malloc(sizeof(*sink));
	if (sink) {
		sink->fd = fd;
		sink->total = 0;
	}
	err = sink ? format->unpack(data, size, sink) : -ENOMEM;
	free(sink);
	if (!err)
		return fd;
	close(fd);
	return err;
}
