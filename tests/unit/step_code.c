// SPDX-License-Identifier: GPL-2.0-or-later
/* What the stepper makes of machine code. The bytes are GNU as's. */
#include "tests/unit/step_fixture.h"

static const struct {
	enum isa isa;
	const char *code;
	bool is_call;
} calls[] = {
	/* nop; bl .+64 */
	{ ARM, "0000a0e10e0000eb", true },
	/* nop; blx r3 */
	{ ARM, "0000a0e133ff2fe1", true },
	/* mov lr, pc; bx r3 */
	{ ARM, "0fe0a0e113ff2fe1", true },
	/* nop; b .+64 */
	{ ARM, "0000a0e10e0000ea", false },
	/* bl .+64 */
	{ THUMB, "00f01ef8", true },
	/* nop; blx r3 */
	{ THUMB, "c0469847", true },
	/* b.w .+64 */
	{ THUMB, "00f01eb8", false },
	/* nop; bx r3 */
	{ THUMB, "c0461847", false },
	/* bl .+64 */
	{ ARM64, "10000094", true },
	/* blr x2 */
	{ ARM64, "40003fd6", true },
	/* blraaz x2 */
	{ ARM64, "5f083fd6", true },
	/* br x2 */
	{ ARM64, "40001fd6", false },
	/* jal .+64 */
	{ RISCV64, "ef000004", true },
	/* jalr 8(a0) */
	{ RISCV64, "e7008500", true },
	/* nop; jalr a5 */
	{ RISCV64, "01008297", true },
	/* nop; jr a5 */
	{ RISCV64, "01008287", false },
	/* nop; ebreak */
	{ RISCV64, "01000290", false },
	/* jalr $t9; nop */
	{ MIPS32, "09f8200300000000", true },
	/* bal .+64; nop */
	{ MIPS32, "0f00110400000000", true },
	/* nop; jalr $t9 */
	{ MIPS32, "0000000009f82003", false },
	/* jal 0x40; nop */
	{ MIPS16, "001810000065", true },
	/* nop; jalr $v0; move $t9, $v0 */
	{ MIPS16, "006540ea3a65", true },
	/* nop; nop; jalrc $v0 */
	{ MIPS16, "00650065c0ea", true },
	/* nop; nop; jalr $v0, without its slot */
	{ MIPS16, "0065006540ea", false },
	/* nop; jalrc $v0; nop */
	{ MIPS16, "0065c0ea0065", false },
	/* nop; jr $v0; nop */
	{ MIPS16, "006500ea0065", false },
	/* bl .+64 */
	{ POWERPC32, "41000048", true },
	/* bctrl */
	{ POWERPC32, "2104804e", true },
	/* bcl 20, 31, .+4, which only reads the pc */
	{ POWERPC32, "05009f42", false },
	/* bctr */
	{ POWERPC32, "2004804e", false },
	/* bl .+64 */
	{ LOONGARCH64, "00400054", true },
	/* jirl ra, t0, 0 */
	{ LOONGARCH64, "8101004c", true },
	/* jirl t1, t3, 0, in a PLT stub */
	{ LOONGARCH64, "ed01004c", false },
	/* b .+64 */
	{ LOONGARCH64, "00400050", false },
	/* call .+64 */
	{ X86_64, "e83b000000", true },
	/* call *%r12 */
	{ X86_64, "41ffd4", true },
	/* call *8(%rsp) */
	{ X86_64, "ff542408", true },
	/* call *0x1000(%rip) */
	{ X86_64, "ff1500100000", true },
	/* call *0x1000(,%rax,8) */
	{ X86_64, "ff14c500100000", true },
	/* jmp *%rax */
	{ X86_64, "ffe0", false },
};

START_TEST(knows_a_call)
{
	start(calls[_i].isa);
	frame.pc = put_code(CODE + 64, calls[_i].code);
	ck_assert_int_eq(tp_step_follows_call(&frame, &memory),
			 calls[_i].is_call ? TP_STEP_YES : TP_STEP_NO);
}
END_TEST

START_TEST(call_at_the_edges_of_code)
{
	start(ARM);
	frame.pc = put_code(CODE, "33ff2fe1"); /* blx r3 */
	ck_assert_int_eq(tp_step_follows_call(&frame, &memory), TP_STEP_YES);
	frame.pc = CODE;
	ck_assert_int_eq(tp_step_follows_call(&frame, &memory), TP_STEP_NO);
	memory.read_code = NULL;
	ck_assert_int_eq(tp_step_follows_call(&frame, &memory),
			 TP_STEP_CANNOT_TELL);
}
END_TEST

