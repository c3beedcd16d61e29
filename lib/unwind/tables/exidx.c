// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/unwind/tables/tables.h"

#include "lib/base/macros.h"
#include "portable/arch/arm.h"

#define ENTRY_SIZE 8U
#define CANNOT_UNWIND 1
#define MAX_FRAME_SIZE (1 << 24)
#define OP_FINISH 0xb0
#define NOT_SAVED INT64_MIN

/* The operations, packed from the top of each word down. */
struct ops {
	struct tp_stream more;
	uint32_t word;
	uint32_t bytes_left; /* in all */
};

struct unwinding {
	uint8_t base; /* enum tickprof_reg */
	int64_t sp; /* from the base */
	int64_t saved[16];
	bool popped;
};

static uint32_t relative31(uint32_t address, uint32_t word)
{
	return address + (uint32_t)sign_extend(field(word, 30, 0), 31);
}

static const struct tp_elf_segment *find_index(struct tp_elf *elf)
{
	if (tp_elf_header(elf)->machine != EM_ARM)
		return NULL;
	return tp_elf_find_segment(elf, PT_ARM_EXIDX);
}

bool tp_exidx_start(struct tp_elf *elf, uint32_t entry, uint32_t *address)
{
	const struct tp_elf_segment *index = find_index(elf);
	uint64_t at = (uint64_t)entry * ENTRY_SIZE, word;

	if (!index || at + ENTRY_SIZE > index->file_size ||
	    tp_elf_read_uint(elf, index->offset + at, 4, &word))
		return false;
	*address = relative31((uint32_t)(index->address + at), (uint32_t)word) &
		   ~1U;
	return true;
}

static bool starts_by(struct tp_elf *elf, size_t entry, uint32_t address,
		      bool *failed)
{
	uint32_t start = 0;

	*failed |= !tp_exidx_start(elf, (uint32_t)entry, &start);
	return start <= address;
}

static bool find_entry(struct tp_elf *elf, uint32_t address, uint32_t *found)
{
	const struct tp_elf_segment *index = find_index(elf);
	size_t count = index ? (uint32_t)index->file_size / ENTRY_SIZE : 0;
	bool failed = false;
	size_t next = tp_bisect(i, count, starts_by(elf, i, address, &failed));

	if (failed || !next)
		return false;
	*found = (uint32_t)(index->address + (next - 1) * ENTRY_SIZE);
	return true;
}

static bool open_ops(struct tp_elf *elf, uint32_t entry, struct ops *ops)
{
	ops->more = tp_stream_at(elf, entry + 4);
	ops->word = (uint32_t)tp_stream_uint(&ops->more, 4);
	if (ops->word == CANNOT_UNWIND)
		return false;
	if (!bit(ops->word, 31)) {
		ops->more = tp_stream_at(elf, relative31(entry + 4, ops->word));
		ops->word = (uint32_t)tp_stream_uint(&ops->more, 4);
	}
	if (!bit(ops->word, 31)) { /* after a personality routine, as GCC's */
		ops->word = (uint32_t)tp_stream_uint(&ops->more, 4);
		ops->bytes_left = 3 + 4 * field(ops->word, 31, 24);
	} else if (field(ops->word, 30, 24)) {
		ops->bytes_left = 2 + 4 * field(ops->word, 23, 16);
	} else {
		ops->bytes_left = 3;
	}
	return !ops->more.failed;
}

static uint32_t next_op(struct ops *ops)
{
	if (!ops->bytes_left)
		return OP_FINISH;
	if (!(ops->bytes_left-- % 4))
		ops->word = (uint32_t)tp_stream_uint(&ops->more, 4);
	return ops->word >> (8 * (ops->bytes_left % 4)) & 0xff;
}

static bool pop(struct unwinding *state, uint32_t list)
{
	for (unsigned int reg = 0; reg < 16; reg++) {
		if (bit(list, reg)) {
			state->saved[reg] = state->sp;
			state->sp += 4;
		}
	}
	state->popped = true;
	return list && !bit(list, ARM_SP);
}

static bool move_base(struct unwinding *state, uint32_t reg)
{
	state->base = reg == ARM_FP ? TICKPROF_REG_FP : TICKPROF_REG_FP2;
	state->sp = 0;
	return !state->popped && (reg == ARM_FP || reg == ARM_R7);
}

static int64_t long_distance(struct ops *ops)
{
	int64_t distance = 0;
	uint32_t byte = 0x80;

	for (unsigned int shift = 0; shift < 35 && bit(byte, 7); shift += 7) {
		byte = next_op(ops);
		distance |= (int64_t)field(byte, 6, 0) << shift;
	}
	return 0x204 + 4 * distance;
}

static bool run_op(struct unwinding *state, struct ops *ops, uint32_t op)
{
	int64_t count = field(op, 2, 0) + 1;

	if (op < 0x80)
		state->sp += with_sign(4 * field(op, 5, 0) + 4, op < 0x40);
	else if (op < 0x90)
		return pop(state, (field(op, 3, 0) << 8 | next_op(ops)) << 4);
	else if (op < 0xa0)
		return move_base(state, field(op, 3, 0));
	else if (op < 0xb0)
		return pop(state, ((1U << count) - 1) << 4 | bit(op, 3)
								     << ARM_LR);
	else if (op == 0xb1)
		return pop(state, field(next_op(ops), 3, 0));
	else if (op == 0xb2)
		state->sp += long_distance(ops);
	else if (op == 0xb3 || op == 0xc8 || op == 0xc9) /* d registers */
		state->sp += 8 * (int64_t)field(next_op(ops), 3, 0) +
			     (op == 0xb3 ? 12 : 8);
	else if ((op & 0xf8) == 0xb8 || (op & 0xf8) == 0xd0)
		state->sp += 8 * count + (op < 0xc0 ? 4 : 0);
	else
		return false;
	return true;
}

static int16_t slot_of(const struct unwinding *state, unsigned int reg)
{
	if (state->saved[reg] == NOT_SAVED)
		return TICKPROF_SLOT_LIVE;
	return tp_rule_slot(state->saved[reg] - state->sp);
}

bool tp_exidx_find(struct tp_elf *elf, uint32_t address,
		   struct tickprof_rule *rule)
{
	struct unwinding state = { .base = TICKPROF_REG_SP };
	uint32_t entry, op;
	struct ops ops;

	if (!find_entry(elf, address, &entry) || !open_ops(elf, entry, &ops))
		return false;
	for (unsigned int reg = 0; reg < 16; reg++)
		state.saved[reg] = NOT_SAVED;
	while ((op = next_op(&ops)) != OP_FINISH)
		if (!run_op(&state, &ops, op))
			return false;
	*rule = (struct tickprof_rule){
		.kind = TICKPROF_RULE_CFA,
		.cfa_reg = state.base,
		.cfa_offset = (int32_t)state.sp,
		.return_slot = slot_of(
			&state,
			state.saved[ARM_PC] == NOT_SAVED ? ARM_LR : ARM_PC),
		.fp_slot = slot_of(&state, ARM_FP),
		.fp2_slot = slot_of(&state, ARM_R7),
	};
	return !ops.more.failed && state.sp >= 0 && state.sp < MAX_FRAME_SIZE &&
	       rule->return_slot != TICKPROF_SLOT_LOST;
}
