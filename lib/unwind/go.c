// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Go's table gives the size of the frame at each instruction. Where calls set a
 * link register, a frame's lowest word is its return address. No register is
 * kept for a caller. A few of the runtime's functions are known by name.
 */
#include "lib/unwind/go.h"

#include <string.h>

#include "lib/base/macros.h"
#include "lib/elf/go_table.h"

#define RUNTIME "runtime."
#define MAX_NAME 32
/*
 * A copy of a system stack cannot wait for its rules, and may lack its goroutine.
 * So teach the runtime in large pieces.
 */
#define RUNTIME_PIECE 8192U
#define MAX_NEIGHBOURS 128
#define MAX_ASSEMBLY_SIZE 4096U

enum role {
	ROLE_NONE,
	ROLE_RUNTIME, /* any other function of the runtime */
	ROLE_FIRST, /* of a goroutine or a system stack; it never returns */
	ROLE_CALLS_ON_SYSTEM_STACK,
	ROLE_CALLS_C,
	ROLE_INJECTED, /* a signal handler forged the call */
	ROLE_WRITES_SP, /* which Go 1.16 does not say in the table */
};

static const struct {
	const char *name;
	enum role role;
} roles[] = {
	{ "goexit", ROLE_FIRST },
	{ "mstart", ROLE_FIRST },
	{ "rt0_go", ROLE_FIRST },
	{ "mcall", ROLE_FIRST },
	{ "morestack", ROLE_FIRST },
	{ "morestack_noctxt", ROLE_FIRST },
	{ "systemstack", ROLE_CALLS_ON_SYSTEM_STACK },
	{ "asmcgocall", ROLE_CALLS_C },
	{ "asyncPreempt", ROLE_INJECTED },
	{ "sigpanic", ROLE_INJECTED },
	{ "cgocallback", ROLE_WRITES_SP },
	{ "clone", ROLE_WRITES_SP },
	{ "gogo", ROLE_WRITES_SP },
	{ "jmpdefer", ROLE_WRITES_SP },
	{ "nanotime1", ROLE_WRITES_SP },
	{ "sigfwd", ROLE_WRITES_SP },
	{ "walltime1", ROLE_WRITES_SP },
};

/* One function of the table. */
struct function {
	const struct tp_go_table *table;
	struct tp_elf_code *code;
	struct tp_go_function entry;
	uint32_t start, end; /* in the file */
	uint32_t frame_sizes;
	enum role role;
};

static enum role role_of(const struct function *function)
{
	char name[MAX_NAME];

	tp_go_function_name(function->table, &function->entry, name,
			    sizeof(name));
	if (strncmp(name, RUNTIME, strlen(RUNTIME)) != 0)
		return ROLE_NONE;
	for (size_t i = 0; i < ARRAY_SIZE(roles); i++)
		if (!strcmp(name + strlen(RUNTIME), roles[i].name))
			return roles[i].role;
	return ROLE_RUNTIME;
}

/* Sets all but the table and the code. False if no Go function is there. */
static bool find_function(struct function *function, uint32_t at)
{
	const struct tp_elf_segment *load =
		tp_elf_load_at_offset(function->code->elf, at);

	if (!load || !tp_go_function_at(function->table,
					at - load->offset + load->address,
					&function->entry))
		return false;
	function->start =
		(uint32_t)function->entry.start - function->code->bias;
	function->end = (uint32_t)function->entry.end - function->code->bias;
	function->frame_sizes = tp_go_field(function->table, &function->entry,
					    TP_GO_FRAME_SIZES);
	function->role = role_of(function);
	return function->frame_sizes && function->start <= at &&
	       at < function->end;
}

static void begin_sizes(struct tp_go_series *sizes,
			const struct function *function)
{
	tp_go_series_init(sizes, function->table, &function->entry,
			  function->frame_sizes);
}

