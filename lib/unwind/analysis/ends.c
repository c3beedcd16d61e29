// SPDX-License-Identifier: GPL-2.0-or-later
/* The two places where a stack ends: the entry point and a thread's start. */
#include <string.h>

#include "lib/unwind/analysis.h"

#define MAX_ENTRY_SIZE 256U
#define MAX_X86_ENTRY_SIZE 72U
#define MAX_CLONE_DISTANCE 256U
#define MAX_STEPS_TO_EXIT 8

static const struct tickprof_rule outermost = {
	.kind = TICKPROF_RULE_OUTERMOST,
};

/* Up to its last call, if it makes calls without a way to return. */
static uint32_t end_of_entry(struct tp_code *code)
{
	unsigned int link = code->isa->regs[TICKPROF_REG_LINK];
	uint32_t end = code->entry;
	struct tp_insn insn;

	for (uint32_t at = end; at - code->entry < MAX_ENTRY_SIZE;
	     at += insn.size) {
		tp_code_decode(code, at, &insn);
		if (tp_insn_stores(&insn, link))
			break;
		if (insn.control == TP_CONTROL_CALL)
			end = at + insn.size + (insn.delayed ? 4 : 0);
		else if (insn.control > TP_CONTROL_CALL &&
			 insn.condition == TP_ALWAYS)
			break;
	}
	return end;
}

static bool sets_number(struct tp_code *code, const struct tp_insn *insn,
			uint32_t *number)
{
	*number = (uint32_t)insn->value;
	return insn->dst == code->isa->syscall_reg &&
	       (insn->op == TP_OP_CONST ||
		(insn->op == TP_OP_LITERAL &&
		 tp_code_data(code, insn->target, 4, number)));
}

static bool exits_next(struct tp_code *code, uint32_t at)
{
	bool chosen = false;
	struct tp_insn insn;
	uint32_t number;

	for (int i = 0; i < MAX_STEPS_TO_EXIT; i++, at += insn.size) {
		tp_code_decode(code, at, &insn);
		if (insn.control != TP_CONTROL_NEXT)
			return chosen && insn.control == TP_CONTROL_SYSCALL;
		if (sets_number(code, &insn, &number))
			chosen = number == code->isa->nr_exit;
	}
	return false;
}

static bool follows_clone(struct tp_code *code, uint32_t at)
{
	const struct tp_isa *isa = code->isa;
	struct tp_insn insn;
	uint32_t number;

	for (uint32_t back = isa->unit; back <= MAX_CLONE_DISTANCE;
	     back += isa->unit) {
		tp_code_decode(code, at - back, &insn);
		if (sets_number(code, &insn, &number) &&
		    (number == isa->nr_clone || number == isa->nr_clone3))
			return true;
	}
	return false;
}

static bool starts_with(struct tp_code *code, uint32_t at, const char *bytes)
{
	char found[16];
	size_t size = strlen(bytes);

	return !tp_elf_read(code->elf, at, found, size) &&
	       !memcmp(found, bytes, size);
}

/* Only code without tables comes here, which in practice is musl's or ld.so's. */
static bool is_x86_end(struct tp_code *code, uint32_t at)
{
	static const char *const entries[] = {
		"\x31\xed", /* xor %ebp, %ebp */
		"\x48\x31\xed", "\x48\x89\xe7\xe8", /* mov %rsp, %rdi; call */
	};
	uint32_t entry = code->entry;

	/* mov %eax, %edi; xor %eax, %eax; mov $60, %al; syscall; hlt */
	if (starts_with(code, at, "\x89\xc7\x31\xc0\xb0\x3c\x0f\x05\xf4"))
		return true;
	/* A call that never returns may end just where the entry code starts. */
	if (!entry || at <= entry || at - entry > MAX_X86_ENTRY_SIZE)
		return false;
	if (starts_with(code, entry, "\xf3\x0f\x1e\xfa")) /* endbr64 */
		entry += 4;
	for (size_t i = 0; i < sizeof(entries) / sizeof(*entries); i++)
		if (starts_with(code, entry, entries[i]))
			return true;
	return false;
}

bool tp_find_end(struct tp_code *code, uint32_t at, bool exact,
		 struct tp_rule_set *set)
{
	uint16_t machine = tp_elf_header(code->elf)->machine;
	uint32_t start = set->key, end = start + 1;

	if (!code->isa) {
		if (exact || (machine != EM_X86_64 && machine != EM_386) ||
		    !is_x86_end(code, at))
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
