/* SPDX-License-Identifier: GPL-2.0-or-later */
/* For each arch/NAME/unmask.c: finds an instruction just before the pc. */
#ifndef TP_ARCH_UNMASK_H
#define TP_ARCH_UNMASK_H

#include "kernel/arch/arch.h"
#include "kernel/compat/compat.h"

#define TP_MAX_LOOK_BACK 16

/* An instruction matches if its first four bytes, masked, are `value`. */
struct tp_pattern {
	u32 mask;
	u32 value;
};

static inline u32 tp_instruction_at(const u8 *code)
{
	u32 word;

	memcpy(&word, code, sizeof(word));
	/* Big-endian Arm kernels still have little-endian code. */
	if (IS_ENABLED(CONFIG_CPU_ENDIAN_BE8) || IS_ENABLED(CONFIG_ARM64))
		return le32_to_cpu((__force __le32)word);
	return word;
}

/*
 * Whether a pattern matches in the `look_back` bytes before the pc, or those
 * cannot be read. A pending interrupt can take a few instructions to arrive, so
 * the last one alone would not do. Instructions start at multiples of
 * `alignment`.
 */
static __always_inline bool tp_pc_follows(struct pt_regs *regs,
					  const struct tp_pattern *patterns,
					  unsigned int count,
					  unsigned int look_back,
					  unsigned int alignment)
{
	const u8 *pc = (const u8 *)instruction_pointer(regs);
	u8 code[TP_MAX_LOOK_BACK + sizeof(u32)] = {};
	unsigned int at, i;

	BUILD_BUG_ON(look_back > TP_MAX_LOOK_BACK);
	if (copy_from_kernel_nofault(code, pc - look_back, look_back))
		return true;
	for (at = 0; at < look_back; at += alignment)
		for (i = 0; i < count; i++)
			if ((tp_instruction_at(code + at) & patterns[i].mask) ==
			    patterns[i].value)
				return true;
	return false;
}

#endif
