/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Files kept open for the reader, since a path may lead nowhere by the time it
 * looks. A held file keeps its mount busy, so none is held for long. The caller
 * does the locking.
 */
#ifndef TP_HELD_H
#define TP_HELD_H

#include <linux/list.h>

#include "kernel/file_key.h"

struct tp_held {
	struct list_head files;
	unsigned int count;
	u64 read_last_round; /* a count of notes */
};

void tp_held_init(struct tp_held *held);
void tp_held_destroy(struct tp_held *held);

/* Before posting a note that mentions `image`. Does its best, silently. */
void tp_held_add(struct tp_held *held, u32 image, struct file *file,
		 const struct tp_file_key *key);
/* After posting it. Returns whether any file is held. */
bool tp_held_settle(struct tp_held *held, u64 nr_posted);

/* A new reference; or -ENOENT if not held, or -ESTALE if it was rewritten. */
struct file *tp_held_get(struct tp_held *held, u32 image);

/* With `more`, samples that need the notes just read are still to come. */
void tp_held_end_round(struct tp_held *held, u64 nr_read, bool more);
/* Drops the files that a stalled reader has not come for. */
void tp_held_expire(struct tp_held *held);

/* Returns a read-only descriptor of its own for the calling process. */
int tp_reopen_for_reader(struct file *file);

#endif
