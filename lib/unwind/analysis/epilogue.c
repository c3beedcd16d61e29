// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Finds the frame at a pc by running on from it, on symbols, until the
 * function is left: what the code undoes on its way out is what it had done.
 */
#include <string.h>

#include "lib/unwind/analysis.h"
#include "lib/unwind/machine.h"

#define MAX_STEPS 4000
#define MAX_PATHS 48U
#define NR_SEEN 1024U
#define MAX_LITERAL_DISTANCE 1024U
#define MAX_FRAME_SIZE (1 << 24)

struct path {
	uint32_t at;
	bool after_call;
	/* The rule that holds if the frame now being built is a callee's. */
	struct tickprof_rule if_prologue;
	struct tp_machine machine;
};

struct search {
	struct tp_code *code;
	struct tp_walk walk;
	struct tickprof_rule *rule;
	enum tp_epilogue outcome;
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
			     const struct tp_machine *machine, uint32_t at,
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
	path->machine = *machine;
	return path;
}

static int16_t slot_of(struct tp_value value, unsigned int reg,
		       struct tp_value cfa)
{
	if (tp_is_origin(value, reg))
		return TICKPROF_SLOT_LIVE;
	if (value.kind != TP_VALUE_LOADED + cfa.kind || value.n >= cfa.n ||
	    (cfa.kind == TICKPROF_REG_SP && value.n < 0))
		return TICKPROF_SLOT_LOST;
	return tp_rule_slot((int64_t)value.n - cfa.n);
}

static int16_t saved_in(const struct tp_isa *isa,
			const struct tp_machine *machine, unsigned int reg,
			struct tp_value cfa)
{
	if (isa->regs[reg] == TP_NO_REG)
		return TICKPROF_SLOT_LIVE;
	return slot_of(tp_machine_get(machine, isa, reg), reg, cfa);
}

/* The rule at the start, if the function is left now for this address. */
static bool solve(const struct tp_isa *isa, const struct tp_machine *machine,
		  struct tp_value to, struct tickprof_rule *rule)
{
	struct tp_value cfa = tp_machine_get(machine, isa, TICKPROF_REG_SP);
	int16_t slot = slot_of(to, TICKPROF_REG_LINK, cfa);

	if (cfa.kind >= TICKPROF_REG_LINK || cfa.n < 0 ||
	    cfa.n > MAX_FRAME_SIZE || slot == TICKPROF_SLOT_LOST ||
	    slot < -isa->max_return_depth)
		return false;
	*rule = (struct tickprof_rule){
		.kind = TICKPROF_RULE_CFA,
		.cfa_reg = (uint8_t)cfa.kind,
		.cfa_offset = cfa.n,
		.return_slot = slot,
		.fp_slot = saved_in(isa, machine, TICKPROF_REG_FP, cfa),
		.fp2_slot = saved_in(isa, machine, TICKPROF_REG_FP2, cfa),
	};
	return true;
}

static void leave(struct search *search, const struct tp_move *move)
{
	const struct tp_isa *isa = search->code->isa;
	struct tp_value to = move->via;
	struct tickprof_rule rule;
	enum tp_epilogue outcome = TP_EPILOGUE_FOUND;

	/* Thumb-1 pops the return address into a low register. */
	if (move->insn.control != TP_CONTROL_RETURN &&
	    !(isa == &tp_isa_thumb && move->insn.size == 2 &&
	      to.kind == TP_VALUE_LOADED + TICKPROF_REG_SP &&
	      tp_machine_get(move->taken, isa, TICKPROF_REG_SP).n > to.n))
		to = tp_machine_get(move->taken, isa, TICKPROF_REG_LINK);
	if (!solve(isa, move->taken, to, &rule))
		return;
	if (move->insn.control == TP_CONTROL_INDIRECT &&
	    rule.return_slot == TICKPROF_SLOT_LIVE && !rule.cfa_offset)
		outcome = TP_EPILOGUE_GUESSED;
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
	next->machine.known &= search->walk.frame_regs;
	tp_machine_set(&next->machine, search->code->isa, TICKPROF_REG_LINK,
		       (struct tp_value){ 0, TP_VALUE_DEAD });
}

static void follow(struct search *search, const struct path *path,
		   const struct tp_move *move)
{
	struct tp_cases cases;
	uint32_t target;

	switch (move->insn.control) {
	case TP_CONTROL_CALL:
		pass_call(search, path, move);
		break;
	case TP_CONTROL_JUMP:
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

/* Whether one of the last few instructions loads the word here. */
static bool is_literal(struct tp_code *code, uint32_t at)
{
	uint32_t word = (at + 3) & ~3U;
	struct tp_insn insn;

	if (code->isa != &tp_isa_arm && code->isa != &tp_isa_thumb)
		return false;
	for (uint32_t back = code->isa->unit; back <= MAX_LITERAL_DISTANCE;
	     back += code->isa->unit) {
		tp_code_decode(code, word - back, &insn);
		if (insn.literal_size && insn.target == word)
			return true;
	}
	return false;
}

/* A prologue ahead, this function's or a tail callee's, ends the search. */
static void watch_for_prologue(struct search *search, struct path *path)
{
	const struct tp_isa *isa = search->code->isa;
	const struct tp_machine *machine = &search->walk.machine;

	if (path->if_prologue.kind == TICKPROF_RULE_NONE &&
	    tp_opens_frame(search->code, path->at))
		solve(isa, machine,
		      tp_machine_get(machine, isa, TICKPROF_REG_LINK),
		      &path->if_prologue);
}

static void run(struct search *search, struct path *path)
{
	struct tp_move move = { .goes_on = true };

	tp_walk_begin(&search->walk, search->code);
	search->walk.machine = path->machine;
	for (; move.goes_on && search->outcome != TP_EPILOGUE_FOUND &&
	       search->steps_left-- > 0 && path->at != search->code->entry;
	     path->at = move.next) {
		watch_for_prologue(search, path);
		tp_walk_step(&search->walk, path->at, &move);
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

enum tp_epilogue tp_find_epilogue(struct tp_code *code, uint32_t at, bool exact,
				  struct tickprof_rule *rule)
{
	struct search search;
	struct path path = { 0 };

	memset(search.seen, 0, sizeof(search.seen));
	search.code = code;
	search.rule = rule;
	search.outcome = TP_EPILOGUE_NONE;
	search.steps_left = MAX_STEPS;
	search.head = search.nr_paths = 0;
	tp_walk_begin(&search.walk, code);
	if (!exact)
		tp_machine_set(&search.walk.machine, code->isa,
			       TICKPROF_REG_LINK,
			       (struct tp_value){ 0, TP_VALUE_DEAD });
	add_path(&search, &path, &search.walk.machine, at, !exact);
	while (search.nr_paths && search.outcome != TP_EPILOGUE_FOUND &&
	       search.steps_left > 0) {
		path = search.paths[search.head];
		search.head = (search.head + 1) % MAX_PATHS;
		search.nr_paths--;
		/* What follows a call that never returns is often a pool. */
		if (!path.after_call || !is_literal(code, path.at))
			run(&search, &path);
	}
	return search.outcome;
}
