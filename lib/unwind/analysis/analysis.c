// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Chooses where to follow code from. First from the prologue before the pc,
 * which gives rules for the whole function. If no path leads from there to the
 * pc, then from the pc itself, with the frame that its way out implies.
 */
#include "lib/unwind/analysis.h"

#include "lib/unwind/decode.h"
#include "lib/unwind/flow.h"

#define MAX_PROLOGUES 64
#define MAX_PROLOGUE_GAP 48U
#define MAX_WIDENING 256U

bool tp_opens_frame(struct tp_code *code, uint32_t at)
{
	struct tp_insn insn;
	uint32_t bits;

	if (!tp_code_fetch(code, at, &bits) || !code->isa->may_lower_sp(bits))
		return false;
	tp_code_decode(code, at, &insn);
	if (insn.op != TP_OP_CONST)
		return tp_insn_lowers_sp(&insn, code->isa);
	/* On arm64, a large frame starts with its size in a register. */
	tp_code_decode(code, at + insn.size, &insn);
	return insn.op == TP_OP_SUB_REG &&
	       insn.dst == code->isa->regs[TICKPROF_REG_SP];
}

static bool runs_straight_to(struct tp_code *code, uint32_t at, uint32_t goal)
{
	struct tp_insn insn;

	for (; at < goal; at += insn.size) {
		tp_code_decode(code, at, &insn);
		if (insn.control != TP_CONTROL_NEXT)
			return false;
	}
	return at == goal;
}

/* APCS prologues start by copying sp to ip. */
static bool copies_sp(struct tp_code *code, uint32_t at)
{
	uint32_t bits;

	return code->isa == &tp_isa_arm && tp_code_fetch(code, at, &bits) &&
	       bits == 0xe1a0c00d;
}

static bool follows_branch(struct tp_code *code, uint32_t at)
{
	struct tp_insn insn;

	if (!code->isa->has_delay_slots)
		return false;
	tp_code_decode(code, at - 4, &insn);
	return insn.delayed;
}

static bool saves_link(struct tp_code *code, uint32_t at)
{
	struct tp_insn insn;

	tp_code_decode(code, at, &insn);
	return tp_insn_stores(&insn, code->isa->regs[TICKPROF_REG_LINK]);
}

/* On Arm, room for the arguments that came in registers may be made first. */
static bool spills_arguments(struct tp_code *code, uint32_t at)
{
	struct tp_insn insn;

	tp_code_decode(code, at, &insn);
	if (insn.op == TP_OP_ADD)
		return insn.value >= -16;
	return insn.list <= 0xf && (bit(insn.list, 3) || insn.first == 3);
}

/* A frame may be built in several steps: finds the first. */
static uint32_t first_step(struct tp_code *code, uint32_t at)
{
	uint32_t unit = code->isa->unit, first = at;
	bool link_is_saved = saves_link(code, at);

	for (uint32_t back = unit;
	     back <= MAX_PROLOGUE_GAP && back <= at - code->start;
	     back += unit) {
		uint32_t step = at - back;
		bool fits = tp_opens_frame(code, step) &&
			    (!link_is_saved || spills_arguments(code, step));

		if ((fits || copies_sp(code, step)) &&
		    runs_straight_to(code, step, first)) {
			first = step;
			link_is_saved |= saves_link(code, step);
		}
	}
	return follows_branch(code, first) ? first - 4 : first;
}

/* Whether the bytes before can be read as an instruction that covers these. */
static bool may_be_inside(struct tp_code *code, uint32_t at)
{
	uint32_t start = at;
	struct tp_insn insn;

	if (code->isa->unit != 2)
		return false;
	do {
		start -= 2;
		tp_code_decode(code, start, &insn);
	} while (insn.size == 4 && at - start < MAX_PROLOGUE_GAP);
	return (at - start) % 4 == 0;
}

static bool leaves_frame_alone(struct tp_code *code, uint32_t at)
{
	const struct tp_isa *isa = code->isa;
	struct tp_insn insn;
	uint32_t written;

	tp_code_decode(code, at, &insn);
	if (insn.control != TP_CONTROL_NEXT &&
	    (insn.control != TP_CONTROL_JUMP || insn.condition == TP_ALWAYS))
		return false;
	written = tp_insn_writes(&insn);
	for (unsigned int reg = 0; reg < TICKPROF_NR_REGS; reg++)
		if ((written & reg_bit(isa->regs[reg])) ||
		    tp_insn_stores(&insn, isa->regs[reg]))
			return false;
	return true;
}

/*
 * How far back a frame surely holds. Where instructions start is not known, so
 * every reading of the bytes must be harmless.
 */
