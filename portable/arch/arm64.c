// SPDX-License-Identifier: GPL-2.0-or-later
/* AArch64. Register 31 is sp in some places and zero in others. */
#include "portable/arch/decode.h"

enum {
	X8 = 8,
	IP0 = 16,
	IP1 = 17,
	FP = 29,
	LR = 30,
	SP = 31
};

#define MOVZ 0x694

static uint32_t unless_zero(uint32_t reg)
{
	return reg == SP ? TP_NO_REG : reg;
}

static void data_immediate(uint32_t bits, struct tp_insn *insn)
{
	uint32_t dst = field(bits, 4, 0), kind = field(bits, 25, 23);
	uint32_t op = field(bits, 30, 29), shift = field(bits, 22, 21);
	uint32_t value = field(bits, 21, 10) << (12 * bit(bits, 22));

	if (kind == 2 && !bit(bits, 29))
		set_op(insn, TP_OP_ADD, dst, field(bits, 9, 5),
		       with_sign(value, !bit(bits, 30)));
	else if (kind == 5 && op == 2 && !shift) /* movz */
		set_op(insn, TP_OP_CONST, unless_zero(dst), 0,
		       (int32_t)field(bits, 20, 5));
	else if (kind == 5 && op == 3 && shift == 1) /* movk */
		set_op(insn, TP_OP_SET_HIGH, unless_zero(dst), dst,
		       (int32_t)field(bits, 20, 5));
	else
		clobber(insn, kind == 4 && op != 3 ? dst : unless_zero(dst));
}

static void data_register(uint32_t bits, struct tp_insn *insn)
{
	uint32_t dst = field(bits, 4, 0), index = field(bits, 20, 16);

	if ((bits & 0xbfe0fc00) == 0x8b206000) /* add or sub, with sp */
		set_reg_op(insn, bit(bits, 30) ? TP_OP_SUB_REG : TP_OP_ADD_REG,
			   dst, field(bits, 9, 5), unless_zero(index));
	else if ((bits & 0xffe0ffe0) == 0xaa0003e0) /* mov */
		set_op(insn, TP_OP_ADD, unless_zero(dst), unless_zero(index),
		       0);
	else if ((bits & 0x3f200000) == 0x0b200000)
		clobber(insn, dst);
	else if ((bits & 0x1fe00000) != 0x1a400000) /* not ccmp */
		clobber(insn, unless_zero(dst));
}

static void branch_register(uint32_t bits, struct tp_insn *insn)
{
	uint32_t op = field(bits, 23, 21), via = field(bits, 9, 5);

	if (!bit(bits, 31) || field(bits, 20, 12) != 0x1f0)
		insn->control = TP_CONTROL_INVALID;
	else if (op == 1)
		set_indirect(insn, TP_CONTROL_CALL, via);
	else if (op == 2)
		set_indirect(insn, TP_CONTROL_RETURN, via == SP ? LR : via);
	else if (via == IP0 || via == IP1)
		set_indirect(insn, TP_CONTROL_TAIL, via);
	else
		set_indirect(insn, TP_CONTROL_INDIRECT, via);
}

static void control(uint32_t bits, uint32_t at, struct tp_insn *insn)
{
	uint32_t op = field(bits, 30, 25);

	if (op == 0x0a || op == 0x0b)
		set_direct(insn,
			   bit(bits, 31) ? TP_CONTROL_CALL : TP_CONTROL_JUMP,
			   at, 4 * sign_extend(field(bits, 25, 0), 26));
	else if (op == 0x1b)
		set_branch(insn, at, 4 * sign_extend(field(bits, 18, 5), 14));
	else if (op == 0x1a || (op == 0x2a && !bit(bits, 31)))
		set_branch(insn, at, 4 * sign_extend(field(bits, 23, 5), 19));
	else if (op == 0x2b)
		branch_register(bits, insn);
	else if (bits == 0xd4000001)
		insn->control = TP_CONTROL_SYSCALL;
	else if (bits >> 24 == 0xd4)
		insn->control = TP_CONTROL_TRAP;
	else if (bit(bits, 21)) /* mrs */
		clobber(insn, unless_zero(field(bits, 4, 0)));
}

static void pair(uint32_t bits, struct tp_insn *insn)
{
	uint32_t size = field(bits, 31, 30), mode = field(bits, 24, 23);
	uint32_t first = unless_zero(field(bits, 4, 0));
	uint32_t second = unless_zero(field(bits, 14, 10));
	bool vector = bit(bits, 26), load = bit(bits, 22);
	int32_t offset = sign_extend(field(bits, 21, 15), 7) *
			 (4 << (vector ? size : size >> 1));

	set_transfer(insn, load, TP_NO_REG, field(bits, 9, 5),
		     mode == 1 ? 0 : offset);
	if (mode & 1)
		insn->writeback = offset;
	if (!vector && size == 2) {
		insn->first = (uint8_t)first;
		insn->second = (uint8_t)second;
	} else if (!vector && load) {
		insn->clobbers = tp_reg_bit(first) | tp_reg_bit(second);
	}
}

