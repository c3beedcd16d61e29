/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Machine code, as the analysis sees it. A decoder for each instruction set
 * reduces an instruction to what can bear on a stack frame. Every position is
 * a file offset.
 */
#ifndef TP_UNWIND_CODE_H
#define TP_UNWIND_CODE_H

#include "kernel/uapi/tickprof_rule.h"
#include "lib/elf/elf.h"

#define TP_NO_REG 0xff

enum tp_op {
	TP_OP_NONE,
	TP_OP_ADD, /* dst = base + value */
	TP_OP_ADD_REG, /* dst = base + index */
	TP_OP_SUB_REG,
	TP_OP_CONST, /* dst = value */
	TP_OP_SET_HIGH, /* the upper half of dst = value */
	TP_OP_ADDRESS, /* dst = the position target */
	TP_OP_LITERAL, /* dst = the word at target */
	TP_OP_LOAD, /* first, second and list, upwards from base + value */
	TP_OP_STORE,
	TP_OP_COMPARE, /* a register with value */
};

enum tp_control {
	TP_CONTROL_NEXT,
	TP_CONTROL_SYSCALL,
	TP_CONTROL_CALL, /* to target; if that is 0, through via */
	TP_CONTROL_JUMP, /* to target */
	TP_CONTROL_RETURN, /* through via, plus jump_offset */
	TP_CONTROL_TAIL, /* the same, in the manner of a PLT stub */
	TP_CONTROL_INDIRECT, /* the same, to who knows where */
	TP_CONTROL_TABLE, /* through the table at target */
	TP_CONTROL_TRAP,
	TP_CONTROL_INVALID,
};

enum tp_table_kind {
	TP_TABLE_BYTES, /* halved distances from the table */
	TP_TABLE_HALVES,
	TP_TABLE_WORDS, /* addresses, or distances from the table */
	TP_TABLE_JUMPS, /* one instruction each */
};

/* Conditions are numbered as on Arm. */
#define TP_ALWAYS 14
#define TP_SOMETIMES 15

struct tp_insn {
	uint32_t clobbers; /* a bit for each register that is otherwise set */
	uint32_t list;
	uint32_t target;
	int32_t value;
	int32_t writeback; /* added to base by a load or a store */
	int16_t jump_offset;
	uint8_t size;
	uint8_t op;
	uint8_t control;
	uint8_t condition;
	uint8_t dst, base, index, first, second, via;
	uint8_t literal_size; /* of the data that it reads at target */
	uint8_t table;
	uint8_t if_then; /* the operand of Thumb's IT */
	bool delayed; /* has a delay slot */
	bool annuls; /* and skips it if not taken */
	bool padding;
};

struct tp_code;

struct tp_isa {
	/* Fills in *insn, which comes cleared, from the bytes at a position. */
	void (*decode)(const struct tp_code *code, uint32_t at, uint32_t bits,
		       struct tp_insn *insn);
	/* A quick filter: false if the instruction cannot lower sp. */
	bool (*may_lower_sp)(uint32_t bits);
	uint8_t regs[TICKPROF_NR_REGS]; /* by enum tickprof_reg */
	uint8_t unit; /* the size of the shortest instruction */
	uint8_t syscall_reg;
	uint16_t nr_exit, nr_clone, nr_clone3;
	/* How far below the CFA compilers save the return address. */
	uint16_t max_return_depth;
	bool has_delay_slots;
	bool spills_link; /* compilers use the link register for data too */
};

extern const struct tp_isa tp_isa_arm, tp_isa_thumb, tp_isa_arm64, tp_isa_mips,
	tp_isa_riscv;

/* One executable segment. Nothing else may read the file while it is in use. */
struct tp_code {
	struct tp_elf *elf;
	const struct tp_isa *isa; /* NULL if there is no decoder */
	uint32_t start, end;
	uint32_t bias; /* address - position */
	uint32_t entry; /* the program's entry point, or 0 */
	uint8_t word_size;
	bool big_endian; /* of instructions */
	const uint8_t *window;
	uint32_t window_start, window_size;
};

/* Finds the segment that holds a position. Fails with -ERANGE. */
int tp_code_init(struct tp_code *code, struct tp_elf *elf, uint32_t at,
		 bool thumb);

/*
 * Up to four bytes of code. Where the unit is a halfword, the first is in the
 * low half.
 */
bool tp_code_fetch(struct tp_code *code, uint32_t at, uint32_t *bits);
/* What cannot be read is TP_CONTROL_INVALID. */
void tp_code_decode(struct tp_code *code, uint32_t at, struct tp_insn *insn);
/* Reads data of 1, 2 or 4 bytes that lies among the code. */
bool tp_code_data(struct tp_code *code, uint32_t at, unsigned int size,
		  uint32_t *value);

/* For 32-bit Arm: whether the code here looks more like Thumb than ARM. */
bool tp_code_looks_like_thumb(struct tp_elf *elf, uint32_t at);

/* Every register that an instruction may change. */
uint32_t tp_insn_writes(const struct tp_insn *insn);
bool tp_insn_stores(const struct tp_insn *insn, unsigned int reg);
bool tp_insn_lowers_sp(const struct tp_insn *insn, const struct tp_isa *isa);

#endif
