/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Where `record` writes. A new name is written in place, so that a crash leaves
 * the samples there. An earlier file is replaced only once all has gone well.
 */
#ifndef TP_COMMON_OUTPUT_FILE_H
#define TP_COMMON_OUTPUT_FILE_H

#include <limits.h>
#include <stdbool.h>

#include "lib/base/error.h"

struct output_file {
	int fd;
	const char *name; /* for messages */
	char created[PATH_MAX]; /* the file that we made, or "" */
};

/* "-" is standard output. `path` must outlive `output`. */
int output_file_open(struct output_file *output, const char *path,
		     struct tp_error *error);
/* Writes to a copy of `fd`. */
int output_file_share(struct output_file *output, int fd, const char *name,
		      struct tp_error *error);
/* Each of these closes it. */
int output_file_commit(struct output_file *output, struct tp_error *error);
void output_file_discard(struct output_file *output);
void output_file_keep(struct output_file *output);

/* Whether it is being written beside an earlier file. */
bool output_file_is_aside(const struct output_file *output);

#endif