static const struct {
	enum isa isa;
	const char *code;
	struct tickprof_rule rule;
} guesses[] = {
	/* 1: subs r0, #1; bne 1b; bx lr */
	{ ARM, "010050e2fdffff1a1eff2fe1", CFA(SP, 0, LIVE, LIVE, LIVE) },
	/* push {fp, lr}; add fp, sp, #4 */
	{ ARM, "00482de904b08de2", CFA(SP, 0, LIVE, LIVE, LIVE) },
	/* sub fp, ip, #4; bl .+64 */
	{ ARM, "04b04ce20e0000eb", CFA(SP, 0, LIVE, LIVE, LIVE) },
	/* add sp, fp, #0; pop {fp}; bx lr */
	{ ARM, "00d08be204b09de41eff2fe1", CFA(FP, 4, LIVE, -4, LIVE) },
	/* sub sp, fp, #8; pop {r7, fp, pc} */
	{ ARM, "08d04be28088bde8", CFA(FP, 4, -4, -8, -12) },
	/* vpop {d8}; add sp, #16; pop {r4, pc} */
	{ ARM, "028bbdec10d08de21080bde8", CFA(SP, 32, -4, LIVE, LIVE) },
	/* 1: cmp r0, #0; beq 2f; b 1b; 2: bx lr */
	{ ARM, "000050e30000000afcffffea1eff2fe1",
	  CFA(SP, 0, LIVE, LIVE, LIVE) },
	/* mvn r0, #0xf000; sub pc, r0, #31, which is __aeabi_read_tp */
	{ ARM, "0f0ae0e31ff040e2", CFA(SP, 0, LIVE, LIVE, LIVE) },
	/* bl .+64; bx lr */
	{ ARM, "0e0000eb1eff2fe1", RECORD },
	/* ldm sp, {fp, sp, pc} */
	{ ARM, "00a89de8", RECORD },
	/* 1: b 1b */
	{ ARM, "feffffea", RECORD },
	/* bx r3; bx lr */
	{ ARM, "13ff2fe11eff2fe1", RECORD },
	/* add sp, #8; pop {r4, r7, pc} */
	{ THUMB, "02b090bd", CFA(SP, 20, -4, LIVE, -8) },
	/* b.w 1f; bl .+64; 1: pop.w {r8, fp, lr}; bx lr */
	{ THUMB, "00f002b800f01ef8bde800497047", CFA(SP, 12, -4, -8, LIVE) },
	/* push {r7}; svc 0; pop {r7}; bx lr */
	{ THUMB, "80b400df80bc7047", CFA(SP, 0, LIVE, LIVE, LIVE) },
	/* mov sp, r7; pop {r7, pc} */
	{ THUMB, "bd4680bd", RECORD },
	/* ldr.w lr, [sp, #4]; ldrd r2, r3, [sp, #8]; add sp, #16; bx lr */
	{ THUMB, "ddf804e0dde9022304b07047", CFA(SP, 16, -12, LIVE, LIVE) },
	/* cpsid i; bx lr */
	{ THUMB, "72b67047", CFA(SP, 0, LIVE, LIVE, LIVE) },
	/* 1: cbz x0, 2f; b 1b; 2: retaa */
	{ ARM64, "400000b4ffffff17ff0b5fd6", CFA(SP, 0, LIVE, LIVE, LIVE) },
	/* paciasp; stp x29, x30, [sp, #-32]!; bl .+64 */
	{ ARM64, "3f2303d5fd7bbea910000094", CFA(SP, 0, LIVE, LIVE, LIVE) },
	/* ldp x29, x30, [sp], #32; ret */
	{ ARM64, "fd7bc2a8c0035fd6", RECORD },
	/* blr x1; ret */
	{ ARM64, "20003fd6c0035fd6", RECORD },
	/* ld s0, 8(sp); addi sp, sp, 16; ret */
	{ RISCV64, "226441018280", CFA(SP, 16, LIVE, -8, LIVE) },
	/* j 1f; jalr a5; 1: ld ra, 1032(sp); addi sp, sp, 1040; ret */
	{ RISCV64, "11a0829783308140130101418280",
	  CFA(SP, 1040, -8, LIVE, LIVE) },
	/* ld ra, 120(sp); addi sp, sp, 128; ret */
	{ RISCV64, "e67009618280", CFA(SP, 128, -8, LIVE, LIVE) },
	/* th.ldd s0, ra, (sp), 1, 4; addi sp, sp, 32; ret */
	{ RISCV64, "0b4411fa05618280", CFA(SP, 32, -8, -16, LIVE) },
	/* addi s0, sp, 32; jalr a5 */
	{ RISCV64, "00108297", CFA(SP, 0, LIVE, LIVE, LIVE) },
	/* jalr a5; ret */
	{ RISCV64, "82978280", RECORD },
	/* lw $ra, 28($sp); jr $ra; addiu $sp, 32 */
	{ MIPS32, "1c00bf8f0800e0032000bd27", CFA(SP, 32, -4, LIVE, LIVE) },
	/* addiu $sp, -32; sw $ra, 28($sp) */
	{ MIPS32, "e0ffbd271c00bfaf", CFA(SP, 0, LIVE, LIVE, LIVE) },
	/* jalr $t9; nop; jr $ra; nop */
	{ MIPS32, "09f82003000000000800e00300000000", RECORD },
	/* eret; jr $ra; nop */
	{ MIPS32, "180000420800e00300000000", RECORD },
	/* lw $sp, 4($v0); jr $t9; nop */
	{ MIPS32, "04005d8c0800200300000000", RECORD },
	/* save 32, $ra; jalrc $v0 */
	{ MIPS16, "c464c0ea", CFA(SP, 0, LIVE, LIVE, LIVE) },
	/* restore 32, $ra, $s0-$s1; jrc $ra */
	{ MIPS16, "7464a0e8", CFA(SP, 32, -4, LIVE, -8) },
	/* addiu $sp, 2992; restore 2040, $ra, $s1-$s8; jrc $ra */
	{ MIPS16, "a1f31063f0f75f64a0e8", CFA(SP, 5032, -4, -8, -36) },
	/* jr $ra; addiu $sp, 16 */
	{ MIPS16, "20e80263", CFA(SP, 16, LIVE, LIVE, LIVE) },
	/* jalrc $v0; jrc $ra */
	{ MIPS16, "c0eaa0e8", RECORD },
	/* ld.d ra, sp, 24; ld.d fp, sp, 16; addi.d sp, sp, 32; ret */
	{ LOONGARCH64, "6160c0287640c0286380c0022000004c",
	  CFA(SP, 32, -8, -16, LIVE) },
	/* addi.d sp, sp, -32; st.d ra, sp, 24 */
	{ LOONGARCH64, "6380ff026160c029", CFA(SP, 0, LIVE, LIVE, LIVE) },
	/* bl .+64; ret */
	{ LOONGARCH64, "004000542000004c", RECORD },
	/* push %rbp; mov %rsp, %rbp */
	{ X86_64, "554889e5", CFA(SP, 8, -8, LIVE, LIVE) },
	/* mov %rsp, %rbp; nop */
	{ X86_64, "4889e590", CFA(SP, 16, -8, LIVE, LIVE) },
	/* add $1, %rax; ret */
	{ X86_64, "4883c001c3", RECORD },
};

