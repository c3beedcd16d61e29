/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Chooses the store that the settings ask for, and resets, saves and copies the
 * session that it holds, whatever its kind. It knows nothing of sampling: call
 * it between segments.
 */
#ifndef TICKPROFD_STORAGE_H
#define TICKPROFD_STORAGE_H

#include "daemon/store/store.h"

#define SNAPSHOT_NAME_SIZE 20

struct storage {
	const struct tp_settings *settings;
	int output_fd; /* of `tickctl record`; -1: write a session instead */
	uint64_t output_frees; /* bytes, once the recording has begun */
	struct store *store; /* NULL while closed */
	struct tp_sessions sessions;
	char output_name[TP_SETTINGS_MAX_PATH];
};

/* Refuses settings that would drop samples, and otherwise makes way for them. */
int storage_accept(struct storage *storage, const struct tp_settings *next,
		   struct tp_error *error);
int storage_open(struct storage *storage, struct tp_error *error);
/* Gives a recording's file what the store has held back until the run's end. */
int storage_finish(struct storage *storage);
/* Closes all files. A store in memory stays open, to keep its samples. */
void storage_release(struct storage *storage);
/* Closes a store of any kind. */
void storage_drop(struct storage *storage);
/* Warns if a dump puts nothing on disk. */
void storage_warn_of_dump(const struct storage *storage,
			  const struct tp_log *log);

/*
 * An operation on a session has three steps: one of these three, which may be
 * called while sampling; the operation; and storage_end_operation().
 */
/* -ENOENT: there is no session to reset. */
int storage_prepare_reset(struct storage *storage, struct tp_error *error);
int storage_prepare_name(struct storage *storage, const char *name,
			 struct tp_error *error);
/* Gives the next free name that is `prefix` and a number. */
int storage_prepare_numbered(struct storage *storage, const char *prefix,
			     char name[SNAPSHOT_NAME_SIZE],
			     struct tp_error *error);

/* These two leave the session empty, and may close the store. */
int storage_reset(struct storage *storage, struct tp_error *error);
int storage_save(struct storage *storage, const char *name,
		 struct tp_error *error);
int storage_snapshot(struct storage *storage, const char *name,
		     struct tp_error *error);
/* Deletes all but the newest `keep` of the snapshots with this prefix. */
void storage_prune(const struct storage *storage, const char *prefix,
		   uint32_t keep);

void storage_end_operation(struct storage *storage);

/*
 * After the last segment of a session that was deleted: saves what can still be
 * read. Returns STORE_DELETED, and tells the user all this in `error`.
 */
int storage_rescue(struct storage *storage, struct tp_error *error);

#endif
