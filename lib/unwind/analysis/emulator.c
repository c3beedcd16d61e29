// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/unwind/analysis/private.h"

#include "portable/arch/decode.h"

#define MAX_CASES 1024U
#define MAX_CASE_DISTANCE (1U << 18)

static const struct tp_value unknown = { .kind = TP_VALUE_UNKNOWN };

static bool same(struct tp_value a, struct tp_value b)
{
	return a.kind == b.kind && a.n == b.n;
}

static struct tp_value plus(struct tp_value value, int32_t addend)
{
	if (!addend)
		return value.kind == TP_VALUE_DEAD ? unknown : value;
	if (!tp_is_pointer(value) && value.kind != TP_VALUE_CONST &&
	    value.kind != TP_VALUE_CODE)
		return unknown;
	value.n = (int32_t)((uint32_t)value.n + (uint32_t)addend);
	return value;
}

static struct tp_value sum(struct tp_elf_code *code, struct tp_value base,
			   struct tp_value index, bool add)
{
	uint32_t number = (uint32_t)index.n;

	if (index.kind == TP_VALUE_CONST ||
	    (index.kind == TP_VALUE_LITERAL && tp_is_pointer(base) &&
	     tp_elf_code_data(code, number, 4, &number)))
		return plus(base, with_sign(number, add));
	if (add && base.kind == TP_VALUE_CONST && tp_is_pointer(index))
		return plus(index, base.n);
	return unknown;
}

static struct tp_value compute(struct tp_elf_code *code,
			       const struct tp_emulated_cpu *state,
			       const struct tp_insn *insn)
{
	struct tp_value value = { .n = (int32_t)insn->target };

	switch (insn->op) {
	case TP_OP_ADD:
		return plus(tp_cpu_reg(state, insn->base), insn->value);
	case TP_OP_ADD_REG:
	case TP_OP_SUB_REG:
		return sum(code, tp_cpu_reg(state, insn->base),
			   tp_cpu_reg(state, insn->index),
			   insn->op == TP_OP_ADD_REG);
	case TP_OP_SHIFT:
		value = tp_cpu_reg(state, insn->base);
		value.n = (int32_t)((uint32_t)value.n << insn->value);
		return value.kind == TP_VALUE_CONST ? value : unknown;
	case TP_OP_CONST:
		return (struct tp_value){ insn->value, TP_VALUE_CONST };
	case TP_OP_SET_HIGH:
		value = tp_cpu_reg(state, insn->base);
		value.n = (int32_t)((uint32_t)insn->value << 16 |
				    field((uint32_t)value.n, 15, 0));
		return value.kind == TP_VALUE_CONST ? value : unknown;
	case TP_OP_ADDRESS:
		value.kind = TP_VALUE_CODE;
		return value;
	case TP_OP_LITERAL:
		value.kind = TP_VALUE_LITERAL;
		return value;
	default:
		return unknown;
	}
}

static struct tp_value load(const struct tp_emulated_cpu *state,
			    struct tp_value address)
{
	for (uint32_t reg = 0; reg < TICKPROF_NR_REGS; reg++)
		if (same(state->slots[reg], address))
			return (struct tp_value){ 0, TP_VALUE_ORIGIN + reg };
	address.kind += TP_VALUE_LOADED;
	return address;
}

/* Returns whether a slot changed. Only a register's first save sets its slot. */
static bool store(struct tp_emulated_cpu *state, struct tp_value address,
		  struct tp_value value)
{
	bool changed = false;

	for (unsigned int reg = 0; reg < TICKPROF_NR_REGS; reg++) {
		struct tp_value *slot = &state->slots[reg];
		bool saves = tp_is_origin(value, reg);

		if (saves ? slot->kind == TP_VALUE_UNKNOWN :
			    same(*slot, address)) {
			*slot = saves ? address : unknown;
			changed = true;
		}
	}
	return changed;
}

static bool transfer_one(const struct tp_elf_code *code,
			 struct tp_emulated_cpu *state,
			 const struct tp_insn *insn, unsigned int reg,
			 struct tp_value *address)
{
	bool changed = false;

