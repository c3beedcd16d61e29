// SPDX-License-Identifier: GPL-2.0-or-later
#include <linux/cred.h>
#include <linux/file.h>
#include <linux/jiffies.h>
#include <linux/slab.h>

#include "kernel/held.h"

#define MAX_HELD 1024
#define HOLD_TIME (3 * HZ)
#define NOT_POSTED U64_MAX

struct held_file {
	struct list_head link;
	struct file *file;
	struct tp_file_key key;
	u32 image;
	unsigned long deadline;
	u64 last_note; /* held until this many notes have been read */
};

void tp_held_init(struct tp_held *held)
{
	INIT_LIST_HEAD(&held->files);
}

static void drop(struct tp_held *held, struct held_file *entry)
{
	list_del(&entry->link);
	held->count--;
	fput(entry->file);
	kfree(entry);
}

static void drop_through(struct tp_held *held, u64 note)
{
	struct held_file *entry, *next;

	list_for_each_entry_safe(entry, next, &held->files, link)
		if (entry->last_note <= note)
			drop(held, entry);
}

void tp_held_destroy(struct tp_held *held)
{
	drop_through(held, NOT_POSTED);
}

static struct held_file *find(struct tp_held *held, u32 image)
{
	struct held_file *entry;

	list_for_each_entry(entry, &held->files, link)
		if (entry->image == image)
			return entry;
	return NULL;
}

void tp_held_add(struct tp_held *held, u32 image, struct file *file,
		 const struct tp_file_key *key)
{
	struct held_file *entry = find(held, image);

	if (!entry) {
		if (held->count == MAX_HELD)
			return;
		entry = kmalloc(sizeof(*entry), GFP_KERNEL);
		if (!entry)
			return;
		entry->file = get_file(file);
		entry->key = *key;
		entry->image = image;
		list_add(&entry->link, &held->files);
		held->count++;
	}
	entry->deadline = jiffies + HOLD_TIME;
	entry->last_note = NOT_POSTED;
}

bool tp_held_settle(struct tp_held *held, u64 nr_posted)
{
	struct held_file *entry;

	list_for_each_entry(entry, &held->files, link)
		if (entry->last_note == NOT_POSTED)
			entry->last_note = nr_posted;
	return held->count;
}

struct file *tp_held_get(struct tp_held *held, u32 image)
{
	struct held_file *entry = find(held, image);
	struct tp_file_key key;

	if (!entry)
		return ERR_PTR(-ENOENT);
	key = tp_file_key_of(file_inode(entry->file));
	if (!tp_same_content(&key, &entry->key))
		return ERR_PTR(-ESTALE);
	return get_file(entry->file);
}

void tp_held_end_round(struct tp_held *held, u64 nr_read, bool more)
{
	drop_through(held, more ? held->read_last_round : nr_read);
	held->read_last_round = nr_read;
}

void tp_held_expire(struct tp_held *held)
{
	struct held_file *entry, *next;

	list_for_each_entry_safe(entry, next, &held->files, link)
		if (time_after_eq(jiffies, entry->deadline))
			drop(held, entry);
}

int tp_reopen_for_reader(struct file *file)
{
	struct file *opened;
	int fd;

	/* After a copy-up, an overlay's path leads to another file. */
	if (d_real_inode(file->f_path.dentry) != file_inode(file))
		return -ESTALE;
	fd = get_unused_fd_flags(O_CLOEXEC);
	if (fd < 0)
		return fd;
	/* The file's owner could hold a lease, and keep the reader waiting. */
	opened = dentry_open(&file->f_path,
			     O_RDONLY | O_LARGEFILE | O_NOATIME | O_NONBLOCK,
			     current_cred());
	if (IS_ERR(opened)) {
		put_unused_fd(fd);
		return PTR_ERR(opened);
	}
	fd_install(fd, opened);
	return fd;
}
