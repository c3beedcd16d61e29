/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The insides of a tp_code, which code.c and locate.c share. */
#ifndef TP_SYMBOLS_CODE_H
#define TP_SYMBOLS_CODE_H

#include "host/symbols/private.h"

struct tp_placed_section {
	uint64_t address;
	const char *name;
};

enum tp_fitness {
	TP_UNTRIED,
	TP_USABLE,
	TP_UNUSABLE,
};

struct tp_code {
	struct tp_binary *binary;
	uint32_t kind;
	uint32_t flags;
	uint64_t base;
	bool has_id;
	enum tp_fitness fitness; /* whether a kernel's or module's file fits */
	struct tp_names strings;

	/* A program or library: the copy that the board ran. */
	struct tp_buffer code_segments; /* empty in files of format 1.0 */
	uint64_t size;
	bool layout_sought;
	const struct tp_file *layout; /* with the same offsets, or NULL */

	/* The kernel: run-time address - shift = link address. */
	const char *anchor_symbol;
	uint64_t anchor_address;
	uint64_t shift;

	TP_VEC(struct tp_placed_section) sections;

	/* The functions that the board recorded in the sample file. */
	struct tp_keys starts;
	TP_VEC(struct tp_function) functions; /* by start */
	struct tp_ranges ranges;
	bool ranges_sorted;
};

static inline struct tp_blob tp_code_segments(const struct tp_code *code)
{
	return (struct tp_blob){ code->code_segments.data,
				 code->code_segments.size };
}

/* The link address of an offset. False: no file is known to hold that code. */
bool tp_locate(struct tp_code *code, uint32_t offset, uint64_t *address);
/*
 * A file with the same offsets as the board's copy, or NULL. It serves format
 * 1.0, which has only the size of that copy to judge its layout by.
 */
const struct tp_file *tp_locate_layout(struct tp_code *code,
				       const struct tp_file *file);

#endif
