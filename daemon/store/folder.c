// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A file for each segment. To stay under the cap, old files are made smaller if
 * that is allowed, and then the oldest is deleted.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "daemon/store/private.h"
#include "lib/base/io.h"

/* So that a session of many short runs cannot use up a file system's inodes. */
#define MAX_FILES 4096

static struct folder_store *folder_of(struct store *store)
{
	return container_of(store, struct folder_store, store);
}

static struct segment_file *last_file(struct folder_store *folder)
{
	return &folder->files.items[folder->files.count - 1];
}

int folder_delete_file(struct folder_store *folder, struct segment_file *file)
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

static int rotate_out_oldest(struct folder_store *folder)
{
	uint32_t nr_segments = folder->files.items[0].nr_segments;
	int err;

	compact_cancel(folder);
	err = folder_delete_file(folder, folder->files.items);
	if (!err)
		tp_ledger_forget(&folder->store.ledger, nr_segments);
	return err;
}

static uint64_t limit_on_disk(struct folder_store *folder,
			      enum disk_share share)
{
	uint64_t size = folder->store.size;
	uint64_t unwritten = scribe_unwritten(&folder->scribe);

	return disk_limit(folder->folder_fd, size - TP_MIN(size, unwritten),
			  share);
}

/* Rotation enforces the cap, so only a limit below the cap ends a recording. */
static void update_limit(struct folder_store *folder)
{
	struct store *store = &folder->store;

	/* The file that a merge is writing will soon make room, not take it. */
	if (folder->compaction.merge)
		return;
	store->limit = limit_on_disk(folder, LEAVE_EIGHTH);
	if (store->limit >= store->cap)
		store->limit = STORE_NO_LIMIT;
}

/* Leaves half of a small disk to others, but trims nothing that is there. */
static void update_cap(struct folder_store *folder)
{
	struct store *store = &folder->store;

	if (folder->has_default_cap && !folder->compaction.merge) {
		uint64_t cap = limit_on_disk(folder, LEAVE_HALF);

		cap = TP_MAX(cap, store->size);
		cap = TP_MAX(cap, TP_LEAST_MAX_SIZE);
		store->cap = TP_MIN(cap, TP_DEFAULT_MAX_SIZE);
	}
	store->segment_size = store->cap / STORE_SEGMENTS;
	update_limit(folder);
}

/* Merging starts while there is still room for two more segments. */
static bool nears_cap(const struct store *store)
{
	return store->size + 2 * store->segment_size > store->cap;
}

static void folder_tidy(struct store *store)
{
	struct folder_store *folder = folder_of(store);

	if (!scribe_is_idle(&folder->scribe))
		return;
	store->untidy = (folder->compaction.merge || nears_cap(store)) &&
			compact_step(folder);
}

static int folder_begin(struct store *store)
{
	struct folder_store *folder = folder_of(store);
	struct segment_file file = { .number = folder->last_number + 1,
				     .nr_segments = 1 };

	if (!tp_vec_reserve(&folder->files, folder->files.count + 1))
		return -ENOMEM;
	folder->fd = tp_segment_create(folder->folder_fd, file.number);
	if (folder->fd < 0)
		return folder->fd;
	folder->files.items[folder->files.count++] = file;
	folder->last_number = file.number;
	folder->folder_changed = true;
	update_cap(folder);
	store->untidy = store->merges && nears_cap(store);
	return 0;
}

/* There is no time left to merge in the background. */
static bool compact_now(struct folder_store *folder)
{
	if (!folder->store.merges)
		return false;
	scribe_wait(&folder->scribe);
	return compact_step(folder);
}

static int folder_write(struct store *store, const void *bytes, size_t size)
{
	struct folder_store *folder = folder_of(store);
	int err = 0;

	while (store->size + size > store->cap && compact_now(folder))
		continue;
	while (!err && folder->files.count > 1 &&
	       (store->size + size > store->cap ||
		folder->files.count > MAX_FILES))
		err = rotate_out_oldest(folder);
	if (!err)
		err = scribe_append(&folder->scribe, folder->fd, bytes, size);
	if (err)
		return err;
	last_file(folder)->size += size;
	store->size += size;
	update_limit(folder);
	return 0;
}

/* Whether the session's path no longer leads to the file that we write. */
static bool is_deleted(struct folder_store *folder)
{
	char name[TP_SEGMENT_NAME_SIZE], path[PATH_MAX];
	struct stat named, ours;

	if (tp_format_path(path, "%s/%s", folder->store.name,
			   tp_segment_name(last_file(folder)->number, name)) ||
	    fstat(folder->fd, &ours))
		return false;
	if (stat(path, &named))
		return errno == ENOENT || errno == ENOTDIR;
	return named.st_dev != ours.st_dev || named.st_ino != ours.st_ino;
}

static int folder_sync(struct store *store, bool wait)
{
	struct folder_store *folder = folder_of(store);
	int err;

	folder->deleted |= is_deleted(folder);
	if (folder->deleted) {
		scribe_wait(&folder->scribe);
		return STORE_DELETED;
	}
	err = scribe_sync(&folder->scribe, folder->fd, wait);
	if (!err && folder->folder_changed)
		err = scribe_sync(&folder->scribe, folder->folder_fd, wait);
	folder->folder_changed = err;
	update_limit(folder);
	return err;
}

