// SPDX-License-Identifier: GPL-2.0-or-later
/* Steps by rules, by frame records and out of signal frames. */
#include <signal.h>
#include <ucontext.h>

#include "portable/step/quick.h"
#include "tests/unit/step_fixture.h"

#define CALLER (CODE + 0x104) /* follows a call, where a test needs that */
#define CALLERS_FP (STACK + 0x800)
#define RECORD_AT (STACK + 0x100)

static int step(struct tickprof_rule rule)
{
	return tp_step(&frame, &rule, &memory);
}

#define STEP(...) step((struct tickprof_rule)__VA_ARGS__)

static void assert_frame(tp_word pc, tp_word sp, tp_word fp, unsigned int flags)
{
	ck_assert_uint_eq(frame.pc, pc);
	ck_assert_uint_eq(frame.regs[SP], sp);
	ck_assert_uint_eq(frame.regs[FP], fp);
	ck_assert_uint_eq(frame.flags, flags);
}

static void assert_refused(struct tickprof_rule rule, int why)
{
	struct tp_step_frame before = frame;

	ck_assert_int_eq(step(rule), why);
	assert_frame(before.pc, before.regs[SP], before.regs[FP], before.flags);
}

#define REFUSED(rule, why) \
	assert_refused((struct tickprof_rule)rule, TICKPROF_END_##why)

START_TEST(restores_saved_live_and_lost_registers)
{
	start(ARM);
	frame.regs[FP] = 11;
	frame.regs[FP2] = 7;
	put_word(STACK + 12, CALLER | 1);
	put_word(STACK + 8, 77);
	ck_assert_int_eq(STEP(CFA(SP, 16, -4, LIVE, -8)), TP_STEP_OK);
	assert_frame(CALLER, STACK + 16, 11, TP_STEP_THUMB);
	ck_assert_uint_eq(frame.regs[FP2], 77);

	put_word(STACK + 20, CALLER);
	ck_assert_int_eq(STEP(CFA(SP, 8, -4, LOST, LIVE)), TP_STEP_OK);
	assert_frame(CALLER, STACK + 24, 0, 0);
	REFUSED(CFA(FP, 8, -4, LIVE, LIVE), BAD_FRAME);
}
END_TEST

START_TEST(the_link_register_serves_once)
{
	start(RISCV64);
	frame.flags = TP_STEP_EXACT;
	frame.regs[LINK] = CALLER;
	ck_assert_int_eq(STEP(CFA(SP, 0, LIVE, LIVE, LIVE)), TP_STEP_OK);
	assert_frame(CALLER, STACK, 0, 0);
	REFUSED(CFA(SP, 16, LIVE, LIVE, LIVE), BAD_FRAME);
}
END_TEST

START_TEST(refuses_with_a_reason)
{
	start(X86_64);
	memset(stack, 0x11, sizeof(stack));
	frame.regs[SP] = STACK + 64;
	frame.regs[FP] = STACK + 16;
	REFUSED(RECORD, BAD_FRAME); /* down the stack */
	frame.regs[FP] = STACK + 48;
	REFUSED(RECORD, BAD_FRAME); /* a cycle */
	frame.regs[FP] = STACK + 132;
	REFUSED(RECORD, BAD_FRAME); /* not aligned */
	REFUSED(CFA(SP, STACK_BYTES, -8, LIVE, LIVE), COPY_SHORT);
	REFUSED({ .kind = TICKPROF_RULE_NONE }, NO_RULE);
	REFUSED({ .kind = TICKPROF_RULE_OUTERMOST }, COMPLETE);
}
END_TEST

START_TEST(a_popped_slot_is_live)
{
	start(X86_64);
	frame.flags = TP_STEP_EXACT;
	frame.regs[FP] = CALLERS_FP;
	put_word(STACK, CALLER);
	ck_assert_int_eq(STEP(CFA(SP, 8, -8, -16, LIVE)), TP_STEP_OK);
	assert_frame(CALLER, STACK + 8, CALLERS_FP, 0);
}
END_TEST

START_TEST(realigned_stack)
{
	struct tickprof_rule rule = CFA(FP, -4, -4, 0, LIVE);

	start(I386);
	rule.kind = TICKPROF_RULE_CFA_INDIRECT;
	frame.regs[FP] = RECORD_AT;
	put_word(RECORD_AT - 4, RECORD_AT + 40);
	put_word(RECORD_AT, CALLERS_FP);
	put_word(RECORD_AT + 36, CALLER);
	ck_assert_int_eq(step(rule), TP_STEP_OK);
	assert_frame(CALLER, RECORD_AT + 40, CALLERS_FP, 0);
}
END_TEST

/* Offsets from the frame pointer. */
static const struct {
	enum isa isa;
	int callers_fp, return_address, callers_sp;
	bool apcs;
} layouts[] = {
	{ ARM, -12, -4, 4, true },
	{ ARM, -12, -4, 20, true }, /* variadic */
	{ ARM, -4, 0, 4, false }, /* gcc */
	{ ARM, 0, 4, 8, false }, /* clang */
	{ ARM, 0, LIVE, 4, false }, /* gcc's leaf */
	{ RISCV64, -16, -8, 0, false },
	{ RISCV64, -8, LIVE, 0, false }, /* gcc's leaf */
	{ RISCV32, -8, -4, 0, false },
	{ X86_64, 0, 8, 16, false },
	{ I386, 0, 4, 8, false },
};

START_TEST(follows_each_layout_of_record)
{
	tp_word sp = (tp_word)(RECORD_AT + layouts[_i].callers_sp);
	int return_address = layouts[_i].return_address;

	start(layouts[_i].isa);
	put_code(CALLER - 4, "33ff2fe1"); /* ARM's blx r3 */
	frame.regs[FP] = RECORD_AT;
	put_word((tp_word)(RECORD_AT + layouts[_i].callers_fp), CALLERS_FP);
	if (return_address == LIVE) {
		frame.flags = TP_STEP_EXACT;
		frame.regs[LINK] = CALLER;
	} else {
		put_word((tp_word)(RECORD_AT + return_address), CALLER);
	}
	if (layouts[_i].apcs) {
		put_word(RECORD_AT, CODE + 8);
		put_word(RECORD_AT - 8, sp);
	}
	ck_assert_int_eq(STEP(RECORD), TP_STEP_OK);
	assert_frame(CALLER, sp, CALLERS_FP, 0);
}
END_TEST

START_TEST(thumb_record_needs_both_halves)
{
	struct tickprof_rule rule = RECORD;

	start(THUMB);
	rule.cfa_reg = FP2;
	put_code(CALLER - 2, "9847"); /* blx r3 */
	frame.regs[FP2] = RECORD_AT;
	put_word(RECORD_AT + 4, CALLER | 1);
	assert_refused(rule, TICKPROF_END_BAD_FRAME);
	put_word(RECORD_AT, CALLERS_FP);
	ck_assert_int_eq(step(rule), TP_STEP_OK);
	assert_frame(CALLER, RECORD_AT + 8, 0, TP_STEP_THUMB);
	ck_assert_uint_eq(frame.regs[FP2], CALLERS_FP);
}
END_TEST

START_TEST(arm64_record_is_signed_and_hides_sp)
{
	start(ARM64);
	frame.address_bits = 39;
	frame.regs[FP] = RECORD_AT;
	put_word(RECORD_AT + 8, 0x005a5a8000000000 | CALLER);
	ck_assert_int_eq(STEP(RECORD), TP_STEP_OK);
	assert_frame(CALLER, RECORD_AT + 16, 0, TP_STEP_LOOSE_SP);
	REFUSED(CFA(SP, 16, -8, LIVE, LIVE), NO_RULE);
	REFUSED(RECORD, COMPLETE);

	tp_step_set_return(&frame, 0x12b4567fc0001000);
	ck_assert_uint_eq(frame.pc, 0xffffffffc0001000);
}
END_TEST

START_TEST(mips_signal_frame_gives_mips16_state)
{
	const struct tp_signal_layout *layout = &tp_arch_mips32.signal;
	const struct tickprof_rule rule = { .kind = TICKPROF_RULE_SIGNAL };
	tp_word context = STACK + (tp_word)layout->plain;

	start(MIPS32);
	put_word(context + (tp_word)layout->pc, CODE + 0x23);
	put_word(context + (tp_word)layout->regs[SP], STACK + 0x800);
	put_word(context + (tp_word)layout->regs[FP2], STACK + 0x810);
	ck_assert_int_eq(tp_step(&frame, &rule, &memory), TP_STEP_OK);
	ck_assert_uint_eq(frame.pc, CODE + 0x22);
	ck_assert_uint_eq(frame.flags, TP_STEP_EXACT | TP_STEP_THUMB);
	ck_assert_uint_eq(frame.regs[FP2], STACK + 0x810);
}
END_TEST

START_TEST(arm_signal_frame_gives_thumb_state)
{
	const tp_word r0 = STACK + 160;
	struct tickprof_rule rule;

	start(ARM);
	put_code(frame.pc, "ad70a0e3000000ef");
	ck_assert(tp_step_find_signal_rule(&frame, &memory, &rule));
	put_word(r0 + 44, CALLERS_FP);
	put_word(r0 + 52, STACK - 4096); /* the handler had its own stack */
	put_word(r0 + 60, CALLER);
	assert_refused(rule, TICKPROF_END_BAD_FRAME); /* not from user mode */
	put_word(r0 + 64, 0x30);
	frame.regs[FP] = RECORD_AT;
	assert_refused(rule, TICKPROF_END_BAD_FRAME); /* another fp */
	frame.regs[FP] = CALLERS_FP;
	ck_assert_int_eq(step(rule), TP_STEP_OK);
	assert_frame(CALLER, STACK - 4096, CALLERS_FP,
		     TP_STEP_EXACT | TP_STEP_THUMB);
}
END_TEST

START_TEST(only_a_pc_can_be_inside_a_trampoline)
{
	struct tickprof_rule rule;

	start(RISCV64);
	put_code(frame.pc - 4, "9308b00873000000");
	ck_assert(!tp_step_find_signal_rule(&frame, &memory, &rule));
	frame.flags = TP_STEP_EXACT;
	ck_assert(tp_step_find_signal_rule(&frame, &memory, &rule));
	ck_assert_int_eq(rule.kind, TICKPROF_RULE_RT_SIGNAL);
}
END_TEST

#ifdef __x86_64__
static ucontext_t context;
static uint8_t trampoline[16];

static void save_context(int number, siginfo_t *info, void *saved)
{
	memcpy(&context, saved, offsetof(ucontext_t, uc_sigmask));
	memcpy(trampoline, __builtin_return_address(0), sizeof(trampoline));
}

START_TEST(this_machines_signal_frame)
{
	struct sigaction action = { .sa_sigaction = save_context,
				    .sa_flags = SA_SIGINFO };
	const greg_t *regs = context.uc_mcontext.gregs;
	struct tickprof_rule rule = { .kind = TICKPROF_RULE_RT_SIGNAL };

	ck_assert_int_eq(sigaction(SIGUSR1, &action, NULL), 0);
	ck_assert_int_eq(raise(SIGUSR1), 0);
	start(X86_64);
	memcpy(stack, &context, sizeof(context));
	ck_assert_int_eq(step(rule), TP_STEP_OK);
	assert_frame((tp_word)regs[REG_RIP], (tp_word)regs[REG_RSP],
		     (tp_word)regs[REG_RBP], TP_STEP_EXACT);
	ck_assert_uint_eq(frame.regs[FP2], (tp_word)regs[REG_RBX]);

	start(X86_64);
	memcpy(code + (frame.pc - CODE), trampoline, sizeof(trampoline));
	ck_assert(tp_step_find_signal_rule(&frame, &memory, &rule));
}
END_TEST
#endif

START_TEST(validates_rules)
{
	static const struct tickprof_rule bad[] = {
		CFA(LINK, 8, -4, LIVE, LIVE),
		CFA(SP, 6, -4, LIVE, LIVE),
		CFA(SP, INT32_MIN, -4, LIVE, LIVE),
		CFA(SP, 8, -3, LIVE, LIVE),
		CFA(SP, 8, -4, -2, LIVE),
		CFA(SP, 8, -4, LIVE, 1),
		{ .kind = TICKPROF_NR_RULE_KINDS },
		{ .kind = TICKPROF_RULE_FRAME_POINTER, .cfa_reg = SP },
	};
	static const struct tickprof_rule good = CFA(FP2, 8, -4, LOST, LIVE);

	ck_assert(tp_step_rule_is_valid(&good));
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		ck_assert_msg(!tp_step_rule_is_valid(&bad[i]), "rule %zu", i);
}
END_TEST

static int16_t random_slot(uint64_t *seed)
{
	uint32_t pick = random_below(seed, 12);

	if (pick < 3)
		return pick ? LIVE : LOST;
	return (int16_t)(4 * (int)random_below(seed, 8) - 28);
}

static tp_word random_pointer(uint64_t *seed)
{
	return STACK - 16 + 4 * random_below(seed, STACK_BYTES / 4 + 16);
}

static struct tickprof_rule random_rule(uint64_t *seed)
{
	struct tickprof_rule rule;

	rule.kind = (uint8_t)random_below(seed, TICKPROF_NR_RULE_KINDS + 1);
	rule.cfa_reg = (uint8_t)random_below(seed, TICKPROF_NR_REGS + 1);
	rule.cfa_offset = 4 * (int)random_below(seed, 40) - 16;
	rule.return_slot = random_slot(seed);
	rule.fp_slot = random_slot(seed);
	rule.fp2_slot = random_slot(seed);
	return rule;
}

static bool step_quickly(struct tp_step_frame *quick,
			 const struct tickprof_rule *rule)
{
	unsigned int word_size = tp_step_word_size(quick->abi);
	bool exact = quick->flags & TP_STEP_EXACT;
	struct tp_step_reach reach;
	tp_word return_address;

	if (!tp_step_rule_is_valid(rule) ||
	    !tp_step_find_reach(&reach, &memory, quick->regs[SP]) ||
	    !tp_step_quick(quick, rule,
			   tp_step_rule_span(rule, word_size, exact), &reach,
			   word_size, exact, &return_address))
		return false;
	quick->regs[LINK] = 0;
	tp_step_set_return(quick, return_address);
	return true;
}

static bool is_same_frame(const struct tp_step_frame *other)
{
	return other->pc == frame.pc && other->flags == frame.flags &&
	       !memcmp(other->regs, frame.regs, sizeof(frame.regs));
}

/* Returns whether the quick step was taken too. */
static bool take_random_step(uint64_t *seed)
{
	struct tickprof_rule rule = random_rule(seed);
	bool exact = !random_below(seed, 3);
	struct tp_step_frame other;
	bool quick, stepped;
	tp_word sp;

	for (int i = 0; i < TICKPROF_NR_REGS; i++)
		frame.regs[i] = random_pointer(seed);
	frame.flags = exact ? TP_STEP_EXACT : 0;
	if (tp_step_word_size(frame.abi) == 8 && !random_below(seed, 4))
		frame.flags |= TP_STEP_LOOSE_SP;
	sp = frame.regs[SP];
	other = frame;

	quick = step_quickly(&other, &rule);
	stepped = step(rule) == TP_STEP_OK;
	if (quick && !(stepped && is_same_frame(&other)))
		ck_abort_msg("the two steps disagree");
	if (stepped && !tp_step_rule_is_signal(&rule) &&
	    frame.regs[SP] < sp + (!exact && rule.kind != TICKPROF_RULE_PLACES))
		ck_abort_msg("a step did not go up the stack");
	return quick;
}

START_TEST(random_steps_go_up_and_agree)
{
	unsigned int quick_steps = 0;
	uint64_t seed = 1;

	start((enum isa)_i);
	for (tp_word at = STACK; at < STACK + STACK_BYTES;
	     at += tp_step_word_size(frame.abi))
		put_word(at, random_pointer(&seed));
	for (int i = 0; i < 200000; i++)
		quick_steps += take_random_step(&seed);
	ck_assert_uint_gt(quick_steps, 300);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, restores_saved_live_and_lost_registers);
	tcase_add_test(tests, the_link_register_serves_once);
	tcase_add_test(tests, refuses_with_a_reason);
	tcase_add_test(tests, a_popped_slot_is_live);
	tcase_add_test(tests, realigned_stack);
	tcase_add_loop_test(tests, follows_each_layout_of_record, 0,
			    ARRAY_SIZE(layouts));
	tcase_add_test(tests, thumb_record_needs_both_halves);
	tcase_add_test(tests, arm64_record_is_signed_and_hides_sp);
	tcase_add_test(tests, arm_signal_frame_gives_thumb_state);
	tcase_add_test(tests, mips_signal_frame_gives_mips16_state);
	tcase_add_test(tests, only_a_pc_can_be_inside_a_trampoline);
#ifdef __x86_64__
	tcase_add_test(tests, this_machines_signal_frame);
#endif
	tcase_add_test(tests, validates_rules);
	tcase_add_loop_test(tests, random_steps_go_up_and_agree, ARM, THUMB);
}
