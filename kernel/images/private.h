/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The parts of this folder that nothing outside it uses. */
#ifndef TP_IMAGES_PRIVATE_H
#define TP_IMAGES_PRIVATE_H

#include <linux/fs.h>
#include <linux/hashtable.h>
#include <linux/list.h>

#include "kernel/images/file_key.h"
#include "kernel/images/layout.h"
#include "kernel/images/registry.h"

struct tp_files;

/*
 * held.c
 *
 * Files kept open for the reader, since a path may lead nowhere by the time the
 * reader opens it. A held file keeps its mount busy, so none is held for long.
 * The caller does the locking.
 */

/* All zeros is an empty one. */
struct tp_held {
	DECLARE_HASHTABLE(files, 7);
	unsigned int count;
	u32 round; /* the reader's rounds that have begun */
};

void tp_held_destroy(struct tp_held *held);

/* Until so many more rounds have begun and ended. Holds nothing on failure. */
void tp_held_add(struct tp_held *held, u32 image, struct file *file,
		 const struct tp_file_key *key, unsigned int nr_rounds);
/* Keeps a file that is held for the round after this one too. */
void tp_held_prolong(struct tp_held *held, u32 image);

/* A new reference; or -ENOENT if not held, or -ESTALE if it was rewritten. */
struct file *tp_held_get(struct tp_held *held, u32 image);

static inline void tp_held_begin_round(struct tp_held *held)
{
	held->round++;
}

void tp_held_end_round(struct tp_held *held);
/* Drops the files that a stalled reader has not come for. */
void tp_held_expire(struct tp_held *held);

/* Returns a read-only descriptor of its own for the calling process. */
int tp_reopen_for_reader(struct file *file);

/*
 * unmount.c
 *
 * Tells when a file system that we know files of is unmounted. The next one may
 * get the same device, superblock address and inode numbers, and reproducible
 * images have the same times too, so nothing else tells their files apart.
 *
 * The watch is an fsnotify mark on the root inode. It asks for no events, and
 * does not keep the mount busy. Where a module cannot use fsnotify, nothing
 * is watched.
 */

struct tp_unmounts {
	/* Runs in the unmounting task, before `sb` can be reused. */
	void (*notify)(struct tp_unmounts *unmounts, const void *sb);
	struct fsnotify_group *group;
	struct list_head watches;
	atomic_t nr_marks; /* that fsnotify has yet to give back */
};

#if TP_CAN_USE_FSNOTIFY

/* The caller sets `notify`, and zeroes the rest. Returns false for no memory. */
bool tp_unmounts_init(struct tp_unmounts *unmounts);
/* Once this returns, `notify` is not running and never will. */
void tp_unmounts_destroy(struct tp_unmounts *unmounts);
/* One caller at a time, which holds a file of `sb`. */
int tp_unmounts_watch(struct tp_unmounts *unmounts, struct super_block *sb);

#else

static inline bool tp_unmounts_init(struct tp_unmounts *unmounts)
{
	return true;
}

static inline void tp_unmounts_destroy(struct tp_unmounts *unmounts)
{
}

static inline int tp_unmounts_watch(struct tp_unmounts *unmounts,
				    struct super_block *sb)
{
	return 0;
}

#endif

/*
 * maps.c
 *
 * Mapping lists, for samples that could not have the mmap lock. The address
 * space is pinned until a worker has read it, so even a process that exits first
 * is named. A list leaves out any file that may have been mapped only after the
 * sample: see tp_layouts_vouch().
 */

struct tp_maps;

struct tp_maps *tp_maps_create(struct tp_registry *registry,
			       struct tp_files *files,
			       struct tp_layouts *layouts);
void tp_maps_destroy(struct tp_maps *maps);

/*
 * In the interrupt, for the sampled task. Asks for the code around the RAW ones
 * of `frames`, and for the stack around thread `tid`'s `sp` unless that is 0.
 * Returns the id of the coming note, or 0 if too many are waiting.
 */
u16 tp_maps_request(struct tp_maps *maps, const struct tp_run *run,
		    const u64 *frames, unsigned int nr_frames, pid_t tid,
		    unsigned long sp);

/* Waits, for two seconds at most, for the mapping lists requested so far. */
void tp_maps_sync(struct tp_maps *maps);

/*
 * symbol.c: Names of kernel functions, from kallsyms, whatever kptr_restrict
 * says.
 */

/*
 * Finds the function at query->offset in the `size` bytes of text at `start`,
 * and fills in the query's offset, size and name. Returns -ENOENT for none.
 */
int tp_symbol_find(unsigned long start, unsigned long size,
		   struct tickprof_name_query *query);

#endif