/* The kind is TICKPROF_RULE_NONE if the frame is too large for a slot. */
static struct tickprof_rule rule_for(const struct function *function,
				     int32_t size, enum tickprof_rule_kind kind)
{
	const struct tp_arch *arch = function->code->arch;
	struct tickprof_rule rule = {
		.kind = (uint8_t)kind,
		.cfa_offset = size,
		.return_slot = TICKPROF_SLOT_LIVE,
		.fp_slot = TICKPROF_SLOT_LOST,
		.fp2_slot = TICKPROF_SLOT_LOST,
	};

	if (!arch->isa) {
		rule.cfa_offset = (int32_t)((uint32_t)size + arch->word_size);
		rule.return_slot = (int16_t)-arch->word_size;
	} else if (size) {
		rule.return_slot = tp_rule_slot(-(int64_t)size);
	}
	if (size < 0 || rule.return_slot == TICKPROF_SLOT_LOST)
		rule.kind = TICKPROF_RULE_NONE;
	return rule;
}

/* Decodes at *at, and moves that on. False at the function's end. */
static bool next_insn(const struct function *function, uint32_t *at,
		      struct tp_insn *insn)
{
	if (*at == function->start)
		function->code->piece_size = 0; /* the table moved the cache */
	if (!function->code->isa || *at >= function->end ||
	    *at - function->start > MAX_ASSEMBLY_SIZE)
		return false;
	tp_elf_code_decode(function->code, *at, insn);
	*at += insn->size;
	return true;
}

/* Go's assembler for Arm leaves a push of several registers out of the table. */
static bool pushes_list(const struct function *function)
{
	const struct tp_isa *isa = function->code->isa;
	uint32_t at = function->start;
	struct tp_insn insn;

	if (!isa || !isa->spills_link ||
	    !(function->entry.flags & TP_GO_ASSEMBLY ||
	      (function->table->layout == TP_GO_1_16 && function->role)))
		return false;
	while (next_insn(function, &at, &insn))
		if (insn.list && tp_insn_lowers_sp(&insn, isa))
			return true;
	return false;
}

/* Gives the two bytes that follow a pattern, and where that is; or 0. */
static uint32_t find_pattern(const struct function *function, uint32_t pattern,
			     uint32_t *operand)
{
	uint32_t size = pattern >> 24 ? 4 : 3, bytes;
	struct tp_elf_code *code = function->code;

	code->piece_size = 0;
	for (uint32_t at = function->start;
	     at < function->end && at - function->start < MAX_ASSEMBLY_SIZE &&
	     tp_elf_code_data(code, at, 4, &bytes);
	     at++)
		if (!((bytes ^ pattern) << 8 * (4 - size)) &&
		    tp_elf_code_data(code, at + size, 2, operand))
			return at;
	return 0;
}

/*
 * Where a thread's record has its current goroutine, which changes from release
 * to release; or 0. systemstack() loads that last before it makes any call.
 */
static uint32_t offset_of_current(const struct function *function)
{
	const struct tp_arch *arch = function->code->arch;
	uint32_t at = function->start, offset = 0, thread = TP_NO_REG;
	struct tp_insn insn;

	if (arch->patterns)
		find_pattern(function, arch->patterns->go_compare, &offset);
	while (next_insn(function, &at, &insn) &&
	       insn.control != TP_CONTROL_CALL) {
		if (insn.op == TP_OP_LOAD && insn.base == arch->goroutine_reg)
			thread = insn.first;
		else if (insn.op == TP_OP_LOAD && insn.base == thread)
			offset = (uint32_t)insn.value;
	}
	return offset;
}

/* Where asmcgocall() has saved its goroutine at sp + *offset; or 0. */
static uint32_t find_saved_goroutine(const struct function *function,
				     uint32_t *offset)
{
	const struct tp_arch *arch = function->code->arch;
	uint32_t at = function->start;
	struct tp_insn insn;

	if (arch->patterns) {
		at = find_pattern(function, arch->patterns->go_save, offset);
		*offset &= UINT8_MAX;
		return at;
	}
	while (next_insn(function, &at, &insn)) {
		if (insn.op == TP_OP_STORE && insn.value >= 0 &&
		    insn.base == arch->isa->regs[TICKPROF_REG_SP] &&
		    insn.first != arch->isa->regs[TICKPROF_REG_LINK]) {
			*offset = (uint32_t)insn.value;
			return at;
		}
	}
	return 0;
}

