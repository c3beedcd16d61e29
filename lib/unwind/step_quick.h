/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The commonest step, inline and with its state in registers: out of a return
 * address, by a plain rule, within the window. It agrees with tp_step() or it
 * declines, and never says why.
 */
#ifndef TP_UNWIND_STEP_QUICK_H
#define TP_UNWIND_STEP_QUICK_H

#include "lib/unwind/step.h"

#ifdef __KERNEL__
#include <linux/compiler.h>

/* A bad frame pointer may lead into a sanitizer's red zone. */
#ifdef CONFIG_KASAN
#define tp_step_load_as(type, at) READ_ONCE_NOCHECK(*(const type *)(at))
#else
#define tp_step_load_as(type, at) (*(const type *)(at))
#endif
#else
#define tp_step_load_as(type, at) \
	(*(type *)memcpy(&(type){ 0 }, at, sizeof(type)))
#endif

#define TP_STEP_INLINE static inline __attribute__((__always_inline__))

struct tp_step_cursor {
	tp_word return_address; /* as saved: with any Thumb bit or signature */
	tp_word sp;
	tp_word fp;
	tp_word fp2;
	bool loose_sp;
};

TP_STEP_INLINE tp_word tp_step_load(const __u8 *at, unsigned int word_size)
{
	if (sizeof(tp_word) == 8 && word_size == 8)
		return tp_step_load_as(tp_word, at);
	return tp_step_load_as(__u32, at);
}

static inline bool tp_step_slot_is_saved(int slot)
{
	return slot < TICKPROF_SLOT_LOST;
}

/* Whether tp_step_quick() may be given this valid rule. */
static inline bool tp_step_rule_is_plain(const struct tickprof_rule *rule,
					 unsigned int word_size)
{
	int all = rule->return_slot;

	if (tp_step_slot_is_saved(rule->fp_slot))
		all |= rule->fp_slot;
	if (tp_step_slot_is_saved(rule->fp2_slot))
		all |= rule->fp2_slot;
	if ((unsigned int)all % word_size ||
	    !tp_step_slot_is_saved(rule->return_slot))
		return false;
	return rule->kind == TICKPROF_RULE_CFA ||
	       (rule->kind == TICKPROF_RULE_CFA_LOOSE && word_size == 8);
}

TP_STEP_INLINE bool tp_step_quick_slot(const struct tp_step_memory *window,
				       tp_word cfa_index, int slot,
				       unsigned int word_size, tp_word *value)
{
	tp_word index = cfa_index + (tp_word)slot;

	if (slot == TICKPROF_SLOT_LIVE)
		return true;
	if (slot == TICKPROF_SLOT_LOST) {
		*value = 0;
		return true;
	}
	if (index >= window->size)
		return false;
	*value = tp_step_load(window->bytes + index, word_size);
	return true;
}

/* The window's start and size must be multiples of @word_size. */
TP_STEP_INLINE bool tp_step_quick(struct tp_step_cursor *cursor,
				  const struct tickprof_rule *rule,
				  const struct tp_step_memory *window,
				  unsigned int word_size)
{
	tp_word fp = cursor->fp, fp2 = cursor->fp2;
	tp_word cfa = cursor->sp, cfa_index, index, return_address;

	if (rule->cfa_reg == TICKPROF_REG_FP)
		cfa = fp;
	else if (rule->cfa_reg == TICKPROF_REG_FP2)
		cfa = fp2;
	else if (word_size == 8 && cursor->loose_sp)
		return false;
	cfa += (tp_word)rule->cfa_offset;
	cfa_index = cfa - window->start;
	index = cfa_index + (tp_word)rule->return_slot;
	if (cfa <= cursor->sp || cfa % word_size || index >= window->size)
		return false;
	return_address = tp_step_load(window->bytes + index, word_size);
	if (!tp_step_quick_slot(window, cfa_index, rule->fp_slot, word_size,
				&fp) ||
	    !tp_step_quick_slot(window, cfa_index, rule->fp2_slot, word_size,
				&fp2))
		return false;

	cursor->return_address = return_address;
	cursor->sp = cfa;
	cursor->fp = fp;
	cursor->fp2 = fp2;
	cursor->loose_sp =
		word_size == 8 && rule->kind == TICKPROF_RULE_CFA_LOOSE;
	return true;
}

#endif
