// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/unwind/flow.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/macros.h"
#include "lib/unwind/marks.h"

#define MAX_STEPS 100000U
#define MAX_BRANCHES 2048U
#define MAX_RETURN_POINTS 4096U
#define BEHIND (TP_MARKS_SPAN - TP_FLOW_REACH)
/* A jump with no frame that goes further than this is a tail call. */
#define NEARBY 4096U
/* Exception handlers come last in a function, and no jump leads to them. */
#define MAX_HANDLERS_SIZE 512U
#define MAX_HOLE 1024U

/* Somewhere to go on from. */
struct lead {
	uint32_t at;
	uint16_t nr_cases;
	uint8_t frame;
	bool link_is_dead : 1;
	bool may_have_left : 1; /* after what may be a tail call */
	bool postponed : 1;
};

struct segment {
	bool is_first, is_guess;
	bool joined, exited, called;
	bool dispatched; /* by a jump to an unknown place, within a frame */
	uint8_t dispatch_frame;
	uint32_t start, end;
};

struct findings {
	uint32_t start, end; /* of the code that is surely this function's */
	uint32_t nr_exits, nr_bad_returns;
	uint8_t dispatch_frame, body_frame;
	bool opened, uses_fp, clones;
};

struct tp_flow {
	struct tp_code *code;
	struct tp_walk walk;
	struct segment segment;
	struct findings found;
	uint32_t steps_left;
	uint32_t nr_branches, nr_return_points, next_return_point;
	void (*seen_call)(uint32_t target, void *context);
	void *context;
	struct lead branches[MAX_BRANCHES];
	struct lead return_points[MAX_RETURN_POINTS];
	struct tp_marks marks;
};

static bool link_is_dead(const struct tp_flow *flow,
			 const struct tp_machine *machine)
{
	return tp_machine_get(machine, flow->code->isa, TICKPROF_REG_LINK)
		       .kind == TP_VALUE_DEAD;
}

static void enter(struct tp_flow *flow, uint8_t frame, bool dead)
{
	const struct tp_isa *isa = flow->code->isa;
	struct tp_machine *machine = &flow->walk.machine;

	tp_frame_restore(tp_marks_frame(&flow->marks, frame), machine, isa);
	if (dead)
		tp_machine_set(machine, isa, TICKPROF_REG_LINK,
			       (struct tp_value){ 0, TP_VALUE_DEAD });
}

/* Returns 0 if the frame is impossible. */
static uint8_t capture(struct tp_flow *flow, const struct tp_machine *machine)
{
	struct tp_frame frame;

	tp_frame_capture(&frame, machine, flow->code->isa);
	if (frame.points_at[TICKPROF_REG_SP] <= 0)
		return tp_marks_intern(&flow->marks, &frame);
	flow->found.nr_bad_returns++;
	return 0;
}

static bool branch(struct tp_flow *flow, uint32_t from, struct lead lead)
{
	bool empty =
		tp_frame_is_empty(tp_marks_frame(&flow->marks, lead.frame));

	if (empty && flow->found.opened)
		flow->segment.exited = true;
	if (empty && lead.at - from + NEARBY >= 2 * NEARBY)
		return true;
	/* A real path may lead to a cold part, far away. */
	if (!tp_marks_cover(&flow->marks, lead.at))
		return empty || flow->segment.is_first;
	if (flow->nr_branches == MAX_BRANCHES)
		return false;
	flow->branches[flow->nr_branches++] = lead;
	return true;
}

static bool follow_table(struct tp_flow *flow, const struct tp_move *move,
			 struct lead lead)
{
	struct tp_cases cases = tp_cases_of(move);

	while (tp_cases_next(&cases, flow->code, &lead.at))
		if (!branch(flow, lead.at, lead))
			return false;
	if (cases.kind != TP_TABLE_JUMPS)
		tp_marks_data(&flow->marks, cases.table, cases.at);
	return true;
}

static bool follow_call(struct tp_flow *flow, const struct tp_move *move,
			struct lead lead)
{
	struct tp_frame frame = *tp_marks_frame(&flow->marks, lead.frame);

	if (flow->seen_call && move->insn.target)
		flow->seen_call(move->insn.target, flow->context);
	if (!tp_frame_call(&frame) ||
	    frame.slots[TICKPROF_REG_LINK] < -flow->code->isa->max_return_depth)
		return false;
	lead = (struct lead){
		.at = move->next,
		.frame = tp_marks_intern(&flow->marks, &frame),
		.link_is_dead = true,
	};
	flow->segment.called = true;
	if (!flow->found.body_frame)
		flow->found.body_frame = lead.frame;
	if (lead.frame && flow->nr_return_points < MAX_RETURN_POINTS)
		flow->return_points[flow->nr_return_points++] = lead;
	return true;
}

