/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A file that takes its name only once it is complete. Until then it has no
 * name where the file system allows that, so that not even SIGKILL leaves
 * anything behind. Only one may be open at a time.
 */
#ifndef TICKPROF_RESULT_FILE_H
#define TICKPROF_RESULT_FILE_H

#include <limits.h>
#include <stdbool.h>

struct result_file {
	int fd;
	enum {
		RESULT_IN_PLACE, /* a device or a pipe */
		RESULT_UNNAMED,
		RESULT_ASIDE, /* under the name `aside` */
	} state;
	char target[PATH_MAX]; /* with links followed */
	char aside[PATH_MAX];
};

/*
 * A file that is replaced keeps its mode, but a `private` one is its owner's
 * alone. These two return 0 or a negative errno.
 */
int result_file_open(struct result_file *file, const char *path, bool private);
int result_file_commit(struct result_file *file);
/* Either this or result_file_commit() closes it. */
void result_file_discard(struct result_file *file);

#endif
