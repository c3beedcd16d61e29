// SPDX-License-Identifier: GPL-2.0-or-later
#include "daemon/snapshot.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "daemon/board.h"

#define UNFINISHED ".snapshot"
#define TRIGGER_PREFIX "load-"

static void remove_session(const struct tp_sessions *sessions, const char *name)
{
	if (!tp_session_empty(sessions, name, NULL))
		unlinkat(sessions->fd, name, AT_REMOVEDIR);
}

int snapshot_save(const struct tp_sessions *sessions, struct store *store,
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
		err = sync_file(fd);
	close(fd);
	if (err)
		tp_fail_errno(error, err, "cannot save %s/%s", sessions->path,
			      name);
	else
		err = tp_session_rename(sessions, UNFINISHED, name, error);
	if (err) {
		remove_session(sessions, UNFINISHED);
		return err;
	}
	err = sync_file(sessions->fd);
	return err ? fail_to_write(error, err, sessions->path) : 0;
}

int trigger_init(struct trigger *trigger, struct tp_error *error)
{
	trigger->fired = false;
	if (board_cpu_times(&trigger->busy, &trigger->total))
		return tp_fail(error, -ENOENT,
			       "--trigger-load needs /proc/stat; mount /proc");
	return 0;
}

bool trigger_fires(struct trigger *trigger, uint32_t permille)
{
	bool had_fired = trigger->fired;
	uint64_t busy, total;

	if (board_cpu_times(&busy, &total) || total <= trigger->total)
		return false;
	trigger->fired = busy >= trigger->busy &&
			 (busy - trigger->busy) * 1000 >=
				 (total - trigger->total) * permille;
	trigger->busy = busy;
	trigger->total = total;
	return trigger->fired && !had_fired;
}

static void spell_name(uint32_t number, char name[TRIGGER_NAME_SIZE])
{
	snprintf(name, TRIGGER_NAME_SIZE, TRIGGER_PREFIX "%08" PRIu32, number);
}

void trigger_name(const struct tp_sessions *sessions,
		  char name[TRIGGER_NAME_SIZE])
{
	struct tp_numbers taken = { 0 };
	uint32_t last = 0;

	tp_list_numbered(sessions->fd, TRIGGER_PREFIX, "", &taken);
	if (taken.list.count)
		last = taken.list.items[taken.list.count - 1];
	spell_name(last + 1, name);
	tp_vec_free(&taken.list);
}

void trigger_prune(const struct tp_sessions *sessions, uint32_t keep)
{
	struct tp_numbers taken = { 0 };
	char name[TRIGGER_NAME_SIZE];

	tp_list_numbered(sessions->fd, TRIGGER_PREFIX, "", &taken);
	for (size_t i = 0; i + keep < taken.list.count; i++) {
		spell_name(taken.list.items[i], name);
		remove_session(sessions, name);
	}
	tp_vec_free(&taken.list);
}