	if (insn->op == TP_OP_LOAD)
		tp_cpu_set_reg(state, reg, load(state, *address));
	else if (reg != TP_NO_REG)
		changed = store(state, *address, tp_cpu_reg(state, reg));
	*address = plus(*address, code->arch->word_size);
	return changed;
}

static bool transfer(const struct tp_elf_code *code,
		     struct tp_emulated_cpu *state, const struct tp_insn *insn,
		     uint32_t written)
{
	struct tp_value base = tp_cpu_reg(state, insn->base);
	struct tp_value address = plus(base, insn->value);
	bool changed = false;

	if (!tp_is_pointer(base)) {
		state->known &= ~written;
		return false;
	}
	state->known &= ~insn->clobbers;
	changed |= transfer_one(code, state, insn, insn->first, &address);
	if (insn->second != TP_NO_REG)
		changed |=
			transfer_one(code, state, insn, insn->second, &address);
	address = plus(base, insn->value);
	for (uint32_t list = insn->list; list; list &= list - 1)
		changed |= transfer_one(code, state, insn,
					(unsigned int)__builtin_ctz(list),
					&address);
	if (insn->writeback)
		tp_cpu_set_reg(state, insn->base, plus(base, insn->writeback));
	return changed;
}

static void note_link_store(const struct tp_isa *isa,
			    const struct tp_emulated_cpu *state,
			    const struct tp_insn *insn, struct tp_move *move)
{
	unsigned int link = isa->regs[TICKPROF_REG_LINK];

	if (insn->base != isa->regs[TICKPROF_REG_SP] ||
	    !tp_insn_stores(insn, link))
		return;
	move->stored_link = true;
	if (tp_cpu_reg(state, link).kind == TP_VALUE_DEAD &&
	    (insn->writeback || !isa->spills_link))
		move->stored_dead_link = true;
}

/* Where the return address is saved and restored by way of link_copy. */
static void note_link_move(const struct tp_isa *isa,
			   struct tp_emulated_cpu *state,
			   const struct tp_insn *insn, struct tp_move *move)
{
	if (tp_insn_copies_link(insn, isa)) {
		move->stored_link = true;
		move->stored_dead_link =
			tp_cpu_reg(state, insn->base).kind == TP_VALUE_DEAD;
	}
	/* The slot outlives the frame, but a function jumped to may reuse it. */
	if (insn->dst == isa->regs[TICKPROF_REG_LINK])
		state->slots[TICKPROF_REG_LINK] = unknown;
}

static void execute(struct tp_emulator *emulator, struct tp_emulated_cpu *state,
		    const struct tp_insn *insn, struct tp_move *move)
{
	const struct tp_isa *isa = emulator->code->isa;
	uint32_t written = tp_insn_writes(insn);
	struct tp_value result;

	if (written & emulator->frame_regs)
		move->frame_changed = true;
	if (tp_insn_lowers_sp(insn, isa))
		move->lowered_sp = true;
	if (insn->op == TP_OP_LOAD || insn->op == TP_OP_STORE) {
		note_link_store(isa, state, insn, move);
		move->frame_changed |=
			transfer(emulator->code, state, insn, written);
		return;
	}
	if (tp_isa_has_back_chain(isa))
		note_link_move(isa, state, insn, move);
	if (insn->op == TP_OP_COMPARE)
		state->nr_cases = (uint32_t)insn->value + 1;
	if (insn->op == TP_OP_ADDRESS)
		state->last_address = insn->target;
	if (!written)
		return;
	result = compute(emulator->code, state, insn);
	state->known &= ~written;
	if (result.kind != TP_VALUE_UNKNOWN)
		tp_cpu_set_reg(state, insn->dst, result);
}

/*
 * A conditional instruction that moves sp is taken to start a conditional
 * epilogue, and runs on the shadow state. Any other makes its results unknown.
 */
