// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Rules from PowerPC's back chain, which all code keeps. The word at sp is the
 * caller's sp, and a function saves its return address in the word above that.
 *
 * That holds at every call. A sampled function may have no frame just now, and
 * its return address may be in a register, so look ahead along one path until
 * both show.
 */
#include "portable/step/private.h"

#define MAX_INSTRUCTIONS 128
#define BLOCK_BYTES 64
#define NO_BLOCK 1 /* no block starts there */
#define SAVED_LINK 4 /* above the caller's sp */

enum frame_state {
	NOT_SEEN,
	ABSENT,
	PRESENT,
};

struct path {
	struct tp_step_memory *memory;
	const struct tp_arch *arch;
	tp_word pc;
	tp_word exit; /* the furthest target of a conditional branch */
	tp_word frame_size; /* by the back chain, at the sampled pc */
	enum frame_state frame; /* at the sampled pc */
	int offset; /* of sp now from the sampled sp, within a prologue */
	/* Where these two registers' values lay at the sampled pc, as slots. */
	int link, copy;
	tp_word block_start;
	__u8 block[BLOCK_BYTES];
};

static bool decode(struct path *path, struct tp_insn *insn)
{
	const struct tp_isa *isa = path->arch->isa;
	tp_word start = path->pc & ~(tp_word)(BLOCK_BYTES - 1);
	__u8 *code = path->block + (path->pc - start);

	if (start != path->block_start) {
		bool whole = tp_step_read_code(path->memory, start, path->block,
					       BLOCK_BYTES) == TP_STEP_YES;

		/* The daemon's view of code may end within a block. */
		path->block_start = whole ? start : NO_BLOCK;
		if (!whole && tp_step_read_code(path->memory, path->pc, code,
						4) != TP_STEP_YES)
			return false;
	}
	tp_isa_decode(isa, tp_step_bits(path->arch, isa, code), (__u32)path->pc,
		      insn);
	return true;
}

static void see_frame(struct path *path, enum frame_state state)
{
	if (path->frame == NOT_SEEN)
		path->frame = state;
}

/* A prologue stores sp itself as it lowers it; alloca() stores the chain. */
static void see_sp(struct path *path, const struct tp_insn *insn)
{
	const struct tp_isa *isa = path->arch->isa;
	bool opens = insn->first == isa->regs[TICKPROF_REG_SP] ?
			     insn->op != TP_OP_LOAD :
			     tp_insn_lowers_sp(insn, isa);

	see_frame(path, opens ? ABSENT : PRESENT);
	path->offset += insn->writeback;
}

/* If the store saves the return address, where that was; or else LOST. */
static int see_store(struct path *path, const struct tp_insn *insn)
{
	const struct tp_isa *isa = path->arch->isa;
	int place = path->offset + insn->value - SAVED_LINK;

	if (insn->first != isa->link_copy ||
	    insn->base != isa->regs[TICKPROF_REG_SP])
		return TICKPROF_SLOT_LOST;
	if (!place)
		see_frame(path, ABSENT);
	else if (path->frame == NOT_SEEN && (tp_word)place == path->frame_size)
		path->frame = PRESENT;
	else
		return TICKPROF_SLOT_LOST;
	return path->copy;
}

static void see_registers(struct path *path, const struct tp_insn *insn)
{
	const struct tp_isa *isa = path->arch->isa;
	unsigned int link = isa->regs[TICKPROF_REG_LINK];
	__u32 written = tp_insn_writes(insn);
	bool moves = insn->op == TP_OP_ADD && !insn->value;

	if (written & tp_reg_bit(isa->regs[TICKPROF_REG_SP]))
		see_sp(path, insn);
	/* A leaf may keep it in any register, which the driver loads as the link. */
	if (written & tp_reg_bit(link) && !moves)
		path->link = TICKPROF_SLOT_LOST;
	else if (written & tp_reg_bit(link))
		path->link = insn->base == isa->link_copy ? path->copy :
							    TICKPROF_SLOT_LIVE;
	if (!(written & tp_reg_bit(isa->link_copy)))
		return;
	if (moves && insn->base == link)
		path->copy = path->link;
	else
		path->copy = insn->op == TP_OP_LOAD ? SAVED_LINK :
						      TICKPROF_SLOT_LOST;
}

