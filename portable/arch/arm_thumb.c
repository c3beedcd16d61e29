// SPDX-License-Identifier: GPL-2.0-or-later
/* Thumb and Thumb-2. A wide instruction has its first halfword uppermost. */
#include "portable/arch/arm.h"

enum {
	OP_ORR = 2,
	OP_ORN = 3,
	OP_ADD = 8,
	OP_SUB = 13
};

/* The shared decoder takes lists as ARM spells them. */
#define ARM_PUSH 0xe92d0000U
#define ARM_POP 0xe8bd0000U

/*
 * Thumb-1 has no table branch. gcc calls one of libgcc's __gnu_thumb1_case_*(),
 * which finds the table at its return address, and adds an entry to that. The
 * result is still in the caller, so the decoder lets it pass for the same.
 */
#define CASE_HELPER_ADDS_TO_LR 0x448e /* add lr, r1 */
#define CASE_HELPER_READS_LR 0x08494671 /* mov r1, lr; lsrs r1, #1 */
#define CASE_HELPER_ALIGNS_LR 0x31024671 /* mov r1, lr; adds r1, #2 */

static void narrow_arithmetic(uint32_t bits, struct tp_insn *insn)
{
	uint32_t low = field(bits, 2, 0), source = field(bits, 5, 3);
	uint32_t reg = field(bits, 10, 8), byte = field(bits, 7, 0);
	uint32_t op = field(bits, 13, 11);

	if (op == 4)
		set_op(insn, TP_OP_CONST, reg, 0, (int32_t)byte);
	else if (op == 5)
		set_compare(insn, byte);
	else if (op >= 6)
		set_op(insn, TP_OP_ADD, reg, reg, with_sign(byte, op == 6));
	else if (op == 3 && bit(bits, 10))
		set_op(insn, TP_OP_ADD, low, source,
		       with_sign(field(bits, 8, 6), !bit(bits, 9)));
	else if (!op) /* lsls, which Thumb-1 makes large constants with */
		set_op(insn, field(bits, 10, 6) ? TP_OP_SHIFT : TP_OP_ADD, low,
		       source, (int32_t)field(bits, 10, 6));
	else
		clobber(insn, low);
}

static void narrow_registers(uint32_t bits, struct tp_insn *insn)
{
	uint32_t dst = bit(bits, 7) << 3 | field(bits, 2, 0);
	uint32_t source = field(bits, 6, 3), op = field(bits, 9, 8);

	if (!bit(bits, 10)) {
		op = field(bits, 9, 6);
		if (op != 8 && op != 10 && op != 11) /* tst, cmp, cmn */
			clobber(insn, field(bits, 2, 0));
	} else if (op == 3 && dst > 8) { /* blx, with reserved bits set */
		insn->control = TP_CONTROL_INVALID;
	} else if (op == 3 && bit(bits, 7)) {
		set_indirect(insn, TP_CONTROL_CALL, source);
	} else if (op == 3 && source == ARM_PC) {
		set_indirect(insn, TP_CONTROL_TAIL, TP_NO_REG); /* into ARM */
	} else if (op == 3 || (op == 2 && dst == ARM_PC)) {
		tp_arm_decode_jump(source, insn);
	} else if (op == 2) {
		set_op(insn, TP_OP_ADD, dst, source, 0);
	} else if (op == 0 && dst == ARM_PC) {
		set_indirect(insn, TP_CONTROL_INDIRECT, TP_NO_REG);
	} else if (op == 0 && bits != CASE_HELPER_ADDS_TO_LR) {
		set_reg_op(insn, TP_OP_ADD_REG, dst, dst, source);
	}
}

static void narrow_miscellaneous(uint32_t bits, uint32_t pc,
				 struct tp_insn *insn)
{
	uint32_t op = field(bits, 11, 8), list = field(bits, 7, 0);

	if (!op)
		set_op(insn, TP_OP_ADD, ARM_SP, ARM_SP,
		       with_sign(4 * field(bits, 6, 0), !bit(bits, 7)));
	else if ((op & 5) == 1) /* cbz, cbnz */
		set_branch(
			insn, pc,
			(int32_t)(bit(bits, 9) << 6 | field(bits, 7, 3) << 1));
	else if (op == 2 || op == 10)
		clobber(insn, field(bits, 2, 0));
	else if (op == 4 || op == 5)
		tp_arm_decode_multiple(ARM_PUSH | bit(bits, 8) << ARM_LR | list,
				       insn);
	else if (op == 12 || op == 13)
		tp_arm_decode_multiple(ARM_POP | bit(bits, 8) << ARM_PC | list,
				       insn);
	else if (op == 14)
		insn->control = TP_CONTROL_TRAP;
	else if (op == 15 && field(bits, 3, 0))
		insn->if_then = (uint8_t)list;
	else if (op != 15 &&
		 (bits & 0xffe8) != 0xb660) /* not a hint, nor cps */
		insn->control = TP_CONTROL_INVALID;
}

