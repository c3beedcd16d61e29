/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The unwind tables that compilers leave in a file. */
#ifndef TP_UNWIND_TABLES_H
#define TP_UNWIND_TABLES_H

#include "lib/unwind/tables/rule_set.h"

/* Reads numbers in order from a part of a file, or of memory. */

/* As with a tp_cursor, a read past the end gives zero and sets `failed`. */
struct tp_stream {
	struct tp_elf *elf; /* gives the byte order and the word size too */
	const uint8_t *memory; /* if not NULL, positions are in this */
	uint64_t at, end;
	uint64_t bias; /* address - position */
	bool failed;
};

/* From an address to the end of its segment. */
struct tp_stream tp_stream_at(struct tp_elf *elf, uint64_t address);
/* Splits off the next size bytes. */
struct tp_stream tp_stream_take(struct tp_stream *stream, uint64_t size);

static inline bool tp_stream_has_more(const struct tp_stream *stream)
{
	return !stream->failed && stream->at < stream->end;
}

/* size is 1, 2, 4 or 8. */
uint64_t tp_stream_uint(struct tp_stream *stream, size_t size);
int64_t tp_stream_int(struct tp_stream *stream, size_t size);
uint64_t tp_stream_uleb(struct tp_stream *stream);
int64_t tp_stream_sleb(struct tp_stream *stream);

/* DWARF call frame information: .eh_frame and .debug_frame. */

struct tp_cfi_table {
	struct tp_stream all;
	bool is_debug; /* .debug_frame */
};

struct tp_cie {
	uint64_t position; /* in the table, plus one; 0 for none */
	struct tp_stream program;
	uint32_t code_scale;
	int32_t data_scale;
	uint32_t return_column;
	uint8_t pointer_encoding;
	bool has_augmentation;
	bool is_signal;
};

/* One function's description. Zero it before its first use. */
struct tp_fde {
	uint64_t start, end; /* addresses */
	struct tp_stream program;
	struct tp_cie cie; /* kept, in case the next has the same */
};

/* These two give false if the file has no such table that can be read. */
bool tp_cfi_eh_frame(struct tp_elf *elf, struct tp_cfi_table *table);
bool tp_cfi_debug_frame(struct tp_elf *elf, struct tp_cfi_table *table);

/*
 * Reads on from rest, which starts as table->all, to the next FDE. Passes at
 * most *budget entries, and counts them off.
 */
bool tp_cfi_next(const struct tp_cfi_table *table, struct tp_stream *rest,
		 uint32_t *budget, struct tp_fde *fde);

/* Whether .eh_frame has an index, without which it is slow to search. */
bool tp_cfi_has_index(struct tp_elf *elf);
/* Quickly, by the index of .eh_frame. */
bool tp_cfi_look_up(struct tp_elf *elf, uint64_t address, struct tp_fde *fde);
/* Slowly, through the tables that have no index. */
bool tp_cfi_search(struct tp_elf *elf, uint64_t address, struct tp_fde *fde);

/*
 * Calls row() for each range of addresses, in order. One that no rule can
 * express has the kind TICKPROF_RULE_NONE.
 */
void tp_cfi_run(const struct tp_fde *fde,
		void (*row)(uint64_t start, uint64_t end,
			    const struct tickprof_rule *rule, void *context),
		void *context);

/* ARM's exception tables. They describe a function's body, not its two ends. */

bool tp_exidx_find(struct tp_elf *elf, uint32_t address,
		   struct tickprof_rule *rule);

/* Where the function of this entry starts. False past the last. */
bool tp_exidx_start(struct tp_elf *elf, uint32_t entry, uint32_t *address);

#endif
