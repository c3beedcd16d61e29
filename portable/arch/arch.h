/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * All that tickprof knows of an architecture, in one descriptor for each ABI.
 * Everything outside this folder is general, and reads the descriptor. A field
 * that is left zero turns its feature off. docs/internals/porting.md is the
 * guide.
 */
#ifndef TP_ARCH_ARCH_H
#define TP_ARCH_ARCH_H

#include "portable/arch/insn.h"
#include "portable/arch/list.h"

#ifdef __KERNEL__
#include <linux/elf-em.h>

typedef unsigned long tp_word;
#else
#include <elf.h>

/* glibc has it from 2.24 on. */
#ifndef EM_RISCV
#define EM_RISCV 243
#endif

/* A 32-bit daemon may have to finish a 64-bit task's walk. */
typedef uint64_t tp_word;
#endif

/* How to tell a layout of frame record from the others of its ABI. */
enum tp_record_test {
	TP_RECORD_ALWAYS,
	TP_RECORD_RETURN, /* its return address follows a call */
	TP_RECORD_CHAIN, /* and its frame pointer points further up the stack */
	TP_RECORD_SAVED_SP, /* as RETURN, and the CFA is saved just below that */
	/* No return address is saved, and the frame pointer is in the stack. */
	TP_RECORD_LEAF,
};

struct tp_record_layout {
	uint8_t reg; /* that points to it: TICKPROF_REG_FP or _FP2 */
	uint8_t test; /* enum tp_record_test */
	int16_t cfa, return_address, caller_fp; /* from that register */
};

#define TP_TRAMPOLINE_BYTES 9

/* The code that a signal handler returns to, and that calls sigreturn. */
struct tp_trampoline {
	bool realtime;
	uint8_t size;
	uint8_t syscall; /* that instruction's offset; 0 if sp moves before it */
	uint8_t code[TP_TRAMPOLINE_BYTES];
};

/* Where the interrupted registers lie while a signal handler runs. */
struct tp_signal_layout {
	/* The longest is first, and one of size 0 ends the list. */
	const struct tp_trampoline *trampolines;
	/* Offsets of the saved registers from sp in a trampoline; 0 for none. */
	int16_t plain, realtime;
	/* Offsets within the saved registers; negative for none. */
	int16_t pc, regs[TICKPROF_NR_REGS];
	/* The status register, where its bits tell which isa was running. */
	int16_t status;
	uint8_t mode_mask, user_mode, compact_bit;
	/* If the handler's frame pointer is a record this far above sp. */
	uint16_t record;
};

/* The code that makecontext() has a coroutine's function return to. */
struct tp_coroutine_end {
	uint8_t size; /* 0 if it is not known */
	/* If set, @code starts this far back, with the call of that function. */
	uint8_t call_size;
	uint8_t code[8];
};

/* A function that the kernel offers at a fixed address, in no ELF file. */
struct tp_helper {
	uint16_t offset, size;
	const char *name;
};

#define TP_HELPER_PAGE_NAME "[vectors]"
#define TP_HELPER_PAGE_SIZE 4096U

/* Embed this in a larger structure to give fetch() its context. */
struct tp_code_reader {
	/* Returns @size bytes of code, good until the next fetch; or NULL. */
	const uint8_t *(*fetch)(struct tp_code_reader *reader, tp_word address,
				unsigned int size);
};

/* What stands in for a decoder, where instructions are too irregular for one. */
struct tp_code_patterns {
	/* Whether the eight bytes before @end finish with a call. */
	bool (*ends_in_call)(const uint8_t *end);
	/*
	 * How many words a function without a record has on the stack at @pc,
	 * its return address included; or 0. @top is the word at sp.
	 */
	int (*words_pushed)(struct tp_code_reader *code, tp_word pc,
			    tp_word top);
	/* Whether eight bytes, the first lowest, start to make a record. */
	bool (*is_prologue)(uint64_t bytes);
	/* Whether a return address is in the entry code, or a thread's. */
	bool (*is_outermost)(struct tp_code_reader *code, tp_word address,
			     tp_word entry);
	/*
	 * How Go's systemstack() compares with a thread's current goroutine, and
	 * how its asmcgocall() saves that on the stack. The offset follows each.
	 */
	uint32_t go_compare, go_save;
};

