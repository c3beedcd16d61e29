/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finds the rules for stepping out of a file's code: from prepared rules, from
 * the file's own tables, or from its machine code. Files are hostile; the work
 * for one query is bounded, and so is the memory.
 */
#ifndef TP_UNWIND_RULES_H
#define TP_UNWIND_RULES_H

#include "lib/unwind/analysis/analysis.h"

/*
 * Fills in *set, and returns its range for the query. If there is no rule it
 * returns NULL, and the set has one range, of the kind TICKPROF_RULE_NONE: the
 * offsets around the key that are not worth asking about either. In Go's code it
 * returns that range instead, since frame pointers are no substitute there.
 */
const struct tickprof_rule_range *
tp_rule_set_find(struct tp_flow *flow, const struct tp_rule_query *query,
		 struct tp_rule_set *set);

/*
 * For code that has no rule: whether it looks as if it keeps frame pointers.
 * Never where there is a decoder, since the analysis would have seen them.
 */
bool tp_rules_may_trust_fp(const struct tp_rule_query *query);

#endif
