// SPDX-License-Identifier: GPL-2.0-or-later
#include "daemon/store/storage.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "daemon/store/private.h"

#define UNFINISHED ".snapshot"
#define RESCUE_PREFIX "rescued-"

static bool is_in_memory(const struct storage *storage)
{
	return storage->store && storage->store->in_memory;
}

/* A folder's store keeps this open; anything else opens it for one operation. */
static int open_sessions(struct storage *storage, bool create,
			 struct tp_error *error)
{
	if (storage->sessions.fd >= 0)
		return 0;
	return tp_sessions_open(&storage->sessions,
				storage->settings->session_dir, create, error);
}

int storage_accept(struct storage *storage, const struct tp_settings *next,
		   struct tp_error *error)
{
	if (!storage->store || storage->store->cap == next->ram_size)
		return 0;
	if (storage->store->size)
		return tp_fail(
			error, -EEXIST,
			"another --ram would drop the samples in memory; run `tickctl save NAME` or `tickctl reset` first");
	storage_drop(storage);
	return 0;
}

int storage_open(struct storage *storage, struct tp_error *error)
{
	const struct tp_settings *settings = storage->settings;
	struct store *store;
	int err;

	if (storage->store)
		return 0;
	if (settings->ram_size)
		return ram_store_open(&storage->store, settings->ram_size,
				      error);
	if (storage->output_fd >= 0)
		return stream_store_open(&storage->store, storage->output_fd,
					 storage->output_name,
					 settings->max_size,
					 storage->output_frees, error);
	err = open_sessions(storage, true, error);
	if (!err)
		err = folder_store_open(&store, &storage->sessions,
					settings->max_size, error);
	if (err)
		return err;
	/* --max-size and --slice each say what the user would rather give up. */
	store->merges =
		!settings->max_size && !tp_settings_given(settings, "slice");
	storage->store = store;
	return 0;
}

int storage_finish(struct storage *storage)
{
	if (!is_in_memory(storage) || storage->output_fd < 0)
		return 0;
	return ram_store_spill(storage->store, storage->output_fd);
}

void storage_drop(struct storage *storage)
{
	store_close(storage->store);
	storage->store = NULL;
}

void storage_release(struct storage *storage)
{
	if (!is_in_memory(storage))
		storage_drop(storage);
	tp_sessions_close(&storage->sessions);
}

void storage_warn_of_dump(const struct storage *storage,
			  const struct tp_log *log)
{
	if (is_in_memory(storage))
		tp_warn(log,
			"under --ram the samples stay in memory; `tickctl snapshot NAME` writes them");
}

void storage_end_operation(struct storage *storage)
{
	if (!storage->store || is_in_memory(storage))
		tp_sessions_close(&storage->sessions);
}

int storage_prepare_reset(struct storage *storage, struct tp_error *error)
{
	return is_in_memory(storage) ? 0 : open_sessions(storage, false, error);
}

int storage_prepare_name(struct storage *storage, const char *name,
			 struct tp_error *error)
{
	int err = open_sessions(storage, is_in_memory(storage), error);

	if (!err)
		err = tp_session_check_name(&storage->sessions, name, error);
	if (err)
		storage_end_operation(storage);
	return err;
}

static void spell_name(const char *prefix, uint32_t number,
		       char name[SNAPSHOT_NAME_SIZE])
{
	snprintf(name, SNAPSHOT_NAME_SIZE, "%s%08" PRIu32, prefix, number);
}

int storage_prepare_numbered(struct storage *storage, const char *prefix,
			     char name[SNAPSHOT_NAME_SIZE],
			     struct tp_error *error)
{
	int err = open_sessions(storage, true, error);
	struct tp_numbers taken = { 0 };
	uint32_t last = 0;

	if (err)
		return err;
	tp_list_numbered(storage->sessions.fd, prefix, "", &taken);
	if (taken.list.count)
		last = taken.list.items[taken.list.count - 1];
	spell_name(prefix, last + 1, name);
	tp_vec_free(&taken.list);
	return 0;
}

static void remove_session(const struct tp_sessions *sessions, const char *name)
{
	if (!tp_session_empty(sessions, name, NULL))
		unlinkat(sessions->fd, name, AT_REMOVEDIR);
}

/* The copy appears whole or not at all. */
static int copy_store(const struct tp_sessions *sessions, struct store *store,
		      const char *name, struct tp_error *error)
{
	int err, fd;

	if (!store->size)
		return tp_fail(
			error, -ENOENT,
			"%s holds nothing to save; run `tickctl start` first",
			store->name);
	remove_session(sessions, UNFINISHED);
	fd = tp_session_open(sessions, UNFINISHED, true, error);
	if (fd < 0)
		return fd;
	err = store->ops->copy_to(store, fd);
	if (!err)
		err = disk_sync(fd);
	close(fd);
	if (err)
		fail_to_write(error, err, sessions->path);
	else
		err = tp_session_rename(sessions, UNFINISHED, name, error);
	if (err) {
		remove_session(sessions, UNFINISHED);
		return err;
	}
	err = disk_sync(sessions->fd);
	return err ? fail_to_write(error, err, sessions->path) : 0;
}

int storage_reset(struct storage *storage, struct tp_error *error)
{
	int err = 0;

	if (is_in_memory(storage))
		ram_store_empty(storage->store);
	else
		err = tp_session_empty(&storage->sessions, TP_SESSION_CURRENT,
				       error);
	/* If the folder was deleted, the next storage_open() makes it anew. */
	if (!err)
		storage_release(storage);
	return err;
}

int storage_save(struct storage *storage, const char *name,
		 struct tp_error *error)
{
	int err;

	if (is_in_memory(storage)) {
		err = copy_store(&storage->sessions, storage->store, name,
				 error);
		if (!err)
			ram_store_empty(storage->store);
	} else {
		err = tp_session_save(&storage->sessions, name, error);
		if (!err)
			storage_drop(storage);
	}
	return err;
}

int storage_snapshot(struct storage *storage, const char *name,
		     struct tp_error *error)
{
	struct store *stopped;
	int err;

	if (storage->store)
		return copy_store(&storage->sessions, storage->store, name,
				  error);
	err = folder_store_open(&stopped, &storage->sessions, UINT64_MAX,
				error);
	if (err)
		return err;
	err = copy_store(&storage->sessions, stopped, name, error);
	store_close(stopped);
	return err;
}

void storage_prune(const struct storage *storage, const char *prefix,
		   uint32_t keep)
{
	struct tp_numbers taken = { 0 };
	char name[SNAPSHOT_NAME_SIZE];

	tp_list_numbered(storage->sessions.fd, prefix, "", &taken);
	for (size_t i = 0; i + keep < taken.list.count; i++) {
		spell_name(prefix, taken.list.items[i], name);
		remove_session(&storage->sessions, name);
	}
	tp_vec_free(&taken.list);
}

int storage_rescue(struct storage *storage, struct tp_error *error)
{
	char name[SNAPSHOT_NAME_SIZE];
	struct tp_error why;

	tp_sessions_close(&storage->sessions);
	if (!storage_prepare_numbered(storage, RESCUE_PREFIX, name, &why) &&
	    !storage_snapshot(storage, name, &why))
		tp_fail(&why, 0, "what could be rescued is in %s/%s",
			storage->sessions.path, name);
	return tp_fail(
		error, STORE_DELETED,
		"%s was deleted or replaced, so sampling has stopped (`tickctl reset` empties a live session); %s",
		storage->store->name, why.text);
}
