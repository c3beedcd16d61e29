// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Rules for assembly, whose prologue may be missing, or may say too little.
 * Whatever a function does, it must find its caller's sp and its return address
 * again in the end. So this marks all the code that the pc leads to, and then
 * follows those values back from each return, to where they are on the way.
 */
#include <string.h>

#include "lib/base/macros.h"
#include "lib/unwind/analysis/private.h"

#define MAX_INSTRUCTIONS 16384
#define MAX_JUMPS 512U
#define MAX_SWEEPS 16
#define MAX_CONDITIONAL_RUN 12U
/* From Thumb's IT to the last instruction that it governs. */
#define MAX_IF_THEN_BYTES 14U
#define MAX_CALLEE_DEPTH 3U

/* An instruction's mark is one of these, or a higher number for its places. */
enum {
	NO_WAY_OUT = 1, /* as far as is known yet */
	/* The paths from here differ, as where a loop moves sp. */
	DISPUTED,
};

struct search {
	struct tp_elf_code *code;
	/* Nothing is undone, so each mark has a condition for its checkpoint. */
	struct tp_marks *marks;
	int steps_left;
	uint8_t last_id;
	struct tp_places places[TP_MARK_LAST_FRAME + 1];
};

static struct tp_code_mark *mark_at(const struct search *search, uint32_t at)
{
	return &search->marks->marks[(at - search->marks->base) / 2];
}

/* 0 unless an instruction that was reached starts here. */
static uint8_t id_at(const struct search *search, uint32_t at)
{
	uint8_t id = tp_marks_get(search->marks, at);

	return id <= TP_MARK_LAST_FRAME ? id : 0;
}

static bool goes_on(const struct tp_insn *insn)
{
	return insn->control <= TP_CONTROL_CALL || insn->condition != TP_ALWAYS;
}

static void mark_code(struct search *search, uint32_t at)
{
	uint32_t jumps[MAX_JUMPS], nr_jumps = 0;
	struct tp_marks *marks = search->marks;
	uint8_t if_then = 0;
	struct tp_insn insn;

	while (search->steps_left-- > 0) {
		bool is_new =
			tp_marks_cover(marks, at) && !tp_marks_get(marks, at);

		if (is_new) {
			tp_elf_code_decode(search->code, at, &insn);
			tp_apply_if_then(&if_then, &insn);
			is_new = tp_marks_code(marks, at, at + insn.size,
					       NO_WAY_OUT);
			mark_at(search, at)->checkpoint = insn.condition;
			if (insn.literal_size)
				tp_marks_data(marks, insn.target,
					      insn.target + insn.literal_size);
			if (insn.control == TP_CONTROL_JUMP &&
			    nr_jumps < MAX_JUMPS)
				jumps[nr_jumps++] = insn.target;
		}
		if (is_new && goes_on(&insn)) {
			at += insn.size;
		} else if (nr_jumps) {
			at = jumps[--nr_jumps];
			if_then = 0;
		} else {
			return;
		}
	}
}

/* If an IT may govern the instruction here, where that is. Otherwise @at. */
static uint32_t start_of_block(struct tp_elf_code *code, uint32_t at)
{
	struct tp_insn insn;

	for (uint32_t back = code->isa->unit; back <= MAX_IF_THEN_BYTES;
	     back += code->isa->unit) {
		tp_elf_code_decode(code, at - back, &insn);
		if (insn.if_then)
			return at - back;
	}
	return at;
}

static uint8_t intern(struct search *search, const struct tp_places *places)
{
	for (uint8_t id = search->last_id; id > DISPUTED; id--)
		if (!memcmp(&search->places[id], places, sizeof(*places)))
			return id;
	if (search->last_id == TP_MARK_LAST_FRAME)
		return DISPUTED;
	search->places[++search->last_id] = *places;
	return search->last_id;
}