static void narrow_branch(uint32_t bits, uint32_t pc, struct tp_insn *insn)
{
	uint32_t condition = field(bits, 11, 8);

	if (condition == 15) {
		insn->control = TP_CONTROL_SYSCALL;
	} else if (condition == 14) {
		insn->control = TP_CONTROL_TRAP;
	} else {
		set_direct(insn, TP_CONTROL_JUMP, pc,
			   sign_extend(field(bits, 7, 0) << 1, 9));
		insn->condition = (uint8_t)condition;
	}
}

static void narrow(uint32_t bits, uint32_t pc, struct tp_insn *insn)
{
	uint32_t reg = field(bits, 10, 8), offset = 4 * field(bits, 7, 0);
	bool load = bit(bits, 11);

	switch (bits >> 12) {
	case 0x4:
		if (!load) {
			narrow_registers(bits, insn);
			break;
		}
		set_op(insn, TP_OP_LITERAL, reg, 0, 0);
		insn->target = (pc & ~3U) + offset;
		insn->literal_size = 4;
		break;
	case 0x5:
	case 0x6:
	case 0x7:
	case 0x8:
		if (load || field(bits, 15, 9) == 0x2b) /* ldrsb */
			clobber(insn, field(bits, 2, 0));
		break;
	case 0x9:
		set_transfer(insn, load, reg, ARM_SP, (int32_t)offset);
		break;
	case 0xa:
		tp_arm_decode_add(reg, load ? ARM_SP : ARM_PC, (int32_t)offset,
				  pc, insn);
		break;
	case 0xb:
		narrow_miscellaneous(bits, pc, insn);
		break;
	case 0xc:
		insn->clobbers =
			tp_reg_bit(reg) | (load ? field(bits, 7, 0) : 0);
		break;
	case 0xd:
		narrow_branch(bits, pc, insn);
		break;
	case 0xe:
		set_direct(insn, TP_CONTROL_JUMP, pc,
			   sign_extend(field(bits, 10, 0) << 1, 12));
		break;
	default:
		narrow_arithmetic(bits, insn);
	}
}

/* Pairs, exclusives and table branches. */
static void wide_dual(uint32_t bits, uint32_t pc, struct tp_insn *insn)
{
	struct tp_arm_access access = {
		.base = field(bits, 19, 16),
		.offset = 4 * field(bits, 7, 0),
		.first = field(bits, 15, 12),
		.second = field(bits, 11, 8),
		.load = bit(bits, 20),
		.up = bit(bits, 23),
		.before = bit(bits, 24),
		.writeback = bit(bits, 21),
	};

	if (access.before || access.writeback) {
		tp_arm_decode_access(&access, pc, insn);
	} else if ((bits & 0xffffffe0) == 0xe8dff000) {
		set_direct(insn, TP_CONTROL_TABLE, pc, 0);
		insn->table = bit(bits, 4) ? TP_TABLE_HALVES : TP_TABLE_BYTES;
	} else if ((bits & 0xfff0ffe0) == 0xe8d0f000) {
		set_indirect(insn, TP_CONTROL_INDIRECT, TP_NO_REG);
	} else if (access.load) {
		insn->clobbers =
			tp_reg_bit(access.first) | tp_reg_bit(access.second);
	} else {
		clobber(insn, access.up ? field(bits, 3, 0) : access.second);
	}
}

static void wide_data_register(uint32_t bits, struct tp_insn *insn)
{
	uint32_t dst = field(bits, 11, 8), base = field(bits, 19, 16);
	uint32_t op = field(bits, 24, 21), index = field(bits, 3, 0);
	bool plain = !(bits & 0x70f0) && dst != ARM_PC;

	if (plain && op == OP_ORR && base == ARM_PC)
		set_op(insn, TP_OP_ADD, dst, index, 0);
	else if (plain && (op == OP_ADD || op == OP_SUB))
		set_reg_op(insn, op == OP_ADD ? TP_OP_ADD_REG : TP_OP_SUB_REG,
			   dst, base, index);
	else
		clobber(insn, dst);
}

static uint32_t immediate12(uint32_t bits)
{
	return bit(bits, 26) << 11 | field(bits, 14, 12) << 8 |
	       field(bits, 7, 0);
}

