/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One recording, made by a tickprofd of its own. */
#ifndef TICKCTL_RECORDING_H
#define TICKCTL_RECORDING_H

#include "lib/settings/settings.h"

/* In place of a file that the user names. */
struct recording_stream {
	int fd; /* borrowed */
	int started_fd; /* gets a byte once the command is running */
	bool whole; /* set if the recording was made and finished */
};

struct recording_options {
	struct tp_settings settings;
	const char *output; /* "-" is standard output */
	struct recording_stream *stream; /* or NULL */
	char *const *command; /* NULL: until the duration or a signal */
	bool everything; /* not just the command */
	uint64_t duration_ns; /* 0: no limit */
	bool quiet;
};

/* Prints what goes wrong, and returns the status to exit with. */
int recording_run(const struct recording_options *options);

#endif
