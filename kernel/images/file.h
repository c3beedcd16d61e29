/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Gives image ids to what user space executes. An id is handed out at once,
 * even in the interrupt, and a worker then posts the note that names it.
 */
#ifndef TP_FILE_H
#define TP_FILE_H

#include <linux/mutex.h>
#include <linux/spinlock.h>
#include <linux/workqueue.h>

#include "kernel/file_key.h"
#include "kernel/held.h"

#define TP_FILE_SET_BITS 8
#define TP_FILE_WAYS 4
#define TP_MAX_UNNAMED 64
#define TP_NR_SPECIAL_IMAGES 3

struct tp_session;

struct tp_unnamed_file {
	struct file *file;
	struct tp_file_key key;
	u32 image;
};

struct tp_files {
	struct tp_session *session;
	u32 epoch; /* from 1; raising it forgets every file */

	struct mutex naming_lock; /* for these two */
	struct tp_held held;
	bool special_named[TP_NR_SPECIAL_IMAGES];

	struct work_struct naming;
	struct delayed_work expiry;
	unsigned long special_size[TP_NR_SPECIAL_IMAGES]; /* 0: not seen */

	raw_spinlock_t lock; /* for the rest, and to change the epoch */
	unsigned int nr_queued;
	unsigned int nr_named;
	struct tp_unnamed_file unnamed[TP_MAX_UNNAMED];
	struct tp_known_file known[1 << TP_FILE_SET_BITS][TP_FILE_WAYS];
};

struct tp_files *tp_files_create(struct tp_session *session);
void tp_files_destroy(struct tp_files *files);

/* The file whose offsets name this mapping's code, or NULL. */
static inline struct file *tp_vma_code_file(struct vm_area_struct *vma)
{
	const unsigned long shared_write = VM_SHARED | VM_WRITE;
	struct file *file = vma->vm_file;

	/* Code that is being written through its mapping is a JIT's. */
	if (!file || !S_ISREG(file_inode(file)->i_mode) ||
	    (vma->vm_flags & shared_write) == shared_write)
		return NULL;
	/* A frame has 32 bits for the offset. */
	if (vma->vm_pgoff + vma_pages(vma) > 1UL << (32 - PAGE_SHIFT))
		return NULL;
	return file;
}

/* These two suit any context, with the mmap lock held. */

/* Fills *known. Its image is TICKPROF_IMAGE_UNKNOWN if no id can be had now. */
void tp_files_identify(struct tp_files *files, struct file *file,
		       struct tp_known_file *known);
/* The image of a vDSO or a signal page, else TICKPROF_IMAGE_UNKNOWN. */
u32 tp_files_special(struct tp_files *files, struct vm_area_struct *vma);

/*
 * For a worker that posts notes which mention files: lock, mention each, post,
 * unlock. The reader can then open them. Mentioning returns the image id.
 */
void tp_files_lock(struct tp_files *files);
u32 tp_files_mention(struct tp_files *files, struct file *file);
void tp_files_unlock(struct tp_files *files);

/* Posts the notes for all ids given out so far. */
void tp_files_sync(struct tp_files *files);
void tp_files_forget(struct tp_files *files);
/* TICKPROF_IOC_OPEN_IMAGE and TICKPROF_IOC_RELEASE_FILES. */
int tp_files_open(struct tp_files *files, u32 image);
void tp_files_release(struct tp_files *files);

#endif
