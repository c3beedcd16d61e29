/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The few files of code that the unwinder has open. */
#ifndef TICKPROFD_UNWIND_FILES_H
#define TICKPROFD_UNWIND_FILES_H

#include "daemon/images/images.h"
#include "lib/unwind/prepared.h"

#define MAX_CODE_FILES 12

struct code_file {
	uint32_t image; /* TICKPROF_IMAGE_UNKNOWN if this place is free */
	uint32_t last_use;
	uint64_t idle_since_ns; /* 0 if it has been used in this round */
	bool may_stay_open;
	int fd; /* negative for the vDSO, or if it can't be opened */
	int prepared_fd;
	struct tp_elf *elf; /* NULL if it is not ELF */
	const uint8_t *bytes; /* of the vDSO */
	size_t size;
};

struct code_files {
	struct images *images;
	struct tp_prepared_dirs prepared_dirs;
	uint32_t clock;
	struct code_file files[MAX_CODE_FILES];
};

/* `files` must be all zeroes. */
void code_files_init(struct code_files *files, struct images *images);
/* Closes them all; they open again when next needed. */
void code_files_close(struct code_files *files);
/* Closes those that could keep a mount busy, or have been idle for a while. */
void code_files_end_round(struct code_files *files);

/* The result lasts until the next call. NULL if the image can't be read. */
struct code_file *code_files_get(struct code_files *files, uint32_t image);
bool code_file_read(struct code_file *file, uint64_t offset, void *to,
		    size_t size);

#endif
