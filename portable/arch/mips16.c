// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * MIPS16e. An instruction is one halfword, or two if it is a jal or has the
 * EXTEND prefix, which widens its immediate. Only jumps have a delay slot, of
 * one halfword.
 */
#include "portable/arch/mips.h"

/* The top five bits of a halfword. */
enum {
	OP_ADDIU_SP,
	OP_ADDIU_PC,
	OP_B,
	OP_JAL,
	OP_BEQZ,
	OP_BNEZ,
	OP_SHIFT,
	OP_ADDIU3 = 0x08,
	OP_ADDIU,
	OP_SLTI,
	OP_SLTIU,
	OP_I8,
	OP_LI,
	OP_CMPI,
	OP_LB = 0x10,
	OP_LH,
	OP_LW_SP,
	OP_LW,
	OP_LBU,
	OP_LHU,
	OP_LW_PC,
	OP_LWU, /* of 64-bit CPUs */
	OP_SB,
	OP_SH,
	OP_SW_SP,
	OP_SW,
	OP_RRR,
	OP_RR,
	OP_EXTEND
};

#define NOP 0x6500
#define DELAY_SLOT 2

struct halves {
	uint32_t bits; /* the instruction proper */
	uint32_t prefix; /* or 0 */
};

/* Most instructions can name only s0, s1 and registers 2 to 7. */
static uint32_t short_reg(uint32_t bits, unsigned int low)
{
	uint32_t number = field(bits, low + 2, low);

	return number < 2 ? S0 + number : number;
}

/* The immediate: @unextended, unless a prefix gives one of 16 bits. */
static int32_t immediate(struct halves code, int32_t unextended)
{
	if (!code.prefix)
		return unextended;
	return sign_extend(field(code.prefix, 4, 0) << 11 |
				   field(code.prefix, 10, 5) << 5 |
				   field(code.bits, 4, 0),
			   16);
}

static int32_t signed_byte(struct halves code)
{
	return sign_extend(field(code.bits, 7, 0), 8);
}

static int32_t word_offset(struct halves code, unsigned int high)
{
	return immediate(code, (int32_t)(4 * field(code.bits, high, 0)));
}

/* MIPS16e2 tells its further instructions by bits that a prefix leaves spare. */
static bool is_mips16e2(struct halves code)
{
	return code.prefix && field(code.bits, 7, 5);
}

/* Both move sp, and keep their registers at the top of the frame. */
static void save_or_restore(struct halves code, struct tp_insn *insn)
{
	uint32_t extra = field(code.prefix, 10, 8);
	uint32_t list = bit(code.bits, 6) << RA | bit(code.bits, 5) << S0 |
			bit(code.bits, 4) << S1 |
			(extra == 7 ? 1U << S8 | 0x3fU << S2 :
				      ((1U << extra) - 1) << S2);
	int32_t size = (int32_t)(field(code.prefix, 7, 4) << 7 |
				 field(code.bits, 3, 0) << 3);
	bool saves = bit(code.bits, 7);

	if (!size && !code.prefix)
		size = 128;
	set_transfer(insn, !saves, TP_NO_REG, SP,
		     (saves ? 0 : size) - 4 * tp_count_regs(list));
	insn->list = list;
	insn->writeback = saves ? -size : size;
	if (!saves && field(code.prefix, 3, 0))
		insn->clobbers = 0xf0; /* some of the argument registers */
}

static void i8(struct halves code, uint32_t next, struct tp_insn *insn)
{
	uint32_t bits = code.bits;
	uint32_t dst = field(bits, 4, 3) << 3 | field(bits, 7, 5);

	switch (field(bits, 10, 8)) {
	case 0: /* bteqz */
	case 1: /* btnez */
		set_branch(insn, next, 2 * immediate(code, signed_byte(code)));
		break;
	case 2:
		set_transfer(insn, false, RA, SP, word_offset(code, 7));
		break;
	case 3:
		set_sum(insn, SP, SP, immediate(code, 8 * signed_byte(code)));
		break;
	case 4:
		save_or_restore(code, insn);
		break;
	case 5:
		if (dst != ZERO)
			set_sum(insn, dst, short_reg(bits, 0), 0);
		break;
	case 7:
		set_sum(insn, short_reg(bits, 5), field(bits, 4, 0), 0);
		break;
	default:
		insn->control = TP_CONTROL_INVALID;
	}
}

