// SPDX-License-Identifier: GPL-2.0-or-later
/* The look ahead in ARM, Thumb and A64 code. */
#include "lib/unwind/step_peek.h"

#define LIST_R7 (1U << 7)
#define LIST_FP (1U << 11)
#define LIST_SP (1U << 13)
#define LIST_LR (1U << 14)
#define LIST_PC (1U << 15)

static int list_bytes(__u32 list)
{
	int bytes = 0;

	for (; list; list &= list - 1)
		bytes += 4;
	return bytes;
}

static enum tp_peek_verdict push_list(struct tp_peek *peek, __u32 list)
{
	if (list & LIST_LR)
		return TP_PEEK_FRAMELESS;
	return tp_peek_move_sp(peek, -list_bytes(list));
}

static enum tp_peek_verdict pop_list(struct tp_peek *peek, __u32 list)
{
	if (list & LIST_R7)
		tp_peek_load(peek, TICKPROF_REG_FP2,
			     list_bytes(list & (LIST_R7 - 1)));
	if (list & LIST_FP)
		tp_peek_load(peek, TICKPROF_REG_FP,
			     list_bytes(list & (LIST_FP - 1)));
	if (list & (LIST_LR | LIST_PC))
		tp_peek_load(peek, TICKPROF_REG_LINK, list_bytes(list) - 4);
	tp_peek_move_sp(peek, list_bytes(list));
	return list & LIST_PC ? TP_PEEK_FRAMELESS : TP_PEEK_GO_ON;
}

/* Frames this large are rare, so anything over 64 KB may come out wrong. */
static int arm_immediate(__u32 insn)
{
	unsigned int rotation = 2 * tp_peek_bits(insn, 8, 4);
	__u32 byte = insn & 0xff;

	return (int)(rotation ? (byte >> rotation | byte << (32 - rotation)) &
					0xffff :
				byte);
}

/* Data processing, with sp as the destination. */
static enum tp_peek_verdict arm_sets_sp(struct tp_peek *peek, __u32 insn)
{
	int amount = arm_immediate(insn);

	switch (insn & 0x0fff0000) {
	case 0x028d0000: /* add sp, sp, #n */
		return tp_peek_move_sp(peek, amount);
	case 0x024d0000: /* sub sp, sp, #n */
		return tp_peek_move_sp(peek, -amount);
	case 0x028b0000: /* add sp, fp, #n */
	case 0x024b0000: /* sub sp, fp, #n */
		peek->base = TICKPROF_REG_FP;
		peek->offset = insn & 0x00800000 ? amount : -amount;
		return TP_PEEK_GO_ON;
	default:
		return TP_PEEK_FRAMED;
	}
}

static enum tp_peek_verdict arm_data(struct tp_peek *peek, __u32 insn)
{
	unsigned int destination = tp_peek_bits(insn, 12, 4);
	__u32 body = insn & 0x0fffffff;

	if (body == 0x012fff1e || body == 0x01a0f00e) /* bx lr; mov pc, lr */
		return TP_PEEK_FRAMELESS;
	if ((body & ~0xfU) == 0x012fff30 || body == 0x01a0e00f) /* calls */
		return TP_PEEK_FRAMED;
	/* add fp, sp, #n; sub fp, ip, #n; mov fp, sp */
	if (body >> 12 == 0x028db || body >> 12 == 0x024cb ||
	    body == 0x01a0b00d)
		return TP_PEEK_FRAMELESS;
	if (destination == 13)
		return arm_sets_sp(peek, insn);
	/* Hints, msr and some multiplies have ones in the same field. */
	if (destination == 15 && insn >> 28 == 0xe &&
	    ((body & ~0xfU) == 0x012fff10 || (body & 0x01900000) != 0x01000000))
		return TP_PEEK_DEAD_END;
	return TP_PEEK_GO_ON;
}

static enum tp_peek_verdict arm_load_store(struct tp_peek *peek, __u32 insn)
{
	__u32 list = 1U << tp_peek_bits(insn, 12, 4);
	int amount = (int)(insn & 0xfff);

