// SPDX-License-Identifier: GPL-2.0-or-later
#include <linux/slab.h>
#include <linux/string.h>
#include <linux/uaccess.h>

#include "kernel/images/registry.h"

struct note {
	struct list_head link;
	u64 record[];
};

static u32 size_of(const struct note *note)
{
	return ((const struct tickprof_record *)note->record)->size;
}

void tp_registry_init(struct tp_registry *registry,
		      struct workqueue_struct *workers, wait_queue_head_t *wait)
{
	struct tp_notes *notes = &registry->notes;

	spin_lock_init(&notes->lock);
	INIT_LIST_HEAD(&notes->queue);
	INIT_LIST_HEAD(&notes->kept);
	notes->wait = wait;
	registry->workers = workers;
	atomic_set(&registry->last_image, TP_IMAGE_LAST_FIXED);
}

void tp_registry_destroy(struct tp_registry *registry)
{
	struct tp_notes *notes = &registry->notes;
	struct note *note, *next;

	list_splice(&notes->kept, &notes->queue);
	list_for_each_entry_safe(note, next, &notes->queue, link)
		kfree(note);
}

u32 tp_registry_new_image(struct tp_registry *registry)
{
	int last = atomic_read(&registry->last_image);

	do {
		if (last == TICKPROF_IMAGE_FIRST_PRIVATE - 1)
			return TICKPROF_IMAGE_UNKNOWN;
	} while (!atomic_try_cmpxchg(&registry->last_image, &last, last + 1));
	return last + 1;
}

void *tp_note_new(enum tickprof_record_type type, size_t size)
{
	struct tickprof_record *record;
	struct note *note;

	size = ALIGN(size, sizeof(u64));
	note = kzalloc(sizeof(*note) + size, GFP_KERNEL);
	if (!note)
		return NULL;
	record = (struct tickprof_record *)note->record;
	record->type = type;
	record->size = size;
	return record;
}

void tp_notes_call_reader(struct tp_notes *notes)
{
	WRITE_ONCE(notes->round_is_due, true);
	wake_up_interruptible(notes->wait);
}

void tp_notes_post(struct tp_notes *notes, void *record)
{
	struct note *note = record - offsetof(struct note, record);

	spin_lock(&notes->lock);
	list_add_tail(&note->link, &notes->queue);
	WRITE_ONCE(notes->bytes, notes->bytes + size_of(note));
	spin_unlock(&notes->lock);
	if (READ_ONCE(notes->bytes) >= TICKPROF_MAX_NOTE_BACKLOG / 4)
		tp_notes_call_reader(notes);
}

int tp_notes_post_image(struct tp_notes *notes,
			const struct tickprof_image *image, const char *name)
{
	size_t length = strnlen(name, TICKPROF_MAX_PATH - 1);
	struct tickprof_image *note =
		tp_note_new(TICKPROF_RECORD_IMAGE, sizeof(*note) + length + 1);

	if (!note)
		return -ENOMEM;
	note->header.flags = image->header.flags;
	note->id = image->id;
	note->kind = image->kind;
	note->base = image->base;
	note->size = image->size;
	note->mtime_ns = image->mtime_ns;
	memcpy(note->name, name, length);
	tp_notes_post(notes, note);
	return 0;
}

/* Takes the first note off the queue, so that it can be copied unlocked. */
static struct note *take_first(struct tp_notes *notes, size_t room)
{
	struct note *note;

	spin_lock(&notes->lock);
	note = list_first_entry_or_null(&notes->queue, struct note, link);
	if (!note)
		note = ERR_PTR(-EAGAIN);
	else if (size_of(note) > room)
		note = ERR_PTR(-EINVAL);
	else
		list_del(&note->link);
	spin_unlock(&notes->lock);
	return note;
}

static ssize_t read_one(struct tp_notes *notes, char __user *to, size_t room)
{
	struct note *note = take_first(notes, room);
	u32 size;

	if (IS_ERR(note))
		return PTR_ERR(note);
	size = size_of(note);
	if (copy_to_user(to, note->record, size)) {
		spin_lock(&notes->lock);
		list_add(&note->link, &notes->queue);
		spin_unlock(&notes->lock);
		return -EFAULT;
	}
	spin_lock(&notes->lock);
	WRITE_ONCE(notes->bytes, notes->bytes - size);
	if (notes->keeping) {
		list_add_tail(&note->link, &notes->kept);
		note = NULL;
	}
	spin_unlock(&notes->lock);
	kfree(note);
	return size;
}

ssize_t tp_notes_read(struct tp_notes *notes, char __user *to, size_t room)
{
	ssize_t done = 0;

	for (;;) {
		ssize_t size = read_one(notes, to + done, room - done);

		if (size < 0)
			return done ?: size;
		done += size;
	}
}

#ifndef MODULE
void tp_notes_rewind(struct tp_notes *notes)
{
	struct note *note;

	spin_lock(&notes->lock);
	list_for_each_entry(note, &notes->kept, link)
		WRITE_ONCE(notes->bytes, notes->bytes + size_of(note));
	list_splice_init(&notes->kept, &notes->queue);
	notes->keeping = true;
	spin_unlock(&notes->lock);
}
#endif
