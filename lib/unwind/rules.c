// SPDX-License-Identifier: GPL-2.0-or-later
/* Asks each source of rules in turn, the exact and the cheap first. */
#include "lib/unwind/rules.h"

#include "lib/base/macros.h"
#include "lib/unwind/go.h"
#include "lib/unwind/prepared.h"
#include "lib/unwind/tables/tables.h"
#include "portable/step/step.h"

#define MAX_PROLOGUE_DISTANCE 32768U
#define MAX_LEAF_SIZE 4096U

struct rows {
	struct tp_rule_set *set;
	const struct tp_elf_segment *load;
};

static void add_row(uint64_t start, uint64_t end,
		    const struct tickprof_rule *rule, void *context)
{
	const struct rows *rows = context;
	const struct tp_elf_segment *load = rows->load;

	if (start >= load->address && end - load->address <= load->file_size)
		tp_rule_set_add(
			rows->set,
			(uint32_t)(start - load->address + load->offset),
			(uint32_t)(end - load->address + load->offset), rule);
}

/* Drops the rules that the driver would refuse. False if the key has none left. */
static bool keep_valid(struct tp_rule_set *set, enum tp_rule_source source)
{
	size_t kept = 0;

	for (size_t i = 0; i < set->count; i++)
		if (tp_step_rule_is_valid(&set->ranges[i].rule))
			set->ranges[kept++] = set->ranges[i];
	set->count = kept;
	set->source = source;
	if (tp_rule_set_answer(set))
		return true;
	set->count = 0;
	set->source = TP_RULES_NONE;
	return false;
}

/* Some hand-written tables claim that the link register survives a call. */
static bool is_possible(const struct tp_rule_query *query,
			const struct tickprof_rule *rule)
{
	return query->exact || rule->kind != TICKPROF_RULE_CFA ||
	       rule->return_slot != TICKPROF_SLOT_LIVE;
}

static bool keep_possible(const struct tp_rule_query *query,
			  struct tp_rule_set *set, enum tp_rule_source source)
{
	const struct tickprof_rule_range *answer = tp_rule_set_answer(set);

	if (answer && !is_possible(query, &answer->rule))
		set->count = 0;
	return keep_valid(set, source);
}

static bool from_prepared(const struct tp_rule_query *query, uint32_t bias,
			  struct tp_rule_set *set)
{
	if (query->ignore_tables || query->prepared_fd < 0)
		return false;
	tp_prepared_find(query->prepared_fd, bias, set);
	return keep_possible(query, set, TP_RULES_PREPARED);
}

/* Whether code that a table gives no frame makes a call, or builds a frame. */
static bool is_false_leaf(struct tp_elf_code *code,
			  const struct tickprof_rule_range *range)
{
	uint32_t size = TP_MIN(range->end - range->start, MAX_LEAF_SIZE), bits;
	const struct tp_isa *isa = code->isa;
	struct tp_insn insn;

	for (uint32_t at = range->start;
	     at - range->start < size && tp_elf_code_fetch(code, at, &bits);
	     at += isa->unit) {
		if (isa->size_if_plain(bits))
			continue;
		tp_elf_code_decode(code, at, &insn);
		if (insn.control == TP_CONTROL_CALL ||
		    (tp_insn_lowers_sp(&insn, isa) &&
		     at + insn.size < range->end))
			return true;
	}
	return false;
}

/*
 * Clang's tables may be right only at calls. They may describe a prologue at its
 * end, and omit epilogues and the saving of the link around outlined code.
 */
static bool is_exact_everywhere(struct tp_elf_code *code,
				const struct tp_rule_set *set)
{
	const struct tickprof_rule_range *range = set->ranges;
	struct tp_insn last;

	code->piece_size = 0;
	for (; range < set->ranges + set->count; range++)
		if (range->rule.return_slot == TICKPROF_SLOT_LIVE &&
		    is_false_leaf(code, range))
			return false;
	if (!set->count || (--range)->rule.return_slot == TICKPROF_SLOT_LIVE)
		return true;
	tp_elf_code_decode(code, range->end - code->isa->unit, &last);
	return last.control != TP_CONTROL_RETURN;
}

static void keep_only_call(const struct tp_rule_query *query,
			   struct tp_rule_set *set)
{
	const struct tickprof_rule_range *answer = tp_rule_set_answer(set);

	set->count = 0;
	if (answer && !query->exact) {
		struct tickprof_rule rule = answer->rule;

		tp_rule_set_only(set, set->key, set->key + 1, &rule);
	}
}

static bool from_cfi(const struct tp_rule_query *query,
		     struct tp_elf_code *code,
		     bool (*find)(struct tp_elf *, uint64_t, struct tp_fde *),
		     struct tp_rule_set *set)
{
	struct rows rows = { set, tp_elf_load_at_offset(query->elf, set->key) };
	uint64_t address = set->key - rows.load->offset + rows.load->address;
	struct tp_fde fde;

