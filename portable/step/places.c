// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Steps out of assembly, which may keep its caller's sp and its return address
 * in any register, or in a frame that it has realigned.
 */
#include "portable/step/private.h"
#include "portable/step/quick.h"

/* Millicode is always called by an instruction of this size. */
#define MILLICODE_CALL_BYTES 4

static int read_register(const struct tp_step_frame *frame, unsigned int number,
			 const struct tp_step_memory *memory, tp_word *value)
{
	unsigned int word_size = tp_step_word_size(frame->abi);
#ifdef __KERNEL__
	unsigned int stride = sizeof(long);
#else
	unsigned int stride = word_size;
#endif
	unsigned int offset = number * stride;

	if (offset >= memory->registers_size)
		return TICKPROF_END_NO_RULE;
	*value = tp_step_load(memory->registers + offset, stride);
	if (word_size == 4)
		*value = (__u32)*value;
	return TP_STEP_OK;
}

int tp_step_read_place(const struct tp_step_frame *frame, int place,
		       tp_word cfa, struct tp_step_memory *memory,
		       tp_word *value)
{
	tp_word sp = frame->regs[TICKPROF_REG_SP];
	tp_word address = cfa + (tp_word)place;

	if (place == TICKPROF_SLOT_LIVE)
		return TP_STEP_OK;
	if (place == TICKPROF_SLOT_LOST) {
		*value = 0;
		return TP_STEP_OK;
	}
	if ((place & 3) == TICKPROF_PLACE_IN_REG(0))
		return read_register(frame, (__u16)place / 4, memory, value);
	if ((place & 3) == TICKPROF_PLACE_AT_SP(0))
		address = sp + (tp_word)(place - TICKPROF_PLACE_AT_SP(0));
	if (address < sp)
		return TICKPROF_END_BAD_FRAME;
	return tp_step_read(memory, frame->abi, address, value);
}

int tp_step_by_places(struct tp_step_frame *frame,
		      const struct tickprof_rule *rule,
		      struct tp_step_memory *memory)
{
	const __s16 places[TICKPROF_NR_REGS] = {
		[TICKPROF_REG_SP] = (__s16)(rule->cfa_offset >> 16),
		[TICKPROF_REG_FP] = rule->fp_slot,
		[TICKPROF_REG_FP2] = rule->fp2_slot,
		[TICKPROF_REG_LINK] = rule->return_slot,
	};
	struct tp_step_frame caller = *frame;
	tp_word *cfa = &caller.regs[TICKPROF_REG_SP];
	unsigned int reg;

	if (frame->flags & TP_STEP_LOOSE_SP)
		return TICKPROF_END_NO_RULE;
	*cfa = frame->regs[rule->cfa_reg];
	for (reg = 0; reg < TICKPROF_NR_REGS; reg++) {
		int result = tp_step_read_place(frame, places[reg], *cfa,
						memory, &caller.regs[reg]);

		if (result != TP_STEP_OK)
			return result;
		if (reg == TICKPROF_REG_SP)
			*cfa += (tp_word)(__s16)rule->cfa_offset;
	}
	tp_step_set_return(&caller, caller.regs[TICKPROF_REG_LINK]);
	caller.regs[TICKPROF_REG_LINK] = 0;
	/* A function that has no frame cannot be its own caller. */
	if (!caller.pc || *cfa < frame->regs[TICKPROF_REG_SP] ||
	    *cfa & (tp_step_word_size(frame->abi) - 1) ||
	    (*cfa == frame->regs[TICKPROF_REG_SP] && caller.pc == frame->pc))
		return TICKPROF_END_BAD_FRAME;
	*frame = caller;
	return TP_STEP_OK;
}

#if TP_BUILDS_MILLICODE
int tp_step_out_of_millicode(struct tp_step_frame *frame,
			     const struct tickprof_rule *rule,
			     struct tp_step_memory *memory)
{
	tp_word pc = 0;
	int result;

	if (!(frame->flags & TP_STEP_EXACT) || rule->cfa_offset < 0)
		return TICKPROF_END_NO_RULE;
	result = tp_step_read_place(frame, rule->return_slot, 0, memory, &pc);
	if (result != TP_STEP_OK)
		return result;
	if (rule->kind == TICKPROF_RULE_BEFORE_CALL)
		pc -= MILLICODE_CALL_BYTES;
	if (pc == frame->pc)
		return TICKPROF_END_BAD_FRAME;
	frame->pc = pc;
	frame->regs[TICKPROF_REG_SP] += (tp_word)rule->cfa_offset;
	return TP_STEP_OK;
}
#endif
