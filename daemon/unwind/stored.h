/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Learnt rules, kept in RAM from one recording to the next: a file for each
 * build id, in a folder that only this user can enter.
 *
 * A file has the format of prepared rules, with file offsets for addresses. Its
 * last record is a seal, which ties the others to the image and to the learner:
 * a number that stands for all else that the rules depended on.
 */
#ifndef TICKPROFD_UNWIND_STORED_H
#define TICKPROFD_UNWIND_STORED_H

#include <errno.h>
#include <stdbool.h>
#include <sys/stat.h>

#include "include/uapi/tickprof_rule.h"
#include "lib/base/buffer.h"
#include "lib/samplefile/format.h"

/* Names another folder, on any file system. If it is empty, nothing is kept. */
#define STORED_DIR_VARIABLE "TICKPROF_LEARNT_DIR"
#define STORED_MAX_RANGES 16000U /* in one file */
#define STORED_MAX_BYTES (2U << 20) /* in the folder */

/* Whether a failure says nothing about the file, and may soon pass. */
static inline bool is_shortage(int err)
{
	return err == -ENOMEM || err == -EMFILE || err == -ENFILE;
}

/* Makes a learner depend on this version of a file. */
uint32_t stored_learner_add_file(uint32_t learner, const struct stat *status);

/* Adds a range to `file`, which starts empty. They go in order, and disjoint. */
void stored_rules_put(struct tp_buffer *file,
		      const struct tickprof_rule_range *range);
void stored_rules_seal(struct tp_buffer *file, const struct tp_image *image,
		       uint32_t learner);
/*
 * Turns the bytes of a file into an array of ranges, in place, and returns how
 * many. Gives -EBADMSG unless all of it is sound, and for this image and learner.
 */
int stored_rules_decode(struct tp_buffer *file, const struct tp_image *image,
			uint32_t learner);

/* Whether there is a folder to store rules in. */
bool stored_rules_are_kept(void);
/* Reads the image's file. -EFBIG: it has more than `max_ranges`. */
int stored_rules_read(struct tp_buffer *file, const struct tp_image *image,
		      size_t max_ranges);

/* For writing some files together. If the folder is unusable, none is written. */
struct stored_batch {
	int folder;
	uint64_t most_bytes;
	uint64_t written_bytes;
};

void stored_batch_begin(struct stored_batch *batch);
/* Replaces the image's file, if there is room. */
void stored_batch_write(struct stored_batch *batch,
			const struct tp_buffer *file,
			const struct tp_image *image);
/* Deletes the files used least lately, until the folder is within its bound. */
void stored_batch_end(struct stored_batch *batch);

#endif
