/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Where functions start in a file that has no symbols, recovered from its
 * unwind tables and its machine code. For the host: the index reads all of
 * the file's code once, and takes memory in proportion to it.
 */
#ifndef TP_UNWIND_FUNCTION_H
#define TP_UNWIND_FUNCTION_H

#include <stdint.h>

struct tickprof_rule_range;
struct tp_elf;
struct tp_function_index;

/* Borrows elf until tp_function_index_free(). Returns 0 or a negative errno. */
int tp_function_index_new(struct tp_elf *elf,
			  struct tp_function_index **result);
void tp_function_index_free(struct tp_function_index *index); /* NULL is fine */

/*
 * Gives the file offset at which the function that holds this file offset
 * starts, with no Thumb bit. -ENOENT when that is not known.
 */
int tp_function_start(struct tp_function_index *index, uint64_t offset,
		      uint64_t *start);

/*
 * Follows each function, and visits the ranges of those that some path takes
 * down exactly. The ranges are of addresses. Returns 0 or -ENOMEM.
 */
int tp_function_for_each_rule(
	struct tp_function_index *index,
	void (*visit)(const struct tickprof_rule_range *range, void *context),
	void *context);

#endif
