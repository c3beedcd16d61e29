/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A made-up task for the stepper's tests: a stack, some code and a frame. */
#ifndef TP_TESTS_STEP_FIXTURE_H
#define TP_TESTS_STEP_FIXTURE_H

#include <stdlib.h>

#include "lib/base/macros.h"
#include "portable/step/step.h"
#include "tests/unit/unit.h"

#define STACK 0x70000
#define STACK_BYTES 8192
#define CODE 0x40000
#define CODE_BYTES 1024

#define LIVE TICKPROF_SLOT_LIVE
#define LOST TICKPROF_SLOT_LOST
#define SP TICKPROF_REG_SP
#define FP TICKPROF_REG_FP
#define FP2 TICKPROF_REG_FP2
#define LINK TICKPROF_REG_LINK

/* clang-format off */
#define CFA(reg, offset, ra, fp, fp2) { offset, ra, fp, fp2, TICKPROF_RULE_CFA, reg }
#define RECORD { .kind = TICKPROF_RULE_FRAME_POINTER, .cfa_reg = FP }
/* clang-format on */

/* Each ABI, and the compact instruction sets. */
enum isa {
	ARM = TICKPROF_ABI_ARM,
	ARM64 = TICKPROF_ABI_ARM64,
	RISCV64 = TICKPROF_ABI_RISCV64,
	MIPS32 = TICKPROF_ABI_MIPS32,
	X86_64 = TICKPROF_ABI_X86_64,
	I386 = TICKPROF_ABI_I386,
	RISCV32 = TICKPROF_ABI_RISCV32,
	POWERPC32 = TICKPROF_ABI_POWERPC32,
	LOONGARCH64 = TICKPROF_ABI_LOONGARCH64,
	THUMB,
	MIPS16,
};

static uint8_t stack[STACK_BYTES], code[CODE_BYTES];
static struct tp_step_memory memory;
static struct tp_step_frame frame;

static inline enum tp_step_answer read_code(struct tp_step_memory *unused,
					    tp_word address, void *to,
					    unsigned int size)
{
	if (address < CODE || address > CODE + CODE_BYTES - size)
		return TP_STEP_NO;
	memcpy(to, code + (address - CODE), size);
	return TP_STEP_YES;
}

/* Starts afresh, at a return address. */
static inline void start(enum isa isa)
{
	memset(stack, 0, sizeof(stack));
	memset(code, 0, sizeof(code));
	memory = (struct tp_step_memory){
		.bytes = stack,
		.start = STACK,
		.size = STACK_BYTES,
		.limit = STACK + STACK_BYTES,
		.read_code = read_code,
	};
	frame = (struct tp_step_frame){
		.pc = CODE + 512,
		.regs = { [SP] = STACK },
		.abi = (uint8_t)isa,
	};
	if (isa >= THUMB) {
		frame.abi = isa == THUMB ? ARM : MIPS32;
		frame.flags = TP_STEP_THUMB;
	}
}

static inline void put_word(tp_word address, tp_word value)
{
	uint32_t narrow = (uint32_t)value;

	if (tp_step_word_size(frame.abi) == 8)
		memcpy(stack + (address - STACK), &value, 8);
	else
		memcpy(stack + (address - STACK), &narrow, 4);
}

/* Returns the address after the code. It is given little-endian. */
static inline tp_word put_code(tp_word address, const char *hex)
{
	bool swap = tp_arch_of(frame.abi)->code_order_varies &&
		    __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;
	unsigned int last = frame.flags & TP_STEP_THUMB ? 1 : 3;

	for (; *hex; hex += 2, address++) {
		char byte[] = { hex[0], hex[1], 0 };

		code[(address - CODE) ^ (swap ? last : 0)] =
			(uint8_t)strtoul(byte, NULL, 16);
	}
	return address;
}

#endif
