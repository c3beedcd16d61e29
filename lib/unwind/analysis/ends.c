// SPDX-License-Identifier: GPL-2.0-or-later
/* The two places where a stack ends: the entry point and a thread's start. */
#include "lib/unwind/analysis/private.h"

#define MAX_ENTRY_SIZE 256U
#define MAX_CLONE_DISTANCE 256U
#define MAX_STEPS_TO_EXIT 8

static const struct tickprof_rule outermost = {
	.kind = TICKPROF_RULE_OUTERMOST,
};

/* The entry code reaches to its last call, as it never returns. */
static uint32_t end_of_entry(struct tp_elf_code *code)
{
	unsigned int link = code->isa->regs[TICKPROF_REG_LINK];
	uint32_t end = code->entry;
	struct tp_insn insn;

	for (uint32_t at = end; at - code->entry < MAX_ENTRY_SIZE;
	     at += insn.size) {
		tp_elf_code_decode(code, at, &insn);
		if (tp_insn_stores(&insn, link))
			break;
		if (insn.control == TP_CONTROL_CALL)
			end = at + tp_insn_return_distance(&insn);
		else if (insn.control > TP_CONTROL_CALL &&
			 insn.condition == TP_ALWAYS)
			break;
	}
	return end;
}

static bool sets_number(struct tp_elf_code *code, const struct tp_insn *insn,
			uint32_t *number)
{
	*number = (uint32_t)insn->value;
	return insn->dst == code->isa->syscall_reg &&
	       (insn->op == TP_OP_CONST ||
		(insn->op == TP_OP_LITERAL &&
		 tp_elf_code_data(code, insn->target, 4, number)));
}

static bool exits_next(struct tp_elf_code *code, uint32_t at)
{
	bool chosen = false;
	struct tp_insn insn;
	uint32_t number;

	for (int i = 0; i < MAX_STEPS_TO_EXIT; i++, at += insn.size) {
		tp_elf_code_decode(code, at, &insn);
		if (insn.control != TP_CONTROL_NEXT)
			return chosen && insn.control == TP_CONTROL_SYSCALL;
		if (sets_number(code, &insn, &number))
			chosen = number == code->isa->nr_exit;
	}
	return false;
}

static bool follows_clone(struct tp_elf_code *code, uint32_t at)
{
	const struct tp_isa *isa = code->isa;
	struct tp_insn insn;
	uint32_t number;

	for (uint32_t back = isa->unit; back <= MAX_CLONE_DISTANCE;
	     back += isa->unit) {
		tp_elf_code_decode(code, at - back, &insn);
		if (sets_number(code, &insn, &number) &&
		    (number == isa->nr_clone || number == isa->nr_clone3))
			return true;
	}
	return false;
}

struct file_reader {
	struct tp_code_reader reader; /* first, so that fetch() can cast */
	struct tp_elf *elf;
	uint8_t bytes[8];
};

static const uint8_t *fetch(struct tp_code_reader *reader, tp_word at,
			    unsigned int size)
{
	struct file_reader *file = (struct file_reader *)reader;

	if (size > sizeof(file->bytes) ||
	    tp_elf_read(file->elf, at, file->bytes, size))
		return NULL;
	return file->bytes;
}

static bool matches_outermost(struct tp_elf_code *code, uint32_t at)
{
	const struct tp_code_patterns *patterns = code->arch->patterns;
	struct file_reader file = { .reader.fetch = fetch, .elf = code->elf };

	return patterns &&
	       patterns->is_outermost(&file.reader, at, code->entry);
}

bool tp_find_end(struct tp_elf_code *code, uint32_t at, bool exact,
		 struct tp_rule_set *set)
{
	uint32_t start = set->key, end = start + 1;

	if (!code->isa) {
		if (exact || !matches_outermost(code, at))
			return false;
	} else if (code->entry && start - code->entry < MAX_ENTRY_SIZE &&
		   start < end_of_entry(code)) {
		start = code->entry;
		end = end_of_entry(code);
	} else if (exact || !exits_next(code, at) || !follows_clone(code, at)) {
		return false;
	}
	set->source = TP_RULES_END;
	tp_rule_set_only(set, start, end, &outermost);
	return true;
}
