// SPDX-License-Identifier: GPL-2.0-or-later
/* RISC-V, 32-bit and 64-bit, with compressed instructions. */
#include "portable/arch/riscv.h"

enum {
	ZERO = 0,
	RA = 1,
	SP = 2,
	T0 = 5,
	T1 = 6,
	S0 = 8,
	A0 = 10,
	A1 = 11,
	A7 = 17,
	S2 = 18,
	S11 = 27
};

#define ECALL 0x00000073
#define EBREAK 0x00100073
#define SRET 0x10200073
#define UNIMP 0xc0001073

static void jump_register(uint32_t link, uint32_t via, struct tp_insn *insn)
{
	if (link == RA)
		set_indirect(insn, TP_CONTROL_CALL, via);
	else if (link == T1)
		set_indirect(insn, TP_CONTROL_TAIL, via);
	else if (link == T0)
		set_indirect(insn, TP_CONTROL_MILLICODE, via);
	else if (link != ZERO)
		insn->control = TP_CONTROL_INVALID;
	else if (via == RA)
		set_indirect(insn, TP_CONTROL_RETURN, via);
	else
		set_indirect(insn, TP_CONTROL_INDIRECT, via);
}

static void quadrant0(uint32_t bits, struct tp_insn *insn)
{
	uint32_t op = field(bits, 15, 13), dst = 8 + field(bits, 4, 2);
	uint32_t offset = field(bits, 10, 7) << 6 | field(bits, 12, 11) << 4 |
			  bit(bits, 5) << 3 | bit(bits, 6) << 2;

	if (!bits)
		insn->control = TP_CONTROL_TRAP;
	else if (!op)
		set_sum(insn, dst, SP, (int32_t)offset);
	else if (op == 2 || op == 3 || (op == 4 && !bit(bits, 11)))
		clobber(insn, dst);
}

static int32_t short_jump(uint32_t bits)
{
	return sign_extend(bit(bits, 12) << 11 | bit(bits, 8) << 10 |
				   field(bits, 10, 9) << 8 | bit(bits, 6) << 7 |
				   bit(bits, 7) << 6 | bit(bits, 2) << 5 |
				   bit(bits, 11) << 4 | field(bits, 5, 3) << 1,
			   12);
}

static int32_t short_branch(uint32_t bits)
{
	return sign_extend(bit(bits, 12) << 8 | field(bits, 6, 5) << 6 |
				   bit(bits, 2) << 5 |
				   field(bits, 11, 10) << 3 |
				   field(bits, 4, 3) << 1,
			   9);
}

static int32_t sp_adjustment(uint32_t bits)
{
	return sign_extend(bit(bits, 12) << 9 | field(bits, 4, 3) << 7 |
				   bit(bits, 5) << 6 | bit(bits, 2) << 5 |
				   bit(bits, 6) << 4,
			   10);
}

static void quadrant1(uint32_t bits, uint32_t at, bool wide,
		      struct tp_insn *insn)
{
	int32_t small = sign_extend(bit(bits, 12) << 5 | field(bits, 6, 2), 6);
	uint32_t op = field(bits, 15, 13), dst = field(bits, 11, 7);

	if (op == 1 && !wide)
		set_direct(insn, TP_CONTROL_CALL, at, short_jump(bits));
	else if (op <= 2)
		set_sum(insn, dst, op == 2 ? ZERO : dst, small);
	else if (op == 3 && dst == SP)
		set_sum(insn, SP, SP, sp_adjustment(bits));
	else if (op == 3)
		set_sum(insn, dst, ZERO, small * 4096);
	else if (op == 4)
		clobber(insn, 8 + field(bits, 9, 7));
	else if (op == 5)
		set_direct(insn, TP_CONTROL_JUMP, at, short_jump(bits));
	else
		set_branch(insn, at, short_branch(bits));
}

static void quadrant2_registers(uint32_t bits, struct tp_insn *insn)
{
	uint32_t dst = field(bits, 11, 7), source = field(bits, 6, 2);

	if (source && bit(bits, 12))
		set_reg_op(insn, TP_OP_ADD_REG, dst, dst, source);
	else if (source)
		set_sum(insn, dst, source, 0);
	else if (dst)
		jump_register(bit(bits, 12) ? RA : ZERO, dst, insn);
	else
		insn->control = TP_CONTROL_TRAP;
}