static void jump_register(struct halves code, struct tp_insn *insn)
{
	bool links = bit(code.bits, 6), by_ra = bit(code.bits, 5);

	if (code.prefix || (by_ra && (links || field(code.bits, 10, 8)))) {
		insn->control = TP_CONTROL_INVALID;
		return;
	}
	if (by_ra)
		set_indirect(insn, TP_CONTROL_RETURN, RA);
	else
		set_indirect(insn,
			     links ? TP_CONTROL_CALL : TP_CONTROL_INDIRECT,
			     short_reg(code.bits, 8));
	if (!bit(code.bits, 7))
		insn->delayed = DELAY_SLOT;
}

static void two_registers(struct halves code, struct tp_insn *insn)
{
	/* A bit for each function. The rest are for 64-bit CPUs. */
	const uint32_t traps = 0x00000022, to_ry = 0x000000d0;
	const uint32_t to_rx = 0x0007f800, to_neither = 0x0f00040c;
	uint32_t function = 1U << field(code.bits, 4, 0);

	if (function == 1)
		jump_register(code, insn);
	else if (function & traps)
		insn->control = TP_CONTROL_TRAP;
	else if (function & (to_rx | to_ry))
		clobber(insn, short_reg(code.bits, function & to_rx ? 8 : 5));
	else if (!(function & to_neither))
		insn->control = TP_CONTROL_INVALID;
}

static int32_t addiu3_immediate(struct halves code)
{
	uint32_t low = field(code.bits, 3, 0);

	if (!code.prefix)
		return sign_extend(low, 4);
	return sign_extend(field(code.prefix, 3, 0) << 11 |
				   field(code.prefix, 10, 4) << 4 | low,
			   15);
}

static void load_or_store(struct halves code, uint32_t at, struct tp_insn *insn)
{
	uint32_t rx = short_reg(code.bits, 8), ry = short_reg(code.bits, 5);
	uint32_t op = field(code.bits, 15, 11);
	bool load = op < OP_SB;

	if (op == OP_LW || op == OP_SW) {
		set_transfer(insn, load, ry, rx, word_offset(code, 4));
	} else if (op == OP_LW_PC) {
		set_op(insn, TP_OP_LITERAL, rx, 0, 0);
		insn->target = (at & ~3U) + (uint32_t)word_offset(code, 7);
		insn->literal_size = 4;
	} else if (op == OP_LW_SP || op == OP_SW_SP) {
		if (!is_mips16e2(code))
			set_transfer(insn, load, rx, SP, word_offset(code, 7));
		else
			clobber(insn, rx);
	} else if (load) {
		clobber(insn, ry);
	}
}

