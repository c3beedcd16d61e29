// SPDX-License-Identifier: GPL-2.0-or-later
/* 32-bit Arm. Its two decoders are in arm_decode.c and arm_thumb.c. */
#include "portable/arch/arm.h"

#define ELF_FLAG_BE8 0x00800000

/*
 * Each compiler has its own record, and nothing but the words around r11 tells
 * them apart:
 *
 *		r11-12	r11-8	r11-4	r11	r11+4
 *   APCS	fp	sp	lr	pc
 *   gcc			fp	lr
 *   clang				fp	lr
 *   gcc, leaf				fp
 *
 * clang chains Thumb frames through r7. gcc points r7 at the locals, where a
 * stale return address may lie, so both halves of that record are tested.
 */
static const struct tp_record_layout records[] = {
	{ TICKPROF_REG_FP, TP_RECORD_SAVED_SP, 4, -4, -12 },
	{ TICKPROF_REG_FP, TP_RECORD_RETURN, 4, 0, -4 },
	{ TICKPROF_REG_FP, TP_RECORD_RETURN, 8, 4, 0 },
	{ TICKPROF_REG_FP, TP_RECORD_LEAF, 4, 0, 0 },
	{ TICKPROF_REG_FP2, TP_RECORD_CHAIN, 8, 4, 0 },
	{ 0 },
};

/* Big-endian cores before ARMv6 store code big-endian too. Later ones do not. */
#if defined(__ARMEB__) && __ARM_ARCH < 6
#define CODE_IS_BIG true
#define HALF(bits) (bits) >> 8 & 0xff, (bits)&0xff
#define WORD(bits) HALF((bits) >> 16), HALF(bits)
#else
#define CODE_IS_BIG false
#define HALF(bits) (bits) & 0xff, (bits) >> 8 & 0xff
#define WORD(bits) HALF(bits), HALF((bits) >> 16)
#endif

static const struct tp_trampoline trampolines[] = {
	/* mov r7, #number; svc 0. The kernel's own repeats the number. */
	{ false, 8, 4, { WORD(0xe3a07077), WORD(0xef000000) } },
	{ true, 8, 4, { WORD(0xe3a070ad), WORD(0xef000000) } },
	{ false, 8, 4, { WORD(0xe3a07077), WORD(0xef900077) } },
	{ true, 8, 4, { WORD(0xe3a070ad), WORD(0xef9000ad) } },
	/* The same in Thumb, with movs and with mov.w. */
	{ false, 4, 2, { HALF(0x2777), HALF(0xdf00) } },
	{ true, 4, 2, { HALF(0x27ad), HALF(0xdf00) } },
	{ false, 6, 4, { HALF(0xf04f), HALF(0x0777), HALF(0xdf00) } },
	{ true, 6, 4, { HALF(0xf04f), HALF(0x07ad), HALF(0xdf00) } },
	{ 0 },
};

/* Code for cores that have no atomic instructions or TLS register calls these. */
static const struct tp_helper helpers[] = {
	{ 0xf60, 64, "__kuser_cmpxchg64" },
	{ 0xfa0, 32, "__kuser_memory_barrier" },
	{ 0xfc0, 32, "__kuser_cmpxchg" },
	{ 0xfe0, 16, "__kuser_get_tls" },
	{ 0 },
};

const struct tp_arch tp_arch_arm = {
	.word_size = 4,
	.isa = &tp_isa_arm,
	.compact_isa = &tp_isa_thumb,
	.code_order_varies = CODE_IS_BIG,
	.records = records,
	.signal = {
		.trampolines = trampolines,
		.plain = 32,
		.realtime = 160,
		.pc = 60,
		.regs = { 52, 44, 28, 56 },
		.status = 64,
		.mode_mask = 0x1f,
		.user_mode = 0x10,
		.compact_bit = 0x20,
	},
	/* movs r0, r4 */
	.coroutine_end = { 4, 0, { WORD(0xe1b00004) } },
	.nr_copied_regs = 16,
	.goroutine_reg = 10,
	.helper_page = 0xffff0000,
	.helpers = TP_NOT_IN_DRIVER(helpers),
	.elf_machine = EM_ARM,
	.elf_little_code_flag = ELF_FLAG_BE8,
	.dwarf_regs = { ARM_SP, ARM_FP, ARM_R7, ARM_LR },
	.toolchain = {
		.has_mode_bit = true,
		.kernel_never_moves = true,
		.lld_plt_header = 32,
		.lld_plt_entry = 16,
	},
#ifdef __aarch64__
	/* A 64-bit kernel shows sp, lr and pc under its own numbers. */
	.perf_pc = 32,
	.perf_regs = { 31, ARM_FP, ARM_R7, 30 },
#else
	.perf_pc = ARM_PC,
	.perf_regs = { ARM_SP, ARM_FP, ARM_R7, ARM_LR },
#endif
};