	switch (insn & 0x0fff0000) {
	case 0x052d0000: /* str r, [sp, #-n]! */
		return list == LIST_LR ? TP_PEEK_FRAMELESS :
					 tp_peek_move_sp(peek, -amount);
	case 0x049d0000: /* ldr r, [sp], #n */
		return amount == 4 ? pop_list(peek, list) : TP_PEEK_FRAMED;
	case 0x059d0000: /* ldr r, [sp, #n] */
		if (list == LIST_FP || list == LIST_LR)
			return tp_peek_load(peek,
					    list == LIST_FP ? TICKPROF_REG_FP :
							      TICKPROF_REG_LINK,
					    amount);
		break;
	case 0x05bc0000: /* a PLT stub ends in ldr pc, [ip, #n]! */
		if (list == LIST_PC)
			return TP_PEEK_FRAMELESS;
		break;
	default:
		break;
	}
	if ((insn & 0xfff000f0) == 0xe7f000f0 || /* udf */
	    ((insn & 0xf0100000) == 0xe0100000 && list == LIST_PC))
		return TP_PEEK_DEAD_END;
	return TP_PEEK_GO_ON;
}

static enum tp_peek_verdict arm_multiple(struct tp_peek *peek, __u32 insn)
{
	__u32 list = insn & 0xffff;

	if ((insn & 0x0fff0000) == 0x092d0000)
		return push_list(peek, list);
	if ((insn & 0x0fff0000) == 0x08bd0000)
		return pop_list(peek, list);
	/* An APCS epilogue loads sp. */
	if (insn & 0x00100000 && list & (LIST_SP | LIST_PC))
		return TP_PEEK_FRAMED;
	return TP_PEEK_GO_ON;
}

/* vpush and vpop, in either instruction set. */
static enum tp_peek_verdict vector_stack(struct tp_peek *peek, __u32 insn)
{
	int bytes = 4 * (int)(insn & 0xff);

	if ((insn & 0x0fbf0e00) == 0x0d2d0a00)
		return tp_peek_move_sp(peek, -bytes);
	if ((insn & 0x0fbf0e00) == 0x0cbd0a00)
		return tp_peek_move_sp(peek, bytes);
	return TP_PEEK_GO_ON;
}

enum tp_peek_verdict tp_peek_arm(struct tp_peek *peek)
{
	const __u8 *code = tp_peek_fetch(peek, peek->pc, 4);
	__u32 insn;

	if (!code)
		return TP_PEEK_DEAD_END;
	insn = tp_step_insn(code);
	peek->next = peek->pc + 4;
	if (insn >> 28 == 0xf) /* of these, only blx matters */
		return insn >> 25 == 0x7d ? TP_PEEK_FRAMED : TP_PEEK_GO_ON;

	switch (tp_peek_bits(insn, 25, 3)) {
	case 0:
	case 1:
		return arm_data(peek, insn);
	case 2:
	case 3:
		return arm_load_store(peek, insn);
	case 4:
		return arm_multiple(peek, insn);
	case 5:
		if (insn & 0x01000000)
			return TP_PEEK_FRAMED;
		return tp_peek_branch(peek, 8 + 4 * tp_peek_signed(insn, 24),
				      insn >> 28 == 0xe);
	default:
		return vector_stack(peek, insn);
	}
}

static int thumb_long_distance(__u32 insn)
{
	__u32 sign = tp_peek_bits(insn, 26, 1);
	__u32 i1 = !(tp_peek_bits(insn, 13, 1) ^ sign);
	__u32 i2 = !(tp_peek_bits(insn, 11, 1) ^ sign);

	return 4 + 2 * tp_peek_signed(sign << 23 | i1 << 22 | i2 << 21 |
					      tp_peek_bits(insn, 16, 10) << 11 |
					      tp_peek_bits(insn, 0, 11),
				      24);
}

/* The first halfword is the upper half of @insn. */
static enum tp_peek_verdict thumb_wide(struct tp_peek *peek, __u32 insn)
{
	if ((insn & 0xf800c000) == 0xf000c000) /* bl, blx */
		return TP_PEEK_FRAMED;
	if ((insn & 0xf800d000) == 0xf0009000)
		return tp_peek_branch(peek, thumb_long_distance(insn), true);
	if (insn >> 16 == 0xe92d)
		return push_list(peek, insn & 0xffff);
	if (insn >> 16 == 0xe8bd)
		return pop_list(peek, insn & 0xffff);
	if ((insn & 0xffff0fff) == 0xf84d0d04) /* str r, [sp, #-4]! */
		return push_list(peek, 1U << tp_peek_bits(insn, 12, 4));
	if ((insn & 0xffff0fff) == 0xf85d0b04) /* ldr r, [sp], #4 */
		return pop_list(peek, 1U << tp_peek_bits(insn, 12, 4));
	/* Other ways to move sp: arithmetic, and ldrd or strd writing back. */
	if ((insn & 0xf8008f00) == 0xf0000d00 ||
	    (insn & 0xfe000f00) == 0xea000d00 ||
	    (insn & 0xfe6f0000) == 0xe86d0000)
		return TP_PEEK_FRAMED;
	if ((insn & 0xfff0ffe0) == 0xe8d0f000 || /* tbb, tbh */
	    (insn & 0xff70f000) == 0xf850f000 || /* ldr pc */
	    (insn & 0xfff0f000) == 0xf7f0a000) /* udf */
		return TP_PEEK_DEAD_END;
	return insn >> 28 == 0xe ? vector_stack(peek, insn) : TP_PEEK_GO_ON;
}

