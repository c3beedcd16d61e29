// SPDX-License-Identifier: GPL-2.0-or-later
/* The most recent whole segments, in a circular buffer. */
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "daemon/store/private.h"
#include "lib/base/io.h"
#include "lib/device/memory.h"

#define MAX_SEGMENTS 256

struct ram_store {
	struct store store;
	uint8_t *bytes;
	size_t first; /* where the oldest segment starts */
	uint32_t nr_segments;
	uint32_t sizes[MAX_SEGMENTS]; /* oldest first */
};

static struct ram_store *ram_of(struct store *store)
{
	return container_of(store, struct ram_store, store);
}

static void drop_oldest(struct ram_store *ram)
{
	ram->first = (ram->first + ram->sizes[0]) % (size_t)ram->store.cap;
	ram->store.size -= ram->sizes[0];
	memmove(ram->sizes, ram->sizes + 1,
		--ram->nr_segments * sizeof(ram->sizes[0]));
	tp_ledger_forget(&ram->store.ledger, 1);
}

static int ram_begin(struct store *store)
{
	struct ram_store *ram = ram_of(store);

	if (ram->nr_segments == MAX_SEGMENTS)
		drop_oldest(ram);
	ram->sizes[ram->nr_segments++] = 0;
	return 0;
}

static int ram_write(struct store *store, const void *bytes, size_t size)
{
	struct ram_store *ram = ram_of(store);
	size_t cap = (size_t)store->cap, end, before_wrap;

	while (store->size + size > cap && ram->nr_segments > 1)
		drop_oldest(ram);
	if (store->size + size > cap)
		return -ENOBUFS;
	end = (ram->first + (size_t)store->size) % cap;
	before_wrap = TP_MIN(size, cap - end);
	memcpy(ram->bytes + end, bytes, before_wrap);
	memcpy(ram->bytes, (const uint8_t *)bytes + before_wrap,
	       size - before_wrap);
	store->size += size;
	ram->sizes[ram->nr_segments - 1] += (uint32_t)size;
	return 0;
}

static int write_to(struct store *store, int fd)
{
	const struct ram_store *ram = ram_of(store);
	size_t before_wrap =
		(size_t)TP_MIN(store->size, store->cap - ram->first);
	int err = tp_write_all(fd, ram->bytes + ram->first, before_wrap);

	if (!err)
		err = tp_write_all(fd, ram->bytes,
				   (size_t)store->size - before_wrap);
	return err ? err : disk_sync(fd);
}

int ram_store_spill(struct store *store, int fd)
{
	uint64_t room = disk_limit(fd, 0, LEAVE_EIGHTH);

	while (store->size > room && ram_of(store)->nr_segments > 1)
		drop_oldest(ram_of(store));
	return store->size > room ? -ENOSPC : write_to(store, fd);
}

static int ram_copy_to(struct store *store, int folder_fd)
{
	int fd, err;

	if (disk_limit(folder_fd, 0, LEAVE_EIGHTH) < store->size)
		return -ENOSPC;
	fd = tp_segment_create(folder_fd, 1);
	if (fd < 0)
		return fd;
	err = write_to(store, fd);
	close(fd);
	return err;
}

void ram_store_empty(struct store *store)
{
	store->size = 0;
	ram_of(store)->nr_segments = 0;
	tp_ledger_free(&store->ledger);
}

static void ram_release(struct store *store)
{
	munmap(ram_of(store)->bytes, (size_t)store->cap);
}

static const struct store_ops ram_ops = {
	.begin = ram_begin,
	.write = ram_write,
	.copy_to = ram_copy_to,
	.release = ram_release,
};

/* mmap() would overcommit, and filling the store would wake the OOM killer. */
static bool fits_in_memory(uint64_t size)
{
	long pages = sysconf(_SC_PHYS_PAGES), page_size = sysconf(_SC_PAGESIZE);

	return size <= tp_memory_available() / 2 &&
	       (pages <= 0 ||
		size / (uint64_t)page_size <= (uint64_t)pages / 2);
}

int ram_store_open(struct store **store, uint64_t size, struct tp_error *error)
{
	struct ram_store *ram = calloc(1, sizeof(*ram));
	void *bytes = MAP_FAILED;

	/* Pages are taken only as they fill. */
	if (ram && fits_in_memory(size))
		bytes = mmap(NULL, (size_t)size, PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (bytes == MAP_FAILED) {
		free(ram);
		return tp_fail(
			error, -ENOMEM,
			"--ram may take at most half of the free memory; give a smaller --ram");
	}
	ram->bytes = bytes;
	*store = &ram->store;
	(*store)->ops = &ram_ops;
	(*store)->in_memory = true;
	(*store)->limit = STORE_NO_LIMIT;
	(*store)->cap = size;
	(*store)->segment_size = size / STORE_SEGMENTS;
	strcpy((*store)->name, "memory");
	return 0;
}
