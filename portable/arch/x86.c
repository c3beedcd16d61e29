// SPDX-License-Identifier: GPL-2.0-or-later
/* x86. Its instructions cannot be decoded cheaply, so patterns stand in. */
#include "portable/arch/arch.h"

/* The longest function without a frame that is recognised as one. */
#define MAX_LEAF_BYTES 512
#define MAX_ENTRY_BYTES 72

#define CALL 0xe8
#define PUSH_BP 0x55
#define RET 0xc3
#define MOV_SP_TO_BP 0xe589

/* The length of "call r/m", given its ModRM byte and the byte after it. */
static unsigned int indirect_call_size(unsigned int modrm, unsigned int sib)
{
	unsigned int mod = modrm >> 6, rm = modrm & 7;
	unsigned int size = rm == 4 ? 3 : 2;

	if (mod == 3)
		return 2;
	if (mod == 1)
		return size + 1;
	if (mod == 2 || rm == 5 || (rm == 4 && (sib & 7) == 5))
		return size + 4;
	return size;
}

static bool ends_in_call(const uint8_t *end)
{
	unsigned int size;

	if (end[-5] == CALL)
		return true;
	for (size = 2; size <= 7; size++) {
		const uint8_t *insn = end - size;

		if (insn[0] == 0xff && (insn[1] & 0x38) == 0x10 &&
		    indirect_call_size(insn[1], size > 2 ? insn[2] : 0) == size)
			return true;
	}
	return false;
}

/* The first byte is the lowest. Zero if the code cannot be read. */
static uint64_t read_bytes(struct tp_code_reader *code, tp_word address,
			   unsigned int size)
{
	const uint8_t *bytes = code->fetch(code, address, size);
	uint64_t value = 0;

	while (bytes && size--)
		value = value << 8 | bytes[size];
	return value;
}

/*
 * The top of the stack is the return address if it follows a call to just
 * before the pc, and no "mov %rsp, %rbp" lies in between.
 */
static bool is_frameless_leaf(struct tp_code_reader *code, tp_word pc,
			      tp_word top)
{
	uint64_t call = read_bytes(code, top - 5, 5);
	tp_word at = top + (tp_word)(int32_t)(call >> 8);

	if ((call & 0xff) != CALL || pc - at > MAX_LEAF_BYTES ||
	    (top > at && top <= pc))
		return false;
	for (; at < pc; at++) {
		const uint8_t *bytes = code->fetch(code, at, 2);

		if (!bytes || (bytes[0] | bytes[1] << 8) == MOV_SP_TO_BP)
			return false;
	}
	return true;
}

static bool is_endbr(uint64_t bytes)
{
	return (bytes & 0xfeffffff) == 0xfa1e0ff3;
}

static int words_pushed(struct tp_code_reader *code, tp_word pc, tp_word top)
{
	uint64_t bytes = read_bytes(code, pc, 4);

	if ((bytes & 0xffff) == MOV_SP_TO_BP || /* or, with a prefix, %rsp */
	    (bytes & 0xffffff) == (MOV_SP_TO_BP << 8 | 0x48))
		return 2;
	if ((bytes & 0xff) == PUSH_BP || (bytes & 0xff) == RET ||
	    is_endbr(bytes) || (bytes & 0xffff) == 0x25ff) /* a PLT's jump */
		return 1;
	return is_frameless_leaf(code, pc, top);
}

static bool is_prologue(uint64_t bytes)
{
	if ((bytes & 0xff) != PUSH_BP)
		return false;
	while (bytes >>= 8)
		if ((bytes & 0xffff) == MOV_SP_TO_BP)
			return true;
	return false;
}

