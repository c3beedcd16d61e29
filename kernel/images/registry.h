/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The queue of notes for read(). Only tp_notes_full() is for interrupts. */
#ifndef TP_NOTE_H
#define TP_NOTE_H

#include <linux/list.h>
#include <linux/spinlock.h>
#include <linux/wait.h>

#include "kernel/uapi/tickprof.h"

struct tp_notes {
	spinlock_t lock;
	struct list_head queue;
	u32 bytes;
	u64 nr_posted;
	u64 nr_read;
	wait_queue_head_t *wait;
};

void tp_notes_init(struct tp_notes *notes, wait_queue_head_t *wait);
void tp_notes_destroy(struct tp_notes *notes);

/*
 * A posted note is never dropped, since samples may depend on it. Instead,
 * nothing that needs a note is begun while the queue is full.
 */
static inline bool tp_notes_full(const struct tp_notes *notes)
{
	return READ_ONCE(notes->bytes) >= TICKPROF_MAX_NOTE_BACKLOG;
}

static inline bool tp_notes_waiting(const struct tp_notes *notes)
{
	return READ_ONCE(notes->bytes);
}

/* A zeroed record with its header set, which must be posted; or NULL. */
void *tp_note_new(enum tickprof_record_type type, size_t size);
void tp_notes_post(struct tp_notes *notes, void *record);
/* `image` gives every field but the name, and of the header only flags. */
int tp_notes_post_image(struct tp_notes *notes,
			const struct tickprof_image *image, const char *name);

/* Whole notes only. Returns -EAGAIN for none, -EINVAL if the first is larger. */
ssize_t tp_notes_read(struct tp_notes *notes, char __user *to, size_t room);

u64 tp_notes_nr_posted(struct tp_notes *notes);
u64 tp_notes_nr_read(struct tp_notes *notes);

#endif