static enum tp_peek_verdict thumb_narrow(struct tp_peek *peek, __u32 insn)
{
	__u32 list = insn & 0xff;

	if (insn == 0x4770 || insn == 0x46f7) /* bx lr; mov pc, lr */
		return TP_PEEK_FRAMELESS;
	/* blx reg; mov sp, reg; add sp, reg */
	if ((insn & 0xff87) == 0x4780 || (insn & 0xfd87) == 0x4485)
		return TP_PEEK_FRAMED;
	/* bx reg; mov pc, reg; add pc, reg; udf */
	if ((insn & 0xff87) == 0x4700 || (insn & 0xfd87) == 0x4487 ||
	    insn >> 8 == 0xde)
		return TP_PEEK_DEAD_END;
	if (insn >> 8 == 0xb0)
		return tp_peek_move_sp(peek, (insn & 0x80 ? -4 : 4) *
						     (int)(insn & 0x7f));
	if (insn >> 9 == 0x5a)
		return push_list(peek, insn & 0x100 ? list | LIST_LR : list);
	if (insn >> 9 == 0x5e)
		return pop_list(peek, insn & 0x100 ? list | LIST_PC : list);
	if (insn >> 11 == 0x1c)
		return tp_peek_branch(peek, 4 + 2 * tp_peek_signed(insn, 11),
				      true);
	if (insn >> 12 == 0xd && insn >> 8 != 0xdf)
		return tp_peek_branch(peek, 4 + 2 * tp_peek_signed(insn, 8),
				      false);
	return TP_PEEK_GO_ON;
}

enum tp_peek_verdict tp_peek_thumb(struct tp_peek *peek)
{
	const __u8 *code = tp_peek_fetch(peek, peek->pc, 2);
	__u32 first;

	if (!code)
		return TP_PEEK_DEAD_END;
	first = tp_step_half(code);
	peek->next = peek->pc + 2;
	if (first < 0xe800)
		return thumb_narrow(peek, first);

	code = tp_peek_fetch(peek, peek->pc + 2, 2);
	if (!code)
		return TP_PEEK_DEAD_END;
	peek->next += 2;
	return thumb_wide(peek, first << 16 | tp_step_half(code));
}

/* A64 saves and restores x29 and x30 as a pair, so sp needs no tracking. */
enum tp_peek_verdict tp_peek_arm64(struct tp_peek *peek)
{
	const __u8 *code = tp_peek_fetch(peek, peek->pc, 4);
	__u32 insn;

	if (!code)
		return TP_PEEK_DEAD_END;
	insn = tp_step_insn(code);
	peek->next = peek->pc + 4;

	if ((insn & 0xfe007fff) == 0xa8007bfd) /* ldp or stp x29, x30, [sp] */
		return insn & 0x00400000 ? TP_PEEK_FRAMED : TP_PEEK_FRAMELESS;
	if ((insn & 0xffc003ff) == 0x910003fd || /* add x29, sp, #n */
	    (insn & 0xfffff000) == 0xd65f0000 || /* ret, signed or not */
	    (insn & ~0x20U) == 0xd61f0200) /* br x16 or x17: a tail call */
		return TP_PEEK_FRAMELESS;
	if (insn >> 26 == 0x25 || (insn & 0xfefff000) == 0xd63f0000 ||
	    (insn & 0xfec003ff) == 0xf84003fe) /* calls; ldr x30, [sp] */
		return TP_PEEK_FRAMED;
	if (insn >> 26 == 0x05)
		return tp_peek_branch(peek, 4 * tp_peek_signed(insn, 26), true);
	if (insn >> 24 == 0x54 || (insn & 0x7e000000) == 0x34000000)
		return tp_peek_branch(peek, 4 * tp_peek_signed(insn >> 5, 19),
				      false);
	/* Other jumps to a register; brk; udf. */
	if (insn >> 25 == 0x6b || insn >> 21 == 0x6a1 || insn >> 16 == 0)
		return TP_PEEK_DEAD_END;
	return TP_PEEK_GO_ON;
}
