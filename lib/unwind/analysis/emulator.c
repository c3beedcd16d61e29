// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/unwind/machine.h"

#include "lib/unwind/decode.h"

#define MAX_CASES 1024U
#define MAX_CASE_DISTANCE (1U << 18)

static const struct tp_value unknown = { .kind = TP_VALUE_UNKNOWN };

static struct tp_value get(const struct tp_machine *machine, unsigned int reg)
{
	return machine->known & reg_bit(reg) ? machine->regs[reg] : unknown;
}

static void set(struct tp_machine *machine, unsigned int reg,
		struct tp_value value)
{
	if (reg < 32) {
		machine->regs[reg] = value;
		machine->known |= 1U << reg;
	}
}

struct tp_value tp_machine_get(const struct tp_machine *machine,
			       const struct tp_isa *isa, unsigned int reg)
{
	return get(machine, isa->regs[reg]);
}

void tp_machine_set(struct tp_machine *machine, const struct tp_isa *isa,
		    unsigned int reg, struct tp_value value)
{
	set(machine, isa->regs[reg], value);
}

static bool same(struct tp_value a, struct tp_value b)
{
	return a.kind == b.kind && a.n == b.n;
}

/* Whether it may point into the stack. */
static bool is_pointer(struct tp_value value)
{
	return value.kind < TP_VALUE_ORIGIN + TICKPROF_REG_LINK;
}

static struct tp_value plus(struct tp_value value, int32_t addend)
{
	if (!addend)
		return value.kind == TP_VALUE_DEAD ? unknown : value;
	if (!is_pointer(value) && value.kind != TP_VALUE_CONST &&
	    value.kind != TP_VALUE_CODE)
		return unknown;
	value.n = (int32_t)((uint32_t)value.n + (uint32_t)addend);
	return value;
}

static struct tp_value sum(struct tp_code *code, struct tp_value base,
			   struct tp_value index, bool add)
{
	uint32_t number = (uint32_t)index.n;

	if (index.kind == TP_VALUE_CONST ||
	    (index.kind == TP_VALUE_LITERAL && is_pointer(base) &&
	     tp_code_data(code, number, 4, &number)))
		return plus(base, with_sign(number, add));
	if (add && base.kind == TP_VALUE_CONST && is_pointer(index))
		return plus(index, base.n);
	return unknown;
}

