/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Walks the instructions or the source lines of a sheet's rows, with the counts
 * of each. A margin prints them: `tickprof annotate` has one, and opannotate
 * another.
 */
#ifndef TP_QUERY_RESULTS_LISTING_H
#define TP_QUERY_RESULTS_LISTING_H

#include "host/profile/map.h"
#include "host/query/results/sheet.h"
#include "host/symbols/source.h"

/*
 * A sample in inlined code counts as `self` on the line that it came from, and
 * as `inlined` on each line that calls down to it.
 */
struct tp_listed_line {
	uint32_t number; /* 0 for code that belongs to no line */
	uint64_t *self; /* both are NULL if the line has no sample */
	uint64_t *inlined;
	const struct tp_sheet_row *opens; /* the function that starts here */
	const struct tp_sheet_detail *last_detail; /* private */
};

/* The lines of one file: those of one inlined function, or all the others. */
struct tp_block {
	const char *function; /* NULL for the others */
	const char *raw_function;
	const char *file; /* "" when it is not known */
	struct tp_binary *binary;
	uint64_t *counts; /* NULL if it has no sample */
	TP_VEC(struct tp_listed_line) lines;
};

/* Any of these may be NULL but `instruction` and `line`. */
struct tp_margin {
	/* Before the first instruction, once disassembly has succeeded. */
	void (*titles)(void *data);
	/* Before an instruction from another source line than the last one. */
	void (*origin)(void *data, const struct tp_line *chain, size_t length);
	/* `counts` is NULL if it has no sample. */
	void (*instruction)(void *data, uint64_t address, const char *text,
			    const uint64_t *counts);
	/* `text` is NULL if the source lacks that line. */
	void (*line)(void *data, const struct tp_listed_line *line,
		     const char *text);
	/* In place of instructions or lines that are left out. */
	void (*gap)(void *data);
};

/* Set the first five fields and zero the rest. */
struct tp_listing {
	const struct tp_margin *margin;
	void *data;
	size_t width; /* the sheet's number of columns */
	/*
	 * NULL: whole functions and whole files, with `opens`. Otherwise this
	 * many lines around each sample, and a block for each inlined function.
	 */
	const uint32_t *around;
	const struct tp_libraries *libraries; /* as in a query */
	TP_VEC(struct tp_block) blocks;
	bool has_lines; /* some sample's file is known */
	struct tp_line last_origin;
	struct tp_intern block_ids;
	struct tp_map line_ids; /* by block and number */
};

/* Fails as tp_binary_disassemble() does, and then has visited nothing. */
int tp_list_instructions(struct tp_listing *listing,
			 const struct tp_sheet_row *row);

/* Adds a row that has a binary to the blocks. Returns 0 or -ENOMEM. */
int tp_listing_add(struct tp_listing *listing, const struct tp_sheet_row *row);
/* After the last row. Inlined functions come last, else the heaviest first. */
void tp_listing_sort(struct tp_listing *listing);
/* With no `source`, only the lines that have samples are visited. */
void tp_list_lines(const struct tp_listing *listing,
		   const struct tp_block *block,
		   const struct tp_source *source);
void tp_listing_uninit(struct tp_listing *listing);

#endif
