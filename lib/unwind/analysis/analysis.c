// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Chooses how to read the code. The quick try comes first. Then the code is
 * followed from the prologue before the pc, which gives rules for the whole
 * function. If no path leads from there to the pc, it is followed from the pc
 * itself, with the frame that its way out implies. What is left, which is mostly
 * assembly, is read backwards.
 */
#include "lib/unwind/analysis/private.h"

#include "lib/base/macros.h"

#define MAX_PROLOGUES 64
#define MAX_WIDENING 256U
#define MAX_STRETCH 16384U
/* The pc is not in a function that starts before this many others. */
#define MAX_FUNCTIONS 8

static bool leaves_frame_alone(struct tp_elf_code *code, uint32_t at)
{
	const struct tp_isa *isa = code->isa;
	struct tp_insn insn;
	uint32_t written;

	tp_elf_code_decode(code, at, &insn);
	if (insn.control != TP_CONTROL_NEXT &&
	    (insn.control != TP_CONTROL_JUMP || insn.condition == TP_ALWAYS))
		return false;
	written = tp_insn_writes(&insn);
	if (tp_isa_has_back_chain(isa) &&
	    (written | tp_insn_transfers(&insn)) & tp_reg_bit(isa->link_copy))
		return false;
	for (unsigned int reg = 0; reg < TICKPROF_NR_REGS; reg++)
		if ((written & tp_reg_bit(isa->regs[reg])) ||
		    tp_insn_stores(&insn, isa->regs[reg]))
			return false;
	return true;
}

/*
 * How far back the frame at @at surely holds. We do not know where earlier
 * instructions start, so the one at every possible start must leave it alone.
 */
static uint32_t widen(struct tp_elf_code *code, uint32_t at)
{
	uint32_t unit = code->isa->unit, start = at;
	struct tp_insn insn;

	while (at - start < MAX_WIDENING && start != code->entry &&
	       leaves_frame_alone(code, start - unit))
		start -= unit;
	/* The instruction that stopped the loop may be long, or have a delay slot. */
	tp_elf_code_decode(code, start - unit, &insn);
	return start < at && (insn.size > unit || insn.delayed) ? start + unit :
								  start;
}