static void quadrant2(uint32_t bits, bool wide, struct tp_insn *insn)
{
	uint32_t op = field(bits, 15, 13), dst = field(bits, 11, 7);
	uint32_t scale = wide ? 3 : 2; /* also the opcode of a whole load */
	uint32_t offset;

	if (op == 4) {
		quadrant2_registers(bits, insn);
	} else if (op == scale) {
		offset = field(bits, scale + 1, 2) << 6 | bit(bits, 12) << 5 |
			 field(bits, 6, scale + 2) << scale;
		set_transfer(insn, true, dst, SP, (int32_t)offset);
	} else if (op == 4 + scale) {
		offset = field(bits, scale + 6, 7) << 6 |
			 field(bits, 12, scale + 7) << scale;
		set_transfer(insn, false, field(bits, 6, 2), SP,
			     (int32_t)offset);
	} else if (op == 0 && !bit(bits, 12)) { /* c.slli */
		set_op(insn, TP_OP_SHIFT, dst, dst, (int32_t)field(bits, 6, 2));
	} else if (op == 0 || op == 2) {
		clobber(insn, dst);
	}
}

static void jump_and_link(uint32_t bits, uint32_t at, struct tp_insn *insn)
{
	uint32_t link = field(bits, 11, 7);
	int32_t distance = sign_extend(
		bit(bits, 31) << 20 | field(bits, 19, 12) << 12 |
			bit(bits, 20) << 11 | field(bits, 30, 21) << 1,
		21);

	if (link == T0)
		set_direct(insn, TP_CONTROL_MILLICODE, at, distance);
	else if (link > RA)
		insn->control = TP_CONTROL_INVALID;
	else
		set_direct(insn, link ? TP_CONTROL_CALL : TP_CONTROL_JUMP, at,
			   distance);
}

static void control(uint32_t bits, uint32_t at, struct tp_insn *insn)
{
	uint32_t op = field(bits, 6, 0), dst = field(bits, 11, 7);

	if (op == 0x63) {
		set_branch(insn, at,
			   sign_extend(bit(bits, 31) << 12 |
					       bit(bits, 7) << 11 |
					       field(bits, 30, 25) << 5 |
					       field(bits, 11, 8) << 1,
				       13));
	} else if (op == 0x67 && !field(bits, 14, 12)) {
		jump_register(dst, field(bits, 19, 15), insn);
		insn->jump_offset = (int16_t)sign_extend(bits >> 20, 12);
	} else if (op == 0x6f) {
		jump_and_link(bits, at, insn);
	} else if (bits == ECALL) {
		insn->control = TP_CONTROL_SYSCALL;
	} else if (bits == EBREAK || bits == UNIMP || bits == SRET) {
		insn->control = TP_CONTROL_TRAP;
	} else if (op == 0x73) {
		clobber(insn, dst);
	} else if (op == 0x67 || op == 0x7f) {
		insn->control = TP_CONTROL_INVALID;
	}
}

/* Whether a floating-point or vector instruction sets an integer register. */
static bool sets_integer(uint32_t bits)
{
	uint32_t function = field(bits, 31, 27), minor = field(bits, 14, 12);

	if (field(bits, 6, 0) == 0x57)
		return minor == 7 ||
		       (minor == 2 && field(bits, 31, 26) == 0x10);
	return function == 0x14 || function == 0x18 || function == 0x1c;
}

/* T-Head's cores can save and restore two registers at once. */
static void pair_on_stack(uint32_t bits, bool wide, struct tp_insn *insn)
{
	uint32_t minor = field(bits, 14, 12);

	if (field(bits, 31, 27) != (wide ? 0x1fU : 0x1cU) ||
	    (minor != 4 && minor != 5))
		return;
	set_transfer(insn, minor == 4, field(bits, 11, 7), SP,
		     (int32_t)field(bits, 26, 25) * (wide ? 16 : 8));
	insn->second = (uint8_t)field(bits, 24, 20);
}

