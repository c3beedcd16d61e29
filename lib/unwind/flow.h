/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Follows all of a function's control flow from one instruction whose frame is
 * given, and so learns the frame at every other.
 *
 * The hard part is that a call may never return, and be followed by data or by
 * another function. So code is explored a segment at a time: all that can be
 * reached from one return address without passing another call. A segment that
 * contradicts what is known is taken back.
 */
#ifndef TP_UNWIND_FLOW_H
#define TP_UNWIND_FLOW_H

#include "lib/unwind/code.h"
#include "lib/unwind/rules.h"

/* How far from its start a function is followed. */
#define TP_FLOW_REACH (112U * 1024)

enum tp_verdict {
	TP_FLOW_REFUTED, /* the given frame cannot be right */
	TP_FLOW_PLAUSIBLE,
	TP_FLOW_CONFIRMED, /* some path took the frame down exactly */
};

/* Starts a query, with a new allowance of work for the runs in it. */
void tp_flow_begin(struct tp_flow *flow);
/* If set, hears of each direct call, also on paths that are taken back. */
void tp_flow_watch_calls(struct tp_flow *flow,
			 void (*seen)(uint32_t target, void *context),
			 void *context);

enum tp_verdict tp_flow_run(struct tp_flow *flow, struct tp_code *code,
			    uint32_t at, const struct tickprof_rule *rule);

/* The rest are about the last run. */

bool tp_flow_reached(const struct tp_flow *flow, uint32_t at);
/* Whether an instruction that was reached starts here. */
bool tp_flow_ran(const struct tp_flow *flow, uint32_t at);
/*
 * Tries the frame of the function's body on code in or just after it that no
 * known path leads to, such as a case of a switch or an exception handler.
 * If that fails, the run is spoilt.
 */
bool tp_flow_guess(struct tp_flow *flow, uint32_t at, bool or_after);
/* Adds the rules for what was reached. */
void tp_flow_add_rules(const struct tp_flow *flow, struct tp_rule_set *set);
/* Where the function that starts here ends, with the data that it reads. */
uint32_t tp_flow_extent(const struct tp_flow *flow, uint32_t from);

#endif