static bool follow_return(struct tp_flow *flow, const struct tp_move *move,
			  const struct tp_frame *frame)
{
	bool to_caller = tp_is_origin(move->via, TICKPROF_REG_LINK);

	if (to_caller && !frame->points_at[TICKPROF_REG_SP]) {
		flow->segment.exited = true;
		return true;
	}
	/* A dead link register shows only that a call did not return. */
	if (move->via.kind != TP_VALUE_DEAD)
		flow->found.nr_bad_returns++;
	return false;
}

/* Follows control where it leaves the straight line. False: a contradiction. */
static bool follow(struct tp_flow *flow, const struct tp_move *move,
		   struct lead lead)
{
	const struct tp_frame *frame = tp_marks_frame(&flow->marks, lead.frame);
	uint32_t from = lead.at;

	lead.link_is_dead = link_is_dead(flow, move->taken);
	lead.nr_cases = (uint16_t)TP_MIN(move->taken->nr_cases, UINT16_MAX);
	switch (move->insn.control) {
	case TP_CONTROL_CALL:
		return follow_call(flow, move, lead);
	case TP_CONTROL_JUMP:
		lead.at = move->insn.target;
		lead.may_have_left |=
			tp_frame_is_empty(frame) &&
			(!move->goes_on || move->taken == &flow->walk.shadow);
		return branch(flow, from, lead);
	case TP_CONTROL_TABLE:
		return follow_table(flow, move, lead);
	case TP_CONTROL_RETURN:
		return follow_return(flow, move, frame);
	case TP_CONTROL_TAIL:
	case TP_CONTROL_INDIRECT:
		if (tp_frame_is_empty(frame)) {
			flow->segment.exited |= flow->found.opened;
			return true;
		}
		flow->segment.dispatched = true;
		flow->segment.dispatch_frame = lead.frame;
		/* On MIPS, a switch may use the register of tail calls. */
		return move->insn.control == TP_CONTROL_INDIRECT ||
		       (move->insn.delayed &&
			(flow->segment.is_first || flow->found.dispatch_frame));
	default:
		return move->insn.control == TP_CONTROL_TRAP;
	}
}

enum arrival {
	CONTRADICTS,
	NOTHING_NEW,
	GO_ON
};

static enum arrival arrive(struct tp_flow *flow, struct lead *lead)
{
	uint8_t known = tp_marks_get(&flow->marks, lead->at);
	struct tp_frame frame;

	if (!known)
		return GO_ON;
	if (known > TP_MARK_LAST_FRAME)
		return CONTRADICTS;
	if (!tp_marks_is_new(&flow->marks, lead->at))
		flow->segment.joined = true;
	if (known == lead->frame)
		return NOTHING_NEW;
	frame = *tp_marks_frame(&flow->marks, lead->frame);
	if (!tp_frame_meet(&frame, tp_marks_frame(&flow->marks, known)))
		return CONTRADICTS;
	lead->frame = tp_marks_intern(&flow->marks, &frame);
	if (!lead->frame)
		return CONTRADICTS;
	if (lead->frame == known)
		return NOTHING_NEW;
	enter(flow, lead->frame, link_is_dead(flow, &flow->walk.machine));
	return GO_ON;
}

static enum arrival check_growth(struct tp_flow *flow, const struct lead *lead)
{
	const struct tp_frame *frame =
		tp_marks_frame(&flow->marks, lead->frame);

	if (tp_frame_is_empty(frame)) {
		if (lead->may_have_left)
			return NOTHING_NEW;
		flow->found.opened = true;
	} else if (flow->segment.is_guess && !tp_frame_has_fp(frame)) {
		return CONTRADICTS;
	}
	return GO_ON;
}

static void note_features(struct tp_flow *flow, const struct tp_move *move)
{
	const struct tp_isa *isa = flow->code->isa;
	const struct tp_insn *insn = &move->insn;

	if (insn->literal_size)
		tp_marks_data(&flow->marks, insn->target,
			      insn->target + insn->literal_size);
	if (insn->op == TP_OP_ADD && insn->dst == isa->regs[TICKPROF_REG_SP] &&
	    (insn->base == isa->regs[TICKPROF_REG_FP] ||
	     insn->base == isa->regs[TICKPROF_REG_FP2]))
		flow->found.uses_fp = true;
	if (insn->dst == isa->syscall_reg && insn->op == TP_OP_CONST &&
	    (insn->value == isa->nr_clone || insn->value == isa->nr_clone3))
		flow->found.clones = true;
}