	if (query->ignore_tables || !find(query->elf, address, &fde))
		return false;
	tp_cfi_run(&fde, add_row, &rows);
	if (code->isa && code->isa->tables_may_be_inexact &&
	    !is_exact_everywhere(code, set))
		keep_only_call(query, set);
	return keep_possible(query, set, TP_RULES_CFI);
}

static bool agree(const struct tickprof_rule *a, const struct tickprof_rule *b)
{
	return a->return_slot == b->return_slot &&
	       (a->cfa_reg != b->cfa_reg || a->cfa_offset == b->cfa_offset);
}

/*
 * .ARM.exidx is exact at calls and nowhere else, so its rules are kept to one
 * address. The analysis's rules cover more, so keep those where the two agree.
 */
static void consult_exidx(const struct tp_rule_query *query, uint32_t bias,
			  struct tp_rule_set *set)
{
	const struct tickprof_rule_range *answer = tp_rule_set_answer(set);
	struct tickprof_rule rule;

	if (query->ignore_tables || (answer && query->exact) ||
	    !tp_exidx_find(query->elf, set->key + bias, &rule) ||
	    !is_possible(query, &rule) ||
	    (answer && agree(&answer->rule, &rule)))
		return;
	tp_rule_set_only(set, set->key, set->key + 1, &rule);
	keep_valid(set, TP_RULES_EXIDX);
}

static bool from_code(struct tp_flow *flow, const struct tp_rule_query *query,
		      struct tp_elf_code *code, struct tp_rule_set *set)
{
	code->piece_size = 0; /* reading the tables moved the file's cache */
	if (!code->isa)
		return tp_find_end(code, query->offset, query->exact, set);
	if (!tp_analyse(flow, code, query, set))
		set->count = 0;
	keep_valid(set, set->source);
	if (set->source != TP_RULES_QUICK)
		consult_exidx(query, code->bias, set);
	return set->count > 0;
}

static void fail(struct tp_rule_set *set)
{
	set->count = 1;
	set->ranges[0] = (struct tickprof_rule_range){
		.start = set->key,
		.end = set->key + 1,
		.rule.kind = TICKPROF_RULE_NONE,
	};
}

/* Go's table has the last word on its code: nothing else knows its switches. */
static bool from_go(struct tp_flow *flow, const struct tp_rule_query *query,
		    struct tp_elf_code *code, struct tp_rule_set *set)
{
	enum tp_go_answer answer = query->ignore_tables ?
					   TP_GO_NOT_GO :
					   tp_go_find_rules(code, set);

	code->piece_size = 0;
	if (answer == TP_GO_NOT_GO)
		return false;
	if (answer == TP_GO_READ_CODE && code->isa)
		tp_read_backwards(flow, code, query, false, set);
	if (!keep_valid(set, TP_RULES_GO))
		fail(set);
	return true;
}

const struct tickprof_rule_range *
tp_rule_set_find(struct tp_flow *flow, const struct tp_rule_query *query,
		 struct tp_rule_set *set)
{
	/* Searching tables with no index pays where nearly all code has tables. */
	bool search_first = tp_arch_of_file(query->elf)->usually_has_tables;
	struct tp_elf_code code;

	set->key = query->offset - !query->exact;
	set->source = TP_RULES_NONE;
	set->count = 0;
	if (tp_elf_code_init(&code, query->elf, set->key, query->thumb)) {
		fail(set);
		return NULL;
	}
	if (from_go(flow, query, &code, set))
		return tp_rule_set_answer(set);
	/* Tables often fail to mark a stack's outermost frame, so ask the code. */
	if ((code.isa &&
	     tp_find_end(&code, query->offset, query->exact, set)) ||
	    (TP_BUILDS_MILLICODE && query->exact &&
	     tp_find_millicode(&code, set)) ||
	    from_prepared(query, code.bias, set) ||
	    from_cfi(query, &code, tp_cfi_look_up, set) ||
	    (search_first && from_cfi(query, &code, tp_cfi_search, set)) ||
	    from_code(flow, query, &code, set) ||
	    (!search_first && from_cfi(query, &code, tp_cfi_search, set)))
		return tp_rule_set_answer(set);
	fail(set);
	code.piece_size = 0;
	/* Where there is a back chain, a guess at each address still serves. */
	if (code.isa && query->exact && !tp_isa_has_back_chain(code.isa))
		tp_widen_failure(&code, set->ranges);
	return NULL;
}

bool tp_rules_may_trust_fp(const struct tp_rule_query *query)
{
	struct tp_elf_code code;
	uint64_t bytes = 0;
	uint32_t byte;

	if (tp_elf_code_init(&code, query->elf, query->offset, query->thumb))
		return false;
	if (!code.arch->patterns)
		return !code.isa;
	for (uint32_t back = 0;
	     back < MAX_PROLOGUE_DISTANCE &&
	     tp_elf_code_data(&code, query->offset - back, 1, &byte);
	     back++) {
		bytes = bytes << 8 | byte;
		if (code.arch->patterns->is_prologue(bytes))
			return true;
	}
	return false;
}
