/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Rules from machine code alone. The code must have a decoder. */
#ifndef TP_UNWIND_ANALYSIS_H
#define TP_UNWIND_ANALYSIS_H

#include "lib/base/bytes.h"
#include "lib/unwind/tables/rule_set.h"

/* code.c: machine code in a file. Every position, and every target, is a file offset. */

/* One executable segment. Nothing else may read the file while it is in use. */
struct tp_elf_code {
	struct tp_elf *elf;
	const struct tp_arch *arch;
	const struct tp_isa *isa; /* NULL if there is no decoder */
	uint32_t start, end;
	uint32_t bias; /* address - position */
	uint32_t entry; /* the program's entry point, or 0 */
	bool big_endian; /* of instructions */
	/* Four bytes can be read at each of piece_size positions. */
	const uint8_t *piece;
	uint32_t piece_start, piece_size;
	/* The last shared prologue that was met, or 0. See millicode.c. */
	uint32_t millicode;
	bool in_millicode;
	/* tp_insn_blank. To copy that itself, gcc for Arm calls memset(). */
	struct tp_insn blank;
};

/* Finds the segment that holds a position. Fails with -ERANGE. */
int tp_elf_code_init(struct tp_elf_code *code, struct tp_elf *elf, uint32_t at,
		     bool thumb);

/* Four bytes of code. Where the unit is a halfword, the first is the lower. */
static inline uint32_t tp_elf_code_bits(const struct tp_elf_code *code,
					const uint8_t *bytes)
{
	uint32_t bits = tp_load32(bytes, code->big_endian);

	return code->big_endian && code->isa->unit == 2 ?
		       bits << 16 | bits >> 16 :
		       bits;
}

/* The same from a position. It moves the piece there, if it can. */
bool tp_elf_code_fetch(struct tp_elf_code *code, uint32_t at, uint32_t *bits);
/* What cannot be read is TP_CONTROL_INVALID. */
void tp_elf_code_decode(struct tp_elf_code *code, uint32_t at,
			struct tp_insn *insn);
/* For a caller that has run the decoder itself. It may move the piece. */
void tp_elf_code_finish(struct tp_elf_code *code, uint32_t at,
			struct tp_insn *insn);
/* Decodes the instruction that returns here, and gives where it starts. */
uint32_t tp_elf_code_call_before(struct tp_elf_code *code, uint32_t at,
				 struct tp_insn *insn);
/* Reads data of 1, 2 or 4 bytes that lies among the code. */
bool tp_elf_code_data(struct tp_elf_code *code, uint32_t at, unsigned int size,
		      uint32_t *value);

/* Whether the code here looks more like Thumb than ARM, or MIPS16 than MIPS32. */
bool tp_elf_code_looks_like_thumb(struct tp_elf *elf, uint32_t at);

/* millicode.c: prologues and epilogues that functions share. */

/* Turns a call of one, or a jump to one, into an instruction of like effect. */
void tp_fold_millicode(struct tp_elf_code *code, uint32_t at,
		       struct tp_insn *insn);
/* Whether the set's key is a pc in a shared prologue. If so, sets the rule. */
bool tp_find_millicode(struct tp_elf_code *code, struct tp_rule_set *set);

/* The analysis's working memory: at most 320 KiB, mostly never touched. */
struct tp_flow;

struct tp_flow *tp_flow_new(void); /* NULL: out of memory */
void tp_flow_free(struct tp_flow *flow);

/* Fills in the set's ranges and source. False if its key has no rule. */
bool tp_analyse(struct tp_flow *flow, struct tp_elf_code *code,
		const struct tp_rule_query *query, struct tp_rule_set *set);

enum tp_backwards {
	TP_BACKWARDS_FAILED,
	TP_BACKWARDS_DISPUTED, /* the frame depends on the path, so it has no rule */
	TP_BACKWARDS_DONE,
};

/*
 * Its last resort, for assembly. Leaves the set alone unless the key has a rule.
 * With @only_leaf, that must have the return address in a register.
 */
enum tp_backwards tp_read_backwards(struct tp_flow *flow,
				    struct tp_elf_code *code,
				    const struct tp_rule_query *query,
				    bool only_leaf, struct tp_rule_set *set);

/*
 * Widens the range of a pc that has no rule, over the code that must have the
 * same frame: all that runs straight on, and leaves sp alone.
 */
void tp_widen_failure(struct tp_elf_code *code,
		      struct tickprof_rule_range *range);

/*
 * Whether this is in the program's entry code, or is where a new thread's
 * function returns to. If so, sets the rule. Needs no decoder.
 */
bool tp_find_end(struct tp_elf_code *code, uint32_t at, bool exact,
		 struct tp_rule_set *set);

#endif
