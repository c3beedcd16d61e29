/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The profiles that tickctl reads back. */
#ifndef TICKCTL_STORED_H
#define TICKCTL_STORED_H

#include "lib/base/error.h"
#include "lib/control/status.h"

#define STORED_HELP                                                                        \
	"INPUT is a sample file, a session's folder, or a name from `tickctl sessions`.\n" \
	"The default is ./profile.tprof, or else the current session, dumped first.\n"

/*
 * The folder of all sessions, in PATH_MAX bytes: under `session_dir`, or with
 * NULL where the daemon keeps them. Returns whether a daemon works there, and
 * has filled `status`.
 */
bool find_samples(const char *session_dir, char *path,
		  struct tp_status *status);
/* Fills `path`, of PATH_MAX bytes. `input` and `session_dir` may be NULL. */
int find_stored(const char *input, const char *session_dir, char *path,
		struct tp_error *error);
/* Warns of each gap in a file or a session. It reads no samples, and is quick. */
void warn_of_stored_gaps(const char *path);

#endif
