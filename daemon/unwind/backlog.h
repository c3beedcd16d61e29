/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A queue of paused walks. Most of a stack is as it was at the last sample, so
 * a walk is kept as its differences from those before it. Each end of the queue
 * has a mirror of the stack: adding a walk compares it with one mirror and
 * updates that, and taking it out makes the same changes to the other.
 */
#ifndef TICKPROFD_UNWIND_BACKLOG_H
#define TICKPROFD_UNWIND_BACKLOG_H

#include "daemon/unwind/walk.h"

#define BACKLOG_MAX_STACK 16384U
#define BACKLOG_MAX_MAPPINGS 64U

struct backlog_mirror {
	size_t nr_mappings;
	struct tickprof_mapping mappings[BACKLOG_MAX_MAPPINGS];
	/* A stack starts at its stack pointer, modulo BACKLOG_MAX_STACK. */
	_Alignas(8) uint8_t stack[2 * BACKLOG_MAX_STACK];
};

struct backlog_entry;

/* All zeroes is an empty one. */
struct backlog {
	struct backlog_entry *oldest, *newest;
	uint32_t count;
	size_t bytes; /* of the entries */
	struct backlog_mirror in, out;
};

/* Whether the walk is small enough to be added. */
bool backlog_accepts(const struct walk *walk);
/* Copies a walk that is accepted. False: out of memory. */
bool backlog_add(struct backlog *backlog, const struct walk *walk);
/*
 * Takes out the oldest walk, of which there must be one. Its stack and mappings
 * last until the next is taken, and the rest until the result is given to free().
 */
struct backlog_entry *backlog_take(struct backlog *backlog, struct walk *walk);

#endif
