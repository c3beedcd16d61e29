/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The folder in which the checks work. It holds their profiles, and a report of
 * every command and result, to send with a bug report.
 */
#ifndef TICKCHECK_FOLDER_H
#define TICKCHECK_FOLDER_H

#include <limits.h>
#include <stdio.h>

#include "lib/base/buffer.h"
#include "lib/base/error.h"

struct folder {
	char path[PATH_MAX];
	FILE *report;
	struct tp_buffer output; /* of the last command */
};

/* Makes one in $TMPDIR or /tmp. */
int folder_create(struct folder *folder, struct tp_error *error);
/* Adds what the board says of itself to the report, and leaves the files. */
void folder_keep(struct folder *folder);
void folder_delete(struct folder *folder);

/* Prints a line on standard output, and in the report. */
void folder_say(struct folder *folder, const char *format, ...) TP_PRINTF(2, 3);

/*
 * Runs a program, and keeps its standard output in `folder->output`. If it fails,
 * gives a negative errno, with the last thing that it said in `error`.
 */
int folder_run(struct folder *folder, const char *const *argv,
	       struct tp_error *error);

#endif
