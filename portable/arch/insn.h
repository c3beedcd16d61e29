/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * An instruction, reduced to what can bear on a stack frame. Each instruction
 * set has one decoder, and all that reads machine code reads its output: the
 * call test and the look ahead in the interrupt, and the daemon's analysis.
 */
#ifndef TP_ARCH_INSN_H
#define TP_ARCH_INSN_H

#ifdef __KERNEL__
#include <linux/types.h>
#else
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#endif

#include "include/uapi/tickprof_rule.h"
#include "portable/arch/list.h"

/* A decoder numbers registers from 0 to 31. */
#define TP_NO_REG 0xff

enum tp_op {
	TP_OP_NONE,
	TP_OP_ADD, /* dst = base + value */
	TP_OP_ADD_REG, /* dst = base + index */
	TP_OP_SUB_REG,
	TP_OP_SHIFT, /* dst = base << value */
	TP_OP_CONST, /* dst = value */
	TP_OP_SET_HIGH, /* the upper half of dst = value */
	TP_OP_ADDRESS, /* dst = target */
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
	TP_CONTROL_INDIRECT, /* the same, for a purpose that is not known */
	TP_CONTROL_TABLE, /* through the table at target */
	/* As CALL, by millicode_link. The routine may build the caller's frame. */
	TP_CONTROL_MILLICODE,
	TP_CONTROL_TRAP,
	TP_CONTROL_INVALID,
};

enum tp_table_kind {
	TP_TABLE_BYTES, /* halved distances from the table */
	TP_TABLE_HALVES,
	TP_TABLE_WORDS, /* addresses, or distances from the table */
	TP_TABLE_JUMPS, /* one instruction each */
	TP_TABLE_SIGNED_BYTES, /* as BYTES, and may lead backwards */
	TP_TABLE_SIGNED_HALVES,
	TP_TABLE_SHORTS, /* signed distances from the table, of two bytes */
};

/* Conditions are numbered as on Arm. */
#define TP_ALWAYS 14
#define TP_SOMETIMES 15

struct tp_insn {
	uint32_t clobbers; /* a bit for each register that is otherwise set */
	uint32_t list;
	uint32_t target; /* an address, modulo 2^32 */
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
	/* If it is no CALL, yet points the link register this far ahead. */
	uint8_t links_ahead;
	uint8_t delayed; /* the size of its delay slot, or 0 */
	bool annuls; /* it skips that slot if not taken */
	bool padding;
	bool changes_isa; /* on Arm: a direct call between ARM and Thumb */
};

/* Gives the bits at a position in `code`, as a decoder takes them; or 0. */
typedef uint32_t tp_fetch_bits(void *code, uint32_t at);

/* For a function or a table that only user space needs, so the driver drops it. */
#ifdef __KERNEL__
#define TP_NOT_IN_DRIVER(name) (0 ? (name) : NULL)
#else
#define TP_NOT_IN_DRIVER(name) (name)
#endif

/* An instruction set, and the habits of compilers in it. */
struct tp_isa {
	/* Call it through tp_isa_decode(), which clears *insn first. */
	void (*decode)(uint32_t bits, uint32_t address, struct tp_insn *insn);
	/* A quick filter: false if the instruction cannot lower sp. */
	bool (*may_lower_sp)(uint32_t bits);
	/*
	 * Optional, and saves the interrupt half of its look ahead. The size of
	 * an instruction that surely goes on to the next, and neither uses sp
	 * nor sets up a frame pointer; or 0, to have it decoded.
	 */
	unsigned int (*size_if_plain)(uint32_t bits);
	/* Beside a compact_isa: true of most words here, and of few there. */
	bool (*is_typical)(uint32_t bits);
	/*
	 * Optional, for a switch that takes several instructions. If the call
	 * or indirect jump at @at ends one, makes it a TP_CONTROL_TABLE.
	 */
	void (*find_table)(tp_fetch_bits *fetch, void *code, uint32_t at,
			   struct tp_insn *insn);
	/* A bit for each register that a prologue may copy sp to first. */
	uint32_t sp_copies;
	/* And for each that TP_CONTROL_INDIRECT uses mostly for tail calls. */
	uint32_t tail_regs;
	uint8_t regs[TICKPROF_NR_REGS]; /* by enum tickprof_reg */
	uint8_t unit; /* the size of the shortest instruction */
	uint8_t syscall_reg;
	uint16_t nr_exit, nr_clone, nr_clone3;
	/* How far below the CFA compilers save the return address. */
	uint16_t max_return_depth;
	bool has_delay_slots;
	bool has_literal_pools;
	bool spills_link; /* compilers use the link register for data too */
	bool tables_may_be_inexact; /* so check them. It needs size_if_plain. */
	bool returns_by_any_reg; /* short code pops its return address there */
	/* As on PowerPC. Ask tp_isa_has_back_chain(), which says what follows. */
	bool has_back_chain;
	uint8_t link_copy;
	/* It holds the CFA at a jump to an epilogue that functions share. */
	uint8_t exit_base;
	uint8_t millicode_link; /* a second link register, or 0 */
};