/* Moves on by one instruction. False if the path can't be followed. */
static bool advance(struct path *path, const struct tp_insn *insn)
{
	__s32 distance = (__s32)(insn->target - (__u32)path->pc);
	tp_word target = path->pc + (tp_word)distance;
	bool jumps = insn->control == TP_CONTROL_JUMP;

	if (jumps && insn->condition != TP_ALWAYS && target > path->exit)
		path->exit = target;
	if (insn->control <= TP_CONTROL_SYSCALL || insn->condition != TP_ALWAYS)
		path->pc += 4;
	/* Leave a loop, or a dead end, by a branch that we passed. */
	else if ((!jumps || distance <= 0) && path->exit > path->pc &&
		 path->frame == NOT_SEEN)
		path->pc = path->exit;
	else if (jumps)
		path->pc = target;
	else
		return false;
	return true;
}

/* Where the return address is at the sampled pc, as a slot; LOST if unknown. */
static int find_return_address(struct path *path)
{
	struct tp_insn insn;

	for (int i = 0; i < MAX_INSTRUCTIONS && decode(path, &insn); i++) {
		int slot = insn.op == TP_OP_STORE ? see_store(path, &insn) :
						    TICKPROF_SLOT_LOST;

		if (slot != TICKPROF_SLOT_LOST)
			return slot;
		see_registers(path, &insn);
		if (insn.control == TP_CONTROL_CALL) {
			see_frame(path, PRESENT);
			return SAVED_LINK;
		}
		/* With the frame taken down, an indirect jump is a tail call. */
		if (insn.control == TP_CONTROL_RETURN ||
		    (insn.control == TP_CONTROL_INDIRECT &&
		     path->frame == PRESENT &&
		     path->link != TICKPROF_SLOT_LIVE)) {
			see_frame(path, ABSENT);
			return path->link;
		}
		if (!advance(path, &insn))
			break;
	}
	return TICKPROF_SLOT_LOST;
}

void tp_step_guess_by_back_chain(const struct tp_step_frame *frame,
				 struct tp_step_memory *memory,
				 struct tickprof_rule *rule)
{
	tp_word sp = frame->regs[TICKPROF_REG_SP], chain = 0;
	struct path path = {
		.memory = memory,
		.arch = tp_arch_of(frame->abi),
		.pc = frame->pc,
		.link = TICKPROF_SLOT_LIVE,
		.copy = TICKPROF_SLOT_IN_FP2,
		.block_start = NO_BLOCK,
	};
	int slot = TICKPROF_SLOT_LOST;

	if (frame->flags & TP_STEP_EXACT && !(frame->pc % 4)) {
		tp_step_read(memory, frame->abi, sp, &chain);
		path.frame_size = chain - sp;
		slot = find_return_address(&path);
	}
	/*
	 * If nothing showed, go by the chain. From a function that has no frame
	 * that leaves out its caller, and the rest is right.
	 */
	*rule = tp_step_cfa_rule(TICKPROF_REG_SP, 0,
				 slot == TICKPROF_SLOT_LOST ? SAVED_LINK : slot,
				 TICKPROF_SLOT_LIVE, TICKPROF_SLOT_LIVE);
	if (path.frame != ABSENT) {
		rule->kind = TICKPROF_RULE_CFA_INDIRECT;
		rule->fp_slot = TICKPROF_SLOT_LOST;
	} else if (slot == TICKPROF_SLOT_LOST) {
		rule->return_slot = TICKPROF_SLOT_LIVE;
	}
}
