// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The emulator's short cut, for the innermost loops. Most instructions
 * have no bearing on the frame, and only make some other register unknown.
 */
#include "lib/unwind/analysis/private.h"

/* Whether a transfer of a register or two may move an origin, or overwrite one. */
static bool may_move_origin(const struct tp_emulator *emulator,
			    const struct tp_insn *insn, uint32_t moved)
{
	const struct tp_emulated_cpu *state = &emulator->state;
	struct tp_value base = tp_cpu_reg(state, insn->base);
	uint32_t address = (uint32_t)base.n + (uint32_t)insn->value;

	if (!tp_is_pointer(base))
		return false;
	if (insn->op == TP_OP_STORE && moved & state->known)
		return true;
	for (uint32_t reg = 0; reg < TICKPROF_NR_REGS; reg++)
		if ((uint32_t)state->slots[reg].n - address < 16 &&
		    state->slots[reg].kind == base.kind)
			return true;
	return false;
}

bool tp_emulator_skim(struct tp_emulator *emulator, const struct tp_insn *insn)
{
	struct tp_emulated_cpu *state = &emulator->state;
	uint32_t written = insn->clobbers | tp_reg_bit(insn->dst), moved;

	if (insn->condition != TP_ALWAYS || insn->if_then | insn->literal_size)
		return false;
	switch (insn->op) {
	case TP_OP_NONE:
		break;
	case TP_OP_COMPARE:
		state->nr_cases = (uint32_t)insn->value + 1;
		break;
	case TP_OP_CONST:
		if (written & emulator->frame_regs ||
		    insn->dst == emulator->code->isa->syscall_reg)
			return false;
		state->known &= ~written;
		tp_cpu_set_reg(
			state, insn->dst,
			(struct tp_value){ insn->value, TP_VALUE_CONST });
		return true;
	case TP_OP_ADD:
	case TP_OP_ADD_REG:
	case TP_OP_SUB_REG:
	case TP_OP_SHIFT:
		if (state->known & tp_reg_bit(insn->base))
			return false;
		break;
	case TP_OP_LOAD:
	case TP_OP_STORE:
		moved = tp_reg_bit(insn->first) | tp_reg_bit(insn->second);
		if (insn->writeback || insn->list ||
		    may_move_origin(emulator, insn, moved))
			return false;
		if (insn->op == TP_OP_LOAD)
			written |= moved;
		break;
	default:
		return false;
	}
	if (written & state->known & emulator->frame_regs)
		return false;
	state->known &= ~written;
	return true;
}

uint32_t tp_emulator_pass_plain(struct tp_emulator *emulator, uint32_t at)
{
	const struct tp_elf_code *code = emulator->code;
	unsigned int (*size_if_plain)(uint32_t bits) = code->isa->size_if_plain;
	uint32_t skip = at - code->piece_start, size;

	while (size_if_plain && skip < code->piece_size &&
	       (size = size_if_plain(
			tp_elf_code_bits(code, code->piece + skip)))) {
		skip += size;
		emulator->state.known &= emulator->frame_regs;
	}
	return code->piece_start + skip;
}
