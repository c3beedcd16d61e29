// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * RISC-V code that is built with -msave-restore calls a routine for its prologue,
 * through a second link register, and jumps to another for its epilogue. The
 * rest of the analysis sees each of those as one instruction.
 */
#include "lib/unwind/analysis/private.h"

#define MAX_STEPS 48
/* The shared epilogues lie this near the shared prologues. */
#define NEARBY 512U
/* How far before its return a shared prologue has saved the link register. */
#define MAX_TAIL 16U
#define FROM_SP (TP_VALUE_ORIGIN + TICKPROF_REG_SP)

/* What a routine has done by the time that it returns. */
struct routine {
	struct tp_emulator emulator;
	struct tp_move last;
	uint32_t written; /* a bit for each register */
	struct tp_value sp, sp_at_watched;
};

/* False unless the code runs, with no choice, to a jump through @via. */
static bool run(struct tp_elf_code *code, uint32_t at, unsigned int via,
		uint32_t watched, struct routine *routine)
{
	struct tp_move *move = &routine->last;
	const struct tp_insn *insn = &move->insn;

	routine->written = 0;
	routine->sp_at_watched = (struct tp_value){ 0, TP_VALUE_UNKNOWN };
	tp_emulator_begin(&routine->emulator, code);
	code->in_millicode = true;
	for (int i = 0; i < MAX_STEPS; i++) {
		routine->sp = tp_cpu_get(&routine->emulator.state, code->isa,
					 TICKPROF_REG_SP);
		if (at == watched)
			routine->sp_at_watched = routine->sp;
		tp_emulator_step(&routine->emulator, at, move);
		routine->written |= tp_insn_writes(insn);
		if (insn->control == TP_CONTROL_NEXT)
			at = move->next;
		else if (insn->control == TP_CONTROL_JUMP && !move->goes_on)
			at = insn->target;
		else
			break;
	}
	code->in_millicode = false;
	return insn->control >= TP_CONTROL_RETURN &&
	       insn->control <= TP_CONTROL_INDIRECT && insn->via == via;
}

static bool is(struct tp_value value, uint32_t kind, int32_t n)
{
	return value.kind == kind && value.n == n;
}

/* The return address is a frame's top word, and the frame pointer the next. */
static void set_transfer(const struct tp_elf_code *code, enum tp_op op,
			 int32_t cfa, int32_t writeback, struct tp_insn *insn)
{
	insn->op = (uint8_t)op;
	insn->base = code->isa->regs[TICKPROF_REG_SP];
	insn->first = code->isa->regs[TICKPROF_REG_FP];
	insn->second = code->isa->regs[TICKPROF_REG_LINK];
	insn->value = cfa - 2 * code->arch->word_size;
	insn->writeback = writeback;
	insn->target = 0;
}

static void fold_call(struct tp_elf_code *code, uint32_t target,
		      struct tp_insn *insn)
{
	int32_t word = code->arch->word_size;
	struct routine routine;
	const struct tp_value *slots = routine.emulator.state.slots;

	if (!run(code, target, code->isa->millicode_link, 0, &routine) ||
	    routine.sp.kind != FROM_SP)
		return;
	if (routine.sp.n < 0 && is(slots[TICKPROF_REG_LINK], FROM_SP, -word) &&
	    is(slots[TICKPROF_REG_FP], FROM_SP, -2 * word)) {
		set_transfer(code, TP_OP_STORE, 0, routine.sp.n, insn);
		code->millicode = target;
	} else if (routine.sp.n) {
		return;
	}
	insn->control = TP_CONTROL_NEXT;
	insn->clobbers =
		(routine.written | tp_reg_bit(code->isa->millicode_link)) &
		~tp_reg_bit(code->isa->regs[TICKPROF_REG_SP]);
}

static void fold_jump(struct tp_elf_code *code, uint32_t target,
		      struct tp_insn *insn)
{
	uint8_t link = code->isa->regs[TICKPROF_REG_LINK];
	struct routine routine;

	if (target - code->millicode + NEARBY >= 2 * NEARBY ||
	    !run(code, target, link, 0, &routine) ||
	    routine.sp.kind != FROM_SP || routine.sp.n <= 0 ||
	    !is(routine.last.via, TP_VALUE_LOADED + TICKPROF_REG_SP,
		routine.sp.n - code->arch->word_size))
		return;
	set_transfer(code, TP_OP_LOAD, routine.sp.n, routine.sp.n, insn);
	insn->control = TP_CONTROL_RETURN;
	insn->via = link;
}

void tp_fold_millicode(struct tp_elf_code *code, uint32_t at,
		       struct tp_insn *insn)
{
	bool is_call = insn->control == TP_CONTROL_MILLICODE;
	uint32_t target = insn->target;
	struct tp_insn before;

	if (code->in_millicode || insn->condition != TP_ALWAYS ||
	    (!is_call &&
	     (!code->millicode || (insn->control != TP_CONTROL_JUMP &&
				   insn->control != TP_CONTROL_INDIRECT))))
		return;
	/* A far one takes two instructions. */
	if (!target) {
		code->in_millicode = true;
		tp_elf_code_decode(code, at - 4, &before);
		code->in_millicode = false;
		if (before.op != TP_OP_ADDRESS || before.dst != insn->via)
			return;
		target = (uint32_t)((int64_t)before.target + insn->jump_offset);
	}
	if (is_call)
		fold_call(code, target, insn);
	else
		fold_jump(code, target, insn);
}

bool tp_find_millicode(struct tp_elf_code *code, struct tp_rule_set *set)
{
	unsigned int link = code->isa ? code->isa->millicode_link : 0;
	struct tickprof_rule rule = {
		.kind = TICKPROF_RULE_AFTER_CALL,
		.return_slot = (int16_t)TICKPROF_PLACE_IN_REG(link),
	};
	uint32_t pc = set->key;
	struct routine routine;

	code->piece_size = 0;
	if (!link || !run(code, pc, link, pc, &routine))
		return false;
	/* Go back until the run takes in the saving of the return address. */
	for (uint32_t back = 0; back <= MAX_TAIL; back += code->isa->unit) {
		struct tp_value slot;

		if (!run(code, pc - back, link, pc, &routine) ||
		    routine.sp_at_watched.kind == TP_VALUE_UNKNOWN)
			continue;
		if (routine.written & tp_reg_bit(link))
			return false; /* it is a switch */
		slot = routine.emulator.state.slots[TICKPROF_REG_LINK];
		if (slot.kind != FROM_SP)
			continue;
		/* At the return itself, the frame is whole. */
		if (routine.last.next - routine.last.insn.size != pc) {
			rule.kind = TICKPROF_RULE_BEFORE_CALL;
			rule.cfa_offset = slot.n + code->arch->word_size -
					  routine.sp_at_watched.n;
		}
		break;
	}
	set->source = TP_RULES_MILLICODE;
	tp_rule_set_only(set, pc, pc + 1, &rule);
	return true;
}
