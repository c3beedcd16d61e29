/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Asking things of tickprofd. Each call returns once the daemon has done it,
 * with 0 or a negative errno: -ESRCH if no daemon is running. They print the
 * daemon's warnings, and leave errors to the caller.
 *
 * A `session_dir` of NULL is the daemon's, or without one the default. Any
 * `status` may be NULL, but for shutdown, snapshot and save. The last two also
 * warn of the gaps in what they saved.
 */
#ifndef TICKCTL_CLIENT_H
#define TICKCTL_CLIENT_H

#include "lib/control/status.h"

/*
 * These two start a daemon if need be. Setup leaves sampling off. A start with
 * no settings given uses those that the daemon has.
 */
int client_setup(const struct tp_settings *settings, struct tp_status *status,
		 struct tp_error *error);
int client_start(const struct tp_settings *settings, struct tp_status *status,
		 struct tp_error *error);

int client_status(const char *session_dir, struct tp_status *status,
		  struct tp_error *error);
int client_stop(const char *session_dir, struct tp_status *status,
		struct tp_error *error);
int client_dump(const char *session_dir, struct tp_status *status,
		struct tp_error *error);
/* Returns when the daemon has gone. */
int client_shutdown(const char *session_dir, struct tp_status *status,
		    struct tp_error *error);
int client_snapshot(const char *session_dir, const char *name,
		    struct tp_status *status, struct tp_error *error);

/* These two also work with no daemon. Saving an empty session gives -ENOENT. */
int client_reset(const char *session_dir, struct tp_error *error);
int client_save(const char *session_dir, const char *name,
		struct tp_status *status, struct tp_error *error);

/* Sends a request, if there is one, and takes one reply. */
int client_exchange(int fd, const struct tp_message *request,
		    struct tp_status *status, struct tp_error *error);
/* Waits for the daemon to close its end, as it does on exit, and closes ours. */
void client_await_exit(int fd);

/*
 * Starts a tickprofd that is no child of ours, and returns a connection to it.
 * With an `output_fd` it is ours alone, and writes there; else pass -1.
 */
int launch_daemon(int output_fd, struct tp_error *error);

#endif
