/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Rules from machine code alone. The code must have a decoder. */
#ifndef TP_UNWIND_ANALYSIS_H
#define TP_UNWIND_ANALYSIS_H

#include "lib/unwind/code.h"
#include "lib/unwind/rules.h"

/* Fills in the set's ranges and source. False if its key has no rule. */
bool tp_analyse(struct tp_flow *flow, struct tp_code *code, uint32_t at,
		bool exact, struct tp_rule_set *set);

/* Whether the instruction here lowers sp, as one in a prologue does. */
bool tp_opens_frame(struct tp_code *code, uint32_t at);

enum tp_epilogue {
	TP_EPILOGUE_NONE,
	TP_EPILOGUE_GUESSED, /* a jump to an unknown place was taken for one */
	TP_EPILOGUE_FOUND,
};

/* Follows the code from here until it leaves the function. */
enum tp_epilogue tp_find_epilogue(struct tp_code *code, uint32_t at, bool exact,
				  struct tickprof_rule *rule);

/*
 * Whether this is in the program's entry code, or is where a new thread's
 * function returns to. If so, sets the rule. Needs no decoder.
 */
bool tp_find_end(struct tp_code *code, uint32_t at, bool exact,
		 struct tp_rule_set *set);

#endif