static void full(uint32_t bits, uint32_t at, bool wide, struct tp_insn *insn)
{
	uint32_t op = field(bits, 6, 0), minor = field(bits, 14, 12);
	uint32_t dst = field(bits, 11, 7), base = field(bits, 19, 15);
	uint32_t source = field(bits, 24, 20), major = field(bits, 31, 25);
	int32_t value = sign_extend(bits >> 20, 12);
	bool whole = minor == (wide ? 3U : 2U);

	if (op >= 0x63) {
		control(bits, at, insn);
	} else if (op == 0x03 && whole) {
		set_transfer(insn, true, dst, base, value);
	} else if (op == 0x23 && whole) {
		set_transfer(insn, false, source, base,
			     sign_extend(major << 5 | dst, 12));
	} else if (op == 0x0b && base == SP) {
		pair_on_stack(bits, wide, insn);
	} else if ((op == 0x13 || op == 0x1b) && !minor) {
		set_sum(insn, dst, base, value);
	} else if (op == 0x33 && !minor && !(major & ~0x20U)) {
		set_reg_op(insn, major ? TP_OP_SUB_REG : TP_OP_ADD_REG, dst,
			   base, source);
	} else if (op == 0x37) {
		set_sum(insn, dst, ZERO, (int32_t)(bits & ~0xfffU));
	} else if (op == 0x17) {
		set_address(insn, dst, at + (bits & ~0xfffU));
	} else if (op == 0x03 || op == 0x13 || op == 0x1b || op == 0x2f ||
		   op == 0x33 || op == 0x3b ||
		   ((op == 0x53 || op == 0x57) && sets_integer(bits))) {
		clobber(insn, dst);
	}
}

static void decode(uint32_t bits, uint32_t at, bool wide, struct tp_insn *insn)
{
	uint32_t half = field(bits, 15, 0), quadrant = field(bits, 1, 0);

	insn->size = quadrant == 3 ? 4 : 2;
	insn->padding = half <= 1 || bits == 0x13;
	if (quadrant == 0)
		quadrant0(half, insn);
	else if (quadrant == 1)
		quadrant1(half, at, wide, insn);
	else if (quadrant == 2)
		quadrant2(half, wide, insn);
	else
		full(bits, at, wide, insn);
}

static void decode32(uint32_t bits, uint32_t at, struct tp_insn *insn)
{
	decode(bits, at, false, insn);
}

static void decode64(uint32_t bits, uint32_t at, struct tp_insn *insn)
{
	decode(bits, at, true, insn);
}

static unsigned int size_if_plain(uint32_t bits)
{
	uint32_t quadrant = field(bits, 1, 0), op = field(bits, 15, 13);

	if (field(bits, 11, 7) == SP)
		return 0;
	if (quadrant == 3)
		return field(bits, 6, 0) < 0x63 && field(bits, 19, 15) != SP ?
			       4 :
			       0;
	if (quadrant == 2) /* c.mv and c.add */
		return op == 4 && field(bits, 6, 2) > SP ? 2 : 0;
	return op >= 2 && op <= 4 ? 2 : 0;
}

static bool may_lower_sp(uint32_t bits)
{
	bool calls_millicode = (bits & 0xff7) == (T0 << 7 | 0x67);

	return (bits & 0x9f83) == 0x1101 || (bits & 0x800fffff) == 0x80010113 ||
	       calls_millicode;
}

/* clang-format off */
#define ISA(decoder, filter, return_depth) {		\
	.decode = (decoder),				\
	.may_lower_sp = (filter),			\
	.size_if_plain = size_if_plain,			\
	.tail_regs = 1U << T1,				\
	.regs = { SP, S0, TP_NO_REG, RA },		\
	.millicode_link = T0,				\
	.unit = 2,					\
	.syscall_reg = A7,				\
	.nr_exit = 93,					\
	.nr_clone = 220,				\
	.nr_clone3 = 435,				\
	.max_return_depth = (return_depth),		\
}

/* A leaf of gcc's keeps its caller's s0 where the return address belongs. */
#define RECORDS(word) {							\
	{ TICKPROF_REG_FP, TP_RECORD_LEAF, 0, 0, -(word) },		\
	{ TICKPROF_REG_FP, TP_RECORD_ALWAYS, 0, -(word), -2 * (word) },	\
	{ 0 },								\
}

#define ARCH(word, its_isa, its_records, context) {			\
	.word_size = (word),						\
	.isa = (its_isa),						\
	.records = (its_records),					\
	.signal = {							\
		.trampolines = trampolines,				\
		.realtime = (context),					\
		.pc = 0,						\
		.regs = { SP * (word), S0 * (word), -1, RA * (word) },	\
	},								\
	/* jalr s1; mv a0, s2; and the first half of beqz s2 */		\
	.coroutine_end = { 6, 2, { 0x82, 0x94, 0x4a, 0x85, 0x63, 0x04 } }, \
	.nr_copied_regs = 32,						\
	.goroutine_reg = S11,						\
	.elf_machine = EM_RISCV,					\
	.dwarf_regs = { SP, S0, TP_NO_REG, RA },			\
	.perf_pc = 0,							\
	.perf_regs = { SP, S0, TP_NO_REG, RA },				\
}
/* clang-format on */

