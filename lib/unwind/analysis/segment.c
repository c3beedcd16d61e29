// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/unwind/analysis/segment.h"

#include "lib/base/macros.h"

/* A jump with no frame that goes further than this is a tail call. */
#define NEARBY 4096U

static bool link_is_dead(const struct tp_flow *flow,
			 const struct tp_emulated_cpu *state)
{
	return tp_cpu_get(state, flow->code->isa, TICKPROF_REG_LINK).kind ==
	       TP_VALUE_DEAD;
}

/* Gives the emulator a frame. Most traces start with that of the one before. */
static void enter(struct tp_flow *flow, uint8_t frame, bool dead)
{
	const struct tp_isa *isa = flow->code->isa;
	struct tp_emulated_cpu *state = &flow->emulator.state;

	if (frame != flow->emulated_frame)
		tp_frame_restore(tp_marks_frame(&flow->marks, frame), state,
				 isa);
	flow->emulated_frame = frame;
	if (dead)
		tp_cpu_set(state, isa, TICKPROF_REG_LINK,
			   (struct tp_value){ 0, TP_VALUE_DEAD });
	else if (link_is_dead(flow, state))
		state->known &= ~tp_reg_bit(isa->regs[TICKPROF_REG_LINK]);
}

/* Returns 0 if the frame is impossible. */
static uint8_t capture(struct tp_flow *flow,
		       const struct tp_emulated_cpu *state)
{
	struct tp_frame frame;

	tp_frame_capture(&frame, state, flow->code->isa);
	flow->found.saved_link |=
		frame.slots[TICKPROF_REG_LINK] != TICKPROF_SLOT_LOST;
	if (frame.points_at[TICKPROF_REG_SP] <= 0)
		return tp_marks_intern(&flow->marks, &frame);
	flow->found.nr_bad_returns++;
	return 0;
}

static bool branch(struct tp_flow *flow, uint32_t from, struct flow_point point)
{
	const struct tp_frame *frame =
		tp_marks_frame(&flow->marks, point.frame);
	bool empty = tp_frame_is_empty(frame);

	if (empty && flow->found.opened)
		flow->segment.exited = true;
	if (empty && point.at - from + NEARBY >= 2 * NEARBY)
		return true;
	/* Compilers move cold code far away, so a real path may leave the marked span. */
	if (!tp_marks_cover(&flow->marks, point.at))
		return empty || flow->segment.is_first;
	if (tp_marks_get(&flow->marks, point.at) == point.frame) {
		flow->segment.joined |=
			!tp_marks_is_new(&flow->marks, point.at);
		return true;
	}
	if (flow->nr_branches == MAX_BRANCHES)
		return false;
	flow->branches[flow->nr_branches++] = point;
	return true;
}

static bool follow_table(struct tp_flow *flow, const struct tp_move *move,
			 struct flow_point point)
{
	struct tp_cases cases = tp_cases_of(move);

	while (tp_cases_next(&cases, flow->code, &point.at))
		if (!branch(flow, point.at, point))
			return false;
	if (cases.kind != TP_TABLE_JUMPS)
		tp_marks_data(&flow->marks, cases.table, cases.at);
	return true;
}

static bool follow_call(struct tp_flow *flow, const struct tp_move *move,
			struct flow_point point)
{
	const struct tp_frame *before =
		tp_marks_frame(&flow->marks, point.frame);
	int32_t slot = before->slots[TICKPROF_REG_LINK];
	struct tp_frame frame = *before;

