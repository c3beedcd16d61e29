/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whole regular files, mapped for reading. A file may be empty. */
#ifndef TP_SYMBOLS_FILE_MAPPING_H
#define TP_SYMBOLS_FILE_MAPPING_H

#include <sys/stat.h>

#include "lib/samplefile/format.h"

/* Returns a descriptor. -EISDIR or -ENOEXEC: it is not a regular file. */
int tp_open_regular(const char *path, struct stat *status);

int tp_map_fd(int fd, struct tp_blob *bytes);
int tp_map_path(const char *path, struct tp_blob *bytes);
void tp_unmap(struct tp_blob *bytes);

#endif