static const struct tp_trampoline trampolines[] = {
	/* li a7, 139; ecall */
	{ true, 8, 4, { 0x93, 0x08, 0xb0, 0x08, 0x73, 0, 0, 0 } },
	{ 0 },
};

/* The driver reads only code that keeps frame records, which no push can make. */
#ifndef __KERNEL__
/* The registers lie at the top of the frame, with ra the lowest. */
static void push_or_pop(uint32_t bits, int32_t word, struct tp_insn *insn)
{
	uint32_t last = field(bits, 7, 4), op = field(bits, 10, 9);
	uint32_t nr_kept = last == 15 ? 12 : last - 4; /* s10 comes with s11 */
	uint32_t kept = (1U << nr_kept) - 1;
	int32_t saved = word * (int32_t)(nr_kept + 1);
	int32_t size = (saved + 15) / 16 * 16 + 16 * (int32_t)field(bits, 3, 2);

	set_transfer(insn, op != 0, TP_NO_REG, SP, (op ? size : 0) - saved);
	insn->list = 1U << RA | (kept & 3) << S0 | kept >> 2 << S2;
	insn->writeback = op ? size : -size;
	if (op == 2) /* cm.popretz */
		clobber(insn, A0);
	if (op >= 2)
		set_indirect(insn, TP_CONTROL_RETURN, RA);
}

static uint32_t kept_register(uint32_t number)
{
	return number < 2 ? S0 + number : S2 + number - 2;
}

static void decode_zcmp(uint32_t bits, uint32_t at, bool wide,
			struct tp_insn *insn)
{
	decode(bits, at, wide, insn);
	if ((bits & 0xe003) != 0xa002) /* where c.fsdsp would be */
		return;
	if ((bits & 0x1900) == 0x1800 && field(bits, 7, 4) >= 4) {
		push_or_pop(bits, wide ? 8 : 4, insn);
	} else if ((bits & 0x1c60) == 0x0c20) { /* cm.mvsa01 */
		clobber(insn, kept_register(field(bits, 9, 7)));
		clobber(insn, kept_register(field(bits, 4, 2)));
	} else if ((bits & 0x1c60) == 0x0c60) { /* cm.mva01s */
		clobber(insn, A0);
		clobber(insn, A1);
	} else {
		insn->control = TP_CONTROL_INVALID; /* Zcmt's jumps too */
	}
}

static void decode32_zcmp(uint32_t bits, uint32_t at, struct tp_insn *insn)
{
	decode_zcmp(bits, at, false, insn);
}

static void decode64_zcmp(uint32_t bits, uint32_t at, struct tp_insn *insn)
{
	decode_zcmp(bits, at, true, insn);
}

static bool may_lower_sp_zcmp(uint32_t bits)
{
	return (bits & 0xff03) == 0xb802 || may_lower_sp(bits);
}

const struct tp_isa tp_isa_riscv32_zcmp =
	ISA(decode32_zcmp, may_lower_sp_zcmp, 88);
const struct tp_isa tp_isa_riscv64_zcmp =
	ISA(decode64_zcmp, may_lower_sp_zcmp, 104);
#endif

/*
 * Zcmp reuses the encodings of c.fsdsp, so no CPU has both. A program that was
 * itself compiled for Zcmp therefore knows what they mean in all code on its CPU.
 */
#if defined(__riscv_zcmp) && !defined(__KERNEL__)
#define CPU_HAS_ZCMP 1
#else
#define CPU_HAS_ZCMP 0
#endif
#define ISA_OF(bits) (CPU_HAS_ZCMP ? &tp_isa_riscv##bits##_zcmp : &isa##bits)

static const struct tp_isa isa32 = ISA(decode32, may_lower_sp, 88);
static const struct tp_isa isa64 = ISA(decode64, may_lower_sp, 88);
static const struct tp_record_layout records32[] = RECORDS(4);
static const struct tp_record_layout records64[] = RECORDS(8);

const struct tp_arch tp_arch_riscv32 = ARCH(4, ISA_OF(32), records32, 288);
const struct tp_arch tp_arch_riscv64 = ARCH(8, ISA_OF(64), records64, 304);
