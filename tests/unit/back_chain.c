// SPDX-License-Identifier: GPL-2.0-or-later
/* Steps by PowerPC's back chain, from each instruction of a function. */
#include "tests/unit/step_fixture.h"

#define FRAME_BYTES 32
#define CALLERS_SP (STACK + 256)
#define CALLER (CODE + 0x104)
#define STALE (CODE + 0x208) /* what an earlier callee left */
#define FUNCTION (CODE + 0x300)

/* Where things are before an instruction runs. */
enum {
	FRAMED = 1,
	IN_LINK = 2,
	IN_R0 = 4,
	SAVED = 8,
};

struct line {
	uint32_t bits;
	unsigned int state;
};

static const struct line functions[][14] = {
	{
		/* gcc's position-independent code */
		{ 0x9421ffe0, IN_LINK }, /* stwu r1, -32(r1) */
		{ 0x7c0802a6, FRAMED | IN_LINK }, /* mflr r0 */
		{ 0x429f0005, FRAMED | IN_LINK | IN_R0 }, /* bcl 20, 31, .+4 */
		{ 0x93c10018, FRAMED | IN_R0 }, /* stw r30, 24(r1) */
		{ 0x7fc802a6, FRAMED | IN_R0 }, /* mflr r30 */
		{ 0x90010024, FRAMED | IN_R0 }, /* stw r0, 36(r1) */
		{ 0x90010008, FRAMED | SAVED }, /* stw r0, 8(r1), a variable */
		{ 0x48000101, FRAMED | SAVED }, /* bl */
		{ 0x80010024, FRAMED | SAVED }, /* lwz r0, 36(r1) */
		{ 0x38210020, FRAMED | SAVED | IN_R0 }, /* addi r1, r1, 32 */
		{ 0x7c0803a6, SAVED | IN_R0 }, /* mtlr r0 */
		{ 0x4e800020, SAVED | IN_LINK }, /* blr */
	},
	{
		/* clang saves before it makes the frame */
		{ 0x7c0802a6, IN_LINK }, /* mflr r0 */
		{ 0x90010004, IN_LINK | IN_R0 }, /* stw r0, 4(r1) */
		{ 0x9421ffe0, IN_LINK | SAVED }, /* stwu r1, -32(r1) */
		{ 0x81210000, FRAMED | SAVED }, /* lwz r9, 0(r1) */
		{ 0x7d21416e, FRAMED | SAVED }, /* stwux r9, r1, r8: alloca() */
		{ 0x4e800421, FRAMED | SAVED }, /* bctrl */
	},
	{
		/* A leaf with a frame, whose loop ends in a jump */
		{ 0x9421ffe0, IN_LINK }, /* stwu r1, -32(r1) */
		{ 0x2c030000, FRAMED | IN_LINK }, /* cmpwi r3, 0 */
		{ 0x4182000c, FRAMED | IN_LINK }, /* beq .+12 */
		{ 0x3863ffff, FRAMED | IN_LINK }, /* addi r3, r3, -1 */
		{ 0x4bfffff4, FRAMED | IN_LINK }, /* b .-12 */
		{ 0x38210020, FRAMED | IN_LINK }, /* addi r1, r1, 32 */
		{ 0x4e800020, IN_LINK }, /* blr */
	},
	{
		/* The epilogue that code compiled for size shares */
		{ 0x39610020, FRAMED | SAVED }, /* addi r11, r1, 32 */
		{ 0x48000004, FRAMED | SAVED }, /* b .+4 */
		{ 0x800b0004, FRAMED | SAVED }, /* lwz r0, 4(r11) */
		{ 0x7c0803a6, FRAMED | SAVED | IN_R0 }, /* mtlr r0 */
		{ 0x7d615b78, FRAMED | SAVED | IN_LINK }, /* mr r1, r11 */
		{ 0x4e800020, SAVED | IN_LINK }, /* blr */
	},
};

static int guess_and_step(void)
{
	struct tickprof_rule rule;

	tp_step_guess_rule(&frame, &memory, &rule);
	ck_assert(tp_step_rule_is_valid(&rule));
	return tp_step(&frame, &rule, &memory);
}

static void set_state(unsigned int state)
{
	put_word(CALLERS_SP, CALLERS_SP + FRAME_BYTES);
	put_word(CALLERS_SP + 4, state & SAVED ? CALLER : STALE);
	put_word(CALLERS_SP - FRAME_BYTES, CALLERS_SP);
	frame.regs[SP] = CALLERS_SP - (state & FRAMED ? FRAME_BYTES : 0);
	frame.regs[LINK] = state & IN_LINK ? CALLER : STALE;
	frame.regs[FP2] = state & IN_R0 ? CALLER : STALE;
}

START_TEST(finds_the_caller_from_every_instruction)
{
	const struct line *lines = functions[_i];

	start(POWERPC32);
	for (size_t i = 0; lines[i].bits; i++)
		memcpy(code + (FUNCTION - CODE) + 4 * i, &lines[i].bits, 4);
	for (size_t i = 0; lines[i].bits; i++) {
		set_state(lines[i].state);
		frame.pc = FUNCTION + 4 * i;
		frame.flags = TP_STEP_EXACT;
		ck_assert_msg(guess_and_step() == TP_STEP_OK &&
				      frame.pc == CALLER &&
				      frame.regs[SP] == CALLERS_SP,
			      "instruction %zu", i);
	}
}
END_TEST

START_TEST(only_two_zeros_end_the_chain)
{
	start(POWERPC32);
	set_state(FRAMED);
	put_word(CALLERS_SP + 4, 0);
	ck_assert_int_eq(guess_and_step(), TICKPROF_END_BAD_FRAME);
	put_word(CALLERS_SP, 0);
	ck_assert_int_eq(guess_and_step(), TICKPROF_END_COMPLETE);
}
END_TEST

START_TEST(the_chain_stands_in_for_an_unknown_frame_pointer)
{
	struct tickprof_rule rule = CFA(FP, 16, 4, -4, LIVE);

	start(POWERPC32);
	set_state(FRAMED | SAVED);
	ck_assert_int_eq(tp_step(&frame, &rule, &memory), TP_STEP_OK);
	ck_assert_uint_eq(frame.pc, CALLER);
	ck_assert_uint_eq(frame.regs[SP], CALLERS_SP);
}
END_TEST

START_TEST(r0_does_not_survive_a_call)
{
	struct tickprof_rule rule =
		CFA(SP, FRAME_BYTES, TICKPROF_SLOT_IN_FP2, LIVE, LIVE);

	start(POWERPC32);
	set_state(FRAMED | IN_R0);
	ck_assert_int_eq(tp_step(&frame, &rule, &memory),
			 TICKPROF_END_BAD_FRAME);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, finds_the_caller_from_every_instruction, 0,
			    ARRAY_SIZE(functions));
	tcase_add_test(tests, only_two_zeros_end_the_chain);
	tcase_add_test(tests, the_chain_stands_in_for_an_unknown_frame_pointer);
	tcase_add_test(tests, r0_does_not_survive_a_call);
}
