// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The look ahead in MIPS32 code. There are no frame records here: it serves
 * to step out of a leaf, a prologue or an epilogue.
 */
#include "lib/unwind/step_peek.h"

#define MIPS_ADDIU_SP 0x27bd /* the upper halves of instructions */
#define MIPS_SW_RA 0xafbf
#define MIPS_LW_RA 0x8fbf
#define MIPS_LW_S8 0x8fbe
#define MIPS_JR_RA 0x03e00008
#define MIPS_JR_T9 0x03200008
#define MIPS_ERET 0x42000018

/* How far a prologue may run between making the frame and saving ra. */
#define MIPS_PROLOGUE_BYTES 128

/* ra is about to be saved, in a frame that was made a moment ago. */
static enum tp_peek_verdict mips_in_prologue(struct tp_peek *peek)
{
	tp_word back;

	for (back = 4; back <= MIPS_PROLOGUE_BYTES; back += 4) {
		const __u8 *code = tp_peek_fetch(peek, peek->pc - back, 4);
		__u32 insn = code ? tp_step_mips_insn(code) : 0;

		if (insn >> 16 == MIPS_ADDIU_SP && insn & 0x8000) {
			tp_peek_move_sp(peek, -tp_peek_signed(insn, 16));
			return TP_PEEK_FRAMELESS;
		}
	}
	return TP_PEEK_DEAD_END;
}

/* Anything but a jump. */
static enum tp_peek_verdict mips_straight(struct tp_peek *peek, __u32 insn)
{
	int immediate = tp_peek_signed(insn, 16);

	switch (insn >> 16) {
	case MIPS_ADDIU_SP:
		return tp_peek_move_sp(peek, immediate);
	case MIPS_SW_RA:
		return mips_in_prologue(peek);
	case MIPS_LW_RA:
		return tp_peek_load(peek, TICKPROF_REG_LINK, immediate);
	case MIPS_LW_S8:
		return tp_peek_load(peek, TICKPROF_REG_FP, immediate);
	default:
		break;
	}
	if ((insn & 0xfc00f830) == 0x0000e820) /* arithmetic into sp */
		return TP_PEEK_FRAMED;
	if ((insn & 0xfc00003f) == 0x0d || insn == MIPS_ERET) /* break */
		return TP_PEEK_DEAD_END;
	return TP_PEEK_GO_ON;
}

static bool mips_has_delay_slot(__u32 insn)
{
	unsigned int opcode = insn >> 26;

	if (opcode == 0)
		return (insn & 0x3e) == 0x08;
	if (opcode == 1) /* but not the traps, nor synci */
		return !(insn & 0x000c0000);
	return opcode < 8 || (opcode & 0x3c) == 0x14;
}

static enum tp_peek_verdict mips_jump(struct tp_peek *peek, __u32 insn)
{
	unsigned int opcode = insn >> 26;

	if (insn == MIPS_JR_RA || insn == MIPS_JR_T9)
		return TP_PEEK_FRAMELESS;
	if (opcode == 0)
		return insn & 1 ? TP_PEEK_FRAMED : TP_PEEK_DEAD_END;
	if (opcode == 3 || (opcode == 1 && insn & 0x00100000))
		return TP_PEEK_FRAMED;
	if (opcode == 2) {
		peek->next = (peek->pc & ~(tp_word)0x0fffffff) |
			     (insn & 0x03ffffff) << 2;
		return TP_PEEK_GO_ON;
	}
	/* The pc has moved on to the delay slot, from which distances count. */
	return tp_peek_branch(peek, 4 * tp_peek_signed(insn, 16),
			      insn >> 16 == 0x1000);
}

enum tp_peek_verdict tp_peek_mips(struct tp_peek *peek)
{
	const __u8 *code = tp_peek_fetch(peek, peek->pc, 4);
	enum tp_peek_verdict verdict;
	__u32 insn;

	if (!code || peek->pc % 4)
		return TP_PEEK_DEAD_END;
	insn = tp_step_mips_insn(code);
	peek->next = peek->pc + 4;
	if (!mips_has_delay_slot(insn))
		return mips_straight(peek, insn);

	peek->pc += 4;
	peek->next += 4;
	code = tp_peek_fetch(peek, peek->pc, 4);
	if (!code)
		return TP_PEEK_DEAD_END;
	verdict = mips_straight(peek, tp_step_mips_insn(code));
	return verdict == TP_PEEK_GO_ON ? mips_jump(peek, insn) : verdict;
}
