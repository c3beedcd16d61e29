/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * One sample file of OProfile 0.9.7 to 1.4: a header and a hash table of
 * counts, in the byte order and padding of the machine that wrote it.
 */
#ifndef TP_OPROFILE_OLD_FILE_H
#define TP_OPROFILE_OLD_FILE_H

#include "lib/base/bytes.h"
#include "lib/base/error.h"

#define TP_OLD_FILE_MAX_SIZE (1U << 30)

struct tp_old_file {
	uint32_t version;
	uint32_t cpu_type;
	uint32_t event_code;
	double mhz;
	uint64_t mtime; /* of the image, in seconds; 0 when not known */
	bool is_kernel;
	bool callee_is_kernel;
	uint64_t anon_start;
	uint64_t callee_anon_start;
	struct tp_cursor nodes;
};

/* Borrows `bytes`. The error gives only the cause. */
int tp_old_file_parse(struct tp_old_file *file, const void *bytes, size_t size,
		      struct tp_error *error);
/* The next node. A key may come more than once. */
bool tp_old_file_next(struct tp_old_file *file, uint64_t *key, uint32_t *count);
/* What the reports call its CPU. */
const char *tp_old_file_cpu_name(const struct tp_old_file *file);

#endif
