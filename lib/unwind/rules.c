// SPDX-License-Identifier: GPL-2.0-or-later
/* Asks each source of rules in turn, the exact and the cheap first. */
#include "lib/unwind/rules.h"

#include "lib/base/macros.h"
#include "lib/unwind/analysis.h"
#include "lib/unwind/cfi.h"
#include "lib/unwind/exidx.h"
#include "lib/unwind/prepared.h"
#include "lib/unwind/step.h"

#define MAX_X86_FUNCTION_SIZE 32768U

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

/* Drops what the driver would refuse, and says whether an answer is left. */
static bool settle(struct tp_rule_set *set, enum tp_rule_source source)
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

/* Some assembly claims to have no frame, and makes calls. */
static bool is_possible(const struct tp_rule_query *query,
			const struct tickprof_rule *rule)
{
	return query->exact || rule->kind != TICKPROF_RULE_CFA ||
	       rule->return_slot != TICKPROF_SLOT_LIVE;
}

static bool settle_table(const struct tp_rule_query *query,
			 struct tp_rule_set *set, enum tp_rule_source source)
{
	const struct tickprof_rule_range *answer = tp_rule_set_answer(set);

	if (answer && !is_possible(query, &answer->rule))
		set->count = 0;
	return settle(set, source);
}

static bool from_prepared(const struct tp_rule_query *query, uint32_t bias,
			  struct tp_rule_set *set)
{
	if (query->ignore_tables || query->prepared_fd < 0)
		return false;
	tp_prepared_find(query->prepared_fd, bias, set);
	return settle_table(query, set, TP_RULES_PREPARED);
}

static bool from_cfi(const struct tp_rule_query *query,
		     bool (*find)(struct tp_elf *, uint64_t, struct tp_fde *),
		     struct tp_rule_set *set)
{
	struct rows rows = { set, tp_elf_load_at_offset(query->elf, set->key) };
	uint64_t address = set->key - rows.load->offset + rows.load->address;
	struct tp_fde fde;

	if (query->ignore_tables || !find(query->elf, address, &fde))
		return false;
	tp_cfi_run(&fde, add_row, &rows);
	return settle_table(query, set, TP_RULES_CFI);
}

static bool agree(const struct tickprof_rule *a, const struct tickprof_rule *b)
{
	return a->return_slot == b->return_slot &&
	       (a->cfa_reg != b->cfa_reg || a->cfa_offset == b->cfa_offset);
}

/*
 * .ARM.exidx is exact at calls and nowhere else, so its rules are kept to one
 * address. The analysis's cover more, and stand wherever they agree.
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
	settle(set, TP_RULES_EXIDX);
}

static bool from_code(struct tp_flow *flow, const struct tp_rule_query *query,
		      struct tp_code *code, struct tp_rule_set *set)
{
	code->window_size = 0; /* the tables have been read since */
	if (!code->isa)
		return tp_find_end(code, query->offset, query->exact, set);
	if (!tp_analyse(flow, code, query->offset, query->exact, set))
		set->count = 0;
	settle(set, set->source);
	consult_exidx(query, code->bias, set);
	return set->count > 0;
}

const struct tickprof_rule_range *
tp_rules_find(struct tp_flow *flow, const struct tp_rule_query *query,
	      struct tp_rule_set *set)
{
	/* A search is worth its cost where nearly all code has tables. */
	bool search_first = tp_elf_header(query->elf)->machine == EM_AARCH64;
	struct tp_code code;

	set->key = query->offset - !query->exact;
	set->source = TP_RULES_NONE;
	set->count = 0;
	if (tp_code_init(&code, query->elf, set->key, query->thumb))
		return NULL;
	/* Tables often fail to mark the ends, so the code is asked first. */
	if ((code.isa &&
	     tp_find_end(&code, query->offset, query->exact, set)) ||
	    from_prepared(query, code.bias, set) ||
	    from_cfi(query, tp_cfi_look_up, set) ||
	    (search_first && from_cfi(query, tp_cfi_search, set)) ||
	    from_code(flow, query, &code, set) ||
	    (!search_first && from_cfi(query, tp_cfi_search, set)))
		return tp_rule_set_answer(set);
	return NULL;
}

/* push %rbp, and soon mov %rsp, %rbp; or their 32-bit forms. */
static bool is_x86_prologue(uint64_t bytes)
{
	if ((bytes & 0xff) != 0x55)
		return false;
	while (bytes >>= 8)
		if ((bytes & 0xffff) == 0xe589)
			return true;
	return false;
}

bool tp_rules_may_trust_fp(const struct tp_rule_query *query)
{
	uint16_t machine = tp_elf_header(query->elf)->machine;
	struct tp_code code;
	uint64_t bytes = 0;
	uint32_t byte;

	if (tp_code_init(&code, query->elf, query->offset, query->thumb))
		return false;
	if (machine != EM_X86_64 && machine != EM_386)
		return !code.isa;
	for (uint32_t back = 0;
	     back < MAX_X86_FUNCTION_SIZE &&
	     tp_code_data(&code, query->offset - back, 1, &byte);
	     back++) {
		bytes = bytes << 8 | byte;
		if (is_x86_prologue(bytes))
			return true;
	}
	return false;
}
