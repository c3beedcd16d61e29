/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the decoders share. */
#ifndef TP_ARCH_DECODE_H
#define TP_ARCH_DECODE_H

#include "portable/arch/arch.h"

/* Bits high down to low, as the architecture manuals number them. */
static inline uint32_t field(uint32_t bits, unsigned int high, unsigned int low)
{
	return bits >> low & ((2U << (high - low)) - 1);
}

static inline uint32_t bit(uint32_t bits, unsigned int number)
{
	return bits >> number & 1;
}

static inline int32_t sign_extend(uint32_t value, unsigned int width)
{
	uint32_t sign = 1U << (width - 1);

	return (int32_t)((value ^ sign) - sign);
}

static inline int32_t with_sign(uint32_t magnitude, bool positive)
{
	return (int32_t)(positive ? magnitude : 0 - magnitude);
}

static inline void clobber(struct tp_insn *insn, uint32_t reg)
{
	insn->clobbers |= tp_reg_bit(reg);
}

static inline void set_op(struct tp_insn *insn, enum tp_op op, uint32_t dst,
			  uint32_t base, int32_t value)
{
	insn->op = (uint8_t)op;
	insn->dst = (uint8_t)dst;
	insn->base = (uint8_t)base;
	insn->value = value;
}

/* Where register 0 always reads as zero, as on MIPS and RISC-V. */
static inline void set_sum(struct tp_insn *insn, uint32_t dst, uint32_t base,
			   int32_t value)
{
	set_op(insn, base ? TP_OP_ADD : TP_OP_CONST, dst, base, value);
}

static inline void set_reg_op(struct tp_insn *insn, enum tp_op op, uint32_t dst,
			      uint32_t base, uint32_t index)
{
	set_op(insn, op, dst, base, 0);
	insn->index = (uint8_t)index;
}

static inline void set_address(struct tp_insn *insn, uint32_t dst,
			       uint32_t target)
{
	set_op(insn, TP_OP_ADDRESS, dst, 0, 0);
	insn->target = target;
}

static inline void set_compare(struct tp_insn *insn, uint32_t value)
{
	set_op(insn, TP_OP_COMPARE, TP_NO_REG, 0, (int32_t)value);
}

/* A load or a store of whole registers. */
static inline void set_transfer(struct tp_insn *insn, bool load, uint32_t reg,
				uint32_t base, int32_t offset)
{
	set_op(insn, load ? TP_OP_LOAD : TP_OP_STORE, TP_NO_REG, base, offset);
	insn->first = (uint8_t)reg;
}

static inline void set_direct(struct tp_insn *insn, enum tp_control control,
			      uint32_t from, int32_t distance)
{
	insn->control = (uint8_t)control;
	insn->target = from + (uint32_t)distance;
}

static inline void set_branch(struct tp_insn *insn, uint32_t from,
			      int32_t distance)
{
	set_direct(insn, TP_CONTROL_JUMP, from, distance);
	insn->condition = TP_SOMETIMES;
}

static inline void set_indirect(struct tp_insn *insn, enum tp_control control,
				uint32_t via)
{
	insn->control = (uint8_t)control;
	insn->via = (uint8_t)via;
}

#endif
