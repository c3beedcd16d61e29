// SPDX-License-Identifier: GPL-2.0-or-later
/* Follows what a function needs for its return back through one instruction. */
#include "lib/unwind/analysis/private.h"

#define CFA TICKPROF_REG_SP
#define LOST TICKPROF_SLOT_LOST
#define MAX_OFFSET 0x7000

static bool is_in_reg(int place)
{
	return place != LOST && (place & 3) == TICKPROF_PLACE_IN_REG(0);
}

static bool is_at_sp(int place)
{
	return (place & 3) == TICKPROF_PLACE_AT_SP(0);
}

static bool is_small(int32_t offset)
{
	return offset > -MAX_OFFSET && offset < MAX_OFFSET;
}

void tp_places_at_exit(struct tp_places *places, const struct tp_isa *isa,
		       unsigned int via)
{
	places->addend = 0;
	for (unsigned int reg = 0; reg < TICKPROF_NR_REGS; reg++)
		places->at[reg] = (int16_t)TICKPROF_PLACE_IN_REG(
			reg == TICKPROF_REG_LINK ? via : isa->regs[reg]);
}

/* One instruction, and the places, of which the CFA's is dealt with first. */
struct undoing {
	const struct tp_insn *insn;
	struct tp_places *places;
	int32_t word_size;
	unsigned int sp;
};

/* Where in a load or a store a register comes, from 0; or -1. */
static int32_t position_of(const struct tp_insn *insn, unsigned int reg)
{
	uint32_t bit = tp_reg_bit(reg);

	if (insn->list & bit)
		return tp_count_regs(insn->list & (bit - 1));
	if (!(tp_insn_transfers(insn) & bit))
		return -1;
	return insn->second == reg;
}

/* The place of a register's word in a transfer: by the CFA, or else by sp. */
static int place_of_word(const struct undoing *undoing, unsigned int reg,
			 bool by_cfa)
{
	const struct tp_insn *insn = undoing->insn;
	int32_t position = position_of(insn, reg);
	int32_t offset = insn->value + position * undoing->word_size -
			 (by_cfa ? undoing->places->addend : 0);

	if (position < 0 || !is_small(offset) || offset & 3)
		return LOST;
	if (!by_cfa)
		return insn->base == undoing->sp ?
			       TICKPROF_PLACE_AT_SP(offset) :
			       LOST;
	return undoing->places->at[CFA] == TICKPROF_PLACE_IN_REG(insn->base) ?
		       offset :
		       LOST;
}

/* Whether it sets a register to its base plus a constant, and which. */
static bool adds_to_base(const struct tp_insn *insn, unsigned int reg,
			 int32_t *addend)
{
	*addend = insn->op == TP_OP_ADD ? insn->value : insn->writeback;
	if (!is_small(*addend) || insn->clobbers & tp_reg_bit(reg))
		return false;
	return insn->op == TP_OP_ADD ? insn->dst == reg :
				       *addend && insn->base == reg;
}

/* Where a value was before the instruction set the register that now has it. */
static int undo_write(const struct undoing *undoing, unsigned int reg,
		      bool is_cfa)
{
	const struct tp_insn *insn = undoing->insn;
	int32_t addend;
	int place;

	if (insn->op == TP_OP_LOAD && position_of(insn, reg) >= 0) {
		place = is_cfa ? LOST : place_of_word(undoing, reg, true);
		return place != LOST ? place :
				       place_of_word(undoing, reg, false);
	}
	if (!adds_to_base(insn, reg, &addend) || (addend && !is_cfa))
		return LOST;
	undoing->places->addend += addend;
	return TICKPROF_PLACE_IN_REG(insn->base);
}

static int undo_place(const struct undoing *undoing, int place, bool is_cfa)
{
	const struct tp_insn *insn = undoing->insn;
	uint32_t written = tp_insn_writes(insn);
	int32_t addend;

	if (is_in_reg(place))
		return written & tp_reg_bit((uint32_t)place / 4) ?
			       undo_write(undoing, (uint32_t)place / 4,
					  is_cfa) :
			       place;
	if (is_at_sp(place) && written & tp_reg_bit(undoing->sp)) {
		if (!adds_to_base(insn, undoing->sp, &addend) ||
		    insn->base != undoing->sp || addend & 3 ||
		    !is_small(place + addend))
			return LOST;
		place += addend;
	}
	if (insn->op != TP_OP_STORE || place == LOST)
		return place;
	for (uint32_t stored = tp_insn_transfers(insn); stored;
	     stored &= stored - 1) {
		unsigned int reg = (unsigned int)__builtin_ctz(stored);

		if (place == place_of_word(undoing, reg, !is_at_sp(place)))
			return (int)TICKPROF_PLACE_IN_REG(reg);
	}
	return place;
}

bool tp_places_undo(struct tp_places *places, const struct tp_elf_code *code,
		    const struct tp_insn *insn)
{
	const struct undoing undoing = { insn, places, code->arch->word_size,
					 code->isa->regs[TICKPROF_REG_SP] };

	for (unsigned int reg = 0; reg < TICKPROF_NR_REGS; reg++)
		places->at[reg] = (int16_t)undo_place(&undoing, places->at[reg],
						      reg == CFA);
	return places->at[CFA] != LOST &&
	       places->at[TICKPROF_REG_LINK] != LOST &&
	       is_small(places->addend);
}

uint32_t tp_places_to_rule(const struct tp_places *places,
			   const struct tp_isa *isa, struct tickprof_rule *rule)
{
	int link = places->at[TICKPROF_REG_LINK];
	bool in_callers_frame = link >= 0 && link % 4 == 0;
	int16_t at[TICKPROF_NR_REGS];
	uint32_t sampled = 0;
	bool is_plain = true;
	uint8_t base = CFA;

	for (unsigned int reg = 0; reg < TICKPROF_REG_LINK; reg++)
		if (places->at[CFA] == TICKPROF_PLACE_IN_REG(isa->regs[reg]))
			base = (uint8_t)reg;
	for (unsigned int reg = 0; reg < TICKPROF_NR_REGS; reg++) {
		unsigned int home = isa->regs[reg == CFA ? base : reg];

		at[reg] = places->at[reg];
		if (at[reg] == (int)TICKPROF_PLACE_IN_REG(home))
			at[reg] = TICKPROF_SLOT_LIVE;
		else if (!is_in_reg(at[reg]))
			is_plain &= !is_at_sp(at[reg]);
		else if (reg == CFA || reg == TICKPROF_REG_LINK)
			sampled |= tp_reg_bit((uint32_t)at[reg] / 4);
		else
			at[reg] = LOST;
	}
	*rule = (struct tickprof_rule){
		.kind = TICKPROF_RULE_CFA,
		.cfa_reg = base,
		.cfa_offset = places->addend,
		.return_slot = at[TICKPROF_REG_LINK],
		.fp_slot = at[TICKPROF_REG_FP],
		.fp2_slot = at[TICKPROF_REG_FP2],
	};
	if (sampled || !is_plain || in_callers_frame) {
		rule->kind = TICKPROF_RULE_PLACES;
		rule->cfa_offset = (int32_t)TICKPROF_PLACE_PLUS(
			(uint32_t)at[CFA], (uint32_t)places->addend);
	}
	/* Only a routine with no frame may keep its return address in its caller's. */
	if (in_callers_frame && places->addend)
		rule->kind = TICKPROF_RULE_NONE;
	return sampled;
}