static void single(uint32_t bits, struct tp_insn *insn)
{
	uint32_t reg = unless_zero(field(bits, 4, 0)), base = field(bits, 9, 5);
	uint32_t mode = field(bits, 11, 10), op = field(bits, 23, 22);
	int32_t offset = sign_extend(field(bits, 20, 12), 9);
	bool vector = bit(bits, 26), wide = !vector && field(bits, 31, 30) == 3;

	if (wide && op == 2) /* prfm */
		return;
	if (!vector && (op || (!bit(bits, 24) && bit(bits, 21) && !mode)))
		clobber(insn, reg);
	if (!wide)
		reg = TP_NO_REG;
	if (bit(bits, 24)) {
		set_transfer(insn, op, reg, base,
			     (int32_t)(8 * field(bits, 21, 10)));
	} else if (!bit(bits, 21)) {
		set_transfer(insn, op, reg, base, mode == 1 ? 0 : offset);
		if (mode & 1)
			insn->writeback = offset;
	}
}

static void decode(uint32_t bits, uint32_t at, struct tp_insn *insn)
{
	insn->padding = !bits || bits == 0xd503201f;
	if (!field(bits, 28, 25))
		insn->control = TP_CONTROL_TRAP;
	else if (field(bits, 28, 26) == 4)
		data_immediate(bits, insn);
	else if (field(bits, 28, 26) == 5)
		control(bits, at, insn);
	else if (field(bits, 27, 25) == 5)
		data_register(bits, insn);
	else if ((bits & 0x3a000000) == 0x28000000)
		pair(bits, insn);
	else if ((bits & 0x3a000000) == 0x38000000)
		single(bits, insn);
	else if ((bits & 0x0e000000) == 0x08000000 &&
		 (bit(bits, 22) || bit(bits, 28))) /* exclusives, literals */
		clobber(insn, unless_zero(field(bits, 4, 0)));
	else if ((bits & 0xffa0f81f) == 0x0420501f)
		clobber(insn, SP); /* addvl, addpl */
}

static unsigned int size_if_plain(uint32_t bits)
{
	bool may_leave = !field(bits, 28, 25) || field(bits, 28, 26) == 5;

	return may_leave || field(bits, 9, 5) == SP ? 0 : 4;
}

static bool may_lower_sp(uint32_t bits)
{
	return field(bits, 9, 5) == SP || bits >> 21 == MOVZ;
}

static const struct tp_isa isa = {
	.decode = decode,
	.may_lower_sp = may_lower_sp,
	.size_if_plain = size_if_plain,
	.regs = { SP, FP, TP_NO_REG, LR },
	.unit = 4,
	.syscall_reg = X8,
	.nr_exit = 93,
	.nr_clone = 220,
	.nr_clone3 = 435,
	.max_return_depth = 32000,
	.tables_may_be_inexact = true,
};

static const struct tp_record_layout records[] = {
	{ TICKPROF_REG_FP, TP_RECORD_ALWAYS, 16, 8, 0 },
	{ 0 },
};

static const struct tp_trampoline trampolines[] = {
	/* mov x8, #139; svc 0 */
	{ true, 8, 4, { 0x68, 0x11, 0x80, 0xd2, 0x01, 0, 0, 0xd4 } },
	{ 0 },
};

const struct tp_arch tp_arch_arm64 = {
	.word_size = 8,
	.isa = &isa,
	.records = records,
	.records_are_loose = true,
	.zero_fp_ends_chain = true,
	.signal = {
		.trampolines = trampolines,
		.realtime = 312,
		.pc = 256,
		.regs = { 248, 232, -1, 240 },
		.record = 4688, /* if there is no SVE state */
	},
	/* nop; mov x0, x19 */
	.coroutine_end = { 8, 0, { 0x1f, 0x20, 0x03, 0xd5, 0xe0, 0x03, 0x13, 0xaa } },
	.nr_copied_regs = 32,
	.goroutine_reg = 28,
	.elf_machine = EM_AARCH64,
	.dwarf_regs = { SP, FP, TP_NO_REG, LR },
	.usually_has_tables = true,
	.perf_pc = 32,
	.perf_regs = { SP, FP, TP_NO_REG, LR },
	.usual_address_bits = 48,
};
