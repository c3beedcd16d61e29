// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Frame records. Most ABIs have one layout. On 32-bit Arm each compiler has
 * its own, and nothing but the words around r11 tells them apart:
 *
 *		r11-12	r11-8	r11-4	r11	r11+4
 *   APCS	fp	sp	lr	pc
 *   gcc			fp	lr
 *   gcc, leaf				fp
 *   clang				fp	lr
 */
#include "lib/unwind/step_private.h"

/* Up to four argument registers are pushed ahead of a variadic APCS frame. */
#define APCS_MAX_PUSHED 16

static bool points_up_the_stack(const struct tp_step_frame *frame,
				const struct tp_step_memory *memory,
				tp_word value)
{
	return value > frame->regs[TICKPROF_REG_SP] && value <= memory->limit;
}

static bool may_be_return_address(const struct tp_step_frame *frame,
				  struct tp_step_memory *memory, tp_word value)
{
	struct tp_step_frame caller = *frame;
	struct tickprof_rule unused;

	if (!value || points_up_the_stack(frame, memory, value))
		return false;
	tp_step_set_return(&caller, value);
	return tp_step_follows_call(&caller, memory) != TP_STEP_NO ||
	       tp_step_find_signal_rule(&caller, memory, &unused);
}

/* Zero, which is never a return address, if the word can't be read. */
static tp_word word_or_zero(const struct tp_step_frame *frame,
			    struct tp_step_memory *memory, tp_word address)
{
	tp_word value;

	if (address < frame->regs[TICKPROF_REG_SP] ||
	    tp_step_read(memory, frame->abi, address, &value) != TP_STEP_OK)
		return 0;
	return value;
}

static bool holds_return_address(const struct tp_step_frame *frame,
				 struct tp_step_memory *memory, tp_word address)
{
	return may_be_return_address(frame, memory,
				     word_or_zero(frame, memory, address));
}

static int resolve_arm(const struct tp_step_frame *frame,
		       struct tickprof_rule *rule,
		       struct tp_step_memory *memory, tp_word at_fp)
{
	tp_word fp = frame->regs[TICKPROF_REG_FP];
	tp_word pushed = word_or_zero(frame, memory, fp - 8) - (fp + 4);
	int offset = 4, return_slot = -4, fp_slot = -8;

	if (pushed <= APCS_MAX_PUSHED && pushed % 4 == 0 &&
	    holds_return_address(frame, memory, fp - 4)) {
		offset = 4 + (int)pushed;
		return_slot = -4 - offset;
		fp_slot = -12 - offset;
	} else if (may_be_return_address(frame, memory, at_fp)) {
		/* gcc's layout is the default above. */
	} else if (holds_return_address(frame, memory, fp + 4)) {
		offset = 8;
	} else if (frame->flags & TP_STEP_EXACT &&
		   points_up_the_stack(frame, memory, at_fp)) {
		return_slot = TICKPROF_SLOT_LIVE;
		fp_slot = -4;
	} else {
		return TICKPROF_END_BAD_FRAME;
	}
	*rule = tp_step_cfa_rule(TICKPROF_REG_FP, offset, return_slot, fp_slot,
				 TICKPROF_SLOT_LOST);
	return TP_STEP_OK;
}

/*
 * clang chains Thumb frames through r7. gcc points r7 at the locals, where a
 * stale return address may lie, so ask for both halves of a record.
 */
static int resolve_thumb(const struct tp_step_frame *frame,
			 struct tickprof_rule *rule,
			 struct tp_step_memory *memory, tp_word at_r7)
{
	tp_word r7 = frame->regs[TICKPROF_REG_FP2];

	if (at_r7 <= r7 || !points_up_the_stack(frame, memory, at_r7) ||
	    !holds_return_address(frame, memory, r7 + 4))
		return TICKPROF_END_BAD_FRAME;
	*rule = tp_step_cfa_rule(TICKPROF_REG_FP2, 8, -4, TICKPROF_SLOT_LOST,
				 -8);
	return TP_STEP_OK;
}

static int resolve_arm32(const struct tp_step_frame *frame,
			 struct tickprof_rule *rule,
			 struct tp_step_memory *memory)
{
	bool thumb = rule->cfa_reg == TICKPROF_REG_FP2;
	tp_word fp = frame->regs[thumb ? TICKPROF_REG_FP2 : TICKPROF_REG_FP];
	tp_word at_fp;
	int result;

	if (fp < frame->regs[TICKPROF_REG_SP])
		return TICKPROF_END_BAD_FRAME;
	result = tp_step_read(memory, frame->abi, fp, &at_fp);
	if (result != TP_STEP_OK)
		return result;
	return thumb ? resolve_thumb(frame, rule, memory, at_fp) :
		       resolve_arm(frame, rule, memory, at_fp);
}

/* A leaf of gcc's keeps its caller's s0 where the return address belongs. */
static void resolve_riscv(const struct tp_step_frame *frame,
			  struct tickprof_rule *rule,
			  struct tp_step_memory *memory, int word)
{
	tp_word top = frame->regs[TICKPROF_REG_FP] - (tp_word)word;

	*rule = tp_step_cfa_rule(TICKPROF_REG_FP, 0, -word, -2 * word,
				 TICKPROF_SLOT_LOST);
	if (frame->flags & TP_STEP_EXACT &&
	    points_up_the_stack(frame, memory,
				word_or_zero(frame, memory, top))) {
		rule->return_slot = TICKPROF_SLOT_LIVE;
		rule->fp_slot = (__s16)-word;
	}
}

int tp_step_resolve_record(const struct tp_step_frame *frame,
			   struct tickprof_rule *rule,
			   struct tp_step_memory *memory)
{
	int word = (int)tp_step_word_size(frame->abi);

	switch (frame->abi) {
	case TICKPROF_ABI_ARM:
		return resolve_arm32(frame, rule, memory);
	case TICKPROF_ABI_RISCV32:
	case TICKPROF_ABI_RISCV64:
		resolve_riscv(frame, rule, memory, word);
		return TP_STEP_OK;
	case TICKPROF_ABI_ARM64:
	case TICKPROF_ABI_I386:
	case TICKPROF_ABI_X86_64:
		*rule = tp_step_cfa_rule(TICKPROF_REG_FP, 2 * word, -word,
					 -2 * word, TICKPROF_SLOT_LOST);
		/* arm64 may put the record anywhere in the frame. */
		if (frame->abi == TICKPROF_ABI_ARM64)
			rule->kind = TICKPROF_RULE_CFA_LOOSE;
		return TP_STEP_OK;
	default:
		return TICKPROF_END_NO_RULE;
	}
}