static void assert_guess(struct tickprof_rule wanted)
{
	struct tickprof_rule rule;

	frame.flags |= TP_STEP_EXACT;
	tp_step_guess_rule(&frame, &memory, &rule);
	if (wanted.kind == TICKPROF_RULE_FRAME_POINTER &&
	    frame.flags & TP_STEP_THUMB)
		wanted.cfa_reg = FP2;
	ck_assert_mem_eq(&rule, &wanted, sizeof(rule));
}

START_TEST(looks_ahead_from_a_pc)
{
	start(guesses[_i].isa);
	put_code(frame.pc, guesses[_i].code);
	assert_guess(guesses[_i].rule);
}
END_TEST

START_TEST(mips_frame_made_before_ra_is_saved)
{
	start(MIPS32);
	/* addiu sp, -32; and at the pc, sw ra, 28(sp) */
	frame.pc = put_code(frame.pc, "e0ffbd27");
	put_code(frame.pc, "1c00bfaf");
	assert_guess((struct tickprof_rule)CFA(SP, 32, LIVE, LIVE, LIVE));
}
END_TEST

START_TEST(loongarch_frame_made_before_ra_is_saved)
{
	start(LOONGARCH64);
	/* addi.d sp, sp, -32; and at the pc, st.d ra, sp, 24 */
	frame.pc = put_code(frame.pc, "6380ff02");
	put_code(frame.pc, "6160c029");
	assert_guess((struct tickprof_rule)CFA(SP, 32, LIVE, LIVE, LIVE));
}
END_TEST

START_TEST(x86_leaf_is_known_by_its_call)
{
	start(X86_64);
	/* A call to CODE + 0x105, which is 251 bytes before the pc. */
	put_word(STACK, put_code(CODE, "e800010000"));
	assert_guess((struct tickprof_rule)CFA(SP, 8, -8, LIVE, LIVE));

	/* With a prologue in between, that call was to another function. */
	put_code(CODE + 0x180, "554889e5");
	assert_guess((struct tickprof_rule)RECORD);
}
END_TEST

START_TEST(any_code_gives_a_valid_rule)
{
	uint64_t seed = 7;
	struct tickprof_rule rule;

	start((enum isa)_i);
	frame.flags |= TP_STEP_EXACT;
	for (int round = 0; round < 3000; round++) {
		for (int i = 0; i < CODE_BYTES && round % 50 == 0; i++)
			code[i] = (uint8_t)random_next(&seed);
		frame.pc = CODE + random_below(&seed, CODE_BYTES);
		tp_step_follows_call(&frame, &memory);
		tp_step_guess_rule(&frame, &memory, &rule);
		if (!tp_step_rule_is_valid(&rule) ||
		    tp_step_find_signal_rule(&frame, &memory, &rule))
			ck_abort_msg("round %d", round);
	}
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, knows_a_call, 0, ARRAY_SIZE(calls));
	tcase_add_test(tests, call_at_the_edges_of_code);
	tcase_add_loop_test(tests, looks_ahead_from_a_pc, 0,
			    ARRAY_SIZE(guesses));
	tcase_add_test(tests, mips_frame_made_before_ra_is_saved);
	tcase_add_test(tests, loongarch_frame_made_before_ra_is_saved);
	tcase_add_test(tests, x86_leaf_is_known_by_its_call);
	tcase_add_loop_test(tests, any_code_gives_a_valid_rule, ARM,
			    MIPS16 + 1);
}