static uint32_t expand_immediate(uint32_t code)
{
	static const uint32_t spreads[] = { 1, 0x00010001, 0x01000100,
					    0x01010101 };

	if (code < 0x400)
		return field(code, 7, 0) * spreads[code >> 8];
	return (0x80 | field(code, 6, 0)) << (32 - (code >> 7));
}

static void wide_modified_immediate(uint32_t bits, struct tp_insn *insn)
{
	uint32_t dst = field(bits, 11, 8), base = field(bits, 19, 16);
	uint32_t value = expand_immediate(immediate12(bits));
	uint32_t op = field(bits, 24, 21);

	if (dst == ARM_PC) {
		if (op == OP_SUB)
			set_compare(insn, value);
	} else if (op == OP_ADD || op == OP_SUB) {
		set_op(insn, TP_OP_ADD, dst, base,
		       with_sign(value, op == OP_ADD));
	} else if (base == ARM_PC && (op == OP_ORR || op == OP_ORN)) {
		set_op(insn, TP_OP_CONST, dst, 0,
		       (int32_t)(op == OP_ORR ? value : ~value));
	} else {
		clobber(insn, dst);
	}
}

static void wide_plain_immediate(uint32_t bits, uint32_t pc,
				 struct tp_insn *insn)
{
	uint32_t dst = field(bits, 11, 8), base = field(bits, 19, 16);
	uint32_t op = field(bits, 24, 20), value = immediate12(bits);
	int32_t addend = with_sign(value, !op);

	if (op == 4 || op == 12) /* movw, movt */
		set_op(insn, op == 4 ? TP_OP_CONST : TP_OP_SET_HIGH, dst, dst,
		       (int32_t)(base << 12 | value));
	else if (op != 0 && op != 10) /* addw, subw */
		clobber(insn, dst);
	else
		tp_arm_decode_add(dst, base, addend, pc, insn);
}

static void wide_branch(uint32_t bits, uint32_t pc, struct tp_insn *insn)
{
	uint32_t sign = bit(bits, 26), j1 = bit(bits, 13), j2 = bit(bits, 11);
	uint32_t low = field(bits, 10, 0) << 1, condition = field(bits, 25, 22);
	int32_t far = sign_extend(sign << 24 | (uint32_t)(j1 == sign) << 23 |
					  (uint32_t)(j2 == sign) << 22 |
					  field(bits, 25, 16) << 12 | low,
				  25);

	if (bit(bits, 14)) {
		insn->changes_isa = !bit(bits, 12);
		set_direct(insn, TP_CONTROL_CALL,
			   insn->changes_isa ? pc & ~3U : pc, far);
	} else if (bit(bits, 12)) {
		set_direct(insn, TP_CONTROL_JUMP, pc, far);
	} else if (condition < TP_ALWAYS) {
		set_direct(insn, TP_CONTROL_JUMP, pc,
			   sign_extend(sign << 20 | j2 << 19 | j1 << 18 |
					       field(bits, 21, 16) << 12 | low,
				       21));
		insn->condition = (uint8_t)condition;
	} else if (field(bits, 26, 20) == 0x7f) {
		insn->control = TP_CONTROL_TRAP;
	} else if (field(bits, 26, 21) == 0x1f) {
		clobber(insn, field(bits, 11, 8)); /* mrs */
	}
}

static void wide_single(uint32_t bits, uint32_t pc, struct tp_insn *insn)
{
	uint32_t reg = field(bits, 15, 12);
	struct tp_arm_access access = {
		.base = field(bits, 19, 16),
		.offset = field(bits, 11, 0),
		.first = field(bits, 22, 21) == 2 ? reg : TP_NO_REG,
		.second = TP_NO_REG,
		.load = bit(bits, 20),
		.up = bit(bits, 23),
		.before = true,
	};

	if (bit(bits, 24) && !access.load) { /* vldn, vstn */
		if (field(bits, 3, 0) != 15)
			clobber(insn, access.base);
		return;
	}
	if (field(bits, 22, 21) == 3) {
		insn->control = TP_CONTROL_INVALID;
		return;
	}
	if (access.load)
		clobber(insn, reg);
	if (!access.up && access.base != ARM_PC) {
		if (!bit(bits, 11)) { /* indexed by a register */
			if (access.load && access.first == ARM_PC)
				set_indirect(insn, TP_CONTROL_INDIRECT,
					     TP_NO_REG);
			return;
		}
		access.offset = field(bits, 7, 0);
		access.before = bit(bits, 10);
		access.up = bit(bits, 9);
		access.writeback = bit(bits, 8);
	}
	tp_arm_decode_access(&access, pc, insn);
}

