/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Files of rules, made on the host by `tickprof prepare` and named after a
 * build id. docs/internals/file-format.md gives the format.
 */
#ifndef TP_UNWIND_PREPARED_H
#define TP_UNWIND_PREPARED_H

#include <limits.h>

#include "lib/base/buffer.h"
#include "lib/unwind/rules.h"

#define TP_PREPARED_DIR "/var/lib/tickprof/rules"
#define TP_PREPARED_DIR_VARIABLE "TICKPROF_RULES_DIR"

/* A file is the header, and then one record for each range. */
#define TP_PREPARED_HEADER_SIZE 8U
#define TP_PREPARED_RECORD_SIZE 24U

/* The folders that a board has rules in. One that is missing is "". */
struct tp_prepared_dirs {
	const char *installed; /* TP_PREPARED_DIR, or as the variable says */
	char kit[PATH_MAX]; /* rules/, beside this program */
};

void tp_prepared_dirs_find(struct tp_prepared_dirs *dirs);
/* As tp_prepared_open(), from the first folder that has the file's rules. */
int tp_prepared_open_any(const struct tp_prepared_dirs *dirs,
			 struct tp_elf *elf);

/* The path for this file's rules, into PATH_MAX bytes. */
int tp_prepared_path(char *path, const char *dir, struct tp_elf *elf);
/* Returns a descriptor for them, or a negative errno. */
int tp_prepared_open(const char *dir, struct tp_elf *elf);

/* Adds the ranges around the set's key, whose address is key + bias. */
void tp_prepared_find(int fd, uint32_t bias, struct tp_rule_set *set);

/* Reads one record. False if it is damaged; the rule is not checked. */
bool tp_prepared_decode(const uint8_t *record,
			struct tickprof_rule_range *range);

struct tp_coverage {
	uint64_t code_size;
	uint64_t
		covered; /* by the ranges, or by tables that a board reads quickly */
	size_t nr_ranges; /* in the file that was made */
};

/*
 * For the host: makes the contents of one from the copies of one build, which
 * may be whole, stripped or debug files. Their frame tables come first, and the
 * machine code gives the rest. Fails with -EBADMSG if a .debug_frame is of no
 * use.
 */
int tp_prepare(struct tp_elf *const *copies, size_t nr_copies,
	       struct tp_buffer *file, struct tp_coverage *coverage);

/* To write one: the header, then ranges of addresses, in order and disjoint. */
void tp_prepared_put_header(struct tp_buffer *file);
void tp_prepared_put_range(struct tp_buffer *file,
			   const struct tickprof_rule_range *range);

#endif
