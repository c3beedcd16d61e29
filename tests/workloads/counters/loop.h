/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef WORKLOAD_LOOP_H
#define WORKLOAD_LOOP_H

#if defined(__arm__) || defined(__aarch64__)
#define TWO_INSTRUCTION_LOOP "1: subs %0, %0, #1; bne 1b"
#elif defined(__riscv)
#define TWO_INSTRUCTION_LOOP "1: addi %0, %0, -1; bnez %0, 1b"
#elif defined(__mips__)
#define TWO_INSTRUCTION_LOOP \
	".set push; .set noreorder; 1: bnez %0, 1b; addiu %0, %0, -1; .set pop"
#elif defined(__powerpc__)
#define TWO_INSTRUCTION_LOOP "1: addic. %0, %0, -1; bne 1b"
#elif defined(__loongarch__)
#define TWO_INSTRUCTION_LOOP "1: addi.d %0, %0, -1; bnez %0, 1b"
#else
#define TWO_INSTRUCTION_LOOP "1: dec %0; jnz 1b"
#endif

/* Runs that many instructions, an even number, in its caller. */
static inline __attribute__((always_inline)) void
run_instructions(unsigned long count)
{
	unsigned long turns = count / 2;

	__asm__ volatile(TWO_INSTRUCTION_LOOP : "+r"(turns) : : "cc");
}

#endif