/* The places before an instruction that is run, given those of the next. */
static uint8_t run(struct search *search, uint32_t at, struct tp_insn *insn,
		   uint8_t next)
{
	const struct tp_isa *isa = search->code->isa;
	unsigned int link = isa->regs[TICKPROF_REG_LINK];
	struct tp_places places;

	if (insn->control == TP_CONTROL_JUMP)
		next = id_at(search, insn->target);
	/* A path that needs the link after a call shows that it never returns. */
	if (insn->control == TP_CONTROL_CALL)
		insn->clobbers |= tp_reg_bit(link);

	if (insn->control <= TP_CONTROL_JUMP) {
		if (next <= DISPUTED)
			return TP_MAX(next, (uint8_t)NO_WAY_OUT);
		places = search->places[next];
	} else if (insn->control == TP_CONTROL_TAIL) {
		tp_places_at_exit(&places, isa, link);
	} else if (insn->control == TP_CONTROL_RETURN ||
		   (insn->control == TP_CONTROL_INDIRECT &&
		    tp_jumps_to_copy_of_link(search->code, at, insn->via))) {
		tp_places_at_exit(&places, isa, insn->via);
		next = 0;
	} else {
		return NO_WAY_OUT;
	}
	if (!tp_places_undo(&places, search->code, insn))
		return NO_WAY_OUT;
	if (next > DISPUTED &&
	    !memcmp(&places, &search->places[next], sizeof(places)))
		return next;
	return intern(search, &places);
}

static bool moves_sp(const struct search *search, const struct tp_insn *insn)
{
	return tp_insn_writes(insn) &
	       tp_reg_bit(search->code->isa->regs[TICKPROF_REG_SP]);
}

/*
 * The places here if a condition holds. A conditional epilogue is several
 * instructions, which run all or none, so they must be followed together. Once
 * sp depends on the condition, the instructions between them cannot change it.
 */
/* NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it. */
static uint8_t assuming(struct search *search, uint32_t at,
			unsigned int condition, bool sp_depends,
			unsigned int depth)
{
	uint8_t id = id_at(search, at);
	struct tp_insn insn;
	unsigned int own;

	if (!id || condition >= TP_ALWAYS || depth == MAX_CONDITIONAL_RUN)
		return id;
	own = mark_at(search, at)->checkpoint;
	tp_elf_code_decode(search->code, at, &insn);
	if (own == TP_ALWAYS && insn.control == TP_CONTROL_NEXT &&
	    (insn.if_then || sp_depends))
		own = condition;
	if ((own ^ condition) > 1)
		return id;
	id = assuming(search, at + insn.size, condition,
		      sp_depends || (insn.control == TP_CONTROL_NEXT &&
				     moves_sp(search, &insn)),
		      depth + 1);
	return own == condition ? run(search, at, &insn, id) : id;
}

static uint8_t meet(const struct search *search, uint8_t one, uint8_t other)
{
	const struct tp_places *a = &search->places[one];
	const struct tp_places *b = &search->places[other];

	if (one <= NO_WAY_OUT || other <= NO_WAY_OUT)
		return TP_MAX(one, other);
	if (one == DISPUTED || other == DISPUTED || a->addend != b->addend ||
	    a->at[TICKPROF_REG_SP] != b->at[TICKPROF_REG_SP])
		return DISPUTED;
	return one;
}

/* Works out each instruction anew, the last first. False if nothing changed. */
static bool sweep(struct search *search)
{
	bool changed = false;
	struct tp_insn insn;

	for (uint32_t at = search->marks->end; at > search->marks->start;) {
		struct tp_code_mark *mark = mark_at(search, at -= 2);
		unsigned int condition = mark->checkpoint;
		uint8_t id, next;

		if (!id_at(search, at))
			continue;
		if (condition < TP_ALWAYS) {
			id = meet(search,
				  assuming(search, at, condition ^ 1, false, 0),
				  assuming(search, at, condition, false, 0));
		} else {
			tp_elf_code_decode(search->code, at, &insn);
			next = id_at(search, at + insn.size);
			id = run(search, at, &insn, next);
			if (condition != TP_ALWAYS)
				id = meet(search, next, id);
		}
		changed |= id != mark->id;
		mark->id = id;
	}
	return changed;
}

