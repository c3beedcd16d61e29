// SPDX-License-Identifier: GPL-2.0-or-later
/* The one file or pipe of `tickctl record`. Nothing is rotated out of it. */
#include <errno.h>
#include <stdio.h>

#include "daemon/store/private.h"

struct stream_store {
	struct store store;
	int fd;
	uint64_t promised;
	struct scribe scribe;
};

static struct stream_store *stream_of(struct store *store)
{
	return container_of(store, struct stream_store, store);
}

static void update_limit(struct store *store)
{
	struct stream_store *stream = stream_of(store);
	uint64_t written = store->size - scribe_unwritten(&stream->scribe);

	store->limit = disk_limit(stream->fd, written + stream->promised,
				  store->cap ? LEAVE_EIGHTH : LEAVE_HALF);
	if (store->cap)
		store->limit = TP_MIN(store->limit, store->cap);
}

static int stream_begin(struct store *store)
{
	(void)store;
	return 0;
}

static int stream_write(struct store *store, const void *bytes, size_t size)
{
	struct stream_store *stream = stream_of(store);
	int err = scribe_append(&stream->scribe, stream->fd, bytes, size);

	if (err)
		return err;
	store->size += size;
	update_limit(store);
	stream->promised = 0;
	return 0;
}

static int stream_sync(struct store *store, bool wait)
{
	struct stream_store *stream = stream_of(store);

	return scribe_sync(&stream->scribe, stream->fd, wait);
}

static void stream_release(struct store *store)
{
	scribe_free(&stream_of(store)->scribe);
}

static const struct store_ops stream_ops = {
	.begin = stream_begin,
	.write = stream_write,
	.sync = stream_sync,
	.release = stream_release,
};

int stream_store_open(struct store **store, int fd, const char *name,
		      uint64_t cap, uint64_t promised, struct tp_error *error)
{
	struct stream_store *stream = calloc(1, sizeof(*stream));

	if (!stream)
		return fail_to_write(error, -ENOMEM, name);
	stream->fd = fd;
	stream->promised = promised;
	*store = &stream->store;
	(*store)->ops = &stream_ops;
	(*store)->cap = cap;
	(*store)->is_file_in_ram = disk_is_in_ram(fd);
	snprintf((*store)->name, sizeof((*store)->name), "%s", name);
	update_limit(*store);
	return 0;
}
