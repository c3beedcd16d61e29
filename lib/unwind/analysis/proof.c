// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Proves that an instruction has a given frame, by finding one path from it on
 * which that frame is taken down exactly and the function is left. The search
 * goes depth first, and keeps nothing about the code but the path.
 */
#include <string.h>

#include "lib/unwind/analysis/private.h"

#define MAX_STEPS 20000
/*
 * Compilers move cold code far from its function, and behind some other's
 * prologue. A small frame may then match by chance, but the way out is far off.
 */
#define MAX_COMMON_FRAME 64
#define NEARBY 4096U
/* Compilers make no table with fewer cases. */
#define MIN_CASES 3
#define MAX_RUNS 255U
#define NR_SEEN 256U
#define FRAME_POINTERS (1U << TICKPROF_REG_FP | 1U << TICKPROF_REG_FP2)

/* Instructions that follow one another. The path is a chain of these. */
struct run {
	uint32_t start;
	uint32_t from; /* the end of the jump that leads here */
	/* Just past the instruction that first altered the given frame, or 0. */
	uint32_t altered;
	uint8_t parent;
	uint8_t next_waiting;
	bool follows_call; /* so it may be data, or another function */
	bool used_fp; /* to set sp, so sp may not be where the prologue left it */
	bool called_unaltered, saved_link;
	struct tp_frame frame;
};

struct search {
	struct tp_emulator emulator;
	const struct tp_body *body;
	struct run now; /* the run in progress, as of its last instruction */
	uint32_t at;
	int steps_left;
	uint8_t current, nr_runs, waiting; /* runs[0] is none */
	bool any_call, entered_kernel;
	uint32_t seen[NR_SEEN]; /* where jumps have been met */
	struct run runs[MAX_RUNS + 1];
};

enum progress {
	GO_ON,
	DEAD_END,
	REFUTED,
	PROVED
};

static enum progress contradiction(const struct search *search)
{
	return search->now.follows_call ? DEAD_END : REFUTED;
}

static enum progress leave(const struct search *search,
			   const struct tp_frame *frame)
{
	const struct tp_frame *given = &search->body->frame;
	uint32_t owed = (given->live | tp_frame_saved(given)) & FRAME_POINTERS;

	return !frame->points_at[TICKPROF_REG_SP] && !(owed & ~frame->live) ?
		       PROVED :
		       contradiction(search);
}

static bool first_visit(struct search *search)
{
	uint32_t *seen = &search->seen[search->at / 2 % NR_SEEN];
	bool first = *seen != search->at;

	*seen = search->at;
	return first;
}

static void add_run(struct search *search, uint32_t start,
		    const struct tp_frame *frame)
{
	struct run *run;

	if (search->nr_runs == MAX_RUNS)
		return;
	run = &search->runs[++search->nr_runs];
	*run = search->now;
	run->frame = *frame;
	run->start = start;
	run->from = search->at;
	run->parent = search->current;
	run->next_waiting = search->waiting;
	search->waiting = search->nr_runs;
}

static enum progress jump(struct search *search, const struct tp_insn *insn,
			  const struct tp_frame *frame)
{
	/*
	 * With the link saved and now reloaded, this is a tail call. But assembly
	 * may save it around one call only, in a frame that the path did not see.
	 */
	if (search->now.saved_link && tp_frame_is_empty(frame) &&
	    (!tp_frame_is_empty(&search->body->frame) ||
	     insn->target - search->at + NEARBY >= 2 * NEARBY))
		return leave(search, frame);
	if (!first_visit(search))
		return DEAD_END;
	add_run(search, insn->target, frame);
	return insn->condition == TP_ALWAYS ? DEAD_END : GO_ON;
}

static void take_cases(struct search *search, const struct tp_move *move,
		       const struct tp_frame *frame)
{
	struct tp_cases cases = tp_cases_of(move);
	uint32_t target;

	if (first_visit(search))
		while (tp_cases_next(&cases, search->emulator.code, &target))
			add_run(search, target, frame);
}

static enum progress call(struct search *search)
{
	struct tp_emulator *emulator = &search->emulator;
	struct tp_frame *frame = &search->now.frame;