/* Lengthens the range that starts at the seed, over code that was not reached. */
static void widen_at(struct tp_elf_code *code, uint32_t seed,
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

static bool take_rules(struct tp_flow *flow, struct tp_elf_code *code,
		       uint32_t seed, struct tp_rule_set *set)
{
	set->count = 0;
	tp_flow_add_rules(flow, set);
	widen_at(code, seed, set);
	return tp_rule_set_answer(set) != NULL;
}

/* Sets *seed to the instruction from which the code was followed. */
static enum tp_verdict try_prologue(struct tp_flow *flow,
				    struct tp_elf_code *code,
				    uint32_t candidate, uint32_t *seed)
{
	enum tp_verdict verdict;

	*seed = tp_prologue_start(code, candidate);
	verdict = tp_flow_run(flow, code, *seed, &tp_rule_frameless);
	if (verdict != TP_FLOW_REFUTED || *seed == candidate)
		return verdict;
	/* What tp_prologue_start() took for the frame's first step may be data. */
	*seed = candidate;
	return tp_flow_run(flow, code, *seed, &tp_rule_frameless);
}

/* Where the instruction that holds the key starts. */
static uint32_t start_of(struct tp_elf_code *code, uint32_t at, bool exact)
{
	struct tp_insn call;

	return exact ? at : tp_elf_code_call_before(code, at, &call);
}

/*
 * Data, or half of an instruction, can look like a prologue. So keep searching
 * back until a path from some candidate returns with sp restored, and prefer an
 * earlier candidate if it reaches the pc too. *is_guess says that no path from the
 * prologue reaches the pc.
 */
static bool from_prologue(struct tp_flow *flow, struct tp_elf_code *code,
			  uint32_t at, bool exact, bool *is_guess,
			  struct tp_rule_set *set)
{
	uint32_t unit = code->isa->unit, candidate = set->key & ~(unit - 1);
	enum tp_verdict best = TP_FLOW_REFUTED;
	uint32_t floor = set->key - TP_MIN(set->key, TP_FLOW_REACH - 1);
	uint32_t seed, best_seed = 0;

	for (int i = 0, functions = 0;
	     i < MAX_PROLOGUES && (best || functions < MAX_FUNCTIONS) &&
	     tp_previous_prologue(code, floor, &candidate);
	     i++, candidate = seed - unit) {
		enum tp_verdict verdict =
			try_prologue(flow, code, candidate, &seed);
		bool reached = tp_flow_reached(flow, set->key);

		if (tp_flow_was_function(flow) &&
		    !tp_may_be_inside(code, seed)) {
			functions++;
			/* Assembly that no rule can describe is a function all the same. */
			if (verdict == TP_FLOW_REFUTED &&
			    tp_flow_lost_sp(flow) && tp_saves_link(code, seed))
				break;
		}
		/* An unconfirmed prologue that runs into the best one is likely data. */
		if (verdict == TP_FLOW_REFUTED || verdict < best ||
		    (verdict == TP_FLOW_PLAUSIBLE && best &&
		     tp_flow_ran(flow, best_seed)))
			continue;
		if (reached ||
		    tp_flow_guess(flow, start_of(code, at, exact), !best)) {
			best = take_rules(flow, code, seed, set) ?
				       verdict :
				       TP_FLOW_REFUTED;
			best_seed = seed;
			*is_guess = !reached;
		}
		if (verdict == TP_FLOW_CONFIRMED &&
		    !tp_may_be_inside(code, seed))
			break;
	}
	return best != TP_FLOW_REFUTED;
}

static bool from_epilogue(struct tp_flow *flow, struct tp_elf_code *code,
			  const struct tp_rule_query *query,
			  struct tp_rule_set *set)
{
	uint32_t at = query->offset;
	struct tickprof_rule rule;
	enum tp_epilogue epilogue =
		tp_find_epilogue(code, at, query->exact, false, &rule);

	if (epilogue == TP_EPILOGUE_FOUND && query->exact &&
	    tp_flow_run(flow, code, at, &rule) != TP_FLOW_REFUTED &&
	    take_rules(flow, code, at, set))
		return true;
	if (epilogue != TP_EPILOGUE_FOUND || query->exact) {
		enum tp_backwards reading =
			tp_read_backwards(flow, code, query, false, set);

		if (reading != TP_BACKWARDS_FAILED)
			return reading == TP_BACKWARDS_DONE;
	}
	if (epilogue == TP_EPILOGUE_NONE)
		return false;
	tp_rule_set_only(set, set->key, set->key + 1, &rule);
	return true;
}

static bool analyse_whole(struct tp_flow *flow, struct tp_elf_code *code,
			  const struct tp_rule_query *query,
			  struct tp_rule_set *set)
{
	bool is_guess = false;

	tp_flow_begin(flow);
	set->source = TP_RULES_PROLOGUE;
	if (from_prologue(flow, code, query->offset, query->exact, &is_guess,
			  set)) {
		/* The code may be the next function, which calls with no frame. */
		if (is_guess)
			tp_read_backwards(flow, code, query, true, set);
		return true;
	}
	tp_flow_begin(flow);
	set->source = TP_RULES_EPILOGUE;
	return from_epilogue(flow, code, query, set);
}

bool tp_analyse(struct tp_flow *flow, struct tp_elf_code *code,
		const struct tp_rule_query *query, struct tp_rule_set *set)
{
	struct tp_recent *recent = tp_flow_recent(flow);
	uint32_t at = start_of(code, query->offset, query->exact);
	enum tp_quick_result quick =
		query->whole_function ?
			TP_QUICK_HOT :
			tp_try_quickly(recent, code, query, at, set);

	if (quick == TP_QUICK_DONE || analyse_whole(flow, code, query, set))
		return true;
	return quick == TP_QUICK_HOT &&
	       tp_try_quickly(recent, code, query, at, set) != TP_QUICK_FAILED;
}

static bool ends_stretch(const struct tp_isa *isa, const struct tp_insn *insn)
{
	unsigned int sp = isa->regs[TICKPROF_REG_SP];

	if (tp_insn_writes(insn) & tp_reg_bit(sp))
		return true;
	/* From here on, a register that points into the frame may give a rule. */
	if (insn->op == TP_OP_ADD_REG &&
	    (insn->base == sp || insn->index == sp))
		return true;
	return insn->control != TP_CONTROL_NEXT &&
	       (insn->control != TP_CONTROL_JUMP ||
		insn->condition == TP_ALWAYS);
}

void tp_widen_failure(struct tp_elf_code *code,
		      struct tickprof_rule_range *range)
{
	uint32_t pc = range->start, at = pc, start;
	uint32_t floor = pc - TP_MIN(pc - code->start, MAX_STRETCH);
	struct tp_insn insn;

	/* Decoding falls into step within a few instructions of any start. */
	if (!tp_previous_prologue(code, floor, &at))
		at = (floor + 3) & ~3U;
	for (start = at; at < pc + MAX_STRETCH; at += insn.size) {
		bool in_step;

		tp_elf_code_decode(code, at, &insn);
		in_step = at >= pc || at + insn.size <= pc;
		if (in_step && !ends_stretch(code->isa, &insn))
			continue;
		if (at + insn.size > pc)
			break;
		start = at + insn.size + (insn.delayed ? 4 : 0);
	}
	if (start <= pc && pc < at) {
		range->start = start;
		range->end = at;
	}
}
