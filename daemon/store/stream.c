// SPDX-License-Identifier: GPL-2.0-or-later
/* The one file or pipe of `tickctl record`. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "daemon/store.h"
#include "lib/base/io.h"

struct stream_store {
	struct store store;
	int fd;
};

int sync_file(int fd)
{
	if (fdatasync(fd) && errno != EINVAL && errno != ENOTSUP)
		return -errno;
	return 0;
}

int fail_to_write(struct tp_error *error, int err, const char *name)
{
	const char *advice = "";

	if (err == -ENOSPC || err == -EDQUOT || err == -EFBIG)
		advice = "; make room, or use --max-size or --ram";
	else if (err == -EROFS || err == -EIO || err == -EACCES)
		advice = "; check the file system, or write elsewhere";
	return tp_fail(error, err, "cannot write %s: %s%s", name,
		       strerror(-err), advice);
}

static struct stream_store *stream_of(struct store *store)
{
	return container_of(store, struct stream_store, store);
}

/* A stream cannot drop its past, so it ends before it would pass its cap. */
static int stream_begin(struct store *store)
{
	if (store->cap && store->size + 2 * store->segment_size > store->cap)
		return -EDOM;
	return 0;
}

static int stream_write(struct store *store, const void *bytes, size_t size)
{
	store->size += size;
	return tp_write_all(stream_of(store)->fd, bytes, size);
}

static int stream_sync(struct store *store)
{
	return sync_file(stream_of(store)->fd);
}

static void stream_end(struct store *store)
{
	(void)store;
}

static void stream_close(struct store *store)
{
	free(stream_of(store));
}

static const struct store_ops stream_ops = {
	.begin = stream_begin,
	.write = stream_write,
	.sync = stream_sync,
	.end = stream_end,
	.close = stream_close,
};

int stream_store_open(struct store **store, int fd, const char *name,
		      uint64_t cap, struct tp_error *error)
{
	struct stream_store *stream = calloc(1, sizeof(*stream));

	if (!stream)
		return fail_to_write(error, -ENOMEM, name);
	stream->fd = fd;
	*store = &stream->store;
	(*store)->ops = &stream_ops;
	(*store)->cap = cap;
	(*store)->segment_size = cap / STORE_SEGMENTS;
	snprintf((*store)->name, sizeof((*store)->name), "%s", name);
	return 0;
}
