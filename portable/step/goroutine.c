// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * From a thread's system stack to the goroutine that it works for. Go's runtime
 * has a record for each goroutine, which it calls a g, and one for each thread,
 * an m. The system stack has a g too, to which an m's first word points.
 */
#include "portable/step/private.h"

/* The first words of a g, which have been the same since Go 1.4. */
enum {
	STACK_START,
	STACK_END,
	THREAD = 6,
	SAVED_SP,
	NR_WORDS
};

/* The current goroutine is among an m's first words, in a place that varies. */
#define NR_THREAD_WORDS 32

/* Go's records lie outside the stack. What cannot be read comes out as zero. */
static void read_words(const struct tp_step_frame *frame,
		       struct tp_step_memory *memory, tp_word address,
		       tp_word *words, unsigned int count)
{
	if (address && memory->enter)
		memory->enter(memory, address);
	for (; count; count--, words++) {
		if (!address || tp_step_read(memory, frame->abi, address,
					     words) != TP_STEP_OK)
			*words = 0;
		else
			address += tp_step_word_size(frame->abi);
	}
}

static bool has_on_stack(const tp_word *g, tp_word sp)
{
	return sp >= g[STACK_START] && sp < g[STACK_END];
}

bool tp_step_find_goroutines(const struct tp_step_frame *frame,
			     struct tp_step_memory *memory,
			     struct tp_step_goroutines *found)
{
	unsigned int reg = tp_arch_of(frame->abi)->goroutine_reg, i;
	tp_word g[NR_WORDS], words[NR_THREAD_WORDS], running = 0, thread;

	if (reg)
		tp_step_read_place(frame, TICKPROF_PLACE_IN_REG((int)reg), 0,
				   memory, &running);
	read_words(frame, memory, running, g, NR_WORDS);
	if (!has_on_stack(g, frame->regs[TICKPROF_REG_SP]))
		return false;
	thread = g[THREAD];
	*found = (struct tp_step_goroutines){ .running_end = g[STACK_END] };
	read_words(frame, memory, thread, words, NR_THREAD_WORDS);
	/* The only other g of this m is for signals, and never saves its sp. */
	for (i = 1; words[0] == running && i < NR_THREAD_WORDS; i++) {
		read_words(frame, memory, words[i], g, NR_WORDS);
		if (words[i] != running && g[THREAD] == thread &&
		    has_on_stack(g, g[SAVED_SP])) {
			found->waiting = words[i];
			found->waiting_sp = g[SAVED_SP];
			found->waiting_end = g[STACK_END];
			break;
		}
	}
	return words[0];
}

int tp_step_resume_goroutine(struct tp_step_frame *frame,
			     const struct tickprof_rule *rule, tp_word sp,
			     struct tp_step_memory *memory)
{
	tp_word cfa = sp + (tp_word)rule->cfa_offset, link;

	/* This read leaves the memory turned to the goroutine's stack. */
	read_words(frame, memory, cfa + (tp_word)rule->return_slot, &link, 1);
	if (!link)
		return TICKPROF_END_BAD_FRAME;
	memset(frame->regs, 0, sizeof(frame->regs));
	frame->regs[TICKPROF_REG_SP] = cfa;
	frame->flags = 0;
	tp_step_set_return(frame, link);
	memory->registers_size = 0;
	return TP_STEP_OK;
}

int tp_step_into_goroutine(struct tp_step_frame *frame,
			   const struct tickprof_rule *rule,
			   struct tp_step_memory *memory)
{
	tp_word g[NR_WORDS], address = 0, system;
	int result;

	/* Only at its calls is it known which stack the function is on. */
	if (frame->flags & TP_STEP_EXACT)
		return TICKPROF_END_NO_RULE;
	if (!memory->enter)
		return TICKPROF_END_COPY_SHORT;
	result = tp_step_read_place(frame, rule->fp_slot, 0, memory, &address);
	if (result != TP_STEP_OK)
		return result;
	read_words(frame, memory, address, g, NR_WORDS);

	if (rule->fp2_slot != TICKPROF_SLOT_LOST) {
		read_words(frame, memory, g[THREAD], &system, 1);
		if (system != address ||
		    !has_on_stack(g, frame->regs[TICKPROF_REG_SP]))
			return TICKPROF_END_BAD_FRAME;
		read_words(frame, memory, g[THREAD] + (tp_word)rule->fp2_slot,
			   &address, 1);
		read_words(frame, memory, address, g, NR_WORDS);
	}
	/* The runtime also calls C from a system stack, for no goroutine. */
	if (!has_on_stack(g, g[SAVED_SP]) ||
	    has_on_stack(g, frame->regs[TICKPROF_REG_SP]))
		return TICKPROF_END_BAD_FRAME;
	return tp_step_resume_goroutine(frame, rule, g[SAVED_SP], memory);
}