	if (flow->seen_call && move->insn.target)
		flow->seen_call(move->insn.target, flow->context);
	/* C saves the return address near the top of a frame, and Go lowest. */
	if (slot == TICKPROF_SLOT_LOST ||
	    (slot < -flow->code->isa->max_return_depth &&
	     slot != frame.points_at[TICKPROF_REG_SP]))
		return false;
	frame.live &= ~(TP_FRAME_LINK | TP_FRAME_LINK_COPY);
	point = (struct flow_point){
		.at = move->next,
		.frame = frame.live == before->live ?
				 point.frame :
				 tp_marks_intern(&flow->marks, &frame),
		.link_is_dead = true,
	};
	flow->segment.called = true;
	if (!flow->found.body_frame)
		flow->found.body_frame = point.frame;
	if (point.frame && flow->nr_return_points < MAX_RETURN_POINTS)
		flow->return_points[flow->nr_return_points++] = point;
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
	flow->found.lost_sp |=
		frame->points_at[TICKPROF_REG_SP] == TP_FRAME_UNKNOWN;
	/* A return through a link register that a call overwrote: that call never returns. */
	if (move->via.kind != TP_VALUE_DEAD)
		flow->found.nr_bad_returns++;
	return false;
}

/* Code that is compiled for size jumps to an epilogue that functions share. */
static bool leaves_by_shared_epilogue(const struct tp_flow *flow,
				      const struct tp_move *move)
{
	const struct tp_isa *isa = flow->code->isa;

	return tp_isa_has_back_chain(isa) && !move->goes_on &&
	       tp_is_origin(tp_cpu_reg(move->taken, isa->exit_base),
			    TICKPROF_REG_SP);
}

/* Follows a call, jump or return. False if it contradicts the frame. */
static bool follow(struct tp_flow *flow, const struct tp_move *move,
		   struct flow_point point)
{
	const struct tp_frame *frame =
		tp_marks_frame(&flow->marks, point.frame);
	uint32_t from = point.at;

