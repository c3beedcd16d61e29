// SPDX-License-Identifier: GPL-2.0-or-later
/* Applies a rule to a frame. */
#include "portable/step/private.h"
#include "portable/step/quick.h"

/* No real frame is this large, and the bound keeps sums from wrapping. */
#define MAX_CFA_OFFSET (1 << 28)

/* On arm64, this bit tells a kernel address from a user one, signed or not. */
#define ARM64_HALF_BIT 55

static bool window_holds(const struct tp_step_memory *memory, tp_word address,
			 unsigned int size)
{
	tp_word index = address - memory->start;

	return index < memory->size && memory->size - index >= size;
}

int tp_step_read(struct tp_step_memory *memory, unsigned int abi,
		 tp_word address, tp_word *value)
{
	unsigned int size = tp_step_word_size(abi);
	int result;

	if (address & (size - 1))
		return TICKPROF_END_BAD_FRAME;
	if (!window_holds(memory, address, size)) {
		if (!memory->move)
			return address < memory->start ?
				       TICKPROF_END_BAD_FRAME :
				       TICKPROF_END_COPY_SHORT;
		result = memory->move(memory, address);
		if (result != TP_STEP_OK)
			return result;
		if (!window_holds(memory, address, size))
			return TICKPROF_END_UNREADABLE;
	}
	*value = tp_step_load(memory->bytes + (address - memory->start), size);
	return TP_STEP_OK;
}

void tp_step_set_return(struct tp_step_frame *frame, tp_word address)
{
	frame->flags &= (__u8) ~(TP_STEP_THUMB | TP_STEP_EXACT);
	if (address & 1 && tp_arch_of(frame->abi)->compact_isa) {
		frame->flags |= TP_STEP_THUMB;
		address--;
	} else if (frame->address_bits && frame->address_bits < 64) {
		tp_word signature = (tp_word)(~0ULL << frame->address_bits);

		if ((__u64)address >> ARM64_HALF_BIT & 1)
			address |= signature;
		else
			address &= ~signature;
	}
	frame->pc = address;
}

/* Leaves @value alone if the register is live. */
static int restore_register(const struct tp_step_frame *frame, tp_word base,
			    int slot, struct tp_step_memory *memory,
			    tp_word *value)
{
	tp_word address = base + (tp_word)slot;

	if (slot == TICKPROF_SLOT_LIVE)
		return TP_STEP_OK;
	if (slot == TICKPROF_SLOT_LOST) {
		*value = 0;
		return TP_STEP_OK;
	}
	/* Tables go on naming a slot after an epilogue has popped it. */
	if (frame->flags & TP_STEP_EXACT &&
	    address < frame->regs[TICKPROF_REG_SP])
		return TP_STEP_OK;
	return tp_step_read(memory, frame->abi, address, value);
}

static int find_cfa(const struct tp_step_frame *frame,
		    const struct tickprof_rule *rule,
		    struct tp_step_memory *memory, tp_word *cfa)
{
	tp_word sp = frame->regs[TICKPROF_REG_SP];
	unsigned int size = tp_step_word_size(frame->abi);

	if (rule->cfa_reg == TICKPROF_REG_SP && frame->flags & TP_STEP_LOOSE_SP)
		return TICKPROF_END_NO_RULE;
	/* Older PowerPC kernels do not save the frame pointer on every entry. */
	if (!frame->regs[rule->cfa_reg] && tp_step_has_back_chain(frame))
		return tp_step_read(memory, frame->abi, sp, cfa) ==
					       TP_STEP_OK &&
				       *cfa > sp ?
			       TP_STEP_OK :
			       TICKPROF_END_BAD_FRAME;
	if (!frame->regs[rule->cfa_reg])
		return rule->kind == TICKPROF_RULE_CFA_LOOSE &&
				       tp_arch_of(frame->abi)
					       ->zero_fp_ends_chain &&
				       !(frame->flags & TP_STEP_EXACT) ?
			       TICKPROF_END_COMPLETE :
			       TICKPROF_END_BAD_FRAME;

	*cfa = frame->regs[rule->cfa_reg] + (tp_word)rule->cfa_offset;
	if (rule->kind == TICKPROF_RULE_CFA_INDIRECT) {
		int result = tp_step_read(memory, frame->abi, *cfa, cfa);

		if (result != TP_STEP_OK)
			return result;
	}
	/* Only a function that has yet to make a call can do without stack. */
	if (*cfa < sp || (*cfa == sp && !(frame->flags & TP_STEP_EXACT)) ||
	    *cfa & (size - 1))
		return TICKPROF_END_BAD_FRAME;
	return TP_STEP_OK;
}

/* PowerPC's entry code clears the link register and the chain, and jumps. */
static bool ends_back_chain(const struct tp_step_frame *frame, tp_word cfa,
			    struct tp_step_memory *memory)
{
	tp_word chain;

