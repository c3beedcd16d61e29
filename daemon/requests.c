// SPDX-License-Identifier: GPL-2.0-or-later
#include "daemon/requests.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "daemon/sessions.h"

static int handle_setup(struct profiler *profiler,
			const struct tp_message *request,
			struct tp_error *error)
{
	struct tp_settings settings;
	int err = tp_message_get_settings(request, &settings, error);

	return err ? err : profiler_setup(profiler, &settings, error);
}

static void read_recording(struct recording *recording,
			   const struct tp_message *request)
{
	snprintf(recording->name, sizeof(recording->name), "%s",
		 tp_message_get(request, "output"));
	snprintf(recording->command, sizeof(recording->command), "%s",
		 tp_message_get(request, "command"));
	recording->target.command_pid =
		(uint32_t)tp_message_get_number(request, "command-pid");
	recording->target.reaper_pid =
		(uint32_t)tp_message_get_number(request, "reaper-pid");
}

static int handle_start(struct profiler *profiler,
			const struct tp_message *request,
			struct tp_error *error)
{
	const struct tp_settings before = profiler->settings;
	int err = 0;

	if (profiler->recording.fd >= 0)
		read_recording(&profiler->recording, request);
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

int request_handle(struct profiler *profiler, const struct tp_message *request,
		   struct tp_error *error)
{
	const char *folder = tp_message_get(request, "session-dir");
	const char *name = tp_message_get(request, "name");
	const char *verb = tp_message_verb(request);

	if (*folder && !is_same_folder(folder, profiler->settings.session_dir))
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
	if (profiler->recording.fd >= 0)
		return tp_fail(error, -ENOTSUP, "a recording has no session");
	if (!strcmp(verb, "reset"))
		return sessions_reset(profiler, error);
	if (!strcmp(verb, "save"))
		return sessions_save(profiler, name, error);
	if (!strcmp(verb, "snapshot"))
		return sessions_snapshot(profiler, name, error);
	return tp_fail(
		error, -ENOTSUP,
		"the running tickprofd doesn't know '%.32s'; run `tickctl shutdown` and start again",
		verb);
}
