// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/io.h"
#include "lib/device/device.h"
#include "oprofile/control/opcontrol.h"
#include "utils/common/message.h"
#include "utils/tickctl/client.h"
#include "utils/tickctl/verbs.h"

#define LOCK_FILE "lock"
#define LOG_FILE "samples/oprofiled.log"
#define STATS_FOLDER "samples/current/stats"

static const char *session_dir(const struct opcontrol *control)
{
	return op_daemon_lives(control) ? control->daemon.session_dir :
					  control->rc.session_dir;
}

static bool session_path(char *path, const struct opcontrol *control,
			 const char *name)
{
	return !tp_format_path(path, "%s/%s", session_dir(control), name);
}

/* Scripts look for these files. Nothing of ours does, so failure is quiet. */
static void TP_PRINTF(3, 4)
	leave_file(const struct opcontrol *control, const char *name,
		   const char *format, ...)
{
	char path[PATH_MAX];
	va_list args;
	int fd;

	if (!session_path(path, control, name))
		return;
	unlink(path);
	fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
	if (fd < 0)
		return;
	va_start(args, format);
	vdprintf(fd, format, args);
	va_end(args);
	close(fd);
}

static void leave_statistics(const struct opcontrol *control)
{
	const struct tp_status *daemon = &control->daemon;
	char path[PATH_MAX];

	leave_file(control, "complete_dump", "1\n");
	leave_file(control, LOG_FILE,
		   "Samples taken: %" PRIu64 "\nSamples stored: %" PRIu64
		   "\nSamples lost: %" PRIu64 "\n",
		   daemon->taken, daemon->stored, daemon->lost);
	if (session_path(path, control, STATS_FOLDER))
		mkdir(path, 0755);
	leave_file(control, STATS_FOLDER "/event_lost_overflow",
		   "%" PRIu64 "\n", daemon->lost);
}

/* Scripts copy it for opimport. One that OProfile left describes its files. */
static void leave_abi(const struct opcontrol *control)
{
	char path[PATH_MAX];

	if (session_path(path, control, "abi") && access(path, F_OK))
		leave_file(control, "abi", "little_endian 1\n");
}

static int remove_tree(struct opcontrol *control, const char *name)
{
	char path[PATH_MAX];
	int err = session_path(path, control, name) ? tp_remove_tree(path) : 0;

	if (!err || err == -ENOENT)
		return 0;
	return tp_fail_errno(&control->error, err, "cannot delete %s", path);
}

static void remove_lock(const struct opcontrol *control, bool stale)
{
	char path[PATH_MAX];

	if (session_path(path, control, LOCK_FILE) && !unlink(path) && stale)
		print_note("removed the stale %s", path);
}

static int launch(struct opcontrol *control, bool sample)
{
	struct tp_settings settings;
	struct tp_status status;
	int err = op_translate_settings(control, &settings);

	if (!err)
		err = tp_module_load(&control->error);
	if (err)
		return err;
	remove_lock(control, true);
	err = sample ? client_start(&settings, &status, &control->error) :
		       client_setup(&settings, &status, &control->error);
	if (err)
		return err;
	control->daemon = status;
	leave_file(control, LOCK_FILE, "%" PRIu32 "\n", status.pid);
	leave_file(control, LOG_FILE, "Started.\n");
	leave_abi(control);
	printf("Using the tickprof kernel interface.\n"
	       "Using log file %s/" LOG_FILE "\nDaemon started.\n",
	       session_dir(control));
	return 0;
}

static int start(struct opcontrol *control)
{
	struct tp_settings unchanged;
	int err = 0;

	tp_settings_init(&unchanged);
	if (!op_daemon_lives(control))
		err = launch(control, true);
	else if (control->daemon.state != TP_STATE_SAMPLING)
		err = client_start(&unchanged, NULL, &control->error);
	if (!err)
		puts("Profiler running.");
	return err;
}

static int dump(struct opcontrol *control)
{
	int err = client_dump(control->request.session_dir, &control->daemon,
			      &control->error);

	if (err == -ESRCH)
		return tp_fail(
			&control->error, err,
			"no daemon is running, so there is nothing to dump; start one with --start");
	warn_of_losses(&control->daemon);
	if (!err)
		leave_statistics(control);
	return err;
}

static int stop(struct opcontrol *control, bool shut_down)
{
	const char *folder = control->request.session_dir;
	struct tp_status status;
	int err;

	if (!op_daemon_lives(control)) {
		remove_lock(control, true);
		fputs("Daemon not running\n", stderr);
		return control->daemon.died ? client_shutdown(folder, &status,
							      &control->error) :
					      0;
	}
	puts("Stopping profiling.");
	err = client_stop(folder, &control->daemon, &control->error);
	warn_of_losses(&control->daemon);
	if (!err)
		leave_statistics(control);
	if (!shut_down)
		return err;
	puts("Killing daemon.");
	err = client_shutdown(folder, &status, &control->error);
	if (!err)
		remove_lock(control, false);
	return err;
}

static const char *chosen_session_dir(const struct opcontrol *control)
{
	return control->request.session_dir ? control->request.session_dir :
					      session_dir(control);
}

static int confirm_to_user(const struct opcontrol *control, int err)
{
	if (!err && op_daemon_lives(control))
		puts("Signalling daemon... done");
	return err;
}

/* OProfile may have left samples of its own here, which opreport would add. */
static int reset(struct opcontrol *control)
{
	static const char *const trees[] = { "samples/current/{root}",
					     "samples/current/{kern}",
					     STATS_FOLDER };
	int err = client_reset(chosen_session_dir(control), &control->error);

	for (size_t i = 0; !err && i < ARRAY_SIZE(trees); i++)
		err = remove_tree(control, trees[i]);
	return confirm_to_user(control, err);
}

static int save(struct opcontrol *control)
{
	struct tp_status status;
	int err = client_save(chosen_session_dir(control),
			      control->request.save_name, &status,
			      &control->error);

	if (err != -ENOENT)
		return confirm_to_user(control, err);
	print_note("there is no current session, so nothing was saved");
	return 0;
}

static int deinit(struct opcontrol *control)
{
	int err = op_daemon_lives(control) ? stop(control, true) : 0;

	return err ? err : tp_module_unload(&control->error);
}

int op_perform(struct opcontrol *control)
{
	switch (control->request.action) {
	case OP_NO_ACTION:
		return 0;
	case OP_INIT:
		return tp_module_load(&control->error);
	case OP_START_DAEMON:
		return op_daemon_lives(control) ? 0 : launch(control, false);
	case OP_START:
		return start(control);
	case OP_DUMP:
		return dump(control);
	case OP_STOP:
		return stop(control, false);
	case OP_SHUTDOWN:
		return stop(control, true);
	case OP_RESET:
		return reset(control);
	case OP_SAVE:
		return save(control);
	case OP_DEINIT:
		return deinit(control);
	}
	return -EINVAL;
}
