// SPDX-License-Identifier: GPL-2.0-or-later
#include "portable/step/trail.h"

static tp_word load(const struct tp_step_reach *reach, tp_word address,
		    unsigned int word_size)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	return tp_step_load((const __u8 *)(reach->bias + (uintptr_t)address),
			    word_size);
}

void tp_trail_add(struct tp_trail *trail, const struct tp_step_frame *from,
		  const struct tickprof_rule *rule)
{
	struct tp_trail_step *step = &trail->steps[trail->nr_steps++];

	step->sp = from->regs[TICKPROF_REG_SP];
	step->pc = from->pc;
	step->flags = from->flags;
	step->rule = *rule;
}

static int slot_of(const struct tickprof_rule *rule, unsigned int reg)
{
	return reg == TICKPROF_REG_FP ? rule->fp_slot : rule->fp2_slot;
}

static void note_sources(struct tp_trail *trail,
			 const struct tp_trail_step *step, tp_word cfa)
{
	unsigned int reg;

	for (reg = TICKPROF_REG_FP; reg <= TICKPROF_REG_FP2; reg++) {
		struct tp_trail_source *source = &trail->sources[reg];
		int slot = slot_of(&step->rule, reg);

		if (source->step || slot == TICKPROF_SLOT_LIVE)
			continue;
		source->step = step;
		source->at =
			slot == TICKPROF_SLOT_LOST ? 0 : cfa + (tp_word)slot;
	}
}

/*
 * Most code uses the frame registers as variables, so a saved one matters only
 * if a later step finds its CFA by it. A pass from the outermost step shows
 * which.
 */
void tp_trail_finish(struct tp_trail *trail, const struct tp_step_frame *end,
		     const struct tp_step_reach *reach)
{
	struct tp_trail_step *step = trail->steps + trail->nr_steps;
	tp_word cfa = end->regs[TICKPROF_REG_SP], needed_value = 0;
	unsigned int word_size = tp_step_word_size(end->abi);
	unsigned int needed = TICKPROF_REG_SP;

	trail->end = *end;
	memset(trail->sources, 0, sizeof(trail->sources));
	while (step-- != trail->steps) {
		const struct tickprof_rule *rule = &step->rule;
		tp_word at = cfa + (tp_word)rule->return_slot;

		step->return_address.at = at;
		step->return_address.value = load(reach, at, word_size);
		step->frame_pointer = step->return_address;
		if (needed != TICKPROF_REG_SP && slot_of(rule, needed) < 0) {
			step->frame_pointer.at =
				cfa + (tp_word)slot_of(rule, needed);
			step->frame_pointer.value = needed_value;
			needed = TICKPROF_REG_SP;
		}
		if (rule->cfa_reg != TICKPROF_REG_SP) {
			/* Needing both frame pointers is rare: lay no trail. */
			if (needed != TICKPROF_REG_SP &&
			    needed != rule->cfa_reg) {
				trail->nr_steps = 0;
				return;
			}
			needed = rule->cfa_reg;
			needed_value = cfa - (tp_word)rule->cfa_offset;
		}
		step->needed_reg = (__u8)needed;
		step->needed_value =
			needed == TICKPROF_REG_SP ? step->sp : needed_value;
		note_sources(trail, step, cfa);
		cfa = step->sp;
	}
}

TP_STEP_INLINE tp_word changes(const struct tp_trail_step *step,
			       const struct tp_step_reach *reach,
			       unsigned int word_size)
{
	return (load(reach, step->return_address.at, word_size) ^
		step->return_address.value) |
	       (load(reach, step->frame_pointer.at, word_size) ^
		step->frame_pointer.value);
}

/*
 * The first step from which all the words that the trail read are unchanged. A
 * step reads only between its own sp and the next step's, so @reach covers
 * them.
 */
TP_STEP_INLINE const struct tp_trail_step *first_that_holds(
	const struct tp_trail *trail, const struct tp_step_reach *reach,
	tp_word sp, unsigned int word_size)
{
	const struct tp_trail_step *step = trail->steps + trail->nr_steps;
	const struct tp_trail_step *first = trail->steps;

	while (first != step && first->sp < sp)
		first++;
	while (step > first + 1 && !(changes(step - 1, reach, word_size) |
				     changes(step - 2, reach, word_size)))
		step -= 2;
	if (step > first && !changes(step - 1, reach, word_size))
		step--;
	return step;
}

tp_word tp_trail_check(struct tp_trail *trail,
		       const struct tp_step_frame *frame,
		       const struct tp_step_memory *window)
{
	tp_word sp = frame->regs[TICKPROF_REG_SP];
	unsigned int word_size = tp_step_word_size(frame->abi);
	struct tp_step_reach reach;
	unsigned int reg;

	if (!trail->nr_steps || frame->abi != trail->end.abi ||
	    !tp_step_find_reach(&reach, window, sp) ||
	    trail->end.regs[TICKPROF_REG_SP] > reach.end)
		return TP_TRAIL_NOWHERE;
	if (word_size == sizeof(tp_word))
		trail->next =
			first_that_holds(trail, &reach, sp, sizeof(tp_word));
	else
		trail->next = first_that_holds(trail, &reach, sp, 4);
	if (trail->next == trail->steps + trail->nr_steps)
		return TP_TRAIL_NOWHERE;

	/*
	 * Read the frame pointers now: the walk may move the window past them.
	 */
	for (reg = TICKPROF_REG_FP; reg <= TICKPROF_REG_FP2; reg++) {
		struct tp_trail_source *source = &trail->sources[reg];

		source->value = source->at >= sp ?
					load(&reach, source->at, word_size) :
					0;
	}
	return trail->next->sp;
}

int tp_trail_meet(struct tp_trail *trail, const struct tp_step_frame *frame,
		  tp_word *retry_sp)
{
	const struct tp_trail_step *end = trail->steps + trail->nr_steps;
	const struct tp_trail_step *step = trail->next;
	tp_word sp = frame->regs[TICKPROF_REG_SP];

	*retry_sp = TP_TRAIL_NOWHERE;
	while (step != end && step->sp < sp)
		step++;
	if (step == end)
		return -1;
	trail->next = step;
	if (step->sp != sp)
		*retry_sp = step->sp;
	else if (step->pc != frame->pc || step->flags != frame->flags ||
		 step->needed_value != frame->regs[step->needed_reg])
		*retry_sp = sp + 1;
	else
		return (int)(step - trail->steps);
	return -1;
}

void tp_trail_follow(const struct tp_trail *trail, struct tp_step_frame *frame)
{
	unsigned int reg;

	frame->pc = trail->end.pc;
	frame->flags = trail->end.flags;
	frame->regs[TICKPROF_REG_SP] = trail->end.regs[TICKPROF_REG_SP];
	for (reg = TICKPROF_REG_FP; reg <= TICKPROF_REG_FP2; reg++) {
		const struct tp_trail_source *source = &trail->sources[reg];

		if (source->step && source->step >= trail->next)
			frame->regs[reg] = source->value;
	}
}
