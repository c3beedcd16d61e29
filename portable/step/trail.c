// SPDX-License-Identifier: GPL-2.0-or-later
#include <linux/kernel.h>

#include "kernel/stack/trail.h"

static unsigned int word_size_of(const struct tp_step_frame *frame)
{
	return IS_ENABLED(CONFIG_COMPAT) ? tp_step_word_size(frame->abi) :
					   sizeof(long);
}

static unsigned long load(const struct tp_step_reach *reach,
			  unsigned long address, unsigned int word_size)
{
	return tp_step_load((const u8 *)(reach->bias + address), word_size);
}

void tp_trail_clear(struct tp_trail *trail)
{
	trail->nr_missed = 0;
	trail->nr_steps = 0;
	trail->nr_ranges = 0;
	trail->complete = false;
}

static bool use_range(struct tp_trail *trail, const struct tp_code_range *code,
		      const struct tp_trail_step *step)
{
	unsigned int i = 0;

	while (i < trail->nr_ranges &&
	       trail->ranges[i].code.start != code->start)
		i++;
	if (i == TP_TRAIL_RANGES)
		return false;
	if (i == trail->nr_ranges)
		trail->ranges[trail->nr_ranges++].code = *code;
	trail->ranges[i].last_user = step;
	return true;
}

void tp_trail_complete(struct tp_trail *trail, u64 encoded,
		       const struct tp_code_range *code)
{
	trail->frames[trail->nr_steps] = encoded;
	trail->complete =
		trail->nr_steps &&
		use_range(trail, code, &trail->steps[trail->nr_steps - 1]);
}

bool tp_trail_add(struct tp_trail *trail, const struct tp_step_frame *from,
		  const struct tickprof_rule *rule, u64 encoded,
		  const struct tp_code_range *code)
{
	struct tp_trail_step *step = &trail->steps[trail->nr_steps];

	if (trail->nr_steps == TP_TRAIL_STEPS || !use_range(trail, code, step))
		return false;
	step->sp = from->regs[TICKPROF_REG_SP];
	step->pc = from->pc;
	step->flags = from->flags;
	step->rule = *rule;
	trail->frames[trail->nr_steps++] = encoded;
	return true;
}

static int slot_of(const struct tickprof_rule *rule, unsigned int reg)
{
	return reg == TICKPROF_REG_FP ? rule->fp_slot : rule->fp2_slot;
}

static void note_sources(struct tp_trail *trail,
			 const struct tp_trail_step *step, unsigned long cfa)
{
	unsigned int reg;

	for (reg = TICKPROF_REG_FP; reg <= TICKPROF_REG_FP2; reg++) {
		struct tp_trail_source *source = &trail->sources[reg];
		int slot = slot_of(&step->rule, reg);

		if (source->step || slot == TICKPROF_SLOT_LIVE)
			continue;
		source->step = step;
		source->at = slot == TICKPROF_SLOT_LOST ? 0 : cfa + slot;
	}
}

/*
 * Most code uses the frame registers as variables, so a saved one matters only
 * if a later step finds its CFA by it. Going outermost first shows which do.
 */
void tp_trail_finish(struct tp_trail *trail, const struct tp_step_frame *end,
		     const struct tp_step_reach *reach)
{
	struct tp_trail_step *step = trail->steps + trail->nr_steps;
	unsigned long cfa = end->regs[TICKPROF_REG_SP], needed_value = 0;
	unsigned int word_size = word_size_of(end);
	unsigned int needed = TICKPROF_REG_SP;

	trail->end = *end;
	memset(trail->sources, 0, sizeof(trail->sources));
	while (step-- != trail->steps) {
		const struct tickprof_rule *rule = &step->rule;
		unsigned long at = cfa + rule->return_slot;

		step->return_address.at = at;
		step->return_address.value = load(reach, at, word_size);
		step->frame_pointer = step->return_address;
		if (needed != TICKPROF_REG_SP && slot_of(rule, needed) < 0) {
			step->frame_pointer.at = cfa + slot_of(rule, needed);
			step->frame_pointer.value = needed_value;
			needed = TICKPROF_REG_SP;
		}
		if (rule->cfa_reg != TICKPROF_REG_SP) {
			/* Two at once are too rare to be worth the room. */
			if (needed != TICKPROF_REG_SP &&
			    needed != rule->cfa_reg) {
				trail->nr_steps = 0;
				return;
			}
			needed = rule->cfa_reg;
			needed_value = cfa - rule->cfa_offset;
		}
		step->needed_reg = needed;
		step->needed_value =
			needed == TICKPROF_REG_SP ? step->sp : needed_value;
		note_sources(trail, step, cfa);
		cfa = step->sp;
	}
}