/* Follows one straight line. False: it led to a contradiction. */
static bool trace(struct tp_flow *flow, struct lead lead)
{
	struct tp_move move = { .goes_on = true };

	tp_walk_begin(&flow->walk, flow->code);
	enter(flow, lead.frame, lead.link_is_dead);
	flow->walk.machine.nr_cases = lead.nr_cases;
	for (; move.goes_on; lead.at = move.next) {
		enum arrival arrival = arrive(flow, &lead);
		struct lead away;

		if (arrival != GO_ON)
			return arrival == NOTHING_NEW;
		if (!flow->steps_left || lead.at == flow->code->entry)
			return false;
		flow->steps_left--;
		tp_walk_step(&flow->walk, lead.at, &move);
		arrival = move.lowered_sp ? check_growth(flow, &lead) : GO_ON;
		if (arrival != GO_ON)
			return arrival == NOTHING_NEW;
		if (move.stored_dead_link ||
		    !tp_marks_code(&flow->marks, lead.at, move.next,
				   lead.frame))
			return false;
		flow->segment.start = TP_MIN(flow->segment.start, lead.at);
		flow->segment.end = TP_MAX(flow->segment.end, move.next);
		note_features(flow, &move);
		if (move.frame_changed)
			lead.frame = capture(flow, &flow->walk.machine);
		away = lead;
		if (move.taken != &flow->walk.machine)
			away.frame = capture(flow, move.taken);
		if (!lead.frame || !away.frame ||
		    (move.insn.control > TP_CONTROL_SYSCALL &&
		     !follow(flow, &move, away)))
			return false;
	}
	return true;
}

static bool has_support(const struct tp_flow *flow)
{
	const struct segment *segment = &flow->segment;

	return segment->joined || segment->exited || segment->called ||
	       segment->end <= flow->found.end;
}

static void accept(struct tp_flow *flow)
{
	const struct segment *segment = &flow->segment;
	struct findings *found = &flow->found;

	found->nr_exits += segment->exited;
	if (segment->dispatched && !found->dispatch_frame)
		found->dispatch_frame = segment->dispatch_frame;
	if (segment->is_first || segment->joined || segment->exited) {
		found->start = TP_MIN(found->start, segment->start);
		found->end = TP_MAX(found->end, segment->end);
	}
}

static bool explore(struct tp_flow *flow, struct lead lead, bool is_first,
		    bool is_guess)
{
	uint32_t nr_return_points = flow->nr_return_points;
	bool holds = true;

	flow->segment = (struct segment){
		.is_first = is_first,
		.is_guess = is_guess,
		.start = UINT32_MAX,
	};
	tp_marks_checkpoint(&flow->marks);
	flow->branches[0] = lead;
	for (flow->nr_branches = 1; holds && flow->nr_branches;)
		holds = trace(flow, flow->branches[--flow->nr_branches]);
	if (holds && (!is_guess || has_support(flow))) {
		accept(flow);
		return true;
	}
	tp_marks_roll_back(&flow->marks);
	flow->nr_return_points = nr_return_points;
	return false;
}

/* Whether a literal pool seems to start here, though its head is unclaimed. */
static bool is_before_data(const struct tp_flow *flow, uint32_t at)
{
	for (uint32_t ahead = 0; ahead < 32; ahead += 2) {
		uint8_t mark = tp_marks_get(&flow->marks, at + ahead);

		if (mark)
			return mark == TP_MARK_DATA;
	}
	return false;
}

static void explore_return_points(struct tp_flow *flow)
{
	while (flow->next_return_point < flow->nr_return_points) {
		struct lead lead =
			flow->return_points[flow->next_return_point++];

		if (!lead.postponed && is_before_data(flow, lead.at) &&
		    flow->nr_return_points < MAX_RETURN_POINTS) {
			lead.postponed = true;
			flow->return_points[flow->nr_return_points++] = lead;
		} else {
			explore(flow, lead, false, false);
		}
	}
}

static bool guess(struct tp_flow *flow, uint32_t at, uint8_t id)
{
	struct tp_frame frame = *tp_marks_frame(&flow->marks, id);
	struct lead lead = { .at = at };

	/* What has been saved may have been overwritten since. */
	for (unsigned int reg = 0; reg < TICKPROF_NR_REGS; reg++)
		if (frame.slots[reg] != TICKPROF_SLOT_LOST)
			frame.live &= ~(1U << reg);
	lead.link_is_dead =
		frame.slots[TICKPROF_REG_LINK] != TICKPROF_SLOT_LOST;
	lead.frame = tp_marks_intern(&flow->marks, &frame);
	if (!lead.frame || !explore(flow, lead, false, true))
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

enum tp_verdict tp_flow_run(struct tp_flow *flow, struct tp_code *code,
			    uint32_t at, const struct tickprof_rule *rule)
{
	struct lead lead = { .at = at };
	struct tp_frame frame;

	flow->code = code;
	flow->nr_return_points = flow->next_return_point = 0;
	tp_marks_reset(&flow->marks, at > BEHIND ? at - BEHIND : 0);
	tp_frame_from_rule(&frame, rule);
	flow->found = (struct findings){
		.start = at,
		.end = at,
		.uses_fp = rule->cfa_reg != TICKPROF_REG_SP,
	};
	lead.frame = tp_marks_intern(&flow->marks, &frame);
	if (!explore(flow, lead, true, false))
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

		/* Past a hole, code with no frame may be a tail callee. */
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

struct tp_flow *tp_flow_new(void)
{
	return calloc(1, sizeof(struct tp_flow));
}

void tp_flow_free(struct tp_flow *flow)
{
	free(flow);
}
