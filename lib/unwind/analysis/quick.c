// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The quick try. It guesses the frame at an instruction, and proves the guess by
 * one path out of the function. That costs little even in a large function, but
 * gives rules only for the code on the way.
 *
 * A path that passes no call is a proof by itself. One that does may have run
 * on from a call that never returns, into other code. So then there must be a
 * second witness: the guess is the frame that the nearest prologue builds. Where
 * the stack at hand bears that out too, the path need go only as far as a call.
 */
#include "lib/unwind/analysis/private.h"

#include "lib/base/macros.h"

#define MAX_DISTANCE 65536U
#define MAX_CANDIDATES 16
#define MAX_PROLOGUE_STEPS 48
/* A prologue has ended after this many instructions that are no part of it. */
#define MAX_IDLE_STEPS 12
/* A function may test its arguments before its prologue. */
#define MAX_PROLOGUE_OFFSET 64U
#define LEAD_IN 12U
/*
 * A try costs about as much as following this many bytes in full, if we count
 * the stack copy that led to it. Once the tries in a function add up to its
 * size, it is learnt whole.
 */
#define BYTES_PER_TRY 256U
#define MIN_TRIES 3U
#define LEAF_SIZE 256U

static bool raises_sp(const struct tp_insn *insn, unsigned int sp)
{
	return insn->base == sp &&
	       (insn->writeback > 0 ||
		(insn->op == TP_OP_ADD && insn->dst == sp && insn->value > 0));
}

/* Runs a prologue, but not past @goal, and gives its body and its frame. */
static void run_prologue(struct tp_elf_code *code, uint32_t at, uint32_t goal,
			 struct tp_recent_function *function)
{
	unsigned int sp = code->isa->regs[TICKPROF_REG_SP], idle = 0;
	struct tp_frame *frame = &function->body.frame;
	struct tp_move move = { .goes_on = true };
	const struct tp_insn *insn = &move.insn;
	struct tp_emulator emulator;

	function->prologue = at;
	function->saves_at_once = false;
	tp_emulator_begin(&emulator, code);
	for (int i = 0; i < MAX_PROLOGUE_STEPS && idle++ < MAX_IDLE_STEPS &&
			at < goal && move.goes_on;
	     i++, at = move.next) {
		tp_elf_code_decode(code, at, &move.insn);
		if (raises_sp(insn, sp))
			break; /* an early way out */
		if (insn->base == sp && insn->op != TP_OP_LOAD)
			idle = 0;
		function->saves_at_once |=
			insn->list && tp_insn_lowers_sp(insn, code->isa);
		move.next = at + insn->size;
		if (insn->control != TP_CONTROL_NEXT ||
		    tp_emulator_is_conditional(&emulator) ||
		    !tp_emulator_skim(&emulator, insn))
			tp_emulator_execute(&emulator, at, &move);
	}
	function->body.start = at;
	tp_frame_capture(frame, &emulator.state, code->isa);
	/* A register that has been saved may have been overwritten since. */
	frame->live &= ~tp_frame_saved(frame);
	/* Only Go saves the link so low, and it keeps no register for its caller. */
	if (frame->slots[TICKPROF_REG_LINK] < -code->isa->max_return_depth)
		frame->live = 0;
}

/* What the last few instructions before a pc may have done. */
struct lead_in {
	/* Then `bx lr` is a switch, and no sign that there is no frame. */
	bool computes_link;
	/* The child of clone() runs on from there, on another stack. */
	bool enters_kernel;
};

static struct lead_in look_behind(struct tp_elf_code *code, uint32_t at)
{
	const struct tp_isa *isa = code->isa;
	struct lead_in seen = { false };
	struct tp_insn insn;

	for (uint32_t back = isa->unit; back <= LEAD_IN; back += isa->unit) {
		tp_elf_code_decode(code, at - back, &insn);
		seen.enters_kernel |= insn.control == TP_CONTROL_SYSCALL;
		seen.computes_link |=
			isa->spills_link &&
			tp_insn_writes(&insn) &
				tp_reg_bit(isa->regs[TICKPROF_REG_LINK]) &&
			(insn.op != TP_OP_LOAD ||
			 insn.base != isa->regs[TICKPROF_REG_SP]);
	}
	return seen;
}