static struct tp_value compute(struct tp_code *code,
			       const struct tp_machine *machine,
			       const struct tp_insn *insn)
{
	struct tp_value value = { .n = (int32_t)insn->target };

	switch (insn->op) {
	case TP_OP_ADD:
		return plus(get(machine, insn->base), insn->value);
	case TP_OP_ADD_REG:
	case TP_OP_SUB_REG:
		return sum(code, get(machine, insn->base),
			   get(machine, insn->index),
			   insn->op == TP_OP_ADD_REG);
	case TP_OP_CONST:
		return (struct tp_value){ insn->value, TP_VALUE_CONST };
	case TP_OP_SET_HIGH:
		value = get(machine, insn->base);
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

static struct tp_value load(const struct tp_machine *machine,
			    struct tp_value address)
{
	for (uint32_t reg = 0; reg < TICKPROF_NR_REGS; reg++)
		if (same(machine->slots[reg], address))
			return (struct tp_value){ 0, TP_VALUE_ORIGIN + reg };
	address.kind += TP_VALUE_LOADED;
	return address;
}

/* Returns whether a slot changed. The first save of a register is the one. */
static bool store(struct tp_machine *machine, struct tp_value address,
		  struct tp_value value)
{
	bool changed = false;

	for (unsigned int reg = 0; reg < TICKPROF_NR_REGS; reg++) {
		struct tp_value *slot = &machine->slots[reg];
		bool saves = tp_is_origin(value, reg);

		if (saves ? slot->kind == TP_VALUE_UNKNOWN :
			    same(*slot, address)) {
			*slot = saves ? address : unknown;
			changed = true;
		}
	}
	return changed;
}

static bool transfer_one(const struct tp_code *code, struct tp_machine *machine,
			 const struct tp_insn *insn, unsigned int reg,
			 struct tp_value *address)
{
	bool changed = false;

	if (insn->op == TP_OP_LOAD)
		set(machine, reg, load(machine, *address));
	else if (reg != TP_NO_REG)
		changed = store(machine, *address, get(machine, reg));
	*address = plus(*address, code->word_size);
	return changed;
}

static bool transfer(const struct tp_code *code, struct tp_machine *machine,
		     const struct tp_insn *insn, uint32_t written)
{
	struct tp_value base = get(machine, insn->base);
	struct tp_value address = plus(base, insn->value);
	bool changed = false;

	if (!is_pointer(base)) {
		machine->known &= ~written;
		return false;
	}
	machine->known &= ~insn->clobbers;
	changed |= transfer_one(code, machine, insn, insn->first, &address);
	if (insn->second != TP_NO_REG)
		changed |= transfer_one(code, machine, insn, insn->second,
					&address);
	address = plus(base, insn->value);
	for (uint32_t list = insn->list; list; list &= list - 1)
		changed |= transfer_one(code, machine, insn,
					(unsigned int)__builtin_ctz(list),
					&address);
	if (insn->writeback)
		set(machine, insn->base, plus(base, insn->writeback));
	return changed;
}

static void note_link_store(const struct tp_isa *isa,
			    const struct tp_machine *machine,
			    const struct tp_insn *insn, struct tp_move *move)
{
	unsigned int link = isa->regs[TICKPROF_REG_LINK];

	if (insn->base != isa->regs[TICKPROF_REG_SP] ||
	    !tp_insn_stores(insn, link))
		return;
	move->stored_link = true;
	if (get(machine, link).kind == TP_VALUE_DEAD &&
	    (insn->writeback || !isa->spills_link))
		move->stored_dead_link = true;
}

static void execute(struct tp_walk *walk, struct tp_machine *machine,
		    const struct tp_insn *insn, struct tp_move *move)
{
	const struct tp_isa *isa = walk->code->isa;
	uint32_t written = tp_insn_writes(insn);
	struct tp_value result;

	if (written & walk->frame_regs)
		move->frame_changed = true;
	if (tp_insn_lowers_sp(insn, isa))
		move->lowered_sp = true;
	if (insn->op == TP_OP_LOAD || insn->op == TP_OP_STORE) {
		note_link_store(isa, machine, insn, move);
		move->frame_changed |=
			transfer(walk->code, machine, insn, written);
		return;
	}
	if (insn->op == TP_OP_COMPARE)
		machine->nr_cases = (uint32_t)insn->value + 1;
	if (insn->op == TP_OP_ADDRESS)
		machine->last_address = insn->target;
	result = compute(walk->code, machine, insn);
	machine->known &= ~written;
	set(machine, insn->dst, result);
}

/*
 * A conditional instruction that moves sp is taken for the start of a way out,
 * and runs on the shadow. Others just make what they write unknown.
 */
static void execute_if(struct tp_walk *walk, struct tp_move *move)
{
	const struct tp_insn *insn = &move->insn;
	uint32_t written = tp_insn_writes(insn);

	if (insn->condition != walk->shadow_condition) {
		if (!(written &
		      reg_bit(walk->code->isa->regs[TICKPROF_REG_SP]))) {
			walk->machine.known &= ~written;
			move->frame_changed = written & walk->frame_regs;
			return;
		}
		walk->shadow = walk->machine;
		walk->shadow_condition = insn->condition;
	}
	move->taken = &walk->shadow;
	execute(walk, move->taken, insn, move);
}

static void run_delay_slot(struct tp_walk *walk, struct tp_move *move)
{
	struct tp_insn slot;

	tp_code_decode(walk->code, move->next, &slot);
	move->next += slot.size;
	if (slot.delayed || slot.control == TP_CONTROL_INVALID) {
		move->insn.control = TP_CONTROL_INVALID;
		return;
	}
	if (move->insn.annuls) {
		walk->shadow = walk->machine;
		move->taken = &walk->shadow;
	}
	execute(walk, move->taken, &slot, move);
}

static void apply_if_then(struct tp_walk *walk, struct tp_insn *insn)
{
	uint32_t state = walk->if_then;

	if (state) {
		insn->condition = (uint8_t)(state >> 4);
		state = state & 7 ? (state & 0xe0) | (state << 1 & 0x1f) : 0;
	}
	walk->if_then = insn->if_then ? insn->if_then : (uint8_t)state;
}

/* Works out what a jump through a register really is. */
static void refine_indirect(const struct tp_walk *walk, struct tp_move *move)
{
	const struct tp_machine *machine = move->taken;
	struct tp_value link =
		tp_machine_get(machine, walk->code->isa, TICKPROF_REG_LINK);
	struct tp_insn *insn = &move->insn;

	if (link.kind == TP_VALUE_CODE && (uint32_t)link.n == move->next) {
		insn->control = TP_CONTROL_CALL; /* as before there was blx */
		insn->target = 0;
	} else if (tp_is_origin(move->via, TICKPROF_REG_LINK)) {
		insn->control = TP_CONTROL_RETURN;
	} else if (move->via.kind == TP_VALUE_CODE) {
		set_direct(insn, TP_CONTROL_JUMP, (uint32_t)move->via.n & ~1U,
			   insn->jump_offset);
	} else if (move->via.kind == TP_VALUE_UNKNOWN &&
		   machine->last_address - move->next < 4) {
		set_direct(insn, TP_CONTROL_TABLE, machine->last_address, 0);
		insn->table = TP_TABLE_WORDS;
	}
}

static void refine(const struct tp_walk *walk, struct tp_move *move)
{
	struct tp_insn *insn = &move->insn;

	if (insn->control == TP_CONTROL_CALL && move->via.kind == TP_VALUE_CODE)
		insn->target = (uint32_t)plus(move->via, insn->jump_offset).n;
	if (insn->control >= TP_CONTROL_RETURN &&
	    insn->control <= TP_CONTROL_INDIRECT)
		refine_indirect(walk, move);
	/* A table's length is not guessed: what follows it may be anything. */
	if (insn->control == TP_CONTROL_TABLE &&
	    move->taken->nr_cases - 1 >= MAX_CASES)
		insn->control = TP_CONTROL_INDIRECT;
}

void tp_walk_step(struct tp_walk *walk, uint32_t at, struct tp_move *move)
{
	struct tp_insn *insn = &move->insn;

	tp_code_decode(walk->code, at, insn);
	apply_if_then(walk, insn);
	move->next = at + insn->size;
	move->taken = &walk->machine;
	move->frame_changed = move->lowered_sp = false;
	move->stored_link = move->stored_dead_link = false;
	if (insn->condition != TP_ALWAYS) {
		execute_if(walk, move);
	} else {
		if (!insn->if_then)
			walk->shadow_condition = TP_ALWAYS;
		execute(walk, move->taken, insn, move);
	}
	move->goes_on = true;
	if (insn->control <= TP_CONTROL_SYSCALL)
		return;
	move->via = get(move->taken, insn->via);
	if (insn->delayed)
		run_delay_slot(walk, move);
	refine(walk, move);
	move->goes_on = insn->condition != TP_ALWAYS &&
			insn->control != TP_CONTROL_CALL &&
			insn->control != TP_CONTROL_INVALID;
}

void tp_walk_begin(struct tp_walk *walk, struct tp_code *code)
{
	walk->code = code;
	walk->shadow_condition = TP_ALWAYS;
	walk->if_then = 0;
	walk->machine.known = 0;
	walk->machine.nr_cases = 0;
	walk->machine.last_address = 0;
	for (uint32_t reg = 0; reg < TICKPROF_NR_REGS; reg++) {
		walk->machine.slots[reg] = unknown;
		tp_machine_set(&walk->machine, code->isa, reg,
			       (struct tp_value){ 0, TP_VALUE_ORIGIN + reg });
	}
	walk->frame_regs = walk->machine.known;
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

bool tp_cases_next(struct tp_cases *cases, struct tp_code *code,
		   uint32_t *target)
{
	uint32_t size = cases->kind < TP_TABLE_WORDS ? 1U << cases->kind : 4;
	uint32_t entry;

	if (!cases->left || cases->at >= cases->limit ||
	    !tp_code_data(code, cases->at, size, &entry))
		return false;
	if (cases->kind == TP_TABLE_JUMPS)
		*target = cases->at;
	else if (cases->kind != TP_TABLE_WORDS)
		*target = cases->table + 2 * entry;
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
