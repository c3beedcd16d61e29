/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The host's end of a recording that `tickctl remote` makes. */
#ifndef TICKPROF_LIVE_VIA_H
#define TICKPROF_LIVE_VIA_H

#include <signal.h>
#include <sys/types.h>

#include "lib/transfer/link.h"
#include "utils/common/verb.h"
#include "utils/tickprof/live/request.h"

struct via {
	/* The caller's. A negative errno, with `error` set, ends the link. */
	int (*take)(struct via *via, enum tp_link_type type, const void *bytes,
		    size_t size);
	struct request *request;
	struct tp_error error;
	bool greeted; /* tickctl has answered */
	bool ended;
	int status; /* record's, once it has ended */
	/* Private: */
	struct tp_link link;
	pid_t transport;
	bool seeks_kit; /* the transport is the second, which runs a shell */
	uint64_t pulse_ns;
	int nr_interrupts;
	sigset_t waiting_mask;
};

/* From here on, Ctrl-C asks the board to finish, and a second one hangs up. */
int via_open(struct via *via);
/*
 * Deals with whatever comes within about a second. Returns 1 at once if
 * `other_fd`, which may be -1, is readable; else 0 or a negative errno.
 */
int via_wait(struct via *via, int other_fd);
/* Does as Ctrl-C does. */
void via_interrupt(void);
/* After any result. */
void via_close(struct via *via);

#endif