/* What the host must know of a toolchain's files, to name their addresses. */
struct tp_toolchain {
	/* Bit 0 of a function's address selects an instruction set. */
	bool has_mode_bit;
	uint8_t mode_flag; /* or this bit of its symbol's st_other does */
	bool kernel_never_moves; /* there is no KASLR */
	/* The size of a call's delay slot, in a file that has these flags. */
	uint8_t (*delay_slot_size)(uint32_t flags);
	/* A section of stubs, to which undefined functions' symbols point. */
	const char *stub_section;
	/* The layout of lld's PLT, if libbfd cannot name its stubs. */
	uint8_t lld_plt_header, lld_plt_entry;
	/* From binutils 2.N on, libopcodes can disassemble it. */
	uint8_t first_binutils;
};

struct tp_arch {
	uint8_t word_size;

	const struct tp_isa *isa;
	/* The set that bit 0 of a code address selects, as it does Thumb. */
	const struct tp_isa *compact_isa;
	const struct tp_code_patterns *patterns; /* only without an isa */
	/* Code has the data's byte order. Otherwise it is little-endian. */
	bool code_order_varies;

	/* Tried in order. One whose reg is 0 ends the list. */
	const struct tp_record_layout *records;
	/* A record may lie anywhere in its frame, so it does not give sp. */
	bool records_are_loose;
	bool zero_fp_ends_chain;
	bool kernel_lacks_records; /* so its walk needs each exact sp */
	struct tp_signal_layout signal;
	struct tp_coroutine_end coroutine_end;
	/* How many general registers a stack copy carries, for rules of assembly. */
	uint8_t nr_copied_regs;
	uint8_t goroutine_reg; /* in which Go keeps its current goroutine */
	/* Where the helpers are. They call nothing; a size of 0 ends the list. */
	uint32_t helper_page;
	const struct tp_helper *helpers;

	uint16_t elf_machine;
	/* Big-endian files that lack this flag have big-endian code. */
	uint32_t elf_little_code_flag;
	/* If set, only files that have this flag have code of compact_isa. */
	uint32_t elf_compact_flag;
	/* If set: whether isa can decode a file that has these flags. */
	bool (*decodes_elf)(uint32_t flags);
	/* By enum tickprof_reg, with TP_NO_REG for none. */
	uint8_t dwarf_regs[TICKPROF_NR_REGS];
	bool usually_has_tables; /* so search them before reading the code */
	struct tp_toolchain toolchain;

	/* The numbers of perf_event's enum of registers. */
	uint8_t perf_pc, perf_regs[TICKPROF_NR_REGS];
	uint8_t usual_address_bits; /* if return addresses may be signed */
};

/* Whether a big-endian ELF file that has these flags has big-endian code too. */
static inline bool tp_arch_has_big_code(const struct tp_arch *arch,
					uint32_t elf_flags)
{
	if (arch->elf_little_code_flag)
		return !(elf_flags & arch->elf_little_code_flag);
	return arch->code_order_varies || !arch->elf_machine;
}

#define TP_DECLARE_ARCH(abi, name) extern const struct tp_arch tp_arch_##name;
TP_FOR_EACH_ARCH(TP_DECLARE_ARCH)

/* These two give &tp_arch_other, in which nothing is set, rather than NULL. */
const struct tp_arch *tp_arch_of(unsigned int abi);
/* Falls back on the same machine's other word size, for its DWARF numbers. */
const struct tp_arch *tp_arch_of_elf(unsigned int machine,
				     unsigned int word_size);

#endif