/* The words at sp: the back chain, and then a callee's return address. */
#define TP_LINKAGE_BYTES 8

/*
 * Whether each frame starts with its caller's sp and a word for its callees'
 * return address, which so lies above the CFA. That address gets there from the
 * link register, and back, by way of the register link_copy.
 */
static inline bool tp_isa_has_back_chain(const struct tp_isa *isa)
{
	return TP_BUILDS_BACK_CHAIN && isa && isa->has_back_chain;
}

/* Saved registers lie below this offset from the CFA. */
static inline int32_t tp_isa_top_of_frame(const struct tp_isa *isa)
{
	return tp_isa_has_back_chain(isa) ? TP_LINKAGE_BYTES : 0;
}

static const struct tp_insn tp_insn_blank = {
	.size = 4,
	.condition = TP_ALWAYS,
	.dst = TP_NO_REG,
	.first = TP_NO_REG,
	.second = TP_NO_REG,
	.via = TP_NO_REG,
};

/* @bits are four bytes of code. Of two halfwords, the first is the lower. */
static inline void tp_isa_decode(const struct tp_isa *isa, uint32_t bits,
				 uint32_t address, struct tp_insn *insn)
{
	*insn = tp_insn_blank;
	isa->decode(bits, address, insn);
}

/* From its start to the return address that it makes, or 0 if it makes none. */
static inline unsigned int tp_insn_return_distance(const struct tp_insn *insn)
{
	if (insn->control != TP_CONTROL_CALL)
		return insn->links_ahead;
	return insn->size + (unsigned int)insn->delayed;
}

static inline uint32_t tp_reg_bit(uint32_t reg)
{
	return reg < 32 ? 1U << reg : 0;
}

/* The kernel has no libgcc, which __builtin_popcount() may call. */
static inline int32_t tp_count_regs(uint32_t list)
{
	int32_t count = 0;

	for (; list; list &= list - 1)
		count++;
	return count;
}

/* The registers that a load or a store moves. */
static inline uint32_t tp_insn_transfers(const struct tp_insn *insn)
{
	return insn->list | tp_reg_bit(insn->first) | tp_reg_bit(insn->second);
}

/* Every register that an instruction may change. */
static inline uint32_t tp_insn_writes(const struct tp_insn *insn)
{
	uint32_t written = insn->clobbers | tp_reg_bit(insn->dst);

	if (insn->op == TP_OP_LOAD)
		written |= tp_insn_transfers(insn);
	if (insn->writeback)
		written |= tp_reg_bit(insn->base);
	return written;
}

static inline bool tp_insn_stores(const struct tp_insn *insn, unsigned int reg)
{
	return insn->op == TP_OP_STORE &&
	       (tp_insn_transfers(insn) & tp_reg_bit(reg));
}

/* Whether it moves the link register to link_copy, as a prologue does. */
static inline bool tp_insn_copies_link(const struct tp_insn *insn,
				       const struct tp_isa *isa)
{
	return tp_isa_has_back_chain(isa) && insn->op == TP_OP_ADD &&
	       insn->dst == isa->link_copy &&
	       insn->base == isa->regs[TICKPROF_REG_LINK];
}

static inline bool tp_insn_lowers_sp(const struct tp_insn *insn,
				     const struct tp_isa *isa)
{
	unsigned int sp = isa->regs[TICKPROF_REG_SP];

	if (insn->base != sp || insn->condition != TP_ALWAYS)
		return false;
	if (insn->op == TP_OP_ADD)
		return insn->dst == sp && insn->value < 0;
	return insn->writeback < 0;
}

#endif
