// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Finds the frame at a pc by running on from it, on symbols, until the
 * function is left: what the code undoes on its way out is what it had done.
 */
#include <string.h>

#include "lib/unwind/analysis/private.h"

#define MAX_STEPS 4000
#define MAX_SURE_STEPS 32
#define MAX_COPY_DISTANCE 2048U
#define MAX_PATHS 48U
#define NR_SEEN 1024U
#define MAX_FRAME_SIZE (1 << 24)

struct path {
	uint32_t at;
	bool after_call;
	/* The rule that holds if the frame now being built is a callee's. */
	struct tickprof_rule if_prologue;
	struct tp_emulated_cpu state;
};

struct search {
	struct tp_elf_code *code;
	struct tp_emulator emulator;
	struct tickprof_rule *rule;
	enum tp_epilogue outcome;
	bool only_sure;
	int steps_left;
	/* A ring, in which paths that have passed a call go to the back. */
	uint32_t head, nr_paths;
	struct path paths[MAX_PATHS];
	uint32_t seen[NR_SEEN]; /* where paths have started */
};

static bool first_visit(struct search *search, uint32_t at)
{
	uint32_t *seen = &search->seen[at / 2 % NR_SEEN];
	bool first = *seen != at;

	*seen = at;
	return first;
}

static struct path *add_path(struct search *search, const struct path *from,
			     const struct tp_emulated_cpu *state, uint32_t at,
			     bool after_call)
{
	struct path *path;
	uint32_t place;

	if (search->nr_paths == MAX_PATHS || !first_visit(search, at))
		return NULL;
	if (!after_call)
		search->head = (search->head + MAX_PATHS - 1) % MAX_PATHS;
	place = search->head + (after_call ? search->nr_paths : 0);
	path = &search->paths[place % MAX_PATHS];
	search->nr_paths++;
	path->at = at;
	path->after_call = after_call;
	path->if_prologue = from->if_prologue;
	path->state = *state;
	return path;
}

static int16_t slot_of(const struct tp_isa *isa, struct tp_value value,
		       unsigned int reg, struct tp_value cfa)
{
	if (tp_is_origin(value, reg))
		return TICKPROF_SLOT_LIVE;
	if (value.kind != TP_VALUE_LOADED + cfa.kind ||
	    value.n >= cfa.n + tp_isa_top_of_frame(isa) ||
	    (cfa.kind == TICKPROF_REG_SP && value.n < 0))
		return TICKPROF_SLOT_LOST;
	return tp_rule_slot((int64_t)value.n - cfa.n);
}

static int16_t saved_in(const struct tp_isa *isa,
			const struct tp_emulated_cpu *state, unsigned int reg,
			struct tp_value cfa)
{
	if (isa->regs[reg] == TP_NO_REG)
		return TICKPROF_SLOT_LIVE;
	return slot_of(isa, tp_cpu_get(state, isa, reg), reg, cfa);
}

/* The rule at the search's start, if the function now returns to @to. */
static bool solve(const struct tp_isa *isa, const struct tp_emulated_cpu *state,
		  struct tp_value to, struct tickprof_rule *rule)
{
	struct tp_value cfa = tp_cpu_get(state, isa, TICKPROF_REG_SP);
	int16_t slot = slot_of(isa, to, TICKPROF_REG_LINK, cfa);

	if (cfa.kind >= TICKPROF_REG_LINK || cfa.n < 0 ||
	    cfa.n > MAX_FRAME_SIZE || slot == TICKPROF_SLOT_LOST ||
	    slot < -isa->max_return_depth)
		return false;
	*rule = (struct tickprof_rule){
		.kind = TICKPROF_RULE_CFA,
		.cfa_reg = (uint8_t)cfa.kind,
		.cfa_offset = cfa.n,
		.return_slot = slot,
		.fp_slot = saved_in(isa, state, TICKPROF_REG_FP, cfa),
		.fp2_slot = saved_in(isa, state, TICKPROF_REG_FP2, cfa),
	};
	return true;
}

bool tp_jumps_to_copy_of_link(struct tp_elf_code *code, uint32_t at,
			      unsigned int via)
{
	uint32_t unit = code->isa->unit;
	struct tp_insn insn;

	for (uint32_t back = unit; back <= MAX_COPY_DISTANCE; back += unit) {
		tp_elf_code_decode(code, at - back, &insn);
		if (tp_insn_writes(&insn) & tp_reg_bit(via))
			return insn.op == TP_OP_ADD && !insn.value &&
			       insn.base == code->isa->regs[TICKPROF_REG_LINK];
	}
	return false;
}