/* Only code without tables comes here, which in practice is musl's or ld.so's. */
static bool is_outermost(struct tp_code_reader *code, tp_word address,
			 tp_word entry)
{
	uint64_t first;

	/* mov %eax, %edi; xor %eax, %eax; mov $60, %al; syscall; hlt */
	if (read_bytes(code, address, 8) == 0x050f3cb0c031c789ULL &&
	    read_bytes(code, address + 8, 1) == 0xf4)
		return true;
	/* A call that never returns may end just where the entry code starts. */
	if (!entry || address <= entry || address - entry > MAX_ENTRY_BYTES)
		return false;
	first = read_bytes(code, entry, 4);
	if (is_endbr(first))
		first = read_bytes(code, entry + 4, 4);
	return (first & 0xffff) == 0xed31 || /* xor %ebp, %ebp */
	       (first & 0xffffff) == 0xed3148 || /* xor %rbp, %rbp */
	       first == 0xe8e78948; /* mov %rsp, %rdi; call */
}

static const struct tp_code_patterns patterns = {
	.ends_in_call = ends_in_call,
	.words_pushed = words_pushed,
	.is_prologue = is_prologue,
	.is_outermost = is_outermost,
	.go_compare = 0x833b48, /* cmp offset(%rbx), %rax */
	.go_save = 0x247c8948, /* mov %rdi, offset(%rsp) */
};

static const struct tp_record_layout records32[] = {
	{ TICKPROF_REG_FP, TP_RECORD_ALWAYS, 8, 4, 0 },
	{ 0 },
};

static const struct tp_trampoline trampolines32[] = {
	/* pop %eax, in the first only; mov $number, %eax; int $0x80 */
	{ false, 8, 0, { 0x58, 0xb8, 0x77, 0, 0, 0, 0xcd, 0x80 } },
	{ true, 7, 5, { 0xb8, 0xad, 0, 0, 0, 0xcd, 0x80 } },
	{ 0 },
};

const struct tp_arch tp_arch_i386 = {
	.word_size = 4,
	.patterns = &patterns,
	.records = records32,
	.signal = {
		.trampolines = trampolines32,
		.plain = 4,
		.realtime = 160,
		.pc = 56,
		.regs = { 28, 24, 32, -1 },
	},
	/* lea (%esp,%ebx,4), %esp; cmpl $0, (%esp) */
	.coroutine_end = { 7, 0, { 0x8d, 0x24, 0x9c, 0x83, 0x3c, 0x24, 0 } },
	.elf_machine = EM_386,
	.dwarf_regs = { 4, 5, 3, TP_NO_REG },
	.perf_pc = 8,
	.perf_regs = { 7, 6, TP_NO_REG, TP_NO_REG },
};

static const struct tp_record_layout records64[] = {
	{ TICKPROF_REG_FP, TP_RECORD_ALWAYS, 16, 8, 0 },
	{ 0 },
};

static const struct tp_trampoline trampolines64[] = {
	/* mov $15, %rax or %eax; syscall */
	{ true, 9, 7, { 0x48, 0xc7, 0xc0, 0x0f, 0, 0, 0, 0x0f, 0x05 } },
	{ true, 7, 5, { 0xb8, 0x0f, 0, 0, 0, 0x0f, 0x05 } },
	{ 0 },
};

const struct tp_arch tp_arch_x86_64 = {
	.word_size = 8,
	.patterns = &patterns,
	.records = records64,
	.signal = {
		.trampolines = trampolines64,
		.realtime = 40,
		.pc = 128,
		.regs = { 120, 80, 88, -1 },
	},
	/* mov %rbx, %rsp; mov (%rsp), %rdi */
	.coroutine_end = { 7, 0, { 0x48, 0x89, 0xdc, 0x48, 0x8b, 0x3c, 0x24 } },
	.goroutine_reg = 1, /* r14, in the order of the kernel's pt_regs */
	.elf_machine = EM_X86_64,
	.dwarf_regs = { 7, 6, 3, TP_NO_REG },
	.perf_pc = 8,
	.perf_regs = { 7, 6, TP_NO_REG, TP_NO_REG },
};
