/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The processes that have regions or marks for us; see include/tickprof_regions.h.
 * They may be any user's, so nothing that they send can make us wait or fault.
 */
#ifndef TICKPROFD_CALLERS_H
#define TICKPROFD_CALLERS_H

#include <sys/types.h>

#include "include/tickprof_regions.h"
#include "lib/base/proc.h"

struct caller {
	uint32_t pid;
	int connection; /* while its message is still to come; else -1 */
	uint32_t nr_looks; /* for that message */
	struct tp_region_ring *ring; /* NULL without one */
	ino_t inode; /* of the ring */
	bool has_exited; /* and its ring has been read to the end */
	uint32_t tail; /* the next position to read */
};

struct callers {
	int listener; /* -1 if there is none */
	struct tp_pids
		roots; /* only their families may give regions; or none */
	TP_VEC(struct caller) list;
	uint32_t nr_refused; /* for want of a place; the reader clears it */
};

/* With `finds_earlier`, it also takes up the rings that exist already. */
void callers_open(struct callers *callers, struct tp_pids roots,
		  bool finds_earlier);
void callers_close(struct callers *callers);

/* Takes new rings, and hands marks to `mark`. Returns whether anyone has called. */
bool callers_answer(struct callers *callers,
		    void (*mark)(void *data,
				 const struct tp_recorder_message *message),
		    void *data);
/* Tells the process that its regions are wanted for so many more seconds. */
void caller_want(const struct caller *caller, uint32_t seconds);
/* The next callers_answer() forgets it. */
void caller_let_go(struct caller *caller);

#endif
