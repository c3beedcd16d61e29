// SPDX-License-Identifier: GPL-2.0-or-later
#include <linux/slab.h>
#include <linux/string.h>
#include <linux/uaccess.h>

#include "kernel/note.h"

struct note {
	struct list_head link;
	u64 record[];
};

static u32 size_of(const struct note *note)
{
	return ((const struct tickprof_record *)note->record)->size;
}

void tp_notes_init(struct tp_notes *notes, wait_queue_head_t *wait)
{
	spin_lock_init(&notes->lock);
	INIT_LIST_HEAD(&notes->queue);
	notes->wait = wait;
}

void tp_notes_destroy(struct tp_notes *notes)
{
	struct note *note, *next;

	list_for_each_entry_safe(note, next, &notes->queue, link)
		kfree(note);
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

void tp_notes_post(struct tp_notes *notes, void *record)
{
	struct note *note = record - offsetof(struct note, record);

	spin_lock(&notes->lock);
	list_add_tail(&note->link, &notes->queue);
	WRITE_ONCE(notes->bytes, notes->bytes + size_of(note));
	notes->nr_posted++;
	spin_unlock(&notes->lock);
	wake_up_interruptible(notes->wait);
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
	notes->nr_read++;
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

static u64 read_count(struct tp_notes *notes, const u64 *count)
{
	u64 value;

	spin_lock(&notes->lock);
	value = *count;
	spin_unlock(&notes->lock);
	return value;
}

u64 tp_notes_nr_posted(struct tp_notes *notes)
{
	return read_count(notes, &notes->nr_posted);
}

u64 tp_notes_nr_read(struct tp_notes *notes)
{
	return read_count(notes, &notes->nr_read);
}
