/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the file behind a mapping that perf_event or /proc tells of. */
#ifndef TICKPROFD_PERF_FILES_H
#define TICKPROFD_PERF_FILES_H

#include "daemon/images.h"
#include "lib/base/intern.h"

struct perf_mapping {
	uint32_t pid;
	uint64_t time_ns; /* 0: it is mapped now */
	uint64_t start;
	uint64_t end;
	uint64_t offset;
	uint32_t major;
	uint32_t minor;
	uint64_t inode;
	uint64_t generation;
	const char *name;
};

struct perf_file {
	uint32_t image;
	struct perf_mapping latest; /* without its name */
};

struct perf_files {
	struct images *images;
	TP_VEC(struct perf_file) known;
};

void perf_files_init(struct perf_files *files, struct images *images);
void perf_files_free(struct perf_files *files);

/* TICKPROF_IMAGE_UNKNOWN for anonymous memory. */
uint32_t perf_files_image(struct perf_files *files,
			  const struct perf_mapping *mapping);
/* Forgets the files whose image ids are not in `mapped`. */
void perf_files_prune(struct perf_files *files, struct tp_keys *mapped);

#endif