static void folder_end(struct store *store)
{
	struct folder_store *folder = folder_of(store);

	/* The descriptor may be all that is left of the segment. */
	if (folder->deleted)
		return;
	scribe_close(&folder->scribe, folder->fd);
	folder->fd = -1;
	if (!last_file(folder)->size &&
	    !folder_delete_file(folder, last_file(folder)))
		tp_ledger_retract(&store->ledger);
}

static int copy_contents(int from, int to_folder,
			 const struct segment_file *file)
{
	char chunk[8192];
	ssize_t got;
	int to, err = 0;

	if (disk_limit(to_folder, 0, LEAVE_EIGHTH) < file->size)
		return -ENOSPC;
	to = tp_segment_create(to_folder, file->number);
	if (to < 0)
		return to;
	lseek(from, 0, SEEK_SET);
	while (!err && (got = tp_read_all(from, chunk, sizeof(chunk))))
		err = got < 0 ? (int)got : tp_write_all(to, chunk, (size_t)got);
	if (!err)
		err = disk_sync(to);
	close(to);
	return err;
}

/* A finished file never changes, so a hard link is as good as a copy. */
static int copy_file(struct folder_store *folder, int to_folder,
		     const struct segment_file *file)
{
	char name[TP_SEGMENT_NAME_SIZE];
	int from, err;

	if (folder->deleted && file == last_file(folder))
		return copy_contents(folder->fd, to_folder, file);
	tp_segment_name(file->number, name);
	if (!linkat(folder->folder_fd, name, to_folder, name, 0))
		return 0;
	from = openat(folder->folder_fd, name,
		      O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
	if (from < 0)
		return errno == ENOENT ? 0 : -errno;
	err = copy_contents(from, to_folder, file);
	close(from);
	return err;
}

static int folder_copy_to(struct store *store, int folder_fd)
{
	struct folder_store *folder = folder_of(store);
	int err = 0;

	tp_vec_for_each(file, &folder->files)
		if (!err)
			err = copy_file(folder, folder_fd, file);
	return err;
}

static void folder_release(struct store *store)
{
	struct folder_store *folder = folder_of(store);

	compact_cancel(folder);
	scribe_free(&folder->scribe);
	if (folder->fd >= 0)
		close(folder->fd);
	if (folder->folder_fd >= 0)
		close(folder->folder_fd);
	tp_vec_free(&folder->files);
}

static const struct store_ops folder_ops = {
	.begin = folder_begin,
	.write = folder_write,
	.sync = folder_sync,
	.end = folder_end,
	.tidy = folder_tidy,
	.copy_to = folder_copy_to,
	.release = folder_release,
};

static int take_stock_of(struct folder_store *folder, uint32_t number,
			 struct tp_reader *reader)
{
	const struct tp_ledger *ledger = tp_reader_ledger(reader);
	size_t nr_before = ledger->segments.count;
	struct segment_file file = { .number = number };
	char name[TP_SEGMENT_NAME_SIZE];
	struct stat status;
	int fd, err;

	folder->last_number = number;
	if (fstatat(folder->folder_fd, tp_segment_name(number, name), &status,
		    AT_SYMLINK_NOFOLLOW) ||
	    !S_ISREG(status.st_mode))
		return 0;
	fd = openat(folder->folder_fd, name, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
	err = fd < 0 ? -errno : tp_reader_read_fd(reader, fd, name, NULL);
	if (fd >= 0)
		close(fd);
	if (err == -ENOMEM)
		return err;
	file.nr_segments = (uint32_t)(ledger->segments.count - nr_before);
	/* A power cut can leave an empty file, or one that a merge replaced. */
	if (!status.st_size || (!err && !file.nr_segments)) {
		unlinkat(folder->folder_fd, name, 0);
		return 0;
	}
	file.size = (uint64_t)status.st_size;
	folder->store.size += file.size;
	return tp_vec_push(&folder->files, file) ? 0 : -ENOMEM;
}

static int take_stock(struct folder_store *folder, struct tp_error *error)
{
	static const struct tp_reader_ops no_ops;
	struct tp_reader *reader = tp_reader_new(&no_ops, NULL, NULL);
	struct tp_numbers numbers = { 0 };
	int err =
		reader ? tp_segment_list(folder->folder_fd, &numbers) : -ENOMEM;

	unlinkat(folder->folder_fd, TP_SESSION_MERGING, 0);
	for (size_t i = 0; !err && i < numbers.list.count; i++) {
		/* Only the last file can have samples that no totals count. */
		tp_reader_ledger(reader)->trusts_totals =
			i + 1 < numbers.list.count;
		err = take_stock_of(folder, numbers.list.items[i], reader);
	}
	if (!err) {
		folder->store.ledger = *tp_reader_ledger(reader);
		*tp_reader_ledger(reader) = (struct tp_ledger){ 0 };
	}
	tp_reader_free(reader);
	tp_vec_free(&numbers.list);
	return err ? tp_fail_errno(error, err, "cannot list %s",
				   folder->store.name) :
		     0;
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
	store->cap = cap;
	folder->has_default_cap = !cap;
	update_cap(folder);
	if (!err && !cap && store->size > store->cap)
		err = tp_fail(
			error, -EFBIG,
			"%s is over the default cap of 8M, and would lose its oldest part; give --max-size, or run `tickctl save NAME` or `tickctl reset`",
			store->name);
	if (err)
		store_close(store);
	else
		*result = store;
	return err;
}