static void decode_halves(struct halves code, uint32_t at, struct tp_insn *insn)
{
	uint32_t bits = code.bits, op = field(bits, 15, 11);
	uint32_t rx = short_reg(bits, 8), ry = short_reg(bits, 5);
	uint32_t next = at + insn->size;
	int32_t byte = (int32_t)field(bits, 7, 0);

	if (is_mips16e2(code) && (op == OP_ADDIU_SP || op == OP_LI)) {
		clobber(insn, rx);
		return;
	}
	switch (op) {
	case OP_ADDIU_SP:
		set_sum(insn, rx, SP, word_offset(code, 7));
		break;
	case OP_ADDIU_PC:
		set_address(insn, rx,
			    (at & ~3U) + (uint32_t)word_offset(code, 7));
		break;
	case OP_B:
		set_direct(insn, TP_CONTROL_JUMP, next,
			   2 * immediate(code,
					 sign_extend(field(bits, 10, 0), 11)));
		break;
	case OP_BEQZ:
	case OP_BNEZ:
		set_branch(insn, next, 2 * immediate(code, signed_byte(code)));
		break;
	case OP_SHIFT:
		/* The ext and ins of MIPS16e2 lie here too, and write ry. */
		clobber(insn, code.prefix && field(bits, 4, 2) ? ry : rx);
		break;
	case OP_ADDIU3:
		set_sum(insn, ry, rx, addiu3_immediate(code));
		break;
	case OP_ADDIU:
		set_sum(insn, rx, rx, immediate(code, signed_byte(code)));
		break;
	case OP_SLTIU: /* as before a switch's table: below, not up to */
		set_compare(insn, (uint32_t)immediate(code, byte) - 1);
		break;
	case OP_SLTI:
	case OP_CMPI:
		break;
	case OP_I8:
		i8(code, next, insn);
		break;
	case OP_LI:
		set_sum(insn, rx, ZERO, immediate(code, byte) & 0xffff);
		break;
	case OP_RRR:
		set_reg_op(insn, bit(bits, 1) ? TP_OP_SUB_REG : TP_OP_ADD_REG,
			   short_reg(bits, 2), rx, ry);
		if (!bit(bits, 0))
			insn->control = TP_CONTROL_INVALID;
		break;
	case OP_RR:
		two_registers(code, insn);
		break;
	default:
		if (op >= OP_LB && op <= OP_SW && op != OP_LWU)
			load_or_store(code, at, insn);
		else
			insn->control = TP_CONTROL_INVALID;
	}
}

static void decode(uint32_t bits, uint32_t at, struct tp_insn *insn)
{
	uint32_t first = field(bits, 15, 0), second = bits >> 16;

	switch (first >> 11) {
	case OP_JAL: /* or jalx */
		insn->control = TP_CONTROL_CALL;
		insn->target = ((at + 4) & 0xf0000000) |
			       field(first, 4, 0) << 23 |
			       field(first, 9, 5) << 18 | second << 2;
		insn->delayed = DELAY_SLOT;
		break;
	case OP_EXTEND:
		decode_halves((struct halves){ second, first }, at, insn);
		break;
	default:
		insn->size = 2;
		insn->padding = !first || first == NOP;
		decode_halves((struct halves){ first, 0 }, at, insn);
	}
}

/* save, or addiu sp. */
static bool may_lower_sp(uint32_t bits)
{
	if (field(bits, 15, 11) == OP_EXTEND)
		bits >>= 16;
	return (bits & 0xff80) == 0x6480 || (bits & 0xff00) == 0x6300;
}

/* A switch ends in lh or lw, addu and a jump. Its table starts at the next word. */
static void find_table(tp_fetch_bits *fetch, void *code, uint32_t at,
		       struct tp_insn *insn)
{
	uint32_t before, load, end = at + insn->size + insn->delayed;

	if (insn->control != TP_CONTROL_INDIRECT)
		return;
	before = fetch(code, at - 4);
	load = field(before, 15, 11);
	if (field(before, 31, 27) != OP_RRR || field(before, 4, 0) ||
	    (load != OP_LH && load != OP_LW))
		return;
	set_direct(insn, TP_CONTROL_TABLE, (end + 2) & ~3U, 0);
	insn->table = load == OP_LH ? TP_TABLE_SHORTS : TP_TABLE_WORDS;
}

/* MIPS16 has no system call, so no thread starts or ends in it. */
const struct tp_isa tp_isa_mips16 = {
	.decode = decode,
	.may_lower_sp = TP_NOT_IN_DRIVER(may_lower_sp),
	.find_table = TP_NOT_IN_DRIVER(find_table),
	.regs = { SP, S8, S1, RA },
	.unit = 2,
	.syscall_reg = V0,
	.max_return_depth = 4,
	.has_literal_pools = true,
	.returns_by_any_reg = true,
};
