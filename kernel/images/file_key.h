/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A file's identity, by value: nothing here is a reference, so knowing a file
 * keeps neither it nor its mount alive. A file that changes is a new file.
 */
#ifndef TP_FILE_KEY_H
#define TP_FILE_KEY_H

#include "kernel/compat/compat.h"

struct tp_file_key {
	const void *sb; /* only ever compared */
	unsigned long number;
	unsigned long size;
	u32 device;
	u32 medium;
	u32 generation;
	u32 mtime_sec;
	u32 mtime_nsec;
	u32 ctime_sec;
	u32 ctime_nsec;
};

/* An image id, if `epoch` is still that of the table of files. */
struct tp_known_file {
	struct tp_file_key key;
	u32 epoch;
	u32 image : 24;
	u32 is_runtime : 1; /* a loader or a C library, by its name */
};

static __always_inline struct tp_file_key
tp_file_key_of(const struct inode *inode)
{
	return (struct tp_file_key){
		.sb = inode->i_sb,
		.number = inode->i_ino,
		/* i_size_read() could spin on the code that we interrupted. */
		.size = inode->i_size,
		.device = inode->i_sb->s_dev,
		.medium = tp_medium_number(inode->i_sb),
		.generation = inode->i_generation,
		.mtime_sec = inode_get_mtime(inode).tv_sec,
		.mtime_nsec = inode_get_mtime(inode).tv_nsec,
		.ctime_sec = inode_get_ctime(inode).tv_sec,
		.ctime_nsec = inode_get_ctime(inode).tv_nsec,
	};
}

/* Renaming or deleting a file changes its ctime, but none of these. */
static __always_inline bool tp_same_content(const struct tp_file_key *a,
					    const struct tp_file_key *b)
{
	return a->size == b->size && a->mtime_sec == b->mtime_sec &&
	       a->mtime_nsec == b->mtime_nsec;
}

static __always_inline bool tp_same_file(const struct tp_file_key *a,
					 const struct tp_file_key *b)
{
	return a->number == b->number && a->sb == b->sb &&
	       a->device == b->device && a->medium == b->medium &&
	       a->generation == b->generation && tp_same_content(a, b) &&
	       a->ctime_sec == b->ctime_sec && a->ctime_nsec == b->ctime_nsec;
}

#endif
