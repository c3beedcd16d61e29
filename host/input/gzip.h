/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Any input file may have been gzipped on its way from the board. */
#ifndef TP_INPUT_GZIP_H
#define TP_INPUT_GZIP_H

#include "lib/base/error.h"

/* A file's contents, unpacked if need be. */
struct tp_plain_file {
	const char *path; /* from which to read them */
	int fd; /* of the unpacked copy in memory, or -1 */
	char path_of_copy[sizeof("/proc/self/fd/-2147483648")];
};

/*
 * Whatever is not a gzipped regular file stands for itself. What is damaged or
 * cut short is unpacked as far as it goes, with a warning that calls it `name`.
 */
int tp_plain_file_open(struct tp_plain_file *file, const char *path,
		       const char *name, const struct tp_log *log,
		       struct tp_error *error);
/* After any result. */
void tp_plain_file_close(struct tp_plain_file *file);

#endif