	if (frame->slots[TICKPROF_REG_LINK] == TICKPROF_SLOT_LOST)
		return contradiction(search);
	if (!search->now.altered) {
		search->now.called_unaltered = true;
		if (search->any_call || (search->at > search->body->start &&
					 search->at <= search->body->calls_end))
			return PROVED;
	}
	frame->live &= ~(TP_FRAME_LINK | TP_FRAME_LINK_COPY);
	emulator->state.known &=
		emulator->frame_regs &
		~tp_reg_bit(emulator->code->isa->regs[TICKPROF_REG_LINK]);
	search->now.follows_call = true;
	return GO_ON;
}

static enum progress go_through_register(const struct search *search,
					 const struct tp_move *move,
					 const struct tp_frame *frame)
{
	const struct tp_insn *insn = &move->insn;

	if (insn->control == TP_CONTROL_RETURN)
		return tp_is_origin(move->via, TICKPROF_REG_LINK) ?
			       leave(search, frame) :
			       contradiction(search);
	/* On MIPS, a switch may use the register of tail calls. */
	if (tp_frame_is_empty(frame) &&
	    (search->now.saved_link ||
	     (insn->control == TP_CONTROL_TAIL && !insn->delayed)))
		return leave(search, frame);
	return move->goes_on ? GO_ON : DEAD_END;
}

/* Whether a rule made from one frame would be wrong for the other. */
static bool differ(const struct tp_frame *a, const struct tp_frame *b)
{
	return !tp_frame_same_places(a, b) ||
	       (a->live ^ b->live) & ~tp_frame_saved(a);
}

static enum progress change_frame(struct search *search,
				  const struct tp_move *move)
{
	const struct tp_isa *isa = search->emulator.code->isa;
	struct run *now = &search->now;
	struct tp_frame frame;

	if (move->lowered_sp && now->follows_call)
		return DEAD_END;
	tp_frame_capture(&frame, &search->emulator.state, isa);
	if (!now->altered && differ(&now->frame, &frame))
		now->altered = search->at;
	now->frame = frame;
	now->saved_link |= frame.slots[TICKPROF_REG_LINK] != TICKPROF_SLOT_LOST;
	return frame.points_at[TICKPROF_REG_SP] > 0 ? contradiction(search) :
						      GO_ON;
}

static enum progress emulate(struct search *search, struct tp_move *move)
{
	struct tp_emulator *emulator = &search->emulator;
	unsigned int sp = emulator->code->isa->regs[TICKPROF_REG_SP];
	enum progress progress = GO_ON;
	struct tp_frame frame;

	emulator->state.nr_cases = MIN_CASES;
	tp_emulator_execute(emulator, search->at, move);
	search->at = move->next;
	if (tp_insn_writes(&move->insn) & tp_reg_bit(sp) &&
	    move->insn.base != sp)
		search->now.used_fp = true;
	if (move->frame_changed)
		progress = change_frame(search, move);
	if (progress != GO_ON)
		return progress;
	frame = search->now.frame;
	if (move->taken != &emulator->state) {
		/* Only a conditional way out is of use here. */
		tp_frame_capture(&frame, move->taken, emulator->code->isa);
		if (!search->now.altered)
			search->now.altered = search->at;
	}
	switch (move->insn.control) {
	case TP_CONTROL_SYSCALL:
		search->entered_kernel = true;
		return GO_ON;
	case TP_CONTROL_NEXT:
		return GO_ON;
	case TP_CONTROL_CALL:
		return call(search);
	case TP_CONTROL_JUMP:
		return jump(search, &move->insn, &frame);
	case TP_CONTROL_RETURN:
	case TP_CONTROL_TAIL:
	case TP_CONTROL_INDIRECT:
		return go_through_register(search, move, &frame);
	case TP_CONTROL_TABLE:
		take_cases(search, move, &frame);
		break;
	default:
		break;
	}
	return move->goes_on ? GO_ON : DEAD_END;
}

static enum progress step(struct search *search)
{
	struct tp_emulator *emulator = &search->emulator;
	struct tp_move move;
	const struct tp_insn *insn = &move.insn;

