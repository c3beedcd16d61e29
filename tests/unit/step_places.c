// SPDX-License-Identifier: GPL-2.0-or-later
/* Steps out of assembly, Go's system stack and coroutines. */
#include "tests/unit/step_fixture.h"

#define CALLER (CODE + 0x104)
#define IN_REG TICKPROF_PLACE_IN_REG
#define AT_SP TICKPROF_PLACE_AT_SP

static uint32_t registers[16];

static void start_in_assembly(void)
{
	start(ARM);
	memory.registers = (const uint8_t *)registers;
	memory.registers_size = sizeof(registers);
}

static int step_by_places(int base, int addend, int16_t link)
{
	const struct tickprof_rule rule = {
		.kind = TICKPROF_RULE_PLACES,
		.cfa_offset = TICKPROF_PLACE_PLUS(base, addend),
		.return_slot = link,
		.fp_slot = LIVE,
		.fp2_slot = LOST,
	};

	return tp_step(&frame, &rule, &memory);
}

static void assert_caller(tp_word sp)
{
	ck_assert_uint_eq(frame.pc, CALLER);
	ck_assert_uint_eq(frame.regs[SP], sp);
}

START_TEST(the_cfa_may_be_in_any_register)
{
	start_in_assembly();
	registers[12] = STACK + 0x108;
	put_word(STACK + 0xfc, CALLER);
	ck_assert_int_eq(step_by_places(IN_REG(16), -8, -4),
			 TICKPROF_END_NO_RULE);
	ck_assert_int_eq(step_by_places(IN_REG(12), -8, -4), TP_STEP_OK);
	assert_caller(STACK + 0x100);
}
END_TEST

START_TEST(the_cfa_and_the_link_may_be_in_a_realigned_frame)
{
	start_in_assembly();
	put_word(STACK + 4, STACK + 0x100);
	put_word(STACK + 8, CALLER);
	ck_assert_int_eq(step_by_places(AT_SP(4), 16, AT_SP(8)), TP_STEP_OK);
	assert_caller(STACK + 0x110);
}
END_TEST

START_TEST(a_link_in_a_register_serves_once)
{
	start_in_assembly();
	registers[12] = CALLER;
	ck_assert_int_eq(step_by_places(LIVE, 0, IN_REG(12)), TP_STEP_OK);
	assert_caller(STACK);
	ck_assert_int_eq(step_by_places(LIVE, 0, IN_REG(12)),
			 TICKPROF_END_BAD_FRAME);
}
END_TEST

START_TEST(a_copy_may_end_with_the_registers)
{
	struct tickprof_stack_copy *copy = calloc(1, sizeof(*copy) + 8 + 64);

	ck_assert_ptr_nonnull(copy);
	*copy = (struct tickprof_stack_copy){
		.regs[SP] = STACK,
		.abi = ARM,
		.flags = TICKPROF_COPY_EXACT | TICKPROF_COPY_REGISTERS,
		.size = 8 + 64,
	};
	registers[3] = CALLER;
	memcpy(copy->bytes + 8, registers, sizeof(registers));
	tp_step_from_copy(copy, &frame, &memory);
	ck_assert_uint_eq(memory.size, 8);
	ck_assert_int_eq(step_by_places(LIVE, 8, IN_REG(3)), TP_STEP_OK);
	assert_caller(STACK + 8);

	copy->size = 8;
	tp_step_from_copy(copy, &frame, &memory);
	ck_assert_uint_eq(memory.registers_size, 0);
	free(copy);
}
END_TEST

/* Go's records, and the stack of a goroutine that has stopped. */
#define THREAD (STACK + 0x400)
#define CURRENT 100
#define SYSTEM (STACK + 0x500)
#define GOROUTINE (STACK + 0x600)
#define ITS_STACK (STACK + 0x1000)

static void enter(struct tp_step_memory *unused, tp_word address)
{
}

static void put_goroutine(tp_word at, tp_word stack_start)
{
	put_word(at, stack_start);
	put_word(at + 4, stack_start + 0x400);
	put_word(at + 24, THREAD);
	put_word(at + 28, stack_start + 0x100);
	put_word(stack_start + 0x100, CALLER);
}

static void start_on_system_stack(void)
{
	start_in_assembly();
	memory.enter = enter;
	put_goroutine(SYSTEM, STACK);
	put_goroutine(GOROUTINE, ITS_STACK);
	put_word(THREAD, SYSTEM);
	put_word(THREAD + CURRENT, GOROUTINE);
}

