/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the ARM and Thumb decoders share. */
#ifndef TP_ARCH_ARM_H
#define TP_ARCH_ARM_H

#include "portable/arch/decode.h"

extern const struct tp_isa tp_isa_arm, tp_isa_thumb;

enum {
	ARM_R7 = 7,
	ARM_FP = 11,
	ARM_IP,
	ARM_SP,
	ARM_LR,
	ARM_PC
};

/* The fields of struct tp_isa that the ABI sets, alike for both. */
/* clang-format off */
#define ARM_CONVENTIONS					\
	.regs = { ARM_SP, ARM_FP, ARM_R7, ARM_LR },	\
	.syscall_reg = ARM_R7,				\
	.nr_exit = 1,					\
	.nr_clone = 120,				\
	.nr_clone3 = 435,				\
	.max_return_depth = 24,				\
	.has_literal_pools = true,			\
	.spills_link = true
/* clang-format on */

struct tp_arm_access {
	uint32_t base, offset;
	uint32_t first, second; /* TP_NO_REG unless whole words move */
	bool load, up, before, writeback;
};

/* ARM and Thumb-2 encode these alike. pc is what reading r15 gives. */
void tp_arm_decode_access(const struct tp_arm_access *access, uint32_t pc,
			  struct tp_insn *insn);
void tp_arm_decode_multiple(uint32_t bits, struct tp_insn *insn);
void tp_arm_decode_coprocessor(uint32_t bits, uint32_t pc,
			       struct tp_insn *insn);
void tp_arm_decode_add(uint32_t dst, uint32_t base, int32_t addend, uint32_t pc,
		       struct tp_insn *insn);
void tp_arm_decode_jump(uint32_t via, struct tp_insn *insn);

#endif