static void wide(uint32_t bits, uint32_t pc, struct tp_insn *insn)
{
	uint32_t group = field(bits, 28, 25);

	if (field(bits, 27, 26) == 3) {
		tp_arm_decode_coprocessor(bits, pc, insn);
	} else if (group == 4 && bit(bits, 22)) {
		wide_dual(bits, pc, insn);
	} else if (group == 4 && bit(bits, 24) == bit(bits, 23)) {
		insn->control = TP_CONTROL_INVALID;
	} else if (group == 4) {
		tp_arm_decode_multiple(bits, insn);
	} else if (group == 5) {
		wide_data_register(bits, insn);
	} else if (group == 12) {
		wide_single(bits, pc, insn);
	} else if (group == 13) {
		clobber(insn, field(bits, 11, 8));
		if (field(bits, 24, 23) == 3) /* long multiplies */
			clobber(insn, field(bits, 15, 12));
	} else if (bit(bits, 15)) {
		wide_branch(bits, pc, insn);
	} else if (bit(bits, 25)) {
		wide_plain_immediate(bits, pc, insn);
	} else {
		wide_modified_immediate(bits, insn);
	}
}

static void decode(uint32_t bits, uint32_t at, struct tp_insn *insn)
{
	uint32_t first = field(bits, 15, 0);

	if (first < 0xe800) {
		insn->size = 2;
		insn->padding = !first || first == 0xbf00 || first == 0x46c0;
		narrow(first, at + 4, insn);
	} else {
		insn->padding = bits == 0x8000f3af;
		wide(first << 16 | bits >> 16, at + 4, insn);
	}
}

static bool wide_is_plain(uint32_t first, uint32_t second)
{
	if (field(first, 3, 0) == ARM_SP || field(second, 3, 0) == ARM_SP)
		return false;
	if (first >> 9 == 0x7c) /* loads and stores of one register */
		return field(first, 6, 5) != 3 && second >> 12 < ARM_FP;
	/* Arithmetic on a shifted register, or on an immediate. */
	return (first >> 9 == 0x75 ||
		(first >> 11 == 0x1e && second < 0x8000)) &&
	       field(second, 11, 8) < ARM_FP;
}

static unsigned int size_if_plain(uint32_t bits)
{
	uint32_t first = field(bits, 15, 0);

	/* These name only the low registers. */
	if (first < 0x4400 || (first >= 0x4800 && first < 0x9000))
		return 2;
	if (first >= 0xe800)
		return wide_is_plain(first, bits >> 16) ? 4 : 0;
	/* add, cmp and mov, from any register but sp to one below r11 */
	return first < 0x4700 && field(first, 6, 3) != ARM_SP &&
			       (!bit(first, 7) || field(first, 2, 0) < 3) ?
		       2 :
		       0;
}

static bool may_lower_sp(uint32_t bits)
{
	return (bits & 0xfe00) == 0xb400 || (bits & 0xff80) == 0xb080 ||
	       (bits & 0xe00f) == 0xe00d;
}

static void find_table(tp_fetch_bits *fetch, void *code, uint32_t at,
		       struct tp_insn *insn)
{
	uint32_t table = at + 4, start, load;

	if (!insn->target)
		return;
	start = fetch(code, insn->target + 2);
	load = fetch(code, insn->target + 8);
	if (start == CASE_HELPER_ALIGNS_LR) {
		insn->table = TP_TABLE_WORDS;
		table = (table + 2) & ~3U;
	} else if (start != CASE_HELPER_READS_LR) {
		return;
	} else if (bit(load, 14)) { /* ldrb or ldrsb */
		insn->table =
			bit(load, 11) ? TP_TABLE_BYTES : TP_TABLE_SIGNED_BYTES;
	} else { /* a shift, and then ldrsh or ldrh */
		insn->table = bit(load, 26) ? TP_TABLE_SIGNED_HALVES :
					      TP_TABLE_HALVES;
	}
	set_direct(insn, TP_CONTROL_TABLE, table, 0);
}

const struct tp_isa tp_isa_thumb = {
	ARM_CONVENTIONS,
	.decode = decode,
	.may_lower_sp = TP_NOT_IN_DRIVER(may_lower_sp),
	.find_table = TP_NOT_IN_DRIVER(find_table),
	.size_if_plain = size_if_plain,
	.unit = 2,
	.returns_by_any_reg = true,
};
