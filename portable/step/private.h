/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the stepper's own files share. */
#ifndef TP_UNWIND_STEP_PRIVATE_H
#define TP_UNWIND_STEP_PRIVATE_H

#include "lib/unwind/step.h"

#define TP_STEP_COUNT(array) (sizeof(array) / sizeof((array)[0]))

static inline bool tp_step_is_x86(unsigned int abi)
{
	return abi == TICKPROF_ABI_X86_64 || abi == TICKPROF_ABI_I386;
}

static inline enum tp_step_answer
tp_step_read_code(struct tp_step_memory *memory, tp_word address, void *to,
		  unsigned int size)
{
	if (!memory->read_code)
		return TP_STEP_CANNOT_TELL;
	return memory->read_code(memory, address, to, size);
}

/*
 * Instructions are little-endian whatever the data is, except on MIPS. The
 * driver cannot include lib/base/bytes.h.
 */
static inline __u32 tp_step_half(const __u8 *code)
{
	return code[0] | (__u32)code[1] << 8;
}

static inline __u32 tp_step_insn(const __u8 *code)
{
	return tp_step_half(code) | tp_step_half(code + 2) << 16;
}

static inline __u32 tp_step_mips_insn(const __u8 *code)
{
	__u32 insn;

	memcpy(&insn, code, sizeof(insn));
	return insn;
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

int tp_step_out_of_signal(struct tp_step_frame *frame, bool realtime,
			  struct tp_step_memory *memory);

#endif
