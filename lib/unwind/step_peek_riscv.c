// SPDX-License-Identifier: GPL-2.0-or-later
/* The look ahead in 64-bit RISC-V code. */
#include "lib/unwind/step_peek.h"

#define RISCV_RA 1
#define RISCV_SP 2
#define RISCV_T1 6
#define RISCV_S0 8

/* Moves @width bits of an instruction to their place in its immediate. */
static __u32 piece(__u32 insn, unsigned int from, unsigned int width,
		   unsigned int to)
{
	return tp_peek_bits(insn, from, width) << to;
}

static enum tp_peek_verdict riscv_load(struct tp_peek *peek, unsigned int reg,
				       int from_sp)
{
	if (reg == RISCV_RA)
		return tp_peek_load(peek, TICKPROF_REG_LINK, from_sp);
	if (reg == RISCV_S0)
		return tp_peek_load(peek, TICKPROF_REG_FP, from_sp);
	return TP_PEEK_GO_ON;
}

static enum tp_peek_verdict riscv_jump_register(unsigned int link,
						unsigned int target)
{
	if (link == RISCV_RA)
		return TP_PEEK_FRAMED;
	/* A far tail call goes through t1, and a PLT stub links in it. */
	if (link == RISCV_T1 ||
	    (!link && (target == RISCV_RA || target == RISCV_T1)))
		return TP_PEEK_FRAMELESS;
	return TP_PEEK_DEAD_END;
}

static int riscv_jump_distance(__u32 insn)
{
	return tp_peek_signed(piece(insn, 31, 1, 20) | piece(insn, 21, 10, 1) |
				      piece(insn, 20, 1, 11) |
				      piece(insn, 12, 8, 12),
			      21);
}

static int riscv_branch_distance(__u32 insn)
{
	return tp_peek_signed(piece(insn, 31, 1, 12) | piece(insn, 25, 6, 5) |
				      piece(insn, 8, 4, 1) |
				      piece(insn, 7, 1, 11),
			      13);
}

static enum tp_peek_verdict riscv_full(struct tp_peek *peek, __u32 insn)
{
	unsigned int rd = tp_peek_bits(insn, 7, 5);
	unsigned int rs1 = tp_peek_bits(insn, 15, 5);
	int immediate = tp_peek_signed(insn >> 20, 12);

	if ((insn & 0x707f) == 0x0013 && rs1 == RISCV_SP) { /* addi r, sp, n */
		if (rd == RISCV_SP)
			return tp_peek_move_sp(peek, immediate);
		return rd == RISCV_S0 ? TP_PEEK_FRAMELESS : TP_PEEK_GO_ON;
	}
	if ((insn & 0x707f) == 0x3003 && rs1 == RISCV_SP) /* ld r, n(sp) */
		return riscv_load(peek, rd, immediate);
	if ((insn & 0x01fff07f) == 0x00113023) /* sd ra, n(sp) */
		return TP_PEEK_FRAMELESS;

	switch (insn & 0x7f) {
	case 0x13:
	case 0x33:
		return rd == RISCV_SP ? TP_PEEK_FRAMED : TP_PEEK_GO_ON;
	case 0x63:
		return tp_peek_branch(peek, riscv_branch_distance(insn), false);
	case 0x67:
		return riscv_jump_register(rd, rs1);
	case 0x6f:
		if (rd)
			return TP_PEEK_FRAMED;
		return tp_peek_branch(peek, riscv_jump_distance(insn), true);
	case 0x73: /* ebreak, sret */
		return insn == 0x00100073 || insn == 0x10200073 ?
			       TP_PEEK_DEAD_END :
			       TP_PEEK_GO_ON;
	default:
		return TP_PEEK_GO_ON;
	}
}

static int riscv_short_jump_distance(__u32 insn)
{
	__u32 high = piece(insn, 12, 1, 11) | piece(insn, 8, 1, 10) |
		     piece(insn, 9, 2, 8) | piece(insn, 6, 1, 7);
	__u32 low = piece(insn, 7, 1, 6) | piece(insn, 2, 1, 5) |
		    piece(insn, 11, 1, 4) | piece(insn, 3, 3, 1);

	return tp_peek_signed(high | low, 12);
}

static int riscv_short_branch_distance(__u32 insn)
{
	__u32 high = piece(insn, 12, 1, 8) | piece(insn, 5, 2, 6);
	__u32 low = piece(insn, 2, 1, 5) | piece(insn, 10, 2, 3) |
		    piece(insn, 3, 2, 1);

	return tp_peek_signed(high | low, 9);
}

static int riscv_addi16sp_amount(__u32 insn)
{
	__u32 high = piece(insn, 12, 1, 9) | piece(insn, 3, 2, 7);
	__u32 low = piece(insn, 5, 1, 6) | piece(insn, 2, 1, 5) |
		    piece(insn, 6, 1, 4);

	return tp_peek_signed(high | low, 10);
}

static enum tp_peek_verdict riscv_compressed(struct tp_peek *peek, __u32 insn)
{
	unsigned int rd = tp_peek_bits(insn, 7, 5);
	unsigned int rs2 = tp_peek_bits(insn, 2, 5);
	__u32 immediate = piece(insn, 12, 1, 5);

	if (!insn)
		return TP_PEEK_DEAD_END;
	/* c.addi4spn s0, sp, n; c.sdsp ra */
	if ((insn & 0xe01f) == 0x0000 || (insn & 0xe07f) == 0xe006)
		return TP_PEEK_FRAMELESS;
	if ((insn & 0xef83) == 0x0101) /* c.addi sp, n */
		return tp_peek_move_sp(peek,
				       tp_peek_signed(immediate | rs2, 6));
	if ((insn & 0xef83) == 0x6101)
		return tp_peek_move_sp(peek, riscv_addi16sp_amount(insn));

	switch (insn & 0xe003) {
	case 0x6002: /* c.ldsp */
		immediate |= piece(insn, 5, 2, 3) | piece(insn, 2, 3, 6);
		return riscv_load(peek, rd, (int)immediate);
	case 0x8002: /* c.jr and c.jalr; c.mv and c.add */
		if (!rs2)
			return rd ? riscv_jump_register(
					    tp_peek_bits(insn, 12, 1), rd) :
				    TP_PEEK_DEAD_END;
		return rd == RISCV_SP ? TP_PEEK_FRAMED : TP_PEEK_GO_ON;
	case 0xa001:
		return tp_peek_branch(peek, riscv_short_jump_distance(insn),
				      true);
	case 0xc001:
	case 0xe001:
		return tp_peek_branch(peek, riscv_short_branch_distance(insn),
				      false);
	default:
		return TP_PEEK_GO_ON;
	}
}

enum tp_peek_verdict tp_peek_riscv64(struct tp_peek *peek)
{
	const __u8 *code = tp_peek_fetch(peek, peek->pc, 2);
	__u32 low;

	if (!code)
		return TP_PEEK_DEAD_END;
	low = tp_step_half(code);
	peek->next = peek->pc + 2;
	if ((low & 3) != 3)
		return riscv_compressed(peek, low);

	code = tp_peek_fetch(peek, peek->pc + 2, 2);
	if (!code)
		return TP_PEEK_DEAD_END;
	peek->next += 2;
	return riscv_full(peek, low | tp_step_half(code) << 16);
}
