// SPDX-License-Identifier: GPL-2.0-or-later
/* A file for each segment, with the oldest deleted to stay under the cap. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "daemon/store.h"
#include "lib/base/io.h"

/* So that a session of many short runs cannot use up a file system's inodes. */
#define MAX_FILES 4096

struct segment_file {
	uint32_t number;
	uint64_t size;
};

struct folder_store {
	struct store store;
	int folder_fd;
	int fd; /* of the last file, while it is being written */
	bool folder_changed; /* since it was last synced */
	uint32_t last_number;
	TP_VEC(struct segment_file) files; /* oldest first */
};

static struct folder_store *folder_of(struct store *store)
{
	return container_of(store, struct folder_store, store);
}

static struct segment_file *last_file(struct folder_store *folder)
{
	return &folder->files.items[folder->files.count - 1];
}

static int delete_file(struct folder_store *folder, struct segment_file *file)
{
	char name[TP_SEGMENT_NAME_SIZE];

	if (unlinkat(folder->folder_fd, tp_segment_name(file->number, name),
		     0) &&
	    errno != ENOENT)
		return -errno;
	folder->store.size -= file->size;
	memmove(file, file + 1,
		(size_t)(last_file(folder) - file) * sizeof(*file));
	folder->files.count--;
	return 0;
}

static int folder_begin(struct store *store)
{
	struct folder_store *folder = folder_of(store);
	struct segment_file file = { .number = folder->last_number + 1 };

	if (!tp_vec_reserve(&folder->files, folder->files.count + 1))
		return -ENOMEM;
	folder->fd = tp_segment_create(folder->folder_fd, file.number);
	if (folder->fd < 0)
		return folder->fd;
	folder->files.items[folder->files.count++] = file;
	folder->last_number = file.number;
	folder->folder_changed = true;
	return 0;
}

static int folder_write(struct store *store, const void *bytes, size_t size)
{
	struct folder_store *folder = folder_of(store);
	int err = 0;

	while (!err && folder->files.count > 1 &&
	       (store->size + size > store->cap ||
		folder->files.count > MAX_FILES))
		err = delete_file(folder, folder->files.items);
	if (!err)
		err = tp_write_all(folder->fd, bytes, size);
	if (err)
		return err;
	last_file(folder)->size += size;
	store->size += size;
	return 0;
}

static int folder_sync(struct store *store)
{
	struct folder_store *folder = folder_of(store);
	int err = sync_file(folder->fd);

	if (!err && folder->folder_changed)
		err = sync_file(folder->folder_fd);
	folder->folder_changed = err;
	return err;
}

static void folder_end(struct store *store)
{
	struct folder_store *folder = folder_of(store);

	close(folder->fd);
	folder->fd = -1;
	if (!last_file(folder)->size)
		delete_file(folder, last_file(folder));
}

static int copy_contents(int from, int to)
{
	char chunk[8192];
	ssize_t got;
	int err = 0;

	while (!err && (got = tp_read_all(from, chunk, sizeof(chunk))))
		err = got < 0 ? (int)got : tp_write_all(to, chunk, (size_t)got);
	return err ? err : sync_file(to);
}

/* A finished segment never changes, so a hard link is as good as a copy. */
static int copy_file(int from_folder, int to_folder, uint32_t number)
{
	char name[TP_SEGMENT_NAME_SIZE];
	int from, to, err;

	tp_segment_name(number, name);
	if (!linkat(from_folder, name, to_folder, name, 0))
		return 0;
	from = openat(from_folder, name, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
	if (from < 0)
		return errno == ENOENT ? 0 : -errno;
	to = tp_segment_create(to_folder, number);
	err = to < 0 ? to : copy_contents(from, to);
	if (to >= 0)
		close(to);
	close(from);
	return err;
}

static int folder_copy_to(struct store *store, int folder_fd)
{
	struct folder_store *folder = folder_of(store);
	int err = 0;

	tp_vec_for_each(file, &folder->files)
		if (!err)
			err = copy_file(folder->folder_fd, folder_fd,
					file->number);
	return err;
}

static void folder_close(struct store *store)
{
	struct folder_store *folder = folder_of(store);

	if (folder->folder_fd >= 0)
		close(folder->folder_fd);
	tp_vec_free(&folder->files);
	free(folder);
}

static const struct store_ops folder_ops = {
	.begin = folder_begin,
	.write = folder_write,
	.sync = folder_sync,
	.end = folder_end,
	.copy_to = folder_copy_to,
	.close = folder_close,
};

static int take_stock_of(struct folder_store *folder, uint32_t number)
{
	struct segment_file file = { .number = number };
	char name[TP_SEGMENT_NAME_SIZE];
	struct stat status;

	folder->last_number = number;
	if (fstatat(folder->folder_fd, tp_segment_name(number, name), &status,
		    AT_SYMLINK_NOFOLLOW) ||
	    !S_ISREG(status.st_mode))
		return 0;
	/* A power cut can leave a file that was never synced empty. */
	if (!status.st_size) {
		unlinkat(folder->folder_fd, name, 0);
		return 0;
	}
	file.size = (uint64_t)status.st_size;
	folder->store.size += file.size;
	return tp_vec_push(&folder->files, file) ? 0 : -ENOMEM;
}

static int take_stock(struct folder_store *folder, struct tp_error *error)
{
	struct tp_numbers numbers = { 0 };
	int err = tp_segment_list(folder->folder_fd, &numbers);

	tp_vec_for_each(number, &numbers.list)
		if (!err)
			err = take_stock_of(folder, *number);
	tp_vec_free(&numbers.list);
	return err ? tp_fail_errno(error, err, "cannot list %s",
				   folder->store.name) :
		     0;
}

/* Leaves half of a small disk to others, but trims nothing that is there. */
static uint64_t default_cap(const struct folder_store *folder)
{
	uint64_t size = folder->store.size, cap;
	struct statvfs disk;

	if (fstatvfs(folder->folder_fd, &disk) || !disk.f_blocks)
		return TP_DEFAULT_MAX_SIZE;
	cap = (size + (uint64_t)disk.f_bavail * disk.f_frsize) / 2;
	cap = TP_MAX(cap, size);
	cap = TP_MAX(cap, TP_LEAST_MAX_SIZE);
	return TP_MIN(cap, TP_DEFAULT_MAX_SIZE);
}

int folder_store_open(struct store **result, const struct tp_sessions *sessions,
		      uint64_t cap, struct tp_error *error)
{
	struct folder_store *folder = calloc(1, sizeof(*folder));
	struct store *store;
	int err;

	if (!folder)
		return fail_to_write(error, -ENOMEM, sessions->path);
	store = &folder->store;
	store->ops = &folder_ops;
	snprintf(store->name, sizeof(store->name), "%s/" TP_SESSION_CURRENT,
		 sessions->path);
	folder->fd = -1;
	folder->folder_fd =
		tp_session_open(sessions, TP_SESSION_CURRENT, true, error);
	err = folder->folder_fd < 0 ? folder->folder_fd :
				      take_stock(folder, error);
	store->cap = cap ? cap : default_cap(folder);
	store->segment_size = store->cap / STORE_SEGMENTS;
	if (!err && !cap && store->size > store->cap)
		err = tp_fail(
			error, -EFBIG,
			"%s is over the default cap of 8M, and would lose its oldest part; give --max-size, or run `tickctl save NAME` or `tickctl reset`",
			store->name);
	if (err)
		folder_close(store);
	else
		*result = store;
	return err;
}