static __always_inline unsigned long changes(const struct tp_trail_step *step,
					     const struct tp_step_reach *reach,
					     unsigned int word_size)
{
	return (load(reach, step->return_address.at, word_size) ^
		step->return_address.value) |
	       (load(reach, step->frame_pointer.at, word_size) ^
		step->frame_pointer.value);
}

/* A step reads only between its own sp and the next, so all is in reach. */
static __always_inline const struct tp_trail_step *first_that_holds(
	const struct tp_trail *trail, const struct tp_step_reach *reach,
	unsigned long sp, unsigned int word_size)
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

unsigned long tp_trail_check(struct tp_trail *trail,
			     const struct tp_step_frame *frame,
			     const struct tp_step_memory *window)
{
	unsigned long sp = frame->regs[TICKPROF_REG_SP];
	unsigned int word_size = word_size_of(frame);
	struct tp_step_reach reach;
	unsigned int reg;

	if (!trail->nr_steps || frame->abi != trail->end.abi ||
	    !tp_step_find_reach(&reach, window, sp) ||
	    trail->end.regs[TICKPROF_REG_SP] > reach.end)
		return TP_TRAIL_NOWHERE;
	if (word_size == sizeof(long))
		trail->next = first_that_holds(trail, &reach, sp, sizeof(long));
	else
		trail->next = first_that_holds(trail, &reach, sp, 4);
	if (trail->next == trail->steps + trail->nr_steps)
		return TP_TRAIL_NOWHERE;

	/* The window may have moved on by the time that these are wanted. */
	for (reg = TICKPROF_REG_FP; !trail->complete && reg <= TICKPROF_REG_FP2;
	     reg++) {
		struct tp_trail_source *source = &trail->sources[reg];

		source->value = source->at >= sp ?
					load(&reach, source->at, word_size) :
					0;
	}
	return trail->next->sp;
}

static bool has_same_code(const struct tp_trail *trail,
			  const struct tp_trail_step *from,
			  struct tp_view *view)
{
	unsigned int i;

	for (i = 0; i < trail->nr_ranges; i++) {
		const struct tp_code_range *code = &trail->ranges[i].code;

		if (trail->ranges[i].last_user >= from &&
		    (!tp_view_find_code(view, code->start) ||
		     view->code.start != code->start ||
		     view->code.size != code->size ||
		     view->code.frame != code->frame))
			return false;
	}
	return true;
}

static void jump_to_end(const struct tp_trail *trail,
			const struct tp_trail_step *from,
			struct tp_step_frame *frame)
{
	unsigned int reg;

	frame->pc = trail->end.pc;
	frame->flags = trail->end.flags;
	frame->regs[TICKPROF_REG_SP] = trail->end.regs[TICKPROF_REG_SP];
	for (reg = TICKPROF_REG_FP; reg <= TICKPROF_REG_FP2; reg++) {
		const struct tp_trail_source *source = &trail->sources[reg];

		if (source->step && source->step >= from)
			frame->regs[reg] = source->value;
	}
}

unsigned long tp_trail_follow(struct tp_trail *trail, struct tp_view *view,
			      struct tp_step_frame *frame,
			      struct tp_stack *stack)
{
	const struct tp_trail_step *end = trail->steps + trail->nr_steps;
	const struct tp_trail_step *step = trail->next;
	unsigned long sp = frame->regs[TICKPROF_REG_SP];
	unsigned int count;

	while (step != end && step->sp < sp)
		step++;
	if (step == end)
		return TP_TRAIL_NOWHERE;
	trail->next = step;
	if (step->sp != sp)
		return step->sp;
	if (step->pc != frame->pc || step->flags != frame->flags ||
	    step->needed_value != frame->regs[step->needed_reg])
		return sp + 1;

	count = end - step + trail->complete;
	if (count > stack->max_frames - stack->nr_frames ||
	    !has_same_code(trail, step, view))
		return TP_TRAIL_NOWHERE;
	memcpy(stack->frames + stack->nr_frames,
	       trail->frames + (step - trail->steps), count * sizeof(u64));
	stack->nr_frames += count;
	trail->nr_missed -= count;
	if (trail->complete) {
		frame->regs[TICKPROF_REG_SP] = trail->end.regs[TICKPROF_REG_SP];
		return TP_TRAIL_COMPLETE;
	}
	jump_to_end(trail, step, frame);
	return TP_TRAIL_NOWHERE;
}