	if (tp_emulator_is_conditional(emulator)) {
		tp_elf_code_decode(emulator->code, search->at, &move.insn);
		return emulate(search, &move);
	}
	/* A frame pointer may be moved by any instruction, and a live link too. */
	if (search->now.saved_link && !tp_frame_has_fp(&search->now.frame))
		search->at = tp_emulator_pass_plain(emulator, search->at);
	tp_elf_code_decode(emulator->code, search->at, &move.insn);
	if (insn->control == TP_CONTROL_NEXT) {
		if (!tp_emulator_skim(emulator, insn))
			return emulate(search, &move);
		search->at += insn->size;
		return GO_ON;
	}
	if (insn->delayed || insn->op || insn->clobbers ||
	    (insn->control != TP_CONTROL_CALL &&
	     insn->control != TP_CONTROL_JUMP))
		return emulate(search, &move);
	search->at += insn->size;
	return insn->control == TP_CONTROL_CALL ?
		       call(search) :
		       jump(search, insn, &search->now.frame);
}

static enum progress take_next_run(struct search *search)
{
	const struct run *run = &search->runs[search->waiting];
	struct tp_emulator *emulator = &search->emulator;
	enum progress progress = GO_ON;

	tp_emulator_restart(emulator, 0);
	if (search->waiting == 1 || run->frame.live != search->now.frame.live ||
	    !tp_frame_same_places(&run->frame, &search->now.frame) ||
	    search->now.altered)
		tp_frame_restore(&run->frame, &emulator->state,
				 emulator->code->isa);
	search->current = search->waiting;
	search->waiting = run->next_waiting;
	search->now = *run;
	search->at = run->start;
	while (progress == GO_ON)
		progress = search->steps_left-- > 0 ? step(search) : REFUTED;
	return progress;
}

/*
 * Adds the path as far as the frame holds, but for where it turns back. After a
 * call it takes no jump, which might be a constant that only looks like one.
 */
static void add_path(struct search *search, const struct tickprof_rule *rule,
		     struct tp_rule_set *set)
{
	uint8_t path[MAX_RUNS];
	unsigned int length = 0;

	for (uint8_t id = search->current; id; id = search->runs[id].parent)
		path[length++] = id;
	while (length--) {
		const struct run *next =
			length ? &search->runs[path[length - 1]] : &search->now;
		uint32_t end = length ? next->from : search->at;

		tp_rule_set_add(set, search->runs[path[length]].start,
				next->altered ? next->altered : end, rule);
		if (next->altered || next->follows_call)
			break;
	}
}

static bool proves_body(const struct search *search, uint32_t at)
{
	const struct tp_body *body = search->body;

	return search->now.called_unaltered &&
	       (search->at - body->start < at - body->start + NEARBY ||
		body->frame.points_at[TICKPROF_REG_SP] < -MAX_COMMON_FRAME);
}

enum tp_proof tp_prove(struct tp_elf_code *code, uint32_t at,
		       struct tp_body *body, bool any_call,
		       struct tp_rule_set *set)
{
	const struct tp_frame *frame = &body->frame;
	enum progress progress = DEAD_END;
	struct tickprof_rule rule;
	struct search search;

	tp_emulator_begin(&search.emulator, code);
	memset(search.seen, 0, sizeof(search.seen));
	search.body = body;
	search.any_call = any_call;
	search.steps_left = MAX_STEPS;
	search.entered_kernel = false;
	search.nr_runs = search.waiting = 1;
	search.runs[1] = (struct run){
		.start = at,
		.saved_link =
			frame->slots[TICKPROF_REG_LINK] != TICKPROF_SLOT_LOST,
		.frame = *frame,
	};
	while (progress == DEAD_END && search.waiting)
		progress = take_next_run(&search);
	/* Of two pointers into the frame, one may be a variable that has moved on. */
	if (progress != PROVED ||
	    (search.now.used_fp &&
	     frame->points_at[TICKPROF_REG_FP] != TP_FRAME_UNKNOWN &&
	     frame->points_at[TICKPROF_REG_FP2] != TP_FRAME_UNKNOWN))
		return TP_PROOF_NONE;
	body->uses_fp |= search.now.used_fp;
	tp_frame_to_rule(frame, body->uses_fp, &rule);
	set->count = 0;
	/* The child of clone() runs on from a system call, on another stack. */
	if (search.entered_kernel)
		tp_rule_set_add(set, set->key, set->key + 1, &rule);
	else
		add_path(&search, &rule, set);
	if (!tp_rule_set_answer(set))
		return TP_PROOF_NONE;
	return proves_body(&search, at) ? TP_PROOF_OF_BODY : TP_PROOF_HERE;
}
