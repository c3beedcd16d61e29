// SPDX-License-Identifier: GPL-2.0-or-later
/* 32-bit PowerPC, with the System V ABI. */
#include "portable/arch/decode.h"

enum {
	R0 = 0,
	SP = 1,
	/* The link register borrows the number of r2, the thread pointer. */
	LR = 2,
	R11 = 11,
	R31 = 31
};

#define NOP 0x60000000
#define LR_FIELD 0x100 /* special register 8, whose halves are swapped */
#define DWARF_LR 65

/* Of the five bits of a branch's options. */
#define UNCONDITIONAL(options) (((options)&0x14) == 0x14)
#define TRAP_ALWAYS 31

/* Loads and stores, in the order of their opcodes. Each has a twin that updates. */
enum access {
	LOAD_WORD,
	LOAD_BYTE,
	STORE_WORD,
	STORE_BYTE,
	LOAD_HALF,
	LOAD_SIGNED_HALF,
};

/* The places of registers in a signal frame, and in perf_event's enum. */
#define PC_INDEX 32
#define LR_INDEX 36

static uint32_t gpr(uint32_t number)
{
	return number == LR ? TP_NO_REG : number;
}

/* The register that a load sets, or that a store or a logical operation reads. */
static uint32_t rt(uint32_t bits)
{
	return gpr(field(bits, 25, 21));
}

static uint32_t ra(uint32_t bits)
{
	return gpr(field(bits, 20, 16));
}

/* In an address, register 0 stands for zero. */
static uint32_t base(uint32_t bits)
{
	return ra(bits) == R0 ? TP_NO_REG : ra(bits);
}

static int32_t immediate(uint32_t bits)
{
	return sign_extend(field(bits, 15, 0), 16);
}

static void branch(uint32_t bits, uint32_t at, struct tp_insn *insn)
{
	bool is_short = field(bits, 31, 26) == 16, links = bit(bits, 0);
	bool always = !is_short || UNCONDITIONAL(field(bits, 25, 21));
	int32_t distance = is_short ? immediate(bits & ~3U) :
				      sign_extend(bits & 0x03fffffc, 26);
	uint32_t from = bit(bits, 1) ? 0 : at;

	/* Position-independent code reads the pc by a link that never returns. */
	if (links && always && (is_short || distance == 4)) {
		clobber(insn, LR);
		if (distance != 4)
			set_direct(insn, TP_CONTROL_JUMP, from, distance);
		return;
	}
	set_direct(insn, links ? TP_CONTROL_CALL : TP_CONTROL_JUMP, from,
		   distance);
	if (!always)
		insn->condition = TP_SOMETIMES;
}

static void branch_to_register(uint32_t bits, struct tp_insn *insn)
{
	uint32_t op = field(bits, 10, 1);

	if (op == 38 || op == 50 || op == 51) /* returns from interrupts */
		insn->control = TP_CONTROL_TRAP;
	if (op != 16 && op != 528) /* bclr, bcctr */
		return;
	if (bit(bits, 0))
		set_indirect(insn, TP_CONTROL_CALL, TP_NO_REG);
	else if (op == 16)
		set_indirect(insn, TP_CONTROL_RETURN, LR);
	else
		set_indirect(insn, TP_CONTROL_INDIRECT, TP_NO_REG);
	if (!UNCONDITIONAL(field(bits, 25, 21)))
		insn->condition = TP_SOMETIMES;
}

/* For an access that we do not follow. @number is its opcode, less 32. */
static void clobber_by_access(uint32_t bits, uint32_t number,
			      struct tp_insn *insn)
{
	enum access access = number / 2;

	if (access <= LOAD_BYTE || access == LOAD_HALF ||
	    access == LOAD_SIGNED_HALF)
		clobber(insn, rt(bits));
	if (number % 2)
		clobber(insn, ra(bits));
}

static void load_or_store(uint32_t bits, struct tp_insn *insn)
{
	uint32_t number = field(bits, 31, 26) - 32;
	enum access access = number / 2;

	if (access != LOAD_WORD && access != STORE_WORD) {
		clobber_by_access(bits, number, insn);
		return;
	}
	set_transfer(insn, access == LOAD_WORD, rt(bits), base(bits),
		     immediate(bits));
	if (number % 2)
		insn->writeback = immediate(bits);
}

/* lmw and stmw move the registers from one up to r31. */
static void multiple(uint32_t bits, struct tp_insn *insn)
{
	uint32_t first = field(bits, 25, 21);
	uint32_t skipped = first > LR ? 0 : LR + 1 - first;

	set_transfer(insn, !bit(bits, 26), TP_NO_REG, base(bits),
		     immediate(bits) + 4 * (int32_t)skipped);
	insn->list = ~0U << (first + skipped);
}

/* The e500's evldd and evstdd save registers 64 bits wide. */
static void signal_processing(uint32_t bits, struct tp_insn *insn)
{
	uint32_t op = field(bits, 10, 0);

	if ((op == 0x301 || op == 0x321) && (ra(bits) == SP || ra(bits) == R11))
		set_transfer(insn, op == 0x301, rt(bits), ra(bits),
			     8 * (int32_t)field(bits, 15, 11) + 4);
}

