/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The commonest step, inline and in few instructions: by a CFA rule, within the
 * window. It gives what tp_step() would, or returns false so that tp_step() is
 * asked.
 */
#ifndef TP_STEP_QUICK_H
#define TP_STEP_QUICK_H

#include "portable/step/step.h"

#ifdef __KERNEL__
#include <linux/compiler.h>

/* A bad frame pointer may lead into a sanitizer's red zone. */
#ifdef CONFIG_KASAN
#define tp_step_load_as(type, at)                                        \
	(sizeof(type) == sizeof(long) ?                                  \
		 (type)READ_ONCE_NOCHECK(*(const unsigned long *)(at)) : \
		 *(const type *)(at))
#else
#define tp_step_load_as(type, at) (*(const type *)(at))
#endif
#else
#define tp_step_load_as(type, at) \
	(*(type *)memcpy(&(type){ 0 }, at, sizeof(type)))
#endif

#define TP_STEP_INLINE static inline __attribute__((__always_inline__))

/* A span that no frame can have, so that tp_step_quick() declines. */
#define TP_STEP_NOT_PLAIN 0xffffffffU

/* How far above the CFA a step may read: see tp_isa_has_back_chain(). */
#define TP_STEP_OVERHANG (TP_CPU_HAS_BACK_CHAIN ? TP_LINKAGE_BYTES : 0)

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

static inline __u32 tp_step_widen_span(__u32 span, int slot,
				       unsigned int word_size)
{
	if (!tp_step_slot_is_saved(slot))
		return span;
	if (slot >= 0 || (__u32)-slot & (word_size - 1))
		return TP_STEP_NOT_PLAIN;
	return (__u32)-slot > span ? (__u32)-slot : span;
}

/*
 * How far below the CFA a valid rule reads. Worked out once, it lets one test
 * stand for the bounds of all the slots. @exact is as for tp_step_quick().
 */
static inline __u32 tp_step_rule_span(const struct tickprof_rule *rule,
				      unsigned int word_size, bool exact)
{
	__u32 span = 0;

	if (rule->kind != TICKPROF_RULE_CFA &&
	    (rule->kind != TICKPROF_RULE_CFA_LOOSE || word_size != 8))
		return TP_STEP_NOT_PLAIN;
	if (!tp_step_slot_is_saved(rule->return_slot) &&
	    (!exact || rule->return_slot != TICKPROF_SLOT_LIVE))
		return TP_STEP_NOT_PLAIN;
	if (TP_STEP_OVERHANG && rule->return_slot == TP_STEP_OVERHANG - 4)
		span = exact ? 0 : word_size; /* a step must still go up */
	else
		span = tp_step_widen_span(span, rule->return_slot, word_size);
	span = tp_step_widen_span(span, rule->fp_slot, word_size);
	return tp_step_widen_span(span, rule->fp2_slot, word_size);
}

/* The window, in the form that is quickest to use. */
struct tp_step_reach {
	uintptr_t bias; /* turns an address into a pointer */
	tp_word end;
};

/* Returns false unless the window holds @sp. */
static inline bool tp_step_find_reach(struct tp_step_reach *reach,
				      const struct tp_step_memory *memory,
				      tp_word sp)
{
	reach->bias = (uintptr_t)memory->bytes - (uintptr_t)memory->start;
	reach->end = memory->start + memory->size - TP_STEP_OVERHANG;
	return sp - memory->start < memory->size &&
	       (!TP_STEP_OVERHANG || sp <= reach->end);
}

TP_STEP_INLINE void tp_step_quick_slot(const __u8 *at_cfa, int slot,
				       unsigned int word_size, tp_word *value)
{
	if (slot < 0)
		*value = tp_step_load(at_cfa + slot, word_size);
	else if (!(slot & 1)) /* LOST is even, and LIVE is odd */
		*value = 0;
}

/*
 * Steps the frame's registers, and its LOOSE_SP flag. The rest is left to the
 * caller, who may first take more steps: to clear the link register, and to
 * check @return_address and give it to tp_step_set_return(). @exact says that
 * the frame is at a pc and not at a return address.
 */
TP_STEP_INLINE bool tp_step_quick(struct tp_step_frame *frame,
				  const struct tickprof_rule *rule, __u32 span,
				  const struct tp_step_reach *reach,
				  unsigned int word_size, bool exact,
				  tp_word *return_address)
{
	tp_word *regs = frame->regs;
	tp_word sp = regs[TICKPROF_REG_SP], link;
	tp_word cfa = regs[rule->cfa_reg] + (tp_word)rule->cfa_offset;
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	const __u8 *at_cfa = (const __u8 *)(reach->bias + (uintptr_t)cfa);

	if (cfa - sp < span || cfa - sp > reach->end - sp || cfa % word_size)
		return false;
	if (word_size == 8) {
		if (frame->flags & TP_STEP_LOOSE_SP &&
		    rule->cfa_reg == TICKPROF_REG_SP)
			return false;
		frame->flags = rule->kind == TICKPROF_RULE_CFA_LOOSE ?
				       TP_STEP_LOOSE_SP :
				       0;
	}

	if (exact && rule->return_slot == TICKPROF_SLOT_LIVE)
		link = regs[TICKPROF_REG_LINK];
	else
		link = tp_step_load(at_cfa + rule->return_slot, word_size);
	/* tp_step() tells whether that is the end of the back chain. */
	if (TP_CPU_HAS_BACK_CHAIN && !link)
		return false;
	*return_address = link;
	regs[TICKPROF_REG_SP] = cfa;
	tp_step_quick_slot(at_cfa, rule->fp_slot, word_size,
			   &regs[TICKPROF_REG_FP]);
	tp_step_quick_slot(at_cfa, rule->fp2_slot, word_size,
			   &regs[TICKPROF_REG_FP2]);
	return true;
}

#endif