static void execute_if(struct tp_emulator *emulator, struct tp_move *move)
{
	const struct tp_insn *insn = &move->insn;
	uint32_t written = tp_insn_writes(insn);

	if (insn->condition != emulator->shadow_condition) {
		if (!(written &
		      tp_reg_bit(emulator->code->isa->regs[TICKPROF_REG_SP]))) {
			emulator->state.known &= ~written;
			move->frame_changed = written & emulator->frame_regs;
			return;
		}
		emulator->shadow = emulator->state;
		emulator->shadow_condition = insn->condition;
	}
	move->taken = &emulator->shadow;
	execute(emulator, move->taken, insn, move);
	if (insn->control > TP_CONTROL_SYSCALL)
		emulator->shadow_condition = TP_ALWAYS;
}

/* It was no epilogue after all, so sp may or may not have moved. */
static void drop_shadow(struct tp_emulator *emulator, struct tp_move *move)
{
	emulator->shadow_condition = TP_ALWAYS;
	emulator->state.known &=
		~tp_reg_bit(emulator->code->isa->regs[TICKPROF_REG_SP]);
	move->frame_changed = true;
}

static void run_delay_slot(struct tp_emulator *emulator, struct tp_move *move)
{
	struct tp_insn slot;

	tp_elf_code_decode(emulator->code, move->next, &slot);
	move->next += slot.size;
	if (slot.delayed || slot.control == TP_CONTROL_INVALID) {
		move->insn.control = TP_CONTROL_INVALID;
		return;
	}
	if (move->insn.annuls) {
		emulator->shadow = emulator->state;
		move->taken = &emulator->shadow;
	}
	execute(emulator, move->taken, &slot, move);
}

/* Tells whether a jump through a register is a call, a return or a switch. */
static void refine_indirect(const struct tp_emulator *emulator,
			    struct tp_move *move)
{
	const struct tp_emulated_cpu *state = move->taken;
	struct tp_value link =
		tp_cpu_get(state, emulator->code->isa, TICKPROF_REG_LINK);
	struct tp_insn *insn = &move->insn;

	if (link.kind == TP_VALUE_CODE && (uint32_t)link.n == move->next) {
		insn->control = TP_CONTROL_CALL; /* the link was set by hand */
		insn->target = 0;
	} else if (tp_is_origin(move->via, TICKPROF_REG_LINK)) {
		insn->control = TP_CONTROL_RETURN;
	} else if (move->via.kind == TP_VALUE_CODE) {
		set_direct(insn, TP_CONTROL_JUMP, (uint32_t)move->via.n & ~1U,
			   insn->jump_offset);
	} else if (move->via.kind == TP_VALUE_UNKNOWN &&
		   state->last_address - move->next < 4) {
		set_direct(insn, TP_CONTROL_TABLE, state->last_address, 0);
		insn->table = TP_TABLE_WORDS;
	}
}

static uint32_t fetch_bits(void *code, uint32_t at)
{
	uint32_t bits;

	return tp_elf_code_fetch(code, at, &bits) ? bits : 0;
}

static void refine(const struct tp_emulator *emulator, uint32_t at,
		   struct tp_move *move)
{
	struct tp_elf_code *code = emulator->code;
	struct tp_insn *insn = &move->insn;

	if (insn->control == TP_CONTROL_JUMP)
		tp_cpu_branch(move->taken, insn->condition);
	if (code->isa->find_table && move->taken->nr_cases &&
	    (insn->control == TP_CONTROL_CALL ||
	     insn->control == TP_CONTROL_INDIRECT))
		code->isa->find_table(fetch_bits, code, at, insn);
	if (insn->control == TP_CONTROL_CALL && move->via.kind == TP_VALUE_CODE)
		insn->target = (uint32_t)plus(move->via, insn->jump_offset).n;
	if (insn->control >= TP_CONTROL_RETURN &&
	    insn->control <= TP_CONTROL_INDIRECT)
		refine_indirect(emulator, move);
	/* A table's length is not guessed: what follows it may be anything. */
	if (insn->control == TP_CONTROL_TABLE &&
	    move->taken->nr_cases - 1 >= MAX_CASES)
		insn->control = TP_CONTROL_INDIRECT;
}

void tp_emulator_execute(struct tp_emulator *emulator, uint32_t at,
			 struct tp_move *move)
{
	struct tp_insn *insn = &move->insn;

