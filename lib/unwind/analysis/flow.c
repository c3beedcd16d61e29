// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/unwind/analysis/segment.h"

#include <stdlib.h>

#include "lib/base/macros.h"

#define MAX_STEPS 100000U
/* Data that looks like a prologue seldom runs on for so long. */
#define MIN_FUNCTION_STEPS 24U
#define BEHIND (TP_MARKS_SPAN - TP_FLOW_REACH)
/* Exception handlers lie after a function's body, and no jump leads to them. */
#define MAX_HANDLERS_SIZE 512U
#define POOL_HALFWORDS 16U
#define MAX_HOLE 1024U

/* Whether known data follows so soon that this may be its pool's first word. */
static bool is_before_data(const struct tp_flow *flow, uint32_t at)
{
	const struct tp_code_mark *mark;

	if (!tp_marks_cover(&flow->marks, at) ||
	    !tp_marks_cover(&flow->marks, at + 2 * POOL_HALFWORDS))
		return false;
	mark = &flow->marks.marks[(at - flow->marks.base) / 2];
	for (uint32_t ahead = 0; ahead < POOL_HALFWORDS; ahead++)
		if (mark[ahead].id)
			return mark[ahead].id == TP_MARK_DATA;
	return false;
}

static void explore_return_points(struct tp_flow *flow)
{
	while (flow->next_return_point < flow->nr_return_points &&
	       flow->steps_left) {
		struct flow_point point =
			flow->return_points[flow->next_return_point++];

		if (!point.postponed && is_before_data(flow, point.at) &&
		    flow->nr_return_points < MAX_RETURN_POINTS) {
			point.postponed = true;
			flow->return_points[flow->nr_return_points++] = point;
		} else {
			tp_segment_explore(flow, point, false, false);
		}
	}
}

static bool guess(struct tp_flow *flow, uint32_t at, uint8_t id)
{
	struct tp_frame frame = *tp_marks_frame(&flow->marks, id);
	struct flow_point point = { .at = at };

	/* A register that has been saved may have been overwritten since. */
	frame.live &= ~tp_frame_saved(&frame);
	point.link_is_dead =
		frame.slots[TICKPROF_REG_LINK] != TICKPROF_SLOT_LOST;
	point.frame = tp_marks_intern(&flow->marks, &frame);
	if (!point.frame || !tp_segment_explore(flow, point, false, true))
		return false;
	explore_return_points(flow);
	return true;
}

/* A jump to an unknown place may lead to any gap in the function. */
static void fill_gaps(struct tp_flow *flow)
{
	struct tp_marks *marks = &flow->marks;

	for (uint32_t at = flow->found.start + 2;
	     at <= marks->end && flow->steps_left; at += 2)
		if (!tp_marks_get(marks, at) && tp_marks_get(marks, at - 2))
			guess(flow, at, flow->found.dispatch_frame);
}

enum tp_verdict tp_flow_run(struct tp_flow *flow, struct tp_elf_code *code,
			    uint32_t at, const struct tickprof_rule *rule)
{
	struct flow_point point = { .at = at };
	struct tp_frame frame;

	flow->code = code;
	flow->steps_at_start = flow->steps_left;
	tp_emulator_begin(&flow->emulator, code);
	flow->emulated_frame = 0;
	flow->nr_return_points = flow->next_return_point = 0;
	tp_marks_reset(&flow->marks, at > BEHIND ? at - BEHIND : 0);
	tp_frame_from_rule(&frame, rule);
	flow->found = (struct findings){
		.start = at,
		.end = at,
		.uses_fp = rule->cfa_reg != TICKPROF_REG_SP,
	};
	point.frame = tp_marks_intern(&flow->marks, &frame);
	if (!tp_segment_explore(flow, point, true, false))
		return TP_FLOW_REFUTED;
	explore_return_points(flow);
	if (flow->found.dispatch_frame)
		fill_gaps(flow);
	if (flow->found.nr_exits > flow->found.nr_bad_returns)
		return TP_FLOW_CONFIRMED;
	return flow->found.nr_bad_returns && !flow->found.nr_exits ?
		       TP_FLOW_REFUTED :
		       TP_FLOW_PLAUSIBLE;
}

bool tp_flow_was_function(const struct tp_flow *flow)
{
	return flow->found.saved_link &&
	       flow->steps_at_start - flow->steps_left >= MIN_FUNCTION_STEPS;
}

bool tp_flow_lost_sp(const struct tp_flow *flow)
{
	return flow->found.lost_sp;
}

bool tp_flow_reached(const struct tp_flow *flow, uint32_t at)
{
	uint8_t mark = tp_marks_get(&flow->marks, at);

	return mark && mark != TP_MARK_DATA;
}

bool tp_flow_ran(const struct tp_flow *flow, uint32_t at)
{
	return tp_flow_reached(flow, at) &&
	       tp_marks_get(&flow->marks, at) != TP_MARK_INSIDE;
}

bool tp_flow_guess(struct tp_flow *flow, uint32_t at, bool or_after)
{
	const struct findings *found = &flow->found;
	uint32_t nr_bad_returns = found->nr_bad_returns;
	uint8_t id = found->dispatch_frame ? found->dispatch_frame :
					     found->body_frame;

	return id && at > found->start &&
	       at < found->end + (or_after ? MAX_HANDLERS_SIZE : 0) &&
	       guess(flow, at, id) && found->nr_bad_returns == nr_bad_returns;
}

void tp_flow_add_rules(const struct tp_flow *flow, struct tp_rule_set *set)
{
	uint32_t start = TP_MIN(flow->found.start, set->key);
	uint32_t end = TP_MAX(flow->found.end, set->key + 1);

	/* The child of clone() runs some of this code, on another stack. */
	if (flow->found.clones && flow->found.end - flow->found.start < 256) {
		start = set->key;
		end = start + 1;
	}
	tp_marks_add_rules(&flow->marks, start, end, flow->found.uses_fp, set);
}

uint32_t tp_flow_extent(const struct tp_flow *flow, uint32_t from)
{
	const struct tp_marks *marks = &flow->marks;
	uint32_t end = from;

	for (uint32_t at = from; at < marks->end && at - end < MAX_HOLE;
	     at += 2) {
		uint8_t mark = tp_marks_get(marks, at);

		/* After unreached code, code with no frame may be a tail-called function. */
		if (mark && (at == end || mark == TP_MARK_DATA ||
			     (mark != TP_MARK_INSIDE &&
			      !tp_frame_is_empty(tp_marks_frame(marks, mark)))))
			end = at + 2;
	}
	return end;
}

void tp_flow_begin(struct tp_flow *flow)
{
	flow->steps_left = MAX_STEPS;
}

void tp_flow_watch_calls(struct tp_flow *flow,
			 void (*seen)(uint32_t target, void *context),
			 void *context)
{
	flow->seen_call = seen;
	flow->context = context;
}

struct tp_recent *tp_flow_recent(struct tp_flow *flow)
{
	return &flow->recent;
}

struct tp_marks *tp_flow_marks(struct tp_flow *flow)
{
	return &flow->marks;
}

struct tp_flow *tp_flow_new(void)
{
	return calloc(1, sizeof(struct tp_flow));
}

void tp_flow_free(struct tp_flow *flow)
{
	free(flow);
}
