/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Runs the user's command. It is forked first and held before its exec, so that
 * sampling can be aimed at it. Statuses are as a shell gives them.
 */
#ifndef TICKCTL_CHILD_H
#define TICKCTL_CHILD_H

#include <poll.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "utils/common/verb.h"

#define EXIT_NOT_EXECUTABLE 126
#define EXIT_NOT_FOUND 127

#define NO_DEADLINE UINT64_MAX

/* All zeroes is no command: child_wait_for() then takes a signal as the end. */
struct child {
	pid_t pid;
	int gate_fd;
	const char *name;
	bool ended;
	int status; /* once it has ended */
};

/*
 * From here on, signals that ask us to end wait for child_wait_for(), which
 * passes them on to the command. child_spawn() calls it.
 */
void child_catch_signals(void);

/*
 * Forks, and makes us the adopter of the command's orphans and the first to be
 * killed for memory. These two return 0, or print why not and return the status
 * to exit with.
 */
int child_spawn(struct child *child, char *const *argv, bool stdout_to_stderr);
int child_release(struct child *child);
/* Ends a command that was never released. */
void child_abandon(struct child *child);

/* Returns the command's status. */
int child_wait(struct child *child);
/* Also returns at a CLOCK_MONOTONIC deadline, or for an event in `fds`. */
void child_wait_for(struct child *child, struct pollfd *fds, nfds_t nr_fds,
		    uint64_t deadline_ns);
/* For those `fds`: readable when any process ends; -1 before Linux 5.3. */
int watch_process(uint32_t pid);
/* Asks the command to end, and after a while makes it. */
void child_terminate(struct child *child);
/* Once nothing more is to be read of it. Its CPU time then counts as ours. */
void child_reap(const struct child *child);

#endif
