/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What every source of images shares: the counter of image ids, the queue of
 * notes that tell the reader what the ids stand for, and the workers that post
 * those notes. Of the tp_notes functions, only tp_notes_full() suits
 * interrupts.
 */
#ifndef TP_IMAGES_REGISTRY_H
#define TP_IMAGES_REGISTRY_H

#include <linux/list.h>
#include <linux/spinlock.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

#include "include/uapi/tickprof.h"

struct tp_notes {
	spinlock_t lock;
	struct list_head queue;
	struct list_head kept; /* read, but held for tp_notes_rewind() */
	bool keeping;
	bool round_is_due; /* for poll(); the reader's next sync clears it */
	u32 bytes;
	wait_queue_head_t *wait;
};

struct tp_registry {
	struct tp_notes notes;
	struct workqueue_struct *workers;
	atomic64_t worker_ns; /* their CPU time, since the reader last asked */
	atomic_t last_image;
};

/* The images whose ids are the same in every recording. */
enum {
	TP_IMAGE_KERNEL = 1,
	TP_IMAGE_GENERATED,
	TP_IMAGE_VDSO,
	TP_IMAGE_COMPAT_VDSO,
	TP_IMAGE_SIGPAGE,
	TP_IMAGE_HELPERS,
	TP_IMAGE_LAST_FIXED = TP_IMAGE_HELPERS
};

/* `registry` is all zeros. The reader sleeps on `wait`. */
void tp_registry_init(struct tp_registry *registry,
		      struct workqueue_struct *workers,
		      wait_queue_head_t *wait);
void tp_registry_destroy(struct tp_registry *registry);

/* From any context. Returns TICKPROF_IMAGE_UNKNOWN once ids have run out. */
u32 tp_registry_new_image(struct tp_registry *registry);

/*
 * A posted note is never dropped, since samples may depend on it. Instead,
 * nothing that needs a note is begun while the queue is full.
 */
static inline bool tp_notes_full(const struct tp_notes *notes)
{
	return READ_ONCE(notes->bytes) >= TICKPROF_MAX_NOTE_BACKLOG;
}

void tp_notes_call_reader(struct tp_notes *notes);

/* A zeroed record with its header set, which must be posted; or NULL. */
void *tp_note_new(enum tickprof_record_type type, size_t size);
/* Calls the reader only if the queue is filling. */
void tp_notes_post(struct tp_notes *notes, void *record);
/* Copies every field of `image` but its name, and the flags of its header. */
int tp_notes_post_image(struct tp_notes *notes,
			const struct tickprof_image *image, const char *name);

/*
 * Whole notes only. -EAGAIN if there is none, -EINVAL if the first won't fit.
 */
ssize_t tp_notes_read(struct tp_notes *notes, char __user *to, size_t room);

/* Puts back the notes read since the last call, and keeps those read next. */
void tp_notes_rewind(struct tp_notes *notes);

#endif
