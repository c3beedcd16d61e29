// SPDX-License-Identifier: GPL-2.0-or-later
/* MIPS32 up to release 5, with the o32 ABI. MIPS16e is in mips16.c. */
#include "portable/arch/mips.h"

#define ERET 0x42000018
#define ELF_FLAG_N32 0x20
#define ELF_FLAG_MIPS16 0x04000000
#define ELF_FLAGS_RELEASE_6 0x90000000U /* and all flags above these */

/* A signal frame gives each register 64 bits. */
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
#define SAVED_PC 4
#define WORD(bits) \
	(bits) >> 24, (bits) >> 16 & 0xff, (bits) >> 8 & 0xff, (bits)&0xff
#else
#define SAVED_PC 0
#define WORD(bits) \
	(bits) & 0xff, (bits) >> 8 & 0xff, (bits) >> 16 & 0xff, (bits) >> 24
#endif
#define SAVED(reg) (SAVED_PC + 8 + 8 * (reg))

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
		set_indirect(insn,
			     rd == RA ? TP_CONTROL_CALL : TP_CONTROL_INVALID,
			     rs);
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
		insn->links_ahead = 8;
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
	} else if (bits == ERET) {
		insn->control = TP_CONTROL_TRAP;
	}
}

static void special3(uint32_t bits, struct tp_insn *insn)
{
	uint32_t op = field(bits, 5, 0);
	bool to_rt = op < 8 || op == 0x3b; /* ext, ins, rdhwr */

	clobber(insn, to_rt ? field(bits, 20, 16) : field(bits, 15, 11));
}

static bool may_point_into_stack(uint32_t reg)
{
	return reg == SP || reg == S8 || reg == S1;
}

static void with_immediate(uint32_t bits, struct tp_insn *insn)
{
	uint32_t rs = field(bits, 25, 21), rt = field(bits, 20, 16);
	uint32_t op = field(bits, 31, 26), half = field(bits, 15, 0);

	if (op == 0x08 || op == 0x09)
		set_sum(insn, rt, rs, sign_extend(half, 16));
	else if (op == 0x0d && !may_point_into_stack(rs)) /* ori, after lui */
		set_sum(insn, rt, rs, (int32_t)half);
	else if (op == 0x0f)
		set_sum(insn, rt, ZERO, (int32_t)(half << 16));
	else if (op == 0x23 || op == 0x2b)
		set_transfer(insn, op == 0x23, rt, rs, sign_extend(half, 16));
	else if (op < 0x28 || op == 0x30 || op == 0x38)
		clobber(insn, rt);
}

static void decode(uint32_t bits, uint32_t at, struct tp_insn *insn)
{
	int32_t distance = 4 * sign_extend(field(bits, 15, 0), 16);
	uint32_t op = field(bits, 31, 26), next = at + 4;

	insn->padding = !bits;
	if (op == 0x00) {
		special(bits, insn);
	} else if (op == 0x01) {
		regimm(bits, next, distance, insn);
	} else if (op <= 0x03 || op == 0x1d) {
		insn->control = op == 0x02 ? TP_CONTROL_JUMP : TP_CONTROL_CALL;
		insn->target = (next & 0xf0000000) | field(bits, 25, 0) << 2;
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
	} else if (op == 0x3a || bits >> 21 == 0x7c0) {
		insn->links_ahead = 4; /* in release 6, balc and jialc */
	} else if (op != 0x13 && op != 0x1e) {
		with_immediate(bits, insn);
	}
	if (insn->control >= TP_CONTROL_CALL &&
	    insn->control <= TP_CONTROL_INDIRECT)
		insn->delayed = 4;
}

static unsigned int size_if_plain(uint32_t bits)
{
	uint32_t op = field(bits, 31, 26), function = field(bits, 5, 3);

	if (!op) /* shifts and arithmetic */
		return (!function || function == 4 || function == 5) &&
				       field(bits, 15, 11) != SP ?
			       4 :
			       0;
	if (op >> 3 != 1 && op >> 4 != 2) /* immediates, loads and stores */
		return 0;
	return field(bits, 25, 21) == SP || field(bits, 20, 16) == SP ? 0 : 4;
}

static bool may_lower_sp(uint32_t bits)
{
	return (bits & 0xfbff8000) == 0x23bd8000;
}

/* Whether the opcode is one of the common ones, of which MIPS16 uses few. */
static bool is_typical(uint32_t bits)
{
	/* A bit for each opcode: jumps and arithmetic, then loads and stores. */
	static const uint32_t common[] = { 0x9002ffff, 0x00220b3b };

	return bit(common[bit(bits, 31)], field(bits, 30, 26));
}

static const struct tp_isa isa = {
	.decode = decode,
	.may_lower_sp = TP_NOT_IN_DRIVER(may_lower_sp),
	.size_if_plain = size_if_plain,
	.is_typical = TP_NOT_IN_DRIVER(is_typical),
	.regs = { SP, S8, S1, RA },
	.unit = 4,
	.syscall_reg = V0,
	.nr_exit = 4001,
	.nr_clone = 4120,
	.nr_clone3 = 4435,
	.max_return_depth = 104,
	.has_delay_slots = true,
};

/* li v0, 4119 or 4193; syscall. Big-endian, then little. */
static const struct tp_trampoline trampolines[] = {
	{ false, 8, 4, { 0x24, 0x02, 0x10, 0x17, 0, 0, 0, 0x0c } },
	{ true, 8, 4, { 0x24, 0x02, 0x10, 0x61, 0, 0, 0, 0x0c } },
	{ false, 8, 4, { 0x17, 0x10, 0x02, 0x24, 0x0c, 0, 0, 0 } },
	{ true, 8, 4, { 0x61, 0x10, 0x02, 0x24, 0x0c, 0, 0, 0 } },
	{ 0 },
};

/* Release 6 gave the branches' encodings new meanings. */
static bool decodes_elf(uint32_t flags)
{
	return !(flags & ELF_FLAG_N32) && flags < ELF_FLAGS_RELEASE_6;
}

static uint8_t delay_slot_size(uint32_t flags)
{
	return flags < ELF_FLAGS_RELEASE_6 ? 4 : 0;
}

/* There are no frame records: s8 points to the bottom of a frame. */
const struct tp_arch tp_arch_mips32 = {
	.word_size = 4,
	.isa = &isa,
	.compact_isa = &tp_isa_mips16,
	.code_order_varies = true,
	.signal = {
		.trampolines = trampolines,
		.plain = 32,
		.realtime = 184,
		.pc = SAVED_PC,
		.regs = { SAVED(SP), SAVED(S8), SAVED(S1), SAVED(RA) },
	},
	/* move gp, s1; beqz s0 */
	.coroutine_end = { 8, 0, { WORD(0x0220e025), WORD(0x12000007) } },
	.goroutine_reg = S8,
	.elf_machine = EM_MIPS,
	.elf_compact_flag = ELF_FLAG_MIPS16,
	.decodes_elf = decodes_elf,
	.dwarf_regs = { SP, S8, S1, RA },
	.toolchain = {
		.has_mode_bit = true,
		.mode_flag = 0x80, /* in both MIPS16 and microMIPS */
		.delay_slot_size = delay_slot_size,
		.stub_section = ".MIPS.stubs",
	},
	.perf_pc = 0,
	.perf_regs = { SP, S8, S1, RA },
};