/* One query, and the function before it that has been met lately, if any. */
struct attempt {
	struct tp_recent *recent;
	struct tp_elf_code *code;
	const struct tp_rule_query *query;
	uint32_t at;
	bool is_hot;
	struct tp_recent_function *known;
	struct tp_rule_set *set;
};

static void find_known(struct attempt *attempt)
{
	struct tp_recent_function *function = attempt->recent->functions;
	uint32_t nearest = MAX_DISTANCE;

	for (unsigned int i = 0; i < TP_NR_RECENT; i++, function++) {
		if (attempt->at - function->body.start < nearest &&
		    function->file == attempt->query->file_id &&
		    function->isa == attempt->code->isa) {
			nearest = attempt->at - function->body.start;
			attempt->known = function;
		}
	}
}

/*
 * Whether the function's frame, on the stack at hand, holds a return address
 * that follows a direct call to this very function. That shows nothing about
 * frame pointers, so the prologue must save them at once, and set up none.
 */
static bool stack_agrees(const struct attempt *attempt,
			 const struct tp_recent_function *function)
{
	const struct tp_rule_query *query = attempt->query;
	const struct tp_frame *frame = &function->body.frame;
	struct tp_step_frame caller;
	struct tickprof_rule rule;
	struct tp_insn call;
	tp_word returns_to;
	uint32_t earlier;

	if (!query->frame || !function->saves_at_once ||
	    tp_frame_has_fp(frame) || attempt->at < function->body.calls_end)
		return false;
	caller = *query->frame;
	tp_frame_to_rule(frame, false, &rule);
	if (tp_step(&caller, &rule, query->memory) != TP_STEP_OK ||
	    !(caller.flags & TP_STEP_THUMB) != !query->thumb)
		return false;
	returns_to = caller.pc - query->frame->pc + query->offset;
	if (returns_to >= attempt->code->end)
		return false;
	tp_elf_code_call_before(attempt->code, (uint32_t)returns_to, &call);
	if (call.control != TP_CONTROL_CALL || !call.target ||
	    function->prologue - call.target > MAX_PROLOGUE_OFFSET)
		return false;
	/* A push before the prologue would leave that slot right, and the CFA wrong. */
	earlier = function->prologue - attempt->code->isa->unit;
	return !tp_previous_prologue(attempt->code, call.target, &earlier);
}

static void count_try(struct attempt *attempt, uint16_t *nr_tries,
		      uint32_t size)
{
	attempt->is_hot = ++*nr_tries > MIN_TRIES + size / BYTES_PER_TRY;
	if (attempt->is_hot)
		*nr_tries = 0;
}

static bool prove_function(struct attempt *attempt,
			   struct tp_recent_function *function)
{
	struct tp_body *body = &function->body;
	enum tp_proof proof =
		tp_prove(attempt->code, attempt->at, body,
			 stack_agrees(attempt, function), attempt->set);

	if (proof == TP_PROOF_NONE)
		return false;
	function->end = TP_MAX(function->end, attempt->at);
	if (proof == TP_PROOF_OF_BODY && function->saves_at_once)
		body->calls_end = TP_MAX(body->calls_end, attempt->at);
	count_try(attempt, &function->nr_tries, function->end - body->start);
	return true;
}

static bool from_new(struct attempt *attempt,
		     struct tp_recent_function *function)
{
	struct tp_recent *recent = attempt->recent;

	if (!prove_function(attempt, function))
		return false;
	/* A pc may lie inside the prologue, where the frame is not yet whole. */
	if (function->file &&
	    (function->body.start < attempt->at || !attempt->query->exact))
		recent->functions[recent->next++ % TP_NR_RECENT] = *function;
	return true;
}

/*
 * What lowers sp may also be half of an instruction, a constant, or a late step
 * of a prologue. Only those may be passed over: any other starts a function.
 */