	point.link_is_dead = link_is_dead(flow, move->taken);
	point.nr_cases = (uint16_t)TP_MIN(move->taken->nr_cases, UINT16_MAX);
	switch (move->insn.control) {
	case TP_CONTROL_CALL:
		return follow_call(flow, move, point);
	case TP_CONTROL_JUMP:
		if (leaves_by_shared_epilogue(flow, move)) {
			flow->segment.exited = true;
			return true;
		}
		point.at = move->insn.target;
		point.may_have_left |= tp_frame_is_empty(frame) &&
				       (!move->goes_on ||
					move->taken == &flow->emulator.shadow);
		return branch(flow, from, point);
	case TP_CONTROL_TABLE:
		return follow_table(flow, move, point);
	case TP_CONTROL_RETURN:
		return follow_return(flow, move, frame);
	case TP_CONTROL_TAIL:
	case TP_CONTROL_INDIRECT:
		if (tp_frame_is_empty(frame)) {
			flow->segment.exited |= flow->found.opened;
			return true;
		}
		flow->segment.dispatched = true;
		flow->segment.dispatch_frame = point.frame;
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

static bool keeps_fp(const struct tp_frame *frame)
{
	return frame->live & 1U << TICKPROF_REG_FP ||
	       frame->slots[TICKPROF_REG_FP] != TICKPROF_SLOT_LOST;
}

/*
 * gcc may save the caller's frame pointer on some paths only, but never loses it.
 * A path that does has run on from a call that never returns, or is a bad guess.
 * Not so on Arm, where r11 is a register like any other, and so is the link.
 */
static bool loses_fp(const struct tp_flow *flow, const struct tp_frame *before,
		     const struct tp_frame *after)
{
	return !flow->segment.is_first && !flow->code->isa->spills_link &&
	       keeps_fp(before) && !keeps_fp(after);
}

/* Meets the frame that is marked at a point. It may change the point's own. */
static enum arrival arrive(struct tp_flow *flow, struct flow_point *point,
			   uint8_t known)
{
	const struct tp_frame *marked;
	struct tp_frame frame;

	if (known > TP_MARK_LAST_FRAME)
		return CONTRADICTS;
	if (!tp_marks_is_new(&flow->marks, point->at))
		flow->segment.joined = true;
	if (known == point->frame)
		return NOTHING_NEW;
	marked = tp_marks_frame(&flow->marks, known);
	frame = *tp_marks_frame(&flow->marks, point->frame);
	if (!tp_frame_meet(&frame, marked))
		return CONTRADICTS;
	if (loses_fp(flow, marked, &frame))
		return CONTRADICTS;
	/*
	 * A rule names a register's slot whether or not the register has been
	 * overwritten since, so that alone is not worth following the code again.
	 */
	if (tp_frame_same_places(&frame, marked) &&
	    !(marked->live & ~frame.live & ~tp_frame_saved(marked)))
		return NOTHING_NEW;
	point->frame = tp_marks_intern(&flow->marks, &frame);
	return point->frame ? GO_ON : CONTRADICTS;
}

static enum arrival check_growth(struct tp_flow *flow,
				 const struct flow_point *point)
{
	const struct tp_frame *frame =
		tp_marks_frame(&flow->marks, point->frame);

	if (tp_frame_is_empty(frame)) {
		if (point->may_have_left)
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

/* Acts on an instruction that may bear on the frame, or on where control goes. */
static enum arrival take_move(struct tp_flow *flow, struct flow_point *point,
			      const struct tp_move *move)
{
	struct flow_point away;

	if (move->stored_dead_link)
		return CONTRADICTS;
	note_features(flow, move);
	if (move->frame_changed) {
		const struct tp_frame *before =
			tp_marks_frame(&flow->marks, point->frame);

		point->frame = capture(flow, &flow->emulator.state);
		if (loses_fp(flow, before,
			     tp_marks_frame(&flow->marks, point->frame)))
			return CONTRADICTS;
	}
	away = *point;
	if (move->taken != &flow->emulator.state)
		away.frame = capture(flow, move->taken);
	if (!point->frame || !away.frame ||
	    (move->insn.control > TP_CONTROL_SYSCALL &&
	     !follow(flow, move, away)))
		return CONTRADICTS;
	return move->goes_on ? GO_ON : NOTHING_NEW;
}

/* Where skimming must stop, at the latest. */
static uint32_t skim_limit(const struct tp_flow *flow, uint32_t at)
{
	const struct tp_elf_code *code = flow->code;
	uint32_t room = code->piece_size - (at - code->piece_start);

	if (room > code->piece_size || at & (code->isa->unit - 1U) ||
	    !tp_marks_cover(&flow->marks, at) ||
	    !tp_marks_cover(&flow->marks, at + room + 2) ||
	    !tp_marks_have_room(&flow->marks) ||
	    tp_emulator_is_conditional(&flow->emulator))
		return at;
	return at +
	       TP_MIN(TP_MIN(room, code->entry - at), 2 * flow->steps_left);
}

static bool skim_branch(struct tp_flow *flow, const struct flow_point *point,
			uint32_t at, const struct tp_insn *insn)
{
	struct tp_emulated_cpu *state = &flow->emulator.state;
	struct flow_point away = *point;

	if (insn->control != TP_CONTROL_JUMP || insn->condition == TP_ALWAYS ||
	    insn->delayed || insn->op || insn->clobbers)
		return false;
	tp_cpu_branch(state, insn->condition);
	away.at = insn->target - flow->code->bias;
	away.link_is_dead = link_is_dead(flow, state);
	away.nr_cases = (uint16_t)TP_MIN(state->nr_cases, UINT16_MAX);
	return branch(flow, at, away);
}

/*
 * Passes and marks new instructions that leave the frame alone. This is where
 * most of the time goes. It leaves point->at at the first that it did not pass,
 * and returns whether that has been decoded into *insn.
 */
static bool skim(struct tp_flow *flow, struct flow_point *point,
		 struct tp_insn *insn)
{
	const struct tp_code_mark own = { point->frame,
					  flow->marks.checkpoint };
	const struct tp_code_mark inside = { TP_MARK_INSIDE, own.checkpoint };
	const struct tp_elf_code *code = flow->code;
	uint32_t at = point->at, limit = skim_limit(flow, at), steps = 0;
	bool decoded = false;

	for (; at < limit; at += insn->size, steps++) {
		struct tp_code_mark *mark =
			&flow->marks.marks[(at - flow->marks.base) / 2];
		const uint8_t *bytes = code->piece + (at - code->piece_start);

		if (mark[0].id)
			break;
		*insn = code->blank;
		code->isa->decode(tp_elf_code_bits(code, bytes),
				  at + code->bias, insn);
		if ((insn->size == 4 && mark[1].id) ||
		    !(insn->control == TP_CONTROL_NEXT ?
			      tp_emulator_skim(&flow->emulator, insn) :
			      skim_branch(flow, point, at, insn))) {
			decoded = true;
			break;
		}
		mark[insn->size == 4] = inside;
		mark[0] = own;
	}
	if (steps)
		tp_marks_note_new(&flow->marks, point->at, at);
	if (decoded)
		tp_elf_code_finish(flow->code, at, insn);
	flow->steps_left -= TP_MIN(steps, flow->steps_left);
	point->at = at;
	return decoded;
}

/*
 * Emulates and marks up to the next unconditional jump, and leaves point->at
 * after the last instruction that it marked. False on a contradiction.
 */
static bool trace(struct tp_flow *flow, struct flow_point *point)
{
	struct tp_marks *marks = &flow->marks;
	enum arrival arrival = GO_ON;
	struct tp_move move;

	while (arrival == GO_ON) {
		bool decoded = skim(flow, point, &move.insn);
		uint8_t known = decoded ? 0 : tp_marks_get(marks, point->at);

		if (known) {
			arrival = arrive(flow, point, known);
			if (arrival != GO_ON)
				break;
			enter(flow, point->frame,
			      link_is_dead(flow, &flow->emulator.state));
		}
		if (!flow->steps_left || point->at == flow->code->entry)
			return false;
		flow->steps_left--;
		if (!decoded)
			tp_elf_code_decode(flow->code, point->at, &move.insn);
		tp_emulator_execute(&flow->emulator, point->at, &move);
		if (move.frame_changed)
			flow->emulated_frame = 0;
		if (move.lowered_sp)
			arrival = check_growth(flow, point);
		if (arrival != GO_ON)
			break;
		if (!tp_marks_code(marks, point->at, move.next, point->frame))
			return false;
		arrival = take_move(flow, point, &move);
		point->at = move.next;
	}
	return arrival == NOTHING_NEW;
}

static bool start_trace(struct tp_flow *flow, struct flow_point point)
{
	struct segment *segment = &flow->segment;
	uint32_t start = point.at;

	tp_emulator_restart(&flow->emulator, point.nr_cases);
	enter(flow, point.frame, point.link_is_dead);
	if (!trace(flow, &point))
		return false;
	if (point.at != start) {
		segment->start = TP_MIN(segment->start, start);
		segment->end = TP_MAX(segment->end, point.at);
	}
	return true;
}

/* A guessed frame needs evidence beyond the lack of a contradiction. */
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

bool tp_segment_explore(struct tp_flow *flow, struct flow_point point,
			bool is_first, bool is_guess)
{
	uint32_t nr_return_points = flow->nr_return_points;
	bool holds = true;

	flow->segment = (struct segment){
		.is_first = is_first,
		.is_guess = is_guess,
		.start = UINT32_MAX,
	};
	tp_marks_checkpoint(&flow->marks);
	flow->branches[0] = point;
	for (flow->nr_branches = 1; holds && flow->nr_branches;)
		holds = start_trace(flow, flow->branches[--flow->nr_branches]);
	if (holds && (!is_guess || has_support(flow))) {
		accept(flow);
		return true;
	}
	tp_marks_roll_back(&flow->marks);
	flow->nr_return_points = nr_return_points;
	return false;
}