static uint32_t widen(struct tp_code *code, uint32_t at)
{
	uint32_t unit = code->isa->unit, start = at;
	struct tp_insn insn;

	while (at - start < MAX_WIDENING && start != code->entry &&
	       leaves_frame_alone(code, start - unit))
		start -= unit;
	/* What stopped that may reach further: a long call, or a delay slot. */
	tp_code_decode(code, start - unit, &insn);
	return start < at && (insn.size > unit || insn.delayed) ? start + unit :
								  start;
}

/* Lengthens the range that starts at the seed, over code that was not reached. */
static void widen_at(struct tp_code *code, uint32_t seed,
		     struct tp_rule_set *set)
{
	uint32_t floor = 0;

	for (size_t i = 0; i < set->count; i++) {
		struct tickprof_rule_range *range = &set->ranges[i];

		if (range->start == seed) {
			range->start = widen(code, seed);
			if (range->start < floor)
				range->start = floor;
		}
		floor = range->end;
	}
}

static bool take_rules(struct tp_flow *flow, struct tp_code *code,
		       uint32_t seed, struct tp_rule_set *set)
{
	set->count = 0;
	tp_flow_add_rules(flow, set);
	widen_at(code, seed, set);
	return tp_rule_set_answer(set) != NULL;
}

static bool previous_prologue(struct tp_code *code, uint32_t key, uint32_t *at)
{
	for (; *at >= code->start && key - *at < TP_FLOW_REACH;
	     *at -= code->isa->unit)
		if (tp_opens_frame(code, *at))
			return true;
	return false;
}

/* Sets *seed to where the run started. */
static enum tp_verdict try_prologue(struct tp_flow *flow, struct tp_code *code,
				    uint32_t candidate, uint32_t *seed)
{
	enum tp_verdict verdict;

	*seed = first_step(code, candidate);
	verdict = tp_flow_run(flow, code, *seed, &tp_rule_frameless);
	if (verdict != TP_FLOW_REFUTED || *seed == candidate)
		return verdict;
	/* The earlier step may have been data. */
	*seed = candidate;
	return tp_flow_run(flow, code, *seed, &tp_rule_frameless);
}

/* Where the instruction that holds the key starts. */
static uint32_t start_of(struct tp_code *code, uint32_t at, bool exact)
{
	struct tp_insn insn;

	if (exact)
		return at;
	if (code->isa->has_delay_slots)
		return at - 8;
	tp_code_decode(code, at - 4, &insn);
	return insn.size == 4 && insn.control == TP_CONTROL_CALL ? at - 4 :
								   at - 2;
}

/*
 * Data, or half of an instruction, can look like a prologue. So a candidate is
 * believed only until one further back proves to reach the pc as well.
 */
static bool from_prologue(struct tp_flow *flow, struct tp_code *code,
			  uint32_t at, bool exact, struct tp_rule_set *set)
{
	uint32_t unit = code->isa->unit, candidate = set->key & ~(unit - 1);
	enum tp_verdict best = TP_FLOW_REFUTED;
	uint32_t seed, best_seed = 0;

	for (int i = 0;
	     i < MAX_PROLOGUES && previous_prologue(code, set->key, &candidate);
	     i++, candidate = seed - unit) {
		enum tp_verdict verdict =
			try_prologue(flow, code, candidate, &seed);

		/* What only runs on into the best so far is likelier the data. */
		if (verdict == TP_FLOW_REFUTED || verdict < best ||
		    (verdict == TP_FLOW_PLAUSIBLE && best &&
		     tp_flow_ran(flow, best_seed)))
			continue;
		if (tp_flow_reached(flow, set->key) ||
		    tp_flow_guess(flow, start_of(code, at, exact), !best)) {
			best = take_rules(flow, code, seed, set) ?
				       verdict :
				       TP_FLOW_REFUTED;
			best_seed = seed;
		}
		if (verdict == TP_FLOW_CONFIRMED && !may_be_inside(code, seed))
			break;
	}
	return best != TP_FLOW_REFUTED;
}

static bool from_epilogue(struct tp_flow *flow, struct tp_code *code,
			  uint32_t at, bool exact, struct tp_rule_set *set)
{
	struct tickprof_rule rule;
	enum tp_epilogue epilogue = tp_find_epilogue(code, at, exact, &rule);

	if (epilogue == TP_EPILOGUE_NONE)
		return false;
	if (!exact || epilogue != TP_EPILOGUE_FOUND ||
	    tp_flow_run(flow, code, at, &rule) == TP_FLOW_REFUTED ||
	    !take_rules(flow, code, at, set))
		tp_rule_set_only(set, set->key, set->key + 1, &rule);
	return true;
}

bool tp_analyse(struct tp_flow *flow, struct tp_code *code, uint32_t at,
		bool exact, struct tp_rule_set *set)
{
	tp_flow_begin(flow);
	set->source = TP_RULES_PROLOGUE;
	if (from_prologue(flow, code, at, exact, set))
		return true;
	tp_flow_begin(flow);
	set->source = TP_RULES_EPILOGUE;
	return from_epilogue(flow, code, at, exact, set);
}