static void leave(struct search *search, const struct tp_move *move)
{
	const struct tp_isa *isa = search->code->isa;
	struct tp_value to = move->via;
	struct tickprof_rule rule;
	enum tp_epilogue outcome = TP_EPILOGUE_FOUND;

	/* Thumb-1 pops the return address into a low register. */
	if (move->insn.control != TP_CONTROL_RETURN &&
	    !(isa->returns_by_any_reg && move->insn.size == 2 &&
	      to.kind == TP_VALUE_LOADED + TICKPROF_REG_SP &&
	      tp_cpu_get(move->taken, isa, TICKPROF_REG_SP).n > to.n))
		to = tp_cpu_get(move->taken, isa, TICKPROF_REG_LINK);
	if (!solve(isa, move->taken, to, &rule))
		return;
	if (search->only_sure && move->insn.control != TP_CONTROL_RETURN &&
	    rule.return_slot == TICKPROF_SLOT_LIVE)
		return;
	if (move->insn.control == TP_CONTROL_INDIRECT &&
	    rule.return_slot == TICKPROF_SLOT_LIVE) {
		/* Then it is a return, and the link register holds something else. */
		if (tp_jumps_to_copy_of_link(search->code,
					     move->next - move->insn.size,
					     move->insn.via))
			return;
		if (!rule.cfa_offset)
			outcome = TP_EPILOGUE_GUESSED;
	}
	if (outcome > search->outcome) {
		search->outcome = outcome;
		*search->rule = rule;
	}
}

static void pass_call(struct search *search, const struct path *path,
		      const struct tp_move *move)
{
	struct path *next =
		add_path(search, path, move->taken, move->next, true);

	if (!next)
		return;
	next->if_prologue.kind = TICKPROF_RULE_NONE;
	next->state.known &= search->emulator.frame_regs;
	tp_cpu_set(&next->state, search->code->isa, TICKPROF_REG_LINK,
		   (struct tp_value){ 0, TP_VALUE_DEAD });
}

static void follow(struct search *search, const struct path *path,
		   const struct tp_move *move)
{
	struct tp_cases cases;
	uint32_t target;

	switch (move->insn.control) {
	case TP_CONTROL_CALL:
		if (!search->only_sure)
			pass_call(search, path, move);
		break;
	case TP_CONTROL_JUMP:
		/* A loop may move sp, so one turn of it shows nothing. */
		if (search->only_sure && move->goes_on &&
		    move->insn.target <= path->at)
			search->steps_left = 0;
		add_path(search, path, move->taken, move->insn.target, false);
		break;
	case TP_CONTROL_TABLE:
		cases = tp_cases_of(move);
		for (int i = 0;
		     i < 4 && tp_cases_next(&cases, search->code, &target); i++)
			add_path(search, path, move->taken, target, false);
		break;
	case TP_CONTROL_RETURN:
	case TP_CONTROL_TAIL:
	case TP_CONTROL_INDIRECT:
		leave(search, move);
		break;
	default:
		break;
	}
}

/* A prologue ahead, this function's or a tail callee's, ends the search. */
static void watch_for_prologue(struct search *search, struct path *path)
{
	const struct tp_isa *isa = search->code->isa;
	const struct tp_emulated_cpu *state = &search->emulator.state;

	if (path->if_prologue.kind == TICKPROF_RULE_NONE &&
	    tp_opens_frame(search->code, path->at))
		solve(isa, state, tp_cpu_get(state, isa, TICKPROF_REG_LINK),
		      &path->if_prologue);
}

static void run(struct search *search, struct path *path)
{
	struct tp_move move = { .goes_on = true };

	tp_emulator_begin(&search->emulator, search->code);
	search->emulator.state = path->state;
	for (; move.goes_on && search->outcome != TP_EPILOGUE_FOUND &&
	       search->steps_left-- > 0 && path->at != search->code->entry;
	     path->at = move.next) {
		watch_for_prologue(search, path);
		tp_emulator_step(&search->emulator, path->at, &move);
		if (move.stored_dead_link)
			return;
		if (move.stored_link &&
		    path->if_prologue.kind != TICKPROF_RULE_NONE) {
			*search->rule = path->if_prologue;
			search->outcome = TP_EPILOGUE_FOUND;
			return;
		}
		follow(search, path, &move);
	}
}

enum tp_epilogue tp_find_epilogue(struct tp_elf_code *code, uint32_t at,
				  bool exact, bool only_sure,
				  struct tickprof_rule *rule)
{
	struct search search;
	struct path path = { 0 };

	memset(search.seen, 0, sizeof(search.seen));
	search.code = code;
	search.rule = rule;
	search.outcome = TP_EPILOGUE_NONE;
	search.only_sure = only_sure;
	search.steps_left = only_sure ? MAX_SURE_STEPS : MAX_STEPS;
	search.head = search.nr_paths = 0;
	tp_emulator_begin(&search.emulator, code);
	if (!exact)
		tp_cpu_set(&search.emulator.state, code->isa, TICKPROF_REG_LINK,
			   (struct tp_value){ 0, TP_VALUE_DEAD });
	/* If it is yet to be stored, its slot must not pass for its place now. */
	if (tp_isa_has_back_chain(code->isa))
		tp_cpu_set_reg(&search.emulator.state, code->isa->link_copy,
			       (struct tp_value){
				       0, TP_VALUE_ORIGIN + TICKPROF_REG_FP2 });
	add_path(&search, &path, &search.emulator.state, at, !exact);
	while (search.nr_paths && search.outcome != TP_EPILOGUE_FOUND &&
	       search.steps_left > 0) {
		path = search.paths[search.head];
		search.head = (search.head + 1) % MAX_PATHS;
		search.nr_paths--;
		/* A literal pool often follows a call that never returns. */
		if (!path.after_call || !tp_is_literal(code, path.at))
			run(&search, &path);
	}
	return search.outcome;
}