	return tp_step_has_back_chain(frame) &&
	       tp_step_read(memory, frame->abi, cfa, &chain) == TP_STEP_OK &&
	       !chain;
}

static int step_by_cfa(struct tp_step_frame *frame,
		       const struct tickprof_rule *rule,
		       struct tp_step_memory *memory)
{
	tp_word link = frame->regs[TICKPROF_REG_LINK];
	tp_word fp2 = frame->regs[TICKPROF_REG_FP2];
	tp_word fp = frame->regs[TICKPROF_REG_FP];
	tp_word cfa, base;
	int result;

	result = find_cfa(frame, rule, memory, &cfa);
	if (result != TP_STEP_OK)
		return result;
	base = rule->kind == TICKPROF_RULE_CFA_INDIRECT ?
		       frame->regs[rule->cfa_reg] :
		       cfa;

	/* The frame pointer lies lowest, so one move of the window will do. */
	result = restore_register(frame, base, rule->fp2_slot, memory, &fp2);
	if (result == TP_STEP_OK)
		result = restore_register(frame, base, rule->fp_slot, memory,
					  &fp);
	if (tp_step_returns_by_fp2(rule))
		link = frame->flags & TP_STEP_EXACT ?
			       frame->regs[TICKPROF_REG_FP2] :
			       0;
	else if (result == TP_STEP_OK)
		result = restore_register(frame, cfa, rule->return_slot, memory,
					  &link);
	if (result != TP_STEP_OK)
		return result;
	if (!link)
		return ends_back_chain(frame, cfa, memory) ?
			       TICKPROF_END_COMPLETE :
			       TICKPROF_END_BAD_FRAME;

	tp_step_set_return(frame, link);
	frame->flags &= (__u8)~TP_STEP_LOOSE_SP;
	if (rule->kind == TICKPROF_RULE_CFA_LOOSE)
		frame->flags |= TP_STEP_LOOSE_SP;
	frame->regs[TICKPROF_REG_SP] = cfa;
	frame->regs[TICKPROF_REG_FP] = fp;
	frame->regs[TICKPROF_REG_FP2] = fp2;
	frame->regs[TICKPROF_REG_LINK] = 0;
	return TP_STEP_OK;
}

int tp_step(struct tp_step_frame *frame, const struct tickprof_rule *rule,
	    struct tp_step_memory *memory)
{
	struct tickprof_rule resolved;
	int result;

	if (rule->cfa_reg >= TICKPROF_REG_LINK)
		return TICKPROF_END_NO_RULE;

	switch (rule->kind) {
	case TICKPROF_RULE_FRAME_POINTER:
		resolved = *rule;
		result = tp_step_resolve_record(frame, &resolved, memory);
		if (result != TP_STEP_OK)
			return result;
		return step_by_cfa(frame, &resolved, memory);
	case TICKPROF_RULE_CFA:
	case TICKPROF_RULE_CFA_INDIRECT:
	case TICKPROF_RULE_CFA_LOOSE:
		return step_by_cfa(frame, rule, memory);
	case TICKPROF_RULE_SIGNAL:
		return tp_step_out_of_signal(frame, false, memory);
	case TICKPROF_RULE_RT_SIGNAL:
		return tp_step_out_of_signal(frame, true, memory);
	case TICKPROF_RULE_OUTERMOST:
	case TICKPROF_RULE_COROUTINE:
		return TICKPROF_END_COMPLETE;
	case TICKPROF_RULE_PLACES:
		return tp_step_by_places(frame, rule, memory);
#if TP_BUILDS_MILLICODE
	case TICKPROF_RULE_BEFORE_CALL:
	case TICKPROF_RULE_AFTER_CALL:
		return tp_step_out_of_millicode(frame, rule, memory);
#endif
	case TICKPROF_RULE_GOROUTINE:
		return tp_step_into_goroutine(frame, rule, memory);
	default:
		return TICKPROF_END_NO_RULE;
	}
}

static bool slot_is_valid(int slot)
{
	return !tp_step_slot_is_saved(slot) || slot % 4 == 0;
}

bool tp_step_rule_is_valid(const struct tickprof_rule *rule)
{
	if (rule->kind >= TICKPROF_NR_RULE_KINDS ||
	    rule->cfa_reg >= TICKPROF_REG_LINK)
		return false;
	if (rule->kind == TICKPROF_RULE_FRAME_POINTER &&
	    rule->cfa_reg == TICKPROF_REG_SP)
		return false;
	/* A place is checked when it is read. */
	if (rule->kind >= TICKPROF_RULE_PLACES)
		return true;
	return rule->cfa_offset > -MAX_CFA_OFFSET &&
	       rule->cfa_offset < MAX_CFA_OFFSET && rule->cfa_offset % 4 == 0 &&
	       (slot_is_valid(rule->return_slot) ||
		tp_step_returns_by_fp2(rule)) &&
	       slot_is_valid(rule->fp_slot) && slot_is_valid(rule->fp2_slot);
}
