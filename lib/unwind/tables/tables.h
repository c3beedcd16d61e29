/* SPDX-License-Identifier: GPL-2.0-or-later */
/* DWARF call frame information: .eh_frame and .debug_frame. */
#ifndef TP_UNWIND_CFI_H
#define TP_UNWIND_CFI_H

#include "kernel/uapi/tickprof_rule.h"
#include "lib/unwind/stream.h"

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

#endif