/* Whether a branch's target, and all that it calls, surely set none of `regs`. */
/* NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it. */
static bool spares(struct search *search, const struct tp_insn *branch,
		   uint32_t regs, unsigned int depth)
{
	struct tp_elf_code *code = search->code;
	uint32_t start = branch->target, furthest = start;
	uint8_t if_then = 0;
	struct tp_insn insn;

	if (!start || depth == MAX_CALLEE_DEPTH || branch->changes_isa)
		return false;
	for (uint32_t at = start; search->steps_left-- > 0; at += insn.size) {
		tp_elf_code_decode(code, at, &insn);
		tp_apply_if_then(&if_then, &insn);
		if (tp_insn_writes(&insn) & regs ||
		    insn.control > TP_CONTROL_RETURN)
			return false;
		if (insn.control == TP_CONTROL_CALL ||
		    (insn.control == TP_CONTROL_JUMP && insn.target < start)) {
			if (!spares(search, &insn, regs, depth + 1))
				return false;
		} else if (insn.control == TP_CONTROL_JUMP) {
			furthest = TP_MAX(furthest, insn.target);
		}
		if (!goes_on(&insn) && at >= furthest)
			return true;
	}
	return false;
}

/* Gives the rule of the instruction here, and returns where it stops holding. */
static uint32_t rule_at(struct search *search, uint32_t at,
			struct tickprof_rule *rule)
{
	uint8_t id = id_at(search, at);
	struct tp_insn insn;
	uint32_t sampled;

	rule->kind = TICKPROF_RULE_NONE;
	if (id <= DISPUTED)
		return at;
	sampled =
		tp_places_to_rule(&search->places[id], search->code->isa, rule);
	tp_elf_code_decode(search->code, at, &insn);
	/* A call's last byte has the rule for its return address. */
	if (sampled && insn.control == TP_CONTROL_CALL &&
	    !spares(search, &insn, sampled, 0))
		return at + insn.size - 1;
	return at + insn.size;
}

static bool find_places(struct search *search, uint32_t at)
{
	tp_marks_reset(search->marks, at - TP_MIN(at, TP_MARKS_SPAN / 2));
	search->last_id = DISPUTED;
	search->steps_left = MAX_INSTRUCTIONS;
	mark_code(search, start_of_block(search->code, at));
	mark_code(search, at);
	for (int i = 0; i < MAX_SWEEPS && search->steps_left > 0; i++)
		if (!sweep(search))
			return true;
	return false;
}

static bool is_leaf(const struct tickprof_rule *rule)
{
	return rule->return_slot == TICKPROF_SLOT_LIVE ||
	       (rule->return_slot & 3) == TICKPROF_PLACE_IN_REG(0);
}

enum tp_backwards tp_read_backwards(struct tp_flow *flow,
				    struct tp_elf_code *code,
				    const struct tp_rule_query *query,
				    bool only_leaf, struct tp_rule_set *set)
{
	uint32_t at = query->offset;
	struct tickprof_rule rule;
	struct search search;
	struct tp_insn call;

	if (code->isa->has_delay_slots || tp_isa_has_back_chain(code->isa))
		return TP_BACKWARDS_FAILED;
	search.code = code;
	search.marks = tp_flow_marks(flow);
	if (!query->exact)
		at = tp_elf_code_call_before(code, at, &call);
	if (!find_places(&search, at))
		return TP_BACKWARDS_FAILED;
	if (id_at(&search, at) == DISPUTED)
		return TP_BACKWARDS_DISPUTED;
	search.steps_left = MAX_INSTRUCTIONS;
	if (rule_at(&search, at, &rule) <= set->key ||
	    rule.kind == TICKPROF_RULE_NONE || (only_leaf && !is_leaf(&rule)))
		return TP_BACKWARDS_FAILED;

	set->count = 0;
	set->source = TP_RULES_BACKWARDS;
	search.steps_left = 4 * MAX_INSTRUCTIONS;
	for (at = search.marks->start; at < search.marks->end; at += 2)
		tp_rule_set_add(set, at, rule_at(&search, at, &rule), &rule);
	return tp_rule_set_answer(set) ? TP_BACKWARDS_DONE :
					 TP_BACKWARDS_FAILED;
}
