/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Where `record` writes. It replaces only an empty file or a profile, and keeps
 * that profile as FILE.old. The steps are:
 *
 *   open     checks and locks FILE, and makes the new file beside it
 *   install  gives the new file the name, so that a crash leaves it there
 *   confirm  makes the earlier profile FILE.old; until then, discard undoes all
 *   finish   syncs the new file, and checks that it is still there
 */
#ifndef TP_COMMON_OUTPUT_FILE_H
#define TP_COMMON_OUTPUT_FILE_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

#include "lib/base/error.h"

struct output_file {
	int fd;
	const char *name; /* for messages */
	bool is_stored; /* in a file, so not in a pipe or a device */
	/* Private: */
	enum {
		OUTPUT_BORROWED, /* a stream or a device: not ours to name */
		OUTPUT_BESIDE,
		OUTPUT_INSTALLED,
		OUTPUT_CONFIRMED,
	} stage;
	int earlier_fd; /* holds the lock on the file being replaced, or -1 */
	uint64_t confirmed_ns;
	char beside[PATH_MAX]; /* the new file's first name */
	char aside[PATH_MAX]; /* the earlier file, from install to confirm */
};

/* "-" is standard output. `path` must outlive `output`. */
int output_file_open(struct output_file *output, const char *path,
		     struct tp_error *error);
/* Writes to a copy of `fd`. */
int output_file_share(struct output_file *output, int fd, const char *name,
		      struct tp_error *error);

/* The bytes of disk that confirming will free, by dropping an older profile. */
uint64_t output_file_frees(const struct output_file *output);

/* Both do nothing the second time. */
int output_file_install(struct output_file *output, struct tp_error *error);
void output_file_confirm(struct output_file *output);

/*
 * For a run whose command has failed. If that took only a moment, the profile is
 * marked, and later runs will not let it push a better one out of FILE.old.
 */
void output_file_note_failure(const struct output_file *output);

/* Each of these closes it. */
int output_file_finish(struct output_file *output, struct tp_error *error);
void output_file_discard(struct output_file *output);

#endif
