/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the stepper's own files share. */
#ifndef TP_STEP_PRIVATE_H
#define TP_STEP_PRIVATE_H

#include "portable/step/step.h"

static inline enum tp_step_answer
tp_step_read_code(struct tp_step_memory *memory, tp_word address, void *to,
		  unsigned int size)
{
	if (!memory->read_code)
		return TP_STEP_CANNOT_TELL;
	return memory->read_code(memory, address, to, size);
}

/* NULL if the frame's code has no decoder. */
static inline const struct tp_isa *
tp_step_isa(const struct tp_arch *arch, const struct tp_step_frame *frame)
{
	return frame->flags & TP_STEP_THUMB ? arch->compact_isa : arch->isa;
}

/* Four bytes of code, as tp_isa_decode() takes them. */
static inline __u32 tp_step_bits(const struct tp_arch *arch,
				 const struct tp_isa *isa, const __u8 *code)
{
	__u32 bits;

	memcpy(&bits, code, sizeof(bits));
	if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)
		return bits;
	if (arch->code_order_varies)
		return isa->unit == 2 ? bits << 16 | bits >> 16 : bits;
	return code[0] | (__u32)code[1] << 8 | (__u32)code[2] << 16 |
	       (__u32)code[3] << 24;
}

static inline struct tickprof_rule tp_step_cfa_rule(unsigned int reg,
						    int offset, int return_slot,
						    int fp_slot, int fp2_slot)
{
	return (struct tickprof_rule){
		.kind = TICKPROF_RULE_CFA,
		.cfa_reg = (__u8)reg,
		.cfa_offset = offset,
		.return_slot = (__s16)return_slot,
		.fp_slot = (__s16)fp_slot,
		.fp2_slot = (__s16)fp2_slot,
	};
}

void tp_step_guess_by_back_chain(const struct tp_step_frame *frame,
				 struct tp_step_memory *memory,
				 struct tickprof_rule *rule);

/* These three are tp_step() for the kinds of rule that have places. */
int tp_step_by_places(struct tp_step_frame *frame,
		      const struct tickprof_rule *rule,
		      struct tp_step_memory *memory);
int tp_step_out_of_millicode(struct tp_step_frame *frame,
			     const struct tickprof_rule *rule,
			     struct tp_step_memory *memory);
int tp_step_into_goroutine(struct tp_step_frame *frame,
			   const struct tickprof_rule *rule,
			   struct tp_step_memory *memory);

int tp_step_out_of_signal(struct tp_step_frame *frame, bool realtime,
			  struct tp_step_memory *memory);

#endif