	tp_apply_if_then(&emulator->if_then, insn);
	move->next = at + insn->size;
	move->goes_on = true;
	move->taken = &emulator->state;
	move->frame_changed = move->lowered_sp = false;
	move->stored_link = move->stored_dead_link = false;
	if (insn->condition != TP_ALWAYS) {
		execute_if(emulator, move);
	} else {
		if (!insn->if_then && emulator->shadow_condition != TP_ALWAYS)
			drop_shadow(emulator, move);
		execute(emulator, move->taken, insn, move);
	}
	if (insn->control <= TP_CONTROL_SYSCALL)
		return;
	move->via = tp_cpu_reg(move->taken, insn->via);
	if (insn->delayed)
		run_delay_slot(emulator, move);
	refine(emulator, at, move);
	move->goes_on = insn->condition != TP_ALWAYS &&
			insn->control != TP_CONTROL_CALL &&
			insn->control != TP_CONTROL_INVALID;
}

void tp_emulator_step(struct tp_emulator *emulator, uint32_t at,
		      struct tp_move *move)
{
	tp_elf_code_decode(emulator->code, at, &move->insn);
	tp_emulator_execute(emulator, at, move);
}

void tp_emulator_begin(struct tp_emulator *emulator, struct tp_elf_code *code)
{
	emulator->code = code;
	emulator->state.known = emulator->frame_regs = 0;
	tp_emulator_restart(emulator, 0);
	for (uint32_t reg = 0; reg < TICKPROF_NR_REGS; reg++) {
		emulator->state.slots[reg] = unknown;
		tp_cpu_set(&emulator->state, code->isa, reg,
			   (struct tp_value){ 0, TP_VALUE_ORIGIN + reg });
	}
	emulator->frame_regs = emulator->state.known;
	if (tp_isa_has_back_chain(code->isa))
		emulator->frame_regs |= tp_reg_bit(code->isa->link_copy);
}

struct tp_cases tp_cases_of(const struct tp_move *move)
{
	return (struct tp_cases){
		.table = move->insn.target,
		.at = move->insn.target,
		.limit = UINT32_MAX,
		.left = move->taken->nr_cases,
		.kind = move->insn.table,
	};
}

static bool is_near(uint32_t a, uint32_t b)
{
	return a - b + MAX_CASE_DISTANCE < 2 * MAX_CASE_DISTANCE;
}

/* By enum tp_table_kind. A scale of 0 is for entries that are no plain distance. */
static const struct {
	uint8_t size, scale;
	bool is_signed;
} entry_formats[] = {
	[TP_TABLE_BYTES] = { 1, 2, false },
	[TP_TABLE_HALVES] = { 2, 2, false },
	[TP_TABLE_WORDS] = { 4, 0, false },
	[TP_TABLE_JUMPS] = { 4, 0, false },
	[TP_TABLE_SIGNED_BYTES] = { 1, 2, true },
	[TP_TABLE_SIGNED_HALVES] = { 2, 2, true },
	[TP_TABLE_SHORTS] = { 2, 1, true },
};

bool tp_cases_next(struct tp_cases *cases, struct tp_elf_code *code,
		   uint32_t *target)
{
	uint32_t size = entry_formats[cases->kind].size;
	uint32_t scale = entry_formats[cases->kind].scale;
	uint32_t entry;

	if (!cases->left || cases->at >= cases->limit ||
	    !tp_elf_code_data(code, cases->at, size, &entry))
		return false;
	if (entry_formats[cases->kind].is_signed)
		entry = (uint32_t)sign_extend(entry, 8 * size);
	if (cases->kind == TP_TABLE_JUMPS)
		*target = cases->at;
	else if (scale)
		*target = (cases->table + scale * entry) & ~1U;
	else if (code->bias && is_near(entry - code->bias, cases->table))
		*target = (entry - code->bias) & ~1U;
	else if (is_near(entry, 0))
		*target = (cases->table + entry) & ~1U;
	else
		return false;
	if (cases->kind != TP_TABLE_JUMPS && *target >= cases->table) {
		if (*target < cases->at + size)
			return false;
		if (*target < cases->limit)
			cases->limit = *target;
	}
	cases->at += size;
	cases->left--;
	return true;
}
