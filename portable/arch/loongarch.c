// SPDX-License-Identifier: GPL-2.0-or-later
/* 64-bit LoongArch. An opcode is a prefix, of 6 to 22 bits. */
#include "portable/arch/decode.h"

enum {
	ZERO = 0,
	RA = 1,
	SP = 3,
	A7 = 11,
	T1 = 13,
	FP = 22
};

#define NOP 0x03400000
#define ERTN 0x06483800
#define ELF_MACHINE 258 /* older C libraries have no EM_LOONGARCH */

/* A signal frame has the pc, and then the registers. */
#define SAVED(reg) (8 + 8 * (reg))

static uint32_t rd(uint32_t bits)
{
	return field(bits, 4, 0);
}

static uint32_t rj(uint32_t bits)
{
	return field(bits, 9, 5);
}

/* A branch's distance has its low 16 bits in one place, and the rest in another. */
static int32_t distance_of(uint32_t bits, unsigned int width)
{
	uint32_t whole = bits << 16 | field(bits, 25, 10);

	return 4 * sign_extend(field(whole, width - 1, 0), width);
}

static void jump_register(uint32_t bits, struct tp_insn *insn)
{
	int32_t offset = distance_of(bits, 16);
	/* Without its offset, the register's value would mislead. */
	uint32_t via = offset == (int16_t)offset ? rj(bits) : TP_NO_REG;

	insn->jump_offset = (int16_t)offset;
	if (rd(bits) == RA)
		set_indirect(insn, TP_CONTROL_CALL, via);
	else if (rd(bits) == T1)
		set_indirect(insn, TP_CONTROL_TAIL, via);
	else if (rd(bits) != ZERO)
		insn->control = TP_CONTROL_INVALID;
	else if (via == RA)
		set_indirect(insn, TP_CONTROL_RETURN, via);
	else
		set_indirect(insn, TP_CONTROL_INDIRECT, via);
}

static void control(uint32_t bits, uint32_t at, struct tp_insn *insn)
{
	uint32_t op = field(bits, 31, 26);

	if (op <= 0x12)
		set_branch(insn, at, distance_of(bits, 21));
	else if (op == 0x13)
		jump_register(bits, insn);
	else if (op <= 0x15)
		set_direct(insn, op == 0x15 ? TP_CONTROL_CALL : TP_CONTROL_JUMP,
			   at, distance_of(bits, 26));
	else
		set_branch(insn, at, distance_of(bits, 16));
}

static void with_registers(uint32_t bits, struct tp_insn *insn)
{
	uint32_t op = field(bits, 31, 15), rk = field(bits, 14, 10);

	if (!bits)
		insn->control = TP_CONTROL_INVALID;
	else if (op == 0x2a && (rj(bits) == ZERO || rk == ZERO)) /* move */
		set_sum(insn, rd(bits), rj(bits) | rk, 0);
	else if (op == 0x21 || op == 0x23)
		set_reg_op(insn, op == 0x21 ? TP_OP_ADD_REG : TP_OP_SUB_REG,
			   rd(bits), rj(bits), rk);
	else if (op == 0x54 || op == 0x55) /* break, dbcl */
		insn->control = TP_CONTROL_TRAP;
	else if (op == 0x56)
		insn->control = TP_CONTROL_SYSCALL;
	else
		clobber(insn, rd(bits));
}

/* Whether a floating-point instruction sets a general register. */
static bool moves_from_fpu(uint32_t bits)
{
	uint32_t op = field(bits, 31, 10);

	return (op >= 0x452d && op <= 0x452f) || op == 0x4532 || op == 0x4537;
}

static void arithmetic(uint32_t bits, struct tp_insn *insn)
{
	uint32_t op = field(bits, 31, 22), value = field(bits, 21, 10);

	if (!op)
		with_registers(bits, insn);
	else if (op == 0x0b || (op == 0x0a && rj(bits) == ZERO)) /* addi */
		set_sum(insn, rd(bits), rj(bits), sign_extend(value, 12));
	else if (op == 0x0e && rj(bits) != SP && rj(bits) != FP)
		set_sum(insn, rd(bits), rj(bits), (int32_t)value); /* ori */
	else if (op != 0x04 || moves_from_fpu(bits))
		clobber(insn, rd(bits));
}

static void privileged(uint32_t bits, struct tp_insn *insn)
{
	if (bits == ERTN)
		insn->control = TP_CONTROL_TRAP;
	else if (field(bits, 31, 24) == 0x04 || /* CSRs */
		 field(bits, 31, 18) == 0x190 || /* lddir */
		 field(bits, 31, 12) == 0x6480) /* iocsrrd */
		clobber(insn, rd(bits));
}

static void with_upper_immediate(uint32_t bits, uint32_t at,
				 struct tp_insn *insn)
{
	uint32_t op = field(bits, 31, 25), value = field(bits, 24, 5);

