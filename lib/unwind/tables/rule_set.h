/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A table of rules of our own, which every source of rules fills in. */
#ifndef TP_UNWIND_RULE_SET_H
#define TP_UNWIND_RULE_SET_H

#include "lib/elf/elf.h"
#include "portable/step/step.h"

#define TP_MAX_RULE_RANGES 192

enum tp_rule_source {
	TP_RULES_NONE,
	TP_RULES_END, /* the entry point, or a thread's start */
	TP_RULES_GO, /* from .gopclntab */
	TP_RULES_PREPARED,
	TP_RULES_CFI, /* .eh_frame or .debug_frame */
	TP_RULES_EXIDX,
	TP_RULES_PROLOGUE, /* by following the code from a prologue */
	TP_RULES_EPILOGUE, /* by following it to a return */
	TP_RULES_QUICK, /* by one short path, for part of a function */
	TP_RULES_BACKWARDS, /* by reading back from every return */
	TP_RULES_MILLICODE, /* in a routine that builds its caller's frame */
};

struct tp_rule_query {
	struct tp_elf *elf;
	/*
	 * Optional. With it the flow remembers functions, which makes later queries
	 * cheaper. No other file may have the same while the flow lasts.
	 */
	uint32_t file_id;
	uint32_t offset; /* in the file, without the Thumb bit */
	bool exact; /* a pc, not a return address */
	bool thumb;
	/* Worth more work, to get the rules of all the function at once. */
	bool whole_function;
	bool ignore_tables; /* read only the code, to check the analysis */
	int prepared_fd; /* from tp_prepared_open(), or -1 */
	/* Optional: the stack at hand, at this frame. It may spare a proof. */
	const struct tp_step_frame *frame;
	struct tp_step_memory *memory;
};

/*
 * The rule that was asked for, and as many of its neighbours as came with it.
 * Ranges are file offsets, in order and disjoint. Their image is zero.
 */
struct tp_rule_set {
	uint32_t key; /* the pc, or the return address less one */
	enum tp_rule_source source;
	size_t count;
	struct tickprof_rule_range ranges[TP_MAX_RULE_RANGES];
};

/* For the sources of rules, which add ranges in order. */
void tp_rule_set_add(struct tp_rule_set *set, uint32_t start, uint32_t end,
		     const struct tickprof_rule *rule);
/* Leaves one range in the set. */
void tp_rule_set_only(struct tp_rule_set *set, uint32_t start, uint32_t end,
		      const struct tickprof_rule *rule);
struct tickprof_rule_range *tp_rule_set_answer(struct tp_rule_set *set);

/* The slot for an offset from the CFA: TICKPROF_SLOT_LOST if it won't fit. */
int16_t tp_rule_slot(int64_t offset);
/* The rule at a function's first instruction, where calls set a register. */
extern const struct tickprof_rule tp_rule_frameless;

const struct tp_arch *tp_arch_of_file(struct tp_elf *elf);
/* An address from a symbol or a table, without its Thumb bit. */
uint64_t tp_plain_address(struct tp_elf *elf, uint64_t address);

#endif
