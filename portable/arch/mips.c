// SPDX-License-Identifier: GPL-2.0-or-later
/* MIPS32 up to release 5, with the o32 ABI. */
#include "lib/unwind/decode.h"

enum {
	ZERO = 0,
	V0 = 2,
	T9 = 25,
	SP = 29,
	S8 = 30,
	RA = 31
};

static void set_sum(struct tp_insn *insn, uint32_t dst, uint32_t base,
		    int32_t value)
{
	set_op(insn, base == ZERO ? TP_OP_CONST : TP_OP_ADD, dst, base, value);
}

static void jump_register(uint32_t via, struct tp_insn *insn)
{
	if (via == RA)
		set_indirect(insn, TP_CONTROL_RETURN, via);
	else if (via == T9)
		set_indirect(insn, TP_CONTROL_TAIL, via);
	else
		set_indirect(insn, TP_CONTROL_INDIRECT, via);
}

static void special(uint32_t bits, struct tp_insn *insn)
{
	uint32_t rs = field(bits, 25, 21), rt = field(bits, 20, 16);
	uint32_t rd = field(bits, 15, 11), op = field(bits, 5, 0);
	bool adds = op == 0x21 || op == 0x25; /* addu, or */

	if (op == 0x08 || (op == 0x09 && rd == ZERO))
		jump_register(rs, insn);
	else if (op == 0x09)
		set_indirect(insn, TP_CONTROL_CALL, rs);
	else if (op == 0x0c)
		insn->control = TP_CONTROL_SYSCALL;
	else if (op == 0x0d || (op == 0x34 && rs == rt)) /* break, teq */
		insn->control = TP_CONTROL_TRAP;
	else if (adds && (rs == ZERO || rt == ZERO))
		set_sum(insn, rd, rs | rt, 0);
	else if (op == 0x21 || op == 0x23)
		set_reg_op(insn, op == 0x21 ? TP_OP_ADD_REG : TP_OP_SUB_REG, rd,
			   rs, rt);
	else if (op < 0x30)
		clobber(insn, rd);
	if (op == 0x0c)
		clobber(insn, V0);
}

static void regimm(uint32_t bits, uint32_t next, int32_t distance,
		   struct tp_insn *insn)
{
	uint32_t op = field(bits, 20, 16);
	bool always = field(bits, 25, 21) == ZERO && bit(op, 0);

	if (op < 4 || op == 0x1c) { /* bltz, bgez, bposge32 */
		set_branch(insn, next, distance);
		insn->annuls = bit(op, 1);
		if (always)
			insn->condition = TP_ALWAYS;
	} else if (op >= 0x10 && op < 0x14) {
		/* A link to the very next instruction only reads the pc. */
		if (distance == 4 || (!always && field(bits, 25, 21) == ZERO))
			clobber(insn, RA);
		else
			set_direct(insn, TP_CONTROL_CALL, next, distance);
	}
}

static void coprocessor(uint32_t bits, uint32_t next, int32_t distance,
			struct tp_insn *insn)
{
	uint32_t op = field(bits, 25, 21);

	if (op < 4) {
		clobber(insn, field(bits, 20, 16));
	} else if (op == 8) {
		set_branch(insn, next, distance);
		insn->annuls = bit(bits, 17);
	}
}

static void special3(uint32_t bits, struct tp_insn *insn)
{
	uint32_t op = field(bits, 5, 0);
	bool to_rt = op < 8 || op == 0x3b; /* ext, ins, rdhwr */

	clobber(insn, to_rt ? field(bits, 20, 16) : field(bits, 15, 11));
}

static void with_immediate(uint32_t bits, struct tp_insn *insn)
{
	uint32_t rs = field(bits, 25, 21), rt = field(bits, 20, 16);
	uint32_t op = field(bits, 31, 26), half = field(bits, 15, 0);

	if (op == 0x08 || op == 0x09)
		set_sum(insn, rt, rs, sign_extend(half, 16));
	else if (op == 0x0d && rs != SP && rs != S8) /* ori, after lui */
		set_sum(insn, rt, rs, (int32_t)half);
	else if (op == 0x0f)
		set_sum(insn, rt, ZERO, (int32_t)(half << 16));
	else if (op == 0x23 || op == 0x2b)
		set_transfer(insn, op == 0x23, rt, rs, sign_extend(half, 16));
	else if (op < 0x28 || op == 0x30 || op == 0x38)
		clobber(insn, rt);
}

static void decode(const struct tp_code *code, uint32_t at, uint32_t bits,
		   struct tp_insn *insn)
{
	int32_t distance = 4 * sign_extend(field(bits, 15, 0), 16);
	uint32_t op = field(bits, 31, 26), next = at + 4;

	insn->padding = !bits;
	if (op == 0x00) {
		special(bits, insn);
	} else if (op == 0x01) {
		regimm(bits, next, distance, insn);
	} else if (op <= 0x03 || op == 0x1d) {
		uint32_t region = (next + code->bias) & 0xf0000000;

		insn->control = op == 0x02 ? TP_CONTROL_JUMP : TP_CONTROL_CALL;
		insn->target = (region | field(bits, 25, 0) << 2) - code->bias;
	} else if ((op & ~0x13U) == 0x04) {
		set_branch(insn, next, distance);
		insn->annuls = bit(op, 4);
		if (op == 0x04 && field(bits, 25, 21) == field(bits, 20, 16))
			insn->condition = TP_ALWAYS;
	} else if (op >= 0x10 && op <= 0x12) {
		coprocessor(bits, next, distance, insn);
	} else if (op == 0x1c) {
		clobber(insn, field(bits, 15, 11));
	} else if (op == 0x1f) {
		special3(bits, insn);
	} else if (op >= 0x18 && op <= 0x1b) {
		insn->control = TP_CONTROL_INVALID;
	} else if (op != 0x13 && op != 0x1e) {
		with_immediate(bits, insn);
	}
	insn->delayed = insn->control >= TP_CONTROL_CALL &&
			insn->control <= TP_CONTROL_INDIRECT;
}

static bool may_lower_sp(uint32_t bits)
{
	return (bits & 0xfbff8000) == 0x23bd8000;
}

const struct tp_isa tp_isa_mips = {
	.decode = decode,
	.may_lower_sp = may_lower_sp,
	.regs = { SP, S8, TP_NO_REG, RA },
	.unit = 4,
	.syscall_reg = V0,
	.nr_exit = 4001,
	.nr_clone = 4120,
	.nr_clone3 = 4435,
	.max_return_depth = 104,
	.has_delay_slots = true,
};
