// SPDX-License-Identifier: GPL-2.0-or-later
/* Looks back through code for what may be a function's prologue. */
#include "lib/unwind/analysis/private.h"

#include "lib/base/macros.h"

#define MAX_PROLOGUE_GAP 48U
#define MAX_LITERAL_DISTANCE 1024U

bool tp_opens_frame(struct tp_elf_code *code, uint32_t at)
{
	struct tp_insn insn;
	uint32_t bits;

	if (!tp_elf_code_fetch(code, at, &bits) ||
	    !code->isa->may_lower_sp(bits))
		return false;
	tp_elf_code_decode(code, at, &insn);
	if (insn.op != TP_OP_CONST)
		return tp_insn_lowers_sp(&insn, code->isa);
	/* On arm64, a large frame starts with its size in a register. */
	tp_elf_code_decode(code, at + insn.size, &insn);
	return insn.op == TP_OP_SUB_REG &&
	       insn.dst == code->isa->regs[TICKPROF_REG_SP];
}

static bool runs_straight_to(struct tp_elf_code *code, uint32_t at,
			     uint32_t goal)
{
	struct tp_insn insn;

	for (; at < goal; at += insn.size) {
		tp_elf_code_decode(code, at, &insn);
		if (insn.control != TP_CONTROL_NEXT)
			return false;
	}
	return at == goal;
}

/* APCS prologues start by copying sp to ip, and PowerPC's may copy the link. */
static bool may_start_with_copy(const struct tp_isa *isa)
{
	return isa->sp_copies || tp_isa_has_back_chain(isa);
}

static bool makes_copy(struct tp_elf_code *code, uint32_t at)
{
	struct tp_insn insn;

	if (!may_start_with_copy(code->isa))
		return false;
	tp_elf_code_decode(code, at, &insn);
	if (tp_insn_copies_link(&insn, code->isa))
		return true;
	return insn.op == TP_OP_ADD && !insn.value &&
	       insn.condition == TP_ALWAYS &&
	       insn.base == code->isa->regs[TICKPROF_REG_SP] &&
	       tp_reg_bit(insn.dst) & code->isa->sp_copies;
}

static bool follows_branch(struct tp_elf_code *code, uint32_t at)
{
	struct tp_insn insn;

	if (!code->isa->has_delay_slots)
		return false;
	tp_elf_code_decode(code, at - 4, &insn);
	return insn.delayed;
}

bool tp_saves_link(struct tp_elf_code *code, uint32_t at)
{
	struct tp_insn insn;

	tp_elf_code_decode(code, at, &insn);
	return tp_insn_stores(&insn, code->isa->regs[TICKPROF_REG_LINK]);
}

/* Thumb-1 saves high registers by way of the link register, once that is saved. */
static bool overwrites_link(struct tp_elf_code *code, uint32_t at)
{
	struct tp_insn insn;

	tp_elf_code_decode(code, at, &insn);
	return insn.op == TP_OP_ADD &&
	       insn.dst == code->isa->regs[TICKPROF_REG_LINK];
}

/* In MIPS16, the second half of a long save is a save by itself. */
static uint32_t with_prefix(struct tp_elf_code *code, uint32_t at)
{
	struct tp_insn insn;

	if (code->isa->unit != 2 || !tp_opens_frame(code, at - 2))
		return at;
	tp_elf_code_decode(code, at - 2, &insn);
	return insn.size == 4 ? at - 2 : at;
}

/* On Arm, room for the arguments that came in registers may be made first. */
static bool spills_arguments(struct tp_elf_code *code, uint32_t at)
{
	struct tp_insn insn;

	tp_elf_code_decode(code, at, &insn);
	if (insn.op == TP_OP_ADD)
		return insn.value >= -16;
	return insn.list <= 0xf &&
	       (insn.list & tp_reg_bit(3) || insn.first == 3);
}

/* Takes in each earlier instruction, down to the floor, that runs straight on. */
static uint32_t first_step(struct tp_elf_code *code, uint32_t floor,
			   uint32_t first)
{
	bool link_is_saved = tp_saves_link(code, first);
	uint32_t unit = code->isa->unit;

	for (uint32_t step = first; step >= floor + unit;) {
		step -= unit;
		if (((tp_opens_frame(code, step) &&
		      (!link_is_saved || spills_arguments(code, step))) ||
		     makes_copy(code, step)) &&
		    runs_straight_to(code, step, first)) {
			first = step;
			link_is_saved |= tp_saves_link(code, step);
		} else if (link_is_saved && overwrites_link(code, step) &&
			   runs_straight_to(code, step, first)) {
			link_is_saved = false;
		}
	}
	return first;
}

uint32_t tp_prologue_start(struct tp_elf_code *code, uint32_t at)
{
	uint32_t floor = at - TP_MIN(at - code->start, MAX_PROLOGUE_GAP);
	uint32_t first = with_prefix(code, at), earliest = first, step = first;

	/* Most prologues have one step, and the scan shows that soonest. */
	while (step -= code->isa->unit,
	       tp_previous_prologue(code, floor, &step))
		earliest = step;
	first = first_step(
		code, may_start_with_copy(code->isa) ? floor : earliest, first);
	return follows_branch(code, first) ? first - 4 : first;
}

bool tp_may_be_inside(struct tp_elf_code *code, uint32_t at)
{
	uint32_t start = at;
	struct tp_insn insn;

	if (code->isa->unit != 2)
		return false;
	do {
		start -= 2;
		tp_elf_code_decode(code, start, &insn);
	} while (insn.size == 4 && at - start < MAX_PROLOGUE_GAP);
	return (at - start) % 4 == 0;
}

/* Passes back over what surely does not lower sp. This loop is hot. */
static const uint8_t *scan(const struct tp_elf_code *code, const uint8_t *bytes,
			   const uint8_t *last)
{
	bool (*may_lower_sp)(uint32_t bits) = code->isa->may_lower_sp;
	size_t unit = code->isa->unit;

	if (code->big_endian)
		while (bytes > last &&
		       !may_lower_sp(tp_elf_code_bits(code, bytes)))
			bytes -= unit;
	else
		while (bytes > last && !may_lower_sp(tp_load32(bytes, false)))
			bytes -= unit;
	return bytes;
}

bool tp_previous_prologue(struct tp_elf_code *code, uint32_t floor,
			  uint32_t *at)
{
	uint32_t unit = code->isa->unit;

	floor = TP_MAX(floor, code->start);
	for (; *at >= floor && *at < code->end; *at -= unit) {
		uint32_t skip = *at - code->piece_start;

		if (skip < code->piece_size) {
			const uint8_t *bytes = code->piece + skip;
			uint32_t reach =
				TP_MIN(skip, *at - floor) & ~(unit - 1);

			*at -= (uint32_t)(bytes -
					  scan(code, bytes, bytes - reach));
		}
		if (tp_opens_frame(code, *at))
			return true;
	}
	return false;
}

bool tp_is_literal(struct tp_elf_code *code, uint32_t at)
{
	uint32_t word = (at + 3) & ~3U;
	struct tp_insn insn;

	if (!code->isa->has_literal_pools)
		return false;
	for (uint32_t back = code->isa->unit; back <= MAX_LITERAL_DISTANCE;
	     back += code->isa->unit) {
		tp_elf_code_decode(code, word - back, &insn);
		if (insn.literal_size && insn.target == word)
			return true;
	}
	return false;
}
