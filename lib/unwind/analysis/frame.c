// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/unwind/analysis/private.h"

#include "portable/step/step.h"

#define FROM_CFA (TP_VALUE_ORIGIN + TICKPROF_REG_SP)

void tp_frame_capture(struct tp_frame *frame,
		      const struct tp_emulated_cpu *state,
		      const struct tp_isa *isa)
{
	frame->live = 0;
	for (unsigned int reg = 0; reg < TICKPROF_NR_REGS; reg++) {
		struct tp_value value = tp_cpu_get(state, isa, reg);
		struct tp_value slot = state->slots[reg];

		if (reg < TP_FRAME_POINTERS)
			frame->points_at[reg] = value.kind == FROM_CFA ?
							value.n :
							TP_FRAME_UNKNOWN;
		if (reg != TICKPROF_REG_SP &&
		    (tp_is_origin(value, reg) || isa->regs[reg] == TP_NO_REG))
			frame->live |= 1U << reg;
		/* Once sp is above a slot, an interrupt or a signal may overwrite it. */
		frame->slots[reg] = TICKPROF_SLOT_LOST;
		if (slot.kind == FROM_CFA &&
		    slot.n < tp_isa_top_of_frame(isa) &&
		    slot.n >= frame->points_at[TICKPROF_REG_SP])
			frame->slots[reg] = tp_rule_slot(slot.n);
	}
	if (tp_isa_has_back_chain(isa) &&
	    tp_is_origin(tp_cpu_reg(state, isa->link_copy), TICKPROF_REG_LINK))
		frame->live |= TP_FRAME_LINK_COPY;
}

void tp_frame_restore(const struct tp_frame *frame,
		      struct tp_emulated_cpu *state, const struct tp_isa *isa)
{
	for (uint32_t reg = 0; reg < TICKPROF_NR_REGS; reg++) {
		struct tp_value value = { 0, TP_VALUE_UNKNOWN };

		state->slots[reg] = value;
		if (frame->slots[reg] != TICKPROF_SLOT_LOST)
			state->slots[reg] =
				(struct tp_value){ frame->slots[reg],
						   FROM_CFA };
		if (frame->live & 1U << reg)
			value.kind = TP_VALUE_ORIGIN + reg;
		else if (reg < TP_FRAME_POINTERS &&
			 frame->points_at[reg] != TP_FRAME_UNKNOWN)
			value = (struct tp_value){ frame->points_at[reg],
						   FROM_CFA };
		if (value.kind != TP_VALUE_UNKNOWN)
			tp_cpu_set(state, isa, reg, value);
		else
			state->known &= ~tp_reg_bit(isa->regs[reg]);
	}
	if (frame->live & TP_FRAME_LINK_COPY)
		tp_cpu_set_reg(
			state, isa->link_copy,
			(struct tp_value){ 0, TP_VALUE_ORIGIN +
						      TICKPROF_REG_LINK });
	else if (tp_isa_has_back_chain(isa))
		state->known &= ~tp_reg_bit(isa->link_copy);
}

void tp_frame_from_rule(struct tp_frame *frame,
			const struct tickprof_rule *rule)
{
	const int16_t slots[] = { TICKPROF_SLOT_LOST, rule->fp_slot,
				  rule->fp2_slot, rule->return_slot };

	frame->live = 0;
	for (unsigned int reg = 0; reg < TICKPROF_NR_REGS; reg++) {
		if (reg < TP_FRAME_POINTERS)
			frame->points_at[reg] = reg == rule->cfa_reg ?
							-rule->cfa_offset :
							TP_FRAME_UNKNOWN;
		frame->slots[reg] = slots[reg];
		if (slots[reg] == TICKPROF_SLOT_LIVE) {
			frame->slots[reg] = TICKPROF_SLOT_LOST;
			frame->live |= 1U << reg;
		}
	}
	if (tp_step_returns_by_fp2(rule)) {
		frame->slots[TICKPROF_REG_LINK] = TICKPROF_SLOT_LOST;
		frame->live |= TP_FRAME_LINK_COPY;
	}
}

static int16_t slot_of(const struct tp_frame *frame, unsigned int reg)
{
	if (frame->slots[reg] == TICKPROF_SLOT_LOST && frame->live & 1U << reg)
		return TICKPROF_SLOT_LIVE;
	if (frame->slots[reg] == TICKPROF_SLOT_LOST &&
	    reg == TICKPROF_REG_LINK && frame->live & TP_FRAME_LINK_COPY)
		return TICKPROF_SLOT_IN_FP2;
	return frame->slots[reg];
}

void tp_frame_to_rule(const struct tp_frame *frame, bool prefer_fp,
		      struct tickprof_rule *rule)
{
	uint8_t base = TICKPROF_REG_SP;

	if (prefer_fp || frame->points_at[base] == TP_FRAME_UNKNOWN) {
		/* Thumb code keeps its frame pointer, if it has one, in r7. */
		if (frame->points_at[TICKPROF_REG_FP2] != TP_FRAME_UNKNOWN)
			base = TICKPROF_REG_FP2;
		if (frame->points_at[TICKPROF_REG_FP] != TP_FRAME_UNKNOWN &&
		    (base == TICKPROF_REG_SP ||
		     frame->points_at[TICKPROF_REG_FP] >
			     frame->points_at[base]))
			base = TICKPROF_REG_FP;
	}
	*rule = (struct tickprof_rule){ .kind = TICKPROF_RULE_NONE };
	if (frame->points_at[base] == TP_FRAME_UNKNOWN ||
	    frame->points_at[base] > 0 ||
	    slot_of(frame, TICKPROF_REG_LINK) == TICKPROF_SLOT_LOST)
		return;
	rule->kind = TICKPROF_RULE_CFA;
	rule->cfa_reg = base;
	rule->cfa_offset = -frame->points_at[base];
	rule->return_slot = slot_of(frame, TICKPROF_REG_LINK);
	rule->fp_slot = slot_of(frame, TICKPROF_REG_FP);
	rule->fp2_slot = slot_of(frame, TICKPROF_REG_FP2);
}

bool tp_frame_meet(struct tp_frame *frame, const struct tp_frame *other)
{
	bool had_return =
		slot_of(frame, TICKPROF_REG_LINK) != TICKPROF_SLOT_LOST &&
		slot_of(other, TICKPROF_REG_LINK) != TICKPROF_SLOT_LOST;
	bool same_sp = frame->points_at[TICKPROF_REG_SP] ==
		       other->points_at[TICKPROF_REG_SP];

	frame->live &= other->live;
	for (unsigned int reg = 0; reg < TICKPROF_NR_REGS; reg++) {
		if (reg < TP_FRAME_POINTERS &&
		    frame->points_at[reg] != other->points_at[reg])
			frame->points_at[reg] = TP_FRAME_UNKNOWN;
		if (frame->slots[reg] != other->slots[reg])
			frame->slots[reg] = TICKPROF_SLOT_LOST;
	}
	if (had_return &&
	    slot_of(frame, TICKPROF_REG_LINK) == TICKPROF_SLOT_LOST)
		return false;
	return same_sp || tp_frame_has_fp(frame);
}

uint32_t tp_frame_saved(const struct tp_frame *frame)
{
	uint32_t saved = 0;

	for (unsigned int reg = 0; reg < TICKPROF_NR_REGS; reg++)
		if (frame->slots[reg] != TICKPROF_SLOT_LOST)
			saved |= 1U << reg;
	return saved;
}