static bool from_nearest_prologue(struct attempt *attempt)
{
	struct tp_elf_code *code = attempt->code;
	uint32_t at = attempt->at, start = at, late_step = 0;
	uint32_t floor = attempt->known ? attempt->known->end :
					  at - TP_MIN(at, MAX_DISTANCE);
	struct tp_recent_function function = {
		.isa = code->isa, .file = attempt->query->file_id
	};

	for (int i = 0; i < MAX_CANDIDATES; i++) {
		uint32_t candidate = start - code->isa->unit;
		bool inside, saves_link;

		if (!tp_previous_prologue(code, floor, &candidate))
			return attempt->known && !late_step &&
			       prove_function(attempt, attempt->known);
		inside = tp_may_be_inside(code, candidate);
		start = tp_prologue_start(code, candidate);
		run_prologue(code, start, at, &function);
		saves_link =
			tp_frame_saved(&function.body.frame) & TP_FRAME_LINK;
		if (function.body.start > late_step &&
		    (saves_link || (attempt->query->exact && !inside)) &&
		    from_new(attempt, &function))
			return true;
		if (inside || tp_is_literal(code, candidate & ~3U))
			continue;
		if (saves_link || late_step)
			return false;
		late_step = candidate;
	}
	return false;
}

static bool from_rule(struct attempt *attempt, const struct tickprof_rule *rule)
{
	struct tp_body body = { .uses_fp = rule->cfa_reg != TICKPROF_REG_SP };

	tp_frame_from_rule(&body.frame, rule);
	return tp_prove(attempt->code, attempt->at, &body, false,
			attempt->set) != TP_PROOF_NONE;
}

static bool from_no_frame(struct attempt *attempt)
{
	uint32_t place = attempt->at / LEAF_SIZE % TP_NR_LEAF_COUNTS;

	if (!from_rule(attempt, &tp_rule_frameless))
		return false;
	if (attempt->query->file_id)
		count_try(attempt, &attempt->recent->leaf_tries[place], 0);
	return true;
}

/*
 * For a pc where the frame is half taken down. Once the link has been reloaded,
 * the way out no longer shows its slot, so that is left to the full analysis.
 */
static bool from_epilogue(struct attempt *attempt)
{
	struct tickprof_rule rule;

	return tp_find_epilogue(attempt->code, attempt->at, true, true,
				&rule) == TP_EPILOGUE_FOUND &&
	       (rule.return_slot != TICKPROF_SLOT_LIVE || !rule.cfa_offset) &&
	       from_rule(attempt, &rule);
}

static bool try_pc(struct attempt *attempt)
{
	struct lead_in seen = look_behind(attempt->code, attempt->at);
	struct tp_recent_function *known = attempt->known;
	struct tickprof_rule rule;
	bool proved;

	if (known && attempt->at < known->end)
		proved = prove_function(attempt, known) ||
			 (!seen.computes_link && from_no_frame(attempt));
	else
		proved = (!seen.computes_link && from_no_frame(attempt)) ||
			 from_nearest_prologue(attempt);
	if (!proved && (seen.computes_link || !from_epilogue(attempt)))
		return false;
	if (seen.enters_kernel) {
		rule = tp_rule_set_answer(attempt->set)->rule;
		tp_rule_set_only(attempt->set, attempt->at, attempt->at + 1,
				 &rule);
	}
	return true;
}

enum tp_quick_result tp_try_quickly(struct tp_recent *recent,
				    struct tp_elf_code *code,
				    const struct tp_rule_query *query,
				    uint32_t at, struct tp_rule_set *set)
{
	struct attempt attempt = {
		.recent = recent,
		.code = code,
		.at = at,
		.query = query,
		.set = set,
	};

	set->source = TP_RULES_QUICK;
	find_known(&attempt);
	if (!(query->exact ? try_pc(&attempt) :
			     from_nearest_prologue(&attempt)))
		return TP_QUICK_FAILED;
	return attempt.is_hot ? TP_QUICK_HOT : TP_QUICK_DONE;
}
