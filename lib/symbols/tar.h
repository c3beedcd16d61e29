/* SPDX-License-Identifier: GPL-2.0-or-later */
/* As much of POSIX ustar as a bundle needs. Private to lib/symbols. */
#ifndef TP_SYMBOLS_TAR_H
#define TP_SYMBOLS_TAR_H

#include "lib/base/bytes.h"
#include "lib/samplefile/format.h"

#define TP_TAR_BLOCK 512
#define TP_TAR_NAME_SIZE 100
#define TP_TAR_FOLDER_SIZE 155

struct tp_tar_member {
	char folder[TP_TAR_FOLDER_SIZE + TP_TAR_NAME_SIZE + 2];
	char name[TP_TAR_NAME_SIZE + 1];
	struct tp_blob bytes;
};

struct tp_tar_reader {
	struct tp_cursor in;
	bool damaged;
	bool ended; /* the end was marked, so nothing was cut off */
};

/* The next regular file, or what remains of it. Steps over damage. */
bool tp_tar_next(struct tp_tar_reader *reader, struct tp_tar_member *member);

int tp_tar_write(int fd, const char *folder, const char *name,
		 struct tp_blob bytes);
int tp_tar_write_end(int fd);

#endif