	if (op == 0x0a) /* lu12i.w */
		set_sum(insn, rd(bits), ZERO, (int32_t)(value << 12));
	else if (op == 0x0f) /* pcaddu18i, before a far call */
		set_address(insn, rd(bits), at + (value << 18));
	else
		clobber(insn, rd(bits));
}

static void with_long_offset(uint32_t bits, struct tp_insn *insn)
{
	uint32_t op = field(bits, 31, 24);

	if (op == 0x26 || op == 0x27) /* ldptr.d, stptr.d */
		set_transfer(insn, op == 0x26, rd(bits), rj(bits),
			     4 * sign_extend(field(bits, 23, 10), 14));
	else if (op != 0x25)
		clobber(insn, rd(bits));
}

static void load_or_store(uint32_t bits, struct tp_insn *insn)
{
	uint32_t op = field(bits, 31, 22);

	if (op == 0xa3 || op == 0xa7) /* ld.d, st.d */
		set_transfer(insn, op == 0xa3, rd(bits), rj(bits),
			     sign_extend(field(bits, 21, 10), 12));
	else if (op < 0xa3 || (op >= 0xa8 && op <= 0xaa))
		clobber(insn, rd(bits));
}

/* Indexed, atomic and bounded loads, and moves out of a vector. */
static bool sets_register(uint32_t bits)
{
	uint32_t op = field(bits, 31, 15),
		 vector = field(bits, 31, 16) & ~0x400U;

	return (op >= 0x7000 && op <= 0x7018) ||
	       (op >= 0x7040 && op <= 0x7050) ||
	       (op >= 0x70ae && op <= 0x70e3) ||
	       (op >= 0x70f0 && op <= 0x70f7) || vector == 0x72ef ||
	       vector == 0x72f3;
}

static void decode(uint32_t bits, uint32_t at, struct tp_insn *insn)
{
	uint32_t op = field(bits, 31, 26);

	insn->padding = !bits || bits == NOP;
	if (!op)
		arithmetic(bits, insn);
	else if (op == 0x01)
		privileged(bits, insn);
	else if (op >= 0x04 && op <= 0x07)
		with_upper_immediate(bits, at, insn);
	else if (op == 0x08 || op == 0x09)
		with_long_offset(bits, insn);
	else if (op == 0x0a)
		load_or_store(bits, insn);
	else if (op >= 0x10 && op <= 0x1b)
		control(bits, at, insn);
	else if (op > 0x1d)
		insn->control = TP_CONTROL_INVALID;
	else if (sets_register(bits))
		clobber(insn, rd(bits));
}

static unsigned int size_if_plain(uint32_t bits)
{
	uint32_t op = field(bits, 31, 26);
	bool may_leave = op >= 0x10 || op == 0x01 ||
			 field(bits, 31, 17) == 0x15; /* break, syscall */

	return may_leave || rd(bits) == SP || rj(bits) == SP ||
			       field(bits, 14, 10) == SP ?
		       0 :
		       4;
}

/* addi.d sp, sp, with a negative constant. */
static bool may_lower_sp(uint32_t bits)
{
	return (bits & 0xffe003ff) == 0x02e00063;
}

static const struct tp_isa isa = {
	.decode = decode,
	.may_lower_sp = may_lower_sp,
	.size_if_plain = size_if_plain,
	.regs = { SP, FP, TP_NO_REG, RA },
	.unit = 4,
	.syscall_reg = A7,
	.nr_exit = 93,
	.nr_clone = 220,
	.nr_clone3 = 435,
	.max_return_depth = 88,
};

/* A leaf of gcc's keeps its caller's fp where the return address belongs. */
static const struct tp_record_layout records[] = {
	{ TICKPROF_REG_FP, TP_RECORD_LEAF, 0, 0, -8 },
	{ TICKPROF_REG_FP, TP_RECORD_ALWAYS, 0, -8, -16 },
	{ 0 },
};

static const struct tp_trampoline trampolines[] = {
	/* li.w a7, 139; syscall 0 */
	{ true, 8, 4, { 0x0b, 0x2c, 0x82, 0x03, 0, 0, 0x2b, 0 } },
	{ 0 },
};

const struct tp_arch tp_arch_loongarch64 = {
	.word_size = 8,
	.isa = &isa,
	.records = records,
	.kernel_lacks_records = true,
	.signal = {
		.trampolines = trampolines,
		.realtime = 304,
		.pc = 0,
		.regs = { SAVED(SP), SAVED(FP), -1, SAVED(RA) },
	},
	.elf_machine = ELF_MACHINE,
	.dwarf_regs = { SP, FP, TP_NO_REG, RA },
	.usually_has_tables = true,
	.toolchain = { .first_binutils = 41 },
	.perf_pc = 0,
	.perf_regs = { SP, FP, TP_NO_REG, RA },
};
