// SPDX-License-Identifier: GPL-2.0-or-later
#include <linux/cred.h>
#include <linux/file.h>
#include <linux/jiffies.h>
#include <linux/slab.h>

#include "kernel/images/private.h"

#define MAX_HELD 1024
#define HOLD_TIME (3 * HZ)

struct held_file {
	struct hlist_node link;
	struct file *file;
	struct tp_file_key key;
	u32 image;
	u32 last_round;
	unsigned long deadline;
};

static struct held_file *find(struct tp_held *held, u32 image)
{
	struct held_file *entry;

	hash_for_each_possible(held->files, entry, link,
			       image) if (entry->image == image) return entry;
	return NULL;
}

static void drop_if(struct tp_held *held,
		    bool (*is_done)(const struct tp_held *held,
				    const struct held_file *entry))
{
	struct held_file *entry;
	struct hlist_node *next;
	unsigned int bucket;

	if (!held->count)
		return;
	hash_for_each_safe(held->files, bucket, next, entry, link)
	{
		if (is_done && !is_done(held, entry))
			continue;
		hash_del(&entry->link);
		held->count--;
		fput(entry->file);
		kfree(entry);
	}
}

void tp_held_destroy(struct tp_held *held)
{
	drop_if(held, NULL);
}

void tp_held_add(struct tp_held *held, u32 image, struct file *file,
		 const struct tp_file_key *key, unsigned int nr_rounds)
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
		hash_add(held->files, &entry->link, image);
		held->count++;
	}
	entry->deadline = jiffies + HOLD_TIME;
	entry->last_round = held->round + nr_rounds;
}

void tp_held_prolong(struct tp_held *held, u32 image)
{
	struct held_file *entry = find(held, image);

	if (entry)
		entry->last_round = held->round + 1;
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

static bool has_had_its_rounds(const struct tp_held *held,
			       const struct held_file *entry)
{
	return (s32)(held->round - entry->last_round) >= 0;
}

void tp_held_end_round(struct tp_held *held)
{
	drop_if(held, has_had_its_rounds);
}

static bool is_overdue(const struct tp_held *held,
		       const struct held_file *entry)
{
	return time_after_eq(jiffies, entry->deadline);
}

void tp_held_expire(struct tp_held *held)
{
	drop_if(held, is_overdue);
}

int tp_reopen_for_reader(struct file *file)
{
	struct dentry *dentry = file->f_path.dentry;
	struct file *opened;
	int fd;

	/* After a copy-up, an overlay's path leads to another file. */
	if (d_inode(dentry) != file_inode(file) &&
	    d_real_inode(dentry) != file_inode(file))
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