static int step_into_goroutine(int16_t place, int16_t current)
{
	const struct tickprof_rule rule = {
		.kind = TICKPROF_RULE_GOROUTINE,
		.cfa_offset = 4,
		.return_slot = -4,
		.fp_slot = place,
		.fp2_slot = current,
	};

	return tp_step(&frame, &rule, &memory);
}

START_TEST(a_system_stack_leads_to_its_goroutine)
{
	start_on_system_stack();
	registers[10] = GOROUTINE;
	ck_assert_int_eq(step_into_goroutine(IN_REG(10), CURRENT),
			 TICKPROF_END_BAD_FRAME);
	registers[10] = SYSTEM;
	ck_assert_int_eq(step_into_goroutine(IN_REG(10), CURRENT), TP_STEP_OK);
	assert_caller(ITS_STACK + 0x104);
}
END_TEST

START_TEST(c_leads_to_the_goroutine_that_called_it)
{
	start_on_system_stack();
	put_word(STACK + 20, SYSTEM);
	ck_assert_int_eq(step_into_goroutine(AT_SP(20), LOST),
			 TICKPROF_END_BAD_FRAME);
	put_word(STACK + 20, GOROUTINE);
	memory.enter = NULL;
	ck_assert_int_eq(step_into_goroutine(AT_SP(20), LOST),
			 TICKPROF_END_COPY_SHORT);
	memory.enter = enter;
	ck_assert_int_eq(step_into_goroutine(AT_SP(20), LOST), TP_STEP_OK);
	assert_caller(ITS_STACK + 0x104);
}
END_TEST

START_TEST(goroutines_are_found_with_no_rule)
{
	const tp_word for_signals = STACK + 0x700;
	struct tp_step_goroutines found;

	start_on_system_stack();
	put_goroutine(for_signals, STACK + 0x800);
	put_word(for_signals + 28, 0);
	put_word(THREAD + 48, for_signals);
	put_word(THREAD + 80, SYSTEM);
	registers[10] = SYSTEM;
	ck_assert(tp_step_find_goroutines(&frame, &memory, &found));
	ck_assert_uint_eq(found.running_end, STACK + 0x400);
	ck_assert_uint_eq(found.waiting, GOROUTINE);
	ck_assert_uint_eq(found.waiting_sp, ITS_STACK + 0x100);
	ck_assert_uint_eq(found.waiting_end, ITS_STACK + 0x400);

	/* Another thread's goroutine is not the one that this works for. */
	put_word(GOROUTINE + 24, THREAD + 0x80);
	ck_assert(tp_step_find_goroutines(&frame, &memory, &found));
	ck_assert_uint_eq(found.waiting, 0);

	/* As in the vDSO, where the register names a stack that is not in use. */
	put_word(GOROUTINE + 24, THREAD);
	registers[10] = GOROUTINE;
	ck_assert(!tp_step_find_goroutines(&frame, &memory, &found));
	frame.regs[SP] = ITS_STACK + 0x80;
	ck_assert(tp_step_find_goroutines(&frame, &memory, &found));
	ck_assert_uint_eq(found.running_end, ITS_STACK + 0x400);
	ck_assert_uint_eq(found.waiting, 0);
}
END_TEST

START_TEST(a_coroutine_ends_only_where_no_call_returns)
{
	struct tickprof_rule rule;

	start(ARM);
	put_code(frame.pc, "0400b0e1"); /* movs r0, r4 */
	ck_assert(tp_step_find_signal_rule(&frame, &memory, &rule));
	ck_assert_int_eq(tp_step(&frame, &rule, &memory),
			 TICKPROF_END_COMPLETE);
	put_code(frame.pc - 4, "000100eb"); /* bl */
	ck_assert(!tp_step_find_signal_rule(&frame, &memory, &rule));
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, the_cfa_may_be_in_any_register);
	tcase_add_test(tests, the_cfa_and_the_link_may_be_in_a_realigned_frame);
	tcase_add_test(tests, a_link_in_a_register_serves_once);
	tcase_add_test(tests, a_copy_may_end_with_the_registers);
	tcase_add_test(tests, a_system_stack_leads_to_its_goroutine);
	tcase_add_test(tests, c_leads_to_the_goroutine_that_called_it);
	tcase_add_test(tests, goroutines_are_found_with_no_rule);
	tcase_add_test(tests, a_coroutine_ends_only_where_no_call_returns);
}