/* The low five bits of an extended opcode tell which register is set. */
static void clobber_by_extended(uint32_t bits, struct tp_insn *insn)
{
	uint32_t op = field(bits, 10, 1), group = op % 32;

	if (group == 23 && op / 32 < 24)
		clobber_by_access(bits, op / 32, insn);
	else if (group >= 24 && group <= 28)
		clobber(insn, ra(bits));
	else if ((group >= 8 && group <= 11) || group == 15 ||
		 (group == 19 && op != 467) || op == 20 || op == 323 ||
		 op == 334 || op == 534 || op == 790)
		clobber(insn, rt(bits));
}

static void extended(uint32_t bits, struct tp_insn *insn)
{
	uint32_t op = field(bits, 10, 1), rb = gpr(field(bits, 15, 11));
	bool names_lr = field(bits, 20, 11) == LR_FIELD;

	if (op == 444 && rt(bits) == rb) { /* mr */
		set_op(insn, TP_OP_ADD, ra(bits), rb, 0);
	} else if (op == 339 && names_lr) {
		set_op(insn, TP_OP_ADD, rt(bits), LR, 0);
	} else if (op == 467 && names_lr) {
		set_op(insn, TP_OP_ADD, LR, rt(bits), 0);
	} else if (op == 183) { /* stwux, which makes large frames */
		set_reg_op(insn, TP_OP_ADD_REG, ra(bits), ra(bits), rb);
		insn->first = (uint8_t)rt(bits);
	} else if (op == 4 && field(bits, 25, 21) == TRAP_ALWAYS) {
		insn->control = TP_CONTROL_TRAP;
	} else {
		clobber_by_extended(bits, insn);
	}
}

static void with_immediate(uint32_t bits, struct tp_insn *insn)
{
	uint32_t op = field(bits, 31, 26);
	int32_t value = op == 15 ? immediate(bits) * 0x10000 : immediate(bits);

	if (op == 14 || op == 15) /* addi, addis */
		set_op(insn, ra(bits) == R0 ? TP_OP_CONST : TP_OP_ADD, rt(bits),
		       base(bits), value);
	else if (op == 3 && field(bits, 25, 21) == TRAP_ALWAYS)
		insn->control = TP_CONTROL_TRAP;
	else if (op == 7 || op == 8 || op == 12 || op == 13)
		clobber(insn, rt(bits));
	else if (op != 3 && op != 10 && op != 11) /* traps and comparisons */
		insn->control = TP_CONTROL_INVALID;
}

static void decode(uint32_t bits, uint32_t at, struct tp_insn *insn)
{
	uint32_t op = field(bits, 31, 26);

	insn->padding = !bits || bits == NOP;
	if (op == 4) {
		signal_processing(bits, insn);
	} else if (op < 16) {
		with_immediate(bits, insn);
	} else if (op == 16 || op == 18) {
		branch(bits, at, insn);
	} else if (op == 17) {
		insn->control = TP_CONTROL_SYSCALL;
	} else if (op == 19) {
		branch_to_register(bits, insn);
	} else if (op < 31) { /* rotations, and logic with a constant */
		if (bits != NOP)
			clobber(insn, ra(bits));
	} else if (op == 31) {
		extended(bits, insn);
	} else if (op == 46 || op == 47) {
		multiple(bits, insn);
	} else if (op < 56) {
		load_or_store(bits, insn);
	}
}

/* stwu or addi, from r1 to r1, with a negative offset. */
static bool may_lower_sp(uint32_t bits)
{
	return bits >> 15 == 0x94218000 >> 15 || bits >> 15 == 0x38218000 >> 15;
}

static const struct tp_isa isa = {
	.decode = decode,
	.may_lower_sp = may_lower_sp,
	.regs = { SP, R31, TP_NO_REG, LR },
	.unit = 4,
	.syscall_reg = R0,
	.nr_exit = 1,
	.nr_clone = 120,
	.nr_clone3 = 435,
	.has_back_chain = true,
	.link_copy = R0,
	.exit_base = R11,
};

/* li r0, 119 or 172; sc */
static const struct tp_trampoline trampolines[] = {
	{ false, 8, 4, { 0x38, 0, 0, 0x77, 0x44, 0, 0, 0x02 } },
	{ true, 8, 4, { 0x38, 0, 0, 0xac, 0x44, 0, 0, 0x02 } },
	{ 0 },
};

const struct tp_arch tp_arch_powerpc32 = {
	.word_size = 4,
	.isa = &isa,
	.code_order_varies = true,
	.signal = {
		.trampolines = trampolines,
		.plain = 96,
		.realtime = 400,
		.pc = 4 * PC_INDEX,
		.regs = { 4 * SP, 4 * R31, 4 * R0, 4 * LR_INDEX },
	},
	/* mr. r3, r31 */
	.coroutine_end = { 4, 0, { 0x7f, 0xe3, 0xfb, 0x79 } },
	.elf_machine = EM_PPC,
	.dwarf_regs = { SP, R31, TP_NO_REG, DWARF_LR },
	.usually_has_tables = true,
	.perf_pc = PC_INDEX,
	.perf_regs = { SP, R31, R0, LR_INDEX },
};
