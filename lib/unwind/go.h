/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Rules for Go, from the table that its runtime keeps for itself. */
#ifndef TP_UNWIND_GO_H
#define TP_UNWIND_GO_H

#include "lib/unwind/analysis/analysis.h"

enum tp_go_answer {
	TP_GO_NOT_GO,
	TP_GO_FOUND,
	TP_GO_NO_RULE,
	TP_GO_READ_CODE, /* it is assembly that the table does not describe */
};

/* Adds the rules for the set's key, and for some of the code around it. */
enum tp_go_answer tp_go_find_rules(struct tp_elf_code *code,
				   struct tp_rule_set *set);

/*
 * Whether this is where Go has a goroutine's first function return to. That
 * follows no call, but has a rule.
 */
bool tp_go_is_planted_return(struct tp_elf *elf, uint32_t offset);

#endif
