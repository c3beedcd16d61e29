// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickctl/client.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/io.h"
#include "lib/control/socket.h"
#include "lib/session/session.h"
#include "utils/common/message.h"
#include "utils/tickctl/stored.h"

/* Long enough to sync or copy a large session on slow flash. */
#define PATIENCE_S 120

static bool becomes_readable(int fd)
{
	struct pollfd wanted = { .fd = fd, .events = POLLIN };
	int ready;

	do
		ready = poll(&wanted, 1, PATIENCE_S * 1000);
	while (ready < 0 && errno == EINTR);
	return ready > 0;
}

int client_exchange(int fd, const struct tp_message *request,
		    struct tp_status *status, struct tp_error *error)
{
	struct tp_message reply;
	int err = request ? tp_control_send(fd, request) : 0;

	/* A daemon that could not start may have left word why. */
	if (err && err != -EPIPE)
		return tp_fail_errno(error, err, "cannot write to tickprofd");
	if (!becomes_readable(fd))
		return tp_fail(
			error, -ETIMEDOUT,
			"tickprofd has not answered in %d s; it may be suspended, or waiting for its disk",
			PATIENCE_S);
	err = tp_control_receive(fd, &reply);
	if (err == -EPIPE)
		return tp_fail(
			error, err,
			"tickprofd ended without answering; what it had flushed is kept");
	if (err == -EPROTONOSUPPORT)
		return tp_fail(
			error, err,
			"tickprofd is of another version than tickctl; install them together");
	if (err)
		return tp_fail_errno(error, err,
				     "cannot read tickprofd's reply");
	if (status)
		tp_message_get_status(&reply, status);
	err = tp_message_read_reply(&reply, &stderr_log, error);
	/* ESRCH is kept for there being no daemon. */
	return err == -ESRCH ? -EINVAL : err;
}

void client_await_exit(int fd)
{
	char ignored;

	while (becomes_readable(fd) && read(fd, &ignored, 1) > 0)
		continue;
	close(fd);
}

static int connect_to_daemon(struct tp_status *status, struct tp_error *error)
{
	int fd = tp_control_connect(error);

	if (status) {
		memset(status, 0, sizeof(*status));
		status->died = fd == -ECONNREFUSED;
	}
	return fd == -ENOENT || fd == -ECONNREFUSED ? -ESRCH : fd;
}

static int ask_or_launch(const struct tp_message *request,
			 struct tp_status *status, struct tp_error *error)
{
	int fd = connect_to_daemon(NULL, error);
	bool launched = fd == -ESRCH;
	int err;

	if (launched)
		fd = launch_daemon(-1, error);
	if (fd < 0)
		return fd;
	err = client_exchange(fd, request, status, error);
	if (err && err != -ETIMEDOUT && launched)
		client_await_exit(fd);
	else
		close(fd);
	return err;
}

int client_setup(const struct tp_settings *settings, struct tp_status *status,
		 struct tp_error *error)
{
	struct tp_message request;

	tp_message_init(&request, "setup");
	tp_message_add_settings(&request, settings);
	return ask_or_launch(&request, status, error);
}

int client_start(const struct tp_settings *settings, struct tp_status *status,
		 struct tp_error *error)
{
	struct tp_message request;

	tp_message_init(&request, "start");
	tp_message_add_number(&request, "resume", !settings->given);
	tp_message_add_settings(&request, settings);
	return ask_or_launch(&request, status, error);
}

static int ask(const char *verb, const char *session_dir, const char *name,
	       struct tp_status *status, struct tp_error *error)
{
	int fd = connect_to_daemon(status, error);
	struct tp_message request;
	int err;

	/* Root's daemon is out of another user's sight, not absent. */
	if (fd == -ESRCH && geteuid() && !session_dir)
		return tp_fail(
			error, -EPERM,
			"only root can control the system's tickprofd; run this as root");
	if (fd < 0)
		return fd;
	tp_message_init(&request, verb);
	if (session_dir)
		tp_message_add(&request, "session-dir", session_dir);
	if (name)
		tp_message_add(&request, "name", name);
	err = client_exchange(fd, &request, status, error);
	if (err != -ETIMEDOUT && !strcmp(verb, "shutdown"))
		client_await_exit(fd);
	else
		close(fd);
	return err;
}

int client_status(const char *session_dir, struct tp_status *status,
		  struct tp_error *error)
{
	return ask("status", session_dir, NULL, status, error);
}

int client_stop(const char *session_dir, struct tp_status *status,
		struct tp_error *error)
{
	return ask("stop", session_dir, NULL, status, error);
}

int client_dump(const char *session_dir, struct tp_status *status,
		struct tp_error *error)
{
	return ask("dump", session_dir, NULL, status, error);
}

int client_shutdown(const char *session_dir, struct tp_status *status,
		    struct tp_error *error)
{
	int err = ask("shutdown", session_dir, NULL, status, error);
	struct tp_listener listener;

	/* Take a dead daemon's socket away, so that its death is told once. */
	if (status->died && !tp_control_listen(&listener, NULL))
		tp_control_unlisten(&listener);
	return err;
}

/*
 * Passes `err` on, and without one warns of what the saved session lacks. It
 * lies in `session_dir`, or with NULL in the daemon's folder.
 */
static int check_saved(int err, const char *session_dir,
		       struct tp_status *status, const char *name)
{
	char path[PATH_MAX];

	if (session_dir)
		snprintf(status->session_dir, sizeof(status->session_dir), "%s",
			 session_dir);
	if (!err &&
	    !tp_format_path(path, "%s/samples/%s", status->session_dir, name))
		warn_of_stored_gaps(path);
	return err;
}

int client_snapshot(const char *session_dir, const char *name,
		    struct tp_status *status, struct tp_error *error)
{
	return check_saved(ask("snapshot", session_dir, name, status, error),
			   session_dir, status, name);
}

/* No daemon is running, or it works in another folder. */
static bool is_left_to_us(int err)
{
	return err == -ESRCH || err == -EXDEV;
}

int client_reset(const char *session_dir, struct tp_error *error)
{
	int err = ask("reset", session_dir, NULL, NULL, error);
	struct tp_sessions sessions;

	if (!is_left_to_us(err))
		return err;
	err = tp_sessions_open(
		&sessions, session_dir ? session_dir : TP_DEFAULT_SESSION_DIR,
		false, error);
	if (err)
		return err == -ENOENT ? 0 : err;
	err = tp_session_empty(&sessions, TP_SESSION_CURRENT, error);
	tp_sessions_close(&sessions);
	return err;
}

int client_save(const char *session_dir, const char *name,
		struct tp_status *status, struct tp_error *error)
{
	int err = ask("save", session_dir, name, status, error);
	struct tp_sessions sessions;

	if (!is_left_to_us(err))
		return check_saved(err, session_dir, status, name);
	if (!session_dir)
		session_dir = TP_DEFAULT_SESSION_DIR;
	err = tp_sessions_open(&sessions, session_dir, false, error);
	if (err)
		return err;
	err = tp_session_save(&sessions, name, error);
	tp_sessions_close(&sessions);
	return check_saved(err, session_dir, status, name);
}
