// SPDX-License-Identifier: GPL-2.0-or-later
#include "daemon/sessions.h"

#include <errno.h>

#include "lib/base/io.h"

/* Sampling into a folder keeps this open; anything else opens it for a while. */
static int open_folder(struct profiler *profiler, bool create,
		       struct tp_error *error)
{
	if (profiler->sessions.fd >= 0)
		return 0;
	return tp_sessions_open(&profiler->sessions,
				profiler->settings.session_dir, create, error);
}

static void close_folder(struct profiler *profiler)
{
	if (!profiler_is_sampling(profiler) || profiler->store_is_ram)
		tp_sessions_close(&profiler->sessions);
}

/* Samples wait in the kernel until resume(). */
static void suspend(struct profiler *profiler)
{
	if (profiler_is_sampling(profiler))
		recorder_end_segment(&profiler->recorder,
				     tp_clock_ns(CLOCK_MONOTONIC));
}

/* Passes on `err`, the result of what was done meanwhile, or else its own. */
static int resume(struct profiler *profiler, int err, struct tp_error *error)
{
	struct recorder *recorder = &profiler->recorder;

	if (profiler_is_sampling(profiler)) {
		if (!profiler->store && !recorder->error)
			recorder->error = profiler_open_store(profiler, NULL);
		if (!recorder->error)
			recorder_begin_segment(recorder);
		if (!err)
			err = profiler_check(profiler, error);
		profiler_check(profiler, NULL);
	}
	close_folder(profiler);
	return err;
}

static void start_afresh(struct profiler *profiler)
{
	struct recorder *recorder = &profiler->recorder;

	if (profiler->store_is_ram)
		ram_store_empty(profiler->store);
	else
		profiler_close_store(profiler);
	recorder_new_run(recorder, recorder->boundary_ns);
	profiler->status.size = 0;
}

int sessions_reset(struct profiler *profiler, struct tp_error *error)
{
	bool in_ram = profiler->store_is_ram;
	int err = in_ram ? 0 : open_folder(profiler, false, error);

	if (err)
		return err == -ENOENT ? 0 : err;
	suspend(profiler);
	if (!in_ram)
		err = tp_session_empty(&profiler->sessions, TP_SESSION_CURRENT,
				       error);
	if (!err) {
		start_afresh(profiler);
		/* This may be just what a full disk needed. */
		profiler->recorder.error = 0;
		profiler->failure = 0;
	}
	return resume(profiler, err, error);
}

static int prepare_name(struct profiler *profiler, const char *name,
			struct tp_error *error)
{
	int err = open_folder(profiler, profiler->store_is_ram, error);

	if (!err)
		err = tp_session_check_name(&profiler->sessions, name, error);
	if (err)
		close_folder(profiler);
	return err;
}

int sessions_save(struct profiler *profiler, const char *name,
		  struct tp_error *error)
{
	int err = prepare_name(profiler, name, error);

	if (err)
		return err;
	suspend(profiler);
	if (profiler->store_is_ram)
		err = snapshot_save(&profiler->sessions, profiler->store, name,
				    error);
	else
		err = tp_session_save(&profiler->sessions, name, error);
	if (!err)
		start_afresh(profiler);
	return resume(profiler, err, error);
}

static int snapshot_stopped_folder(struct profiler *profiler, const char *name,
				   struct tp_error *error)
{
	struct store *store;
	int err = folder_store_open(&store, &profiler->sessions, UINT64_MAX,
				    error);

	if (err)
		return err;
	err = snapshot_save(&profiler->sessions, store, name, error);
	store->ops->close(store);
	return err;
}

int sessions_snapshot(struct profiler *profiler, const char *name,
		      struct tp_error *error)
{
	int err = prepare_name(profiler, name, error);

	if (err)
		return err;
	suspend(profiler);
	if (profiler->store)
		err = snapshot_save(&profiler->sessions, profiler->store, name,
				    error);
	else
		err = snapshot_stopped_folder(profiler, name, error);
	return resume(profiler, err, error);
}

void sessions_snapshot_load(struct profiler *profiler)
{
	char name[TRIGGER_NAME_SIZE];
	struct tp_error error;
	int err = open_folder(profiler, true, &error);

	if (!err) {
		trigger_name(&profiler->sessions, name);
		suspend(profiler);
		err = snapshot_save(&profiler->sessions, profiler->store, name,
				    &error);
		if (!err)
			trigger_prune(&profiler->sessions,
				      profiler->settings.trigger_keep);
		err = resume(profiler, err, &error);
	}
	if (err)
		tp_warn(profiler->log, "the CPUs are busy, but %s", error.text);
	else
		tp_warn(profiler->log, "the CPUs are busy: saved %s/%s",
			profiler->sessions.path, name);
}
