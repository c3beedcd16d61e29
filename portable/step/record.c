// SPDX-License-Identifier: GPL-2.0-or-later
/* Tells return addresses from other words, and finds frame records by them. */
#include "portable/step/private.h"

/* Enough for any call, with its delay slot. */
#define CALL_BYTES 8

/* Up to four argument registers are pushed ahead of a variadic APCS frame. */
#define MAX_PUSHED_ARGUMENTS 16

static bool ends_in_call(const struct tp_step_frame *frame, const __u8 *end)
{
	const struct tp_arch *arch = tp_arch_of(frame->abi);
	const struct tp_isa *isa = tp_step_isa(arch, frame);
	struct tp_insn insn;

	if (arch->patterns)
		return arch->patterns->ends_in_call(end);
	if (!isa || frame->pc & (isa->unit - 1U))
		return false;
	for (unsigned int back = isa->unit; back <= CALL_BYTES;
	     back += isa->unit) {
		tp_isa_decode(isa, tp_step_bits(arch, isa, end - back),
			      (__u32)frame->pc - back, &insn);
		if (tp_insn_return_distance(&insn) == back)
			return true;
	}
	return false;
}

enum tp_step_answer tp_step_follows_call(const struct tp_step_frame *frame,
					 struct tp_step_memory *memory)
{
	/* A decoder takes four bytes, even of the last halfword. */
	__u8 code[CALL_BYTES + 2] = { 0 };
	enum tp_step_answer answer;

	answer = tp_step_read_code(memory, frame->pc - CALL_BYTES, code,
				   CALL_BYTES);
	/* The call may be the first instruction of its mapping. */
	if (answer == TP_STEP_NO)
		answer = tp_step_read_code(memory, frame->pc - 4,
					   code + CALL_BYTES - 4, 4);
	if (answer != TP_STEP_YES)
		return answer;
	return ends_in_call(frame, code + CALL_BYTES) ? TP_STEP_YES :
							TP_STEP_NO;
}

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

/* Whether the words around the frame pointer fit a layout. If so, sets *cfa. */
static bool fits(const struct tp_record_layout *layout,
		 const struct tp_step_frame *frame,
		 struct tp_step_memory *memory, int *cfa)
{
	tp_word fp = frame->regs[layout->reg];
	tp_word at_return = fp + (tp_word)layout->return_address;
	tp_word at_caller_fp = fp + (tp_word)layout->caller_fp;
	tp_word word, pushed;

	*cfa = layout->cfa;
	switch (layout->test) {
	case TP_RECORD_ALWAYS:
		return true;
	case TP_RECORD_LEAF:
		return frame->flags & TP_STEP_EXACT &&
		       points_up_the_stack(
			       frame, memory,
			       word_or_zero(frame, memory, at_caller_fp));
	case TP_RECORD_CHAIN:
		word = word_or_zero(frame, memory, at_caller_fp);
		if (word <= fp || !points_up_the_stack(frame, memory, word))
			return false;
		break;
	case TP_RECORD_SAVED_SP:
		word = word_or_zero(frame, memory, at_return - 4);
		pushed = word - (fp + (tp_word)layout->cfa);
		if (pushed > MAX_PUSHED_ARGUMENTS || pushed % 4)
			return false;
		*cfa += (int)pushed;
		break;
	default:
		break;
	}
	return fp >= frame->regs[TICKPROF_REG_SP] &&
	       may_be_return_address(frame, memory,
				     word_or_zero(frame, memory, at_return));
}

static struct tickprof_rule rule_of(const struct tp_record_layout *layout,
				    int cfa)
{
	bool by_fp2 = layout->reg == TICKPROF_REG_FP2;
	int fp_slot = layout->caller_fp - cfa;
	int return_slot = layout->test == TP_RECORD_LEAF ?
				  TICKPROF_SLOT_LIVE :
				  layout->return_address - cfa;

	return tp_step_cfa_rule(layout->reg, cfa, return_slot,
				by_fp2 ? TICKPROF_SLOT_LOST : fp_slot,
				by_fp2 ? fp_slot : TICKPROF_SLOT_LOST);
}

int tp_step_resolve_record(const struct tp_step_frame *frame,
			   struct tickprof_rule *rule,
			   struct tp_step_memory *memory)
{
	const struct tp_arch *arch = tp_arch_of(frame->abi);
	const struct tp_record_layout *layout = arch->records;
	unsigned int reg = rule->cfa_reg == TICKPROF_REG_FP2 ?
				   TICKPROF_REG_FP2 :
				   TICKPROF_REG_FP;
	tp_word unused;
	int cfa, result;

	if (!layout)
		return TICKPROF_END_NO_RULE;
	for (; layout->reg; layout++) {
		if (layout->reg != reg || !fits(layout, frame, memory, &cfa))
			continue;
		*rule = rule_of(layout, cfa);
		if (arch->records_are_loose)
			rule->kind = TICKPROF_RULE_CFA_LOOSE;
		return TP_STEP_OK;
	}
	/* A record that lies beyond what can be read is not a bad one. */
	if (frame->regs[reg] < frame->regs[TICKPROF_REG_SP])
		return TICKPROF_END_BAD_FRAME;
	result = tp_step_read(memory, frame->abi, frame->regs[reg], &unused);
	return result == TP_STEP_OK ? TICKPROF_END_BAD_FRAME : result;
}