static void add_switch(const struct function *function, struct tp_rule_set *set)
{
	uint8_t reg = function->code->arch->goroutine_reg;
	uint32_t start = function->start, offset = 0;
	struct tp_go_series sizes;
	struct tickprof_rule rule;

	/* Only the prologue's frame is on the goroutine's stack. */
	begin_sizes(&sizes, function);
	while (tp_go_series_step(&sizes) && !sizes.value)
		;
	rule = rule_for(function, sizes.value, TICKPROF_RULE_GOROUTINE);
	if (function->role == ROLE_CALLS_C) {
		start = find_saved_goroutine(function, &offset);
		rule.fp_slot = (int16_t)TICKPROF_PLACE_AT_SP(offset);
	} else {
		offset = offset_of_current(function);
		start = offset && reg ? start : 0;
		rule.fp_slot = (int16_t)TICKPROF_PLACE_IN_REG(reg);
		rule.fp2_slot = (int16_t)offset;
	}
	if (start)
		tp_rule_set_add(set, start, function->end, &rule);
}

static void add_frames(const struct function *function, struct tp_rule_set *set)
{
	uint32_t bias = function->code->bias;
	struct tp_go_series sizes;

	for (begin_sizes(&sizes, function); tp_go_series_step(&sizes);) {
		struct tickprof_rule rule =
			rule_for(function, sizes.value, TICKPROF_RULE_CFA);

		tp_rule_set_add(set, (uint32_t)sizes.start - bias,
				(uint32_t)sizes.end - bias, &rule);
	}
}

/* False for assembly that the table does not describe. */
static bool add_function(const struct function *function,
			 struct tp_rule_set *set)
{
	static const struct tickprof_rule outermost = {
		.kind = TICKPROF_RULE_OUTERMOST
	};
	enum role role = function->role;
	bool switches =
		role == ROLE_CALLS_ON_SYSTEM_STACK || role == ROLE_CALLS_C;
	/* The wrapper that Go may make of such a function has the same name. */
	bool writes_sp = function->entry.flags & TP_GO_WRITES_SP ||
			 (function->table->layout == TP_GO_1_16 &&
			  (switches || role == ROLE_WRITES_SP));

	if (role == ROLE_FIRST)
		tp_rule_set_add(set, function->start, function->end,
				&outermost);
	else if (writes_sp && switches)
		add_switch(function, set);
	else if (role == ROLE_INJECTED)
		return true;
	else if (writes_sp || pushes_list(function))
		return false;
	else
		add_frames(function, set);
	return true;
}

static void add_piece(struct function function, struct tp_rule_set *set)
{
	uint32_t at = set->key - set->key % RUNTIME_PIECE;
	uint32_t end = at + RUNTIME_PIECE;

	if (!find_function(&function, at))
		return;
	set->count = 0;
	for (int i = 0; i < MAX_NEIGHBOURS; i++) {
		add_function(&function, set);
		if (function.end >= end ||
		    !find_function(&function, function.end))
			return;
	}
}

enum tp_go_answer tp_go_find_rules(struct tp_elf_code *code,
				   struct tp_rule_set *set)
{
	struct function function = { .table = tp_go_table(code->elf),
				     .code = code };
	bool is_described;

	if (!function.table || !code->arch->elf_machine ||
	    !find_function(&function, set->key))
		return TP_GO_NOT_GO;
	if (function.role)
		add_piece(function, set);
	if (tp_rule_set_answer(set))
		return TP_GO_FOUND;
	set->count = 0;
	is_described = add_function(&function, set);
	if (tp_rule_set_answer(set))
		return TP_GO_FOUND;
	set->count = 0;
	return is_described ? TP_GO_NO_RULE : TP_GO_READ_CODE;
}

bool tp_go_is_planted_return(struct tp_elf *elf, uint32_t offset)
{
	struct tp_elf_code code;
	struct function function = { .table = tp_go_table(elf), .code = &code };

	return function.table && !tp_elf_code_init(&code, elf, offset, false) &&
	       find_function(&function, offset) &&
	       function.role == ROLE_FIRST &&
	       offset - function.start == function.table->quantum;
}
