/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finds the rules for stepping out of a file's code: from prepared rules, from
 * the file's own tables, or from its machine code. Files are hostile; the work
 * for one query is bounded, and so is the memory.
 */
#ifndef TP_UNWIND_RULES_H
#define TP_UNWIND_RULES_H

#include "kernel/uapi/tickprof_rule.h"
#include "lib/elf/elf.h"

#define TP_MAX_RULE_RANGES 192

enum tp_rule_source {
	TP_RULES_NONE,
	TP_RULES_END, /* the entry point, or a thread's start */
	TP_RULES_PREPARED,
	TP_RULES_CFI, /* .eh_frame or .debug_frame */
	TP_RULES_EXIDX,
	TP_RULES_PROLOGUE, /* by following the code from a prologue */
	TP_RULES_EPILOGUE, /* by following it to a return */
	TP_NR_RULE_SOURCES
};

struct tp_rule_query {
	struct tp_elf *elf;
	uint32_t offset; /* in the file, without the Thumb bit */
	bool exact; /* a pc, not a return address */
	bool thumb;
	bool ignore_tables; /* read only the code, to check the analysis */
	int prepared_fd; /* from tp_prepared_open(), or -1 */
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

/* The analysis's working memory: at most 320 KiB, mostly never touched. */
struct tp_flow;

struct tp_flow *tp_flow_new(void); /* NULL: out of memory */
void tp_flow_free(struct tp_flow *flow);

/* Fills in *set, and returns its range for the query, or NULL if unknown. */
const struct tickprof_rule_range *
tp_rules_find(struct tp_flow *flow, const struct tp_rule_query *query,
	      struct tp_rule_set *set);

/*
 * For code that has no rule: whether it looks as if it keeps frame pointers.
 * Never where there is a decoder, since the analysis would have seen them.
 */
bool tp_rules_may_trust_fp(const struct tp_rule_query *query);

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

#endif
