/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Files of rules, made on the host by `tickprof prepare` and named after a
 * build id. docs/unwinding.md gives the format.
 */
#ifndef TP_UNWIND_PREPARED_H
#define TP_UNWIND_PREPARED_H

#include "lib/base/buffer.h"
#include "lib/unwind/rules.h"

#define TP_PREPARED_DIR "/var/lib/tickprof/rules"
#define TP_PREPARED_DIR_VARIABLE "TICKPROF_RULES_DIR"

/* The path for this file's rules, into PATH_MAX bytes. */
int tp_prepared_path(char *path, const char *dir, struct tp_elf *elf);
/* Returns a descriptor for them, or a negative errno. */
int tp_prepared_open(const char *dir, struct tp_elf *elf);

/* Adds the ranges around the set's key, whose address is key + bias. */
void tp_prepared_find(int fd, uint32_t bias, struct tp_rule_set *set);

/*
 * For the host: makes the contents of one, and returns how many ranges it has.
 * Fails with -ENODATA if there is no .debug_frame, -EBADMSG if it is of no use.
 */
int tp_prepare(struct tp_elf *elf, struct tp_buffer *file);

/* To write one: the header, then ranges of addresses, in order and disjoint. */
void tp_prepared_put_header(struct tp_buffer *file);
void tp_prepared_put_range(struct tp_buffer *file,
			   const struct tickprof_rule_range *range);

#endif
