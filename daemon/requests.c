// SPDX-License-Identifier: GPL-2.0-or-later
/* The verbs of the control protocol. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "daemon/profiler.h"
#include "lib/base/io.h"

static int handle_setup(struct profiler *profiler,
			const struct tp_message *request,
			struct tp_error *error)
{
	struct tp_settings settings;
	int err = tp_message_get_settings(request, &settings, error);

	return err ? err : profiler_setup(profiler, &settings, error);
}

static void read_recording(struct profiler *profiler,
			   const struct tp_message *request)
{
	struct record_request *recording = &profiler->recording;
	struct storage *storage = &profiler->storage;

	snprintf(storage->output_name, sizeof(storage->output_name), "%s",
		 tp_message_get(request, "output"));
	storage->output_frees = tp_message_get_number(request, "frees");
	snprintf(recording->command, sizeof(recording->command), "%s",
		 tp_message_get(request, "command"));
	recording->target.command_pid =
		(uint32_t)tp_message_get_number(request, "command-pid");
	recording->target.reaper_pid =
		(uint32_t)tp_message_get_number(request, "reaper-pid");
	recording->target.duration_ns =
		tp_message_get_number(request, "duration-ns");
}

static int handle_start(struct profiler *profiler,
			const struct tp_message *request,
			struct tp_error *error)
{
	const struct tp_settings before = profiler->settings;
	int err = 0;

	if (profiler_is_recording(profiler))
		read_recording(profiler, request);
	if (!tp_message_get_number(request, "resume"))
		err = handle_setup(profiler, request, error);
	if (!err)
		err = profiler_start(profiler, error);
	if (err)
		profiler->settings = before;
	return err;
}

static bool is_same_folder(const char *a, const char *b)
{
	struct stat first, second;

	return !strcmp(a, b) ||
	       (!stat(a, &first) && !stat(b, &second) &&
		first.st_dev == second.st_dev && first.st_ino == second.st_ino);
}

/*
 * Samples in memory belong to no folder yet, and the usual one may be read-only.
 * But `save` must not hide a session that lies in the folder.
 */
static bool may_keep_in(const struct profiler *profiler, const char *verb,
			const char *folder)
{
	char current[PATH_MAX];

	return profiler->settings.ram_size &&
	       strlen(folder) < sizeof(profiler->settings.session_dir) &&
	       (!strcmp(verb, "snapshot") ||
		(!strcmp(verb, "save") &&
		 !tp_format_path(current, "%s/samples/current", folder) &&
		 access(current, F_OK)));
}

static int keep_under_name(struct profiler *profiler, const char *verb,
			   const char *folder, const char *name,
			   struct tp_error *error)
{
	char *session_dir = profiler->settings.session_dir;
	char usual[sizeof(profiler->settings.session_dir)];
	int err;

	stpcpy(usual, session_dir);
	if (folder)
		stpcpy(session_dir, folder);
	err = strcmp(verb, "save") ? profiler_snapshot(profiler, name, error) :
				     profiler_save(profiler, name, error);
	stpcpy(session_dir, usual);
	return err;
}

int request_handle(struct profiler *profiler, const struct tp_message *request,
		   struct tp_error *error)
{
	const char *folder = tp_message_get(request, "session-dir");
	const char *name = tp_message_get(request, "name");
	const char *verb = tp_message_verb(request);
	bool elsewhere =
		*folder &&
		!is_same_folder(folder, profiler->settings.session_dir);

	if (elsewhere && !may_keep_in(profiler, verb, folder))
		return tp_fail(
			error, -EXDEV,
			"tickprofd's sessions are in %s, not %s; leave --session-dir out",
			profiler->settings.session_dir, folder);
	if (!strcmp(verb, "status")) {
		profiler_catch_up(profiler);
		return 0;
	}
	if (!strcmp(verb, "setup"))
		return handle_setup(profiler, request, error);
	if (!strcmp(verb, "start"))
		return handle_start(profiler, request, error);
	if (!strcmp(verb, "stop") || !strcmp(verb, "shutdown"))
		return profiler_stop(profiler, error);
	if (!strcmp(verb, "dump"))
		return profiler_dump(profiler, error);
	if (profiler_is_recording(profiler))
		return tp_fail(error, -ENOTSUP, "a recording has no session");
	if (!strcmp(verb, "reset"))
		return profiler_reset(profiler, error);
	if (!strcmp(verb, "save") || !strcmp(verb, "snapshot"))
		return keep_under_name(profiler, verb,
				       elsewhere ? folder : NULL, name, error);
	return tp_fail(
		error, -ENOTSUP,
		"the running tickprofd doesn't know '%.32s'; run `tickctl shutdown` and start again",
		verb);
}
