/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Gives image ids to what user space executes. An id is handed out at once,
 * even in the interrupt, and a worker then posts the note that names it.
 */
#ifndef TP_FILE_H
#define TP_FILE_H

#include "kernel/images/file_key.h"
#include "kernel/images/registry.h"

struct tp_files;

struct tp_files *tp_files_create(struct tp_registry *registry);
void tp_files_destroy(struct tp_files *files);

/*
 * Where the table keeps its epoch, which the interrupt reads without a lock.
 * A tp_known_file of another epoch is out of date.
 */
const u32 *tp_files_epoch(const struct tp_files *files);

/* The next four suit any context. The caller keeps `file` or `vma` alive. */

/* Fills *known. Its image is TICKPROF_IMAGE_UNKNOWN if no id can be had now. */
void tp_files_identify(struct tp_files *files, struct file *file,
		       struct tp_known_file *known);
/* The image of a vDSO or a signal page, else TICKPROF_IMAGE_UNKNOWN. */
u32 tp_files_special(struct tp_files *files, struct vm_area_struct *vma);
/* Has such an image announced to the reader, the first time. */
void tp_files_see_special(struct tp_files *files, u32 image,
			  unsigned long size);

/* For a file that a stack copy or a mapping list is about to mention. */
void tp_files_hold_if_wanted(struct tp_files *files, struct file *file,
			     u32 image);
/* Has a worker post what notes are owed and call the reader, at once or soon. */
void tp_files_call_reader(struct tp_files *files, bool at_once);

/* Begins the reader's round: posts the notes for all ids given out so far. */
void tp_files_sync(struct tp_files *files);
/* Files that are hit from now on get new ids. */
void tp_files_forget(struct tp_files *files);
/* TICKPROF_IOC_OPEN_IMAGE. */
int tp_files_open(struct tp_files *files, u32 image);
/* TICKPROF_IOC_WANT_IMAGE. */
void tp_files_want(struct tp_files *files, u32 image);
/* TICKPROF_IOC_RELEASE_FILES. */
void tp_files_release(struct tp_files *files);

#endif
