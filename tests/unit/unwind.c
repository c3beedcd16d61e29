// SPDX-License-Identifier: GPL-2.0-or-later
/* Rules for small pieces of code whose frames are known. */
#include <stdio.h>
#include <unistd.h>

#include "lib/base/io.h"
#include "lib/unwind/analysis/function.h"
#include "lib/unwind/prepared.h"
#include "tests/unit/elf_image.h"
#include "tests/unit/unit.h"

#define LIVE TICKPROF_SLOT_LIVE
#define STACK_START 0x8000U
#define END_OF_CODE 0xffffffffU

enum {
	RETURN_ADDRESS,
	PC
};

static struct elf_image image;
static struct tp_elf *elf;
static struct tp_rule_set set;
static bool thumb, whole_function;
static uint32_t file_id;
static const uint32_t *stack; /* of four words, or NULL */
static int prepared_fd = -1;

static void put_code(uint16_t machine, size_t unit, const uint32_t *code)
{
	image.machine = machine;
	image.is_64 = machine == EM_RISCV || machine == EM_AARCH64 ||
		      machine == EM_X86_64;
	image.big_endian = machine == EM_MIPS;
	thumb = machine == EM_ARM && unit == 2;
	image_begin(&image);
	for (; *code != END_OF_CODE; code++)
		image_put(&image, *code, unit);
}

#define CODE(machine, unit, ...) \
	put_code(machine, unit, (const uint32_t[]){ __VA_ARGS__, END_OF_CODE })

static const struct tickprof_rule_range *find(uint32_t at, bool exact)
{
	static struct tp_flow *flow;
	struct tp_step_memory memory = {
		.bytes = (const uint8_t *)stack,
		.start = STACK_START,
		.size = 4 * sizeof(*stack),
	};
	const struct tp_step_frame frame = {
		.pc = IMAGE_BASE + IMAGE_BODY + at,
		.regs[TICKPROF_REG_SP] = STACK_START,
		.abi = TICKPROF_ABI_ARM,
		.flags = TP_STEP_THUMB,
	};
	struct tp_rule_query query = {
		.frame = stack ? &frame : NULL,
		.memory = &memory,
		.offset = IMAGE_BODY + at,
		.exact = exact,
		.thumb = thumb,
		.file_id = file_id,
		.whole_function = whole_function,
		.prepared_fd = prepared_fd,
	};

	if (!flow)
		flow = tp_flow_new();
	if (!elf)
		elf = image_open(&image);
	query.elf = elf;
	return tp_rule_set_find(flow, &query, &set);
}

static void expect(uint32_t at, bool exact, int reg, int offset, int slot)
{
	const struct tickprof_rule_range *range = find(at, exact);

	ck_assert_msg(range, "no rule at %u", at);
	ck_assert_msg(range->rule.kind == TICKPROF_RULE_CFA &&
			      range->rule.cfa_reg == reg &&
			      range->rule.cfa_offset == offset &&
			      range->rule.return_slot == slot,
		      "at %u: kind %d, register %d%+d, slot %d", at,
		      range->rule.kind, range->rule.cfa_reg,
		      range->rule.cfa_offset, range->rule.return_slot);
}

static void expect_places(uint32_t at, bool exact, int base, int addend,
			  int link)
{
	const struct tickprof_rule_range *range = find(at, exact);

	ck_assert_msg(range, "no rule at %u", at);
	ck_assert_int_eq(range->rule.kind, TICKPROF_RULE_PLACES);
	ck_assert_int_eq(range->rule.cfa_offset,
			 TICKPROF_PLACE_PLUS(base, addend));
	ck_assert_int_eq(range->rule.return_slot, link);
}

START_TEST(thumb_function_and_what_follows_a_call_that_never_returns)
{
	struct tp_function_index *index;
	uint64_t start;

	CODE(EM_ARM, 2, 0xb510, /* 0: push {r4, lr} */
	     0xb082, /* 2: sub sp, #8 */
	     0xb108, /* 4: cbz r0, 10 */
	     0xb002, /* 6: add sp, #8 */
	     0xbd10, /* 8: pop {r4, pc} */
	     0x4801, /* 10: ldr r0, 16 */
	     0xf001, 0xf800, /* 12: bl */
	     0xb5b8, 0x0006, /* 16: data that reads as a push */
	     0x2001, /* 20: movs r0, #1 */
	     0x4770); /* 22: bx lr */
	expect(0, PC, TICKPROF_REG_SP, 0, LIVE);
	expect(2, PC, TICKPROF_REG_SP, 8, -4);
	expect(8, PC, TICKPROF_REG_SP, 8, -4);
	expect(16, RETURN_ADDRESS, TICKPROF_REG_SP, 16, -4);
	ck_assert_uint_le(set.ranges[set.count - 1].end, IMAGE_BODY + 20);
	expect(22, PC, TICKPROF_REG_SP, 0, LIVE);
	ck_assert_uint_ge(set.ranges[0].start, IMAGE_BODY + 16);

	ck_assert_int_eq(tp_function_index_new(elf, &index), 0);
	ck_assert_int_eq(tp_function_start(index, IMAGE_BODY + 22, &start), 0);
	ck_assert_uint_eq(start, IMAGE_BODY + 20);
	tp_function_index_free(index);
}
END_TEST

START_TEST(data_before_a_function_that_never_returns_is_no_prologue)
{
	CODE(EM_ARM, 2, 0xb0d2, 0x000c, /* 0: reads as sub sp, #328 */
	     0xb5b8, 0x000c, /* 4: reads as a push */
	     0xb510, /* 8: push {r4, lr} */
	     0xf001, 0xf800, /* 10: bl */
	     0xdeff); /* 14: udf */
	expect(14, RETURN_ADDRESS, TICKPROF_REG_SP, 8, -4);
}
END_TEST

START_TEST(arm_apcs_frame_and_plt_stub)
{
	CODE(EM_ARM, 4, 0xe1a0c00d, /* 0: mov ip, sp */
	     0xe92dd800, /* 4: push {fp, ip, lr, pc} */
	     0xe24cb004, /* 8: sub fp, ip, #4 */
	     0xe04dd000, /* 12: sub sp, sp, r0 */
	     0xeb000100, /* 16: bl */
	     0xe24bd00c, /* 20: sub sp, fp, #12 */
	     0xe89da800, /* 24: ldm sp, {fp, sp, pc} */
	     0xe28fc600, /* 28: add ip, pc, #0 */
	     0xe5bcf100); /* 32: ldr pc, [ip, #256]! */
	expect(8, PC, TICKPROF_REG_SP, 16, -8);
	expect(20, RETURN_ADDRESS, TICKPROF_REG_FP, 4, -8);
	expect(28, PC, TICKPROF_REG_SP, 0, LIVE);
}
END_TEST

START_TEST(mips_delay_slots_and_a_case_of_a_switch)
{
	CODE(EM_MIPS, 4, 0x27bdffe0, /* 0: addiu sp, sp, -32 */
	     0x00400008, /* 4: jr v0 */
	     0xafbf001c, /* 8: sw ra, 28(sp) */
	     0x0320f809, 0, /* 12: jalr t9 */
	     0x8fbf001c, /* 20: lw ra, 28(sp) */
	     0x03e00008, /* 24: jr ra */
	     0x27bd0020); /* 28: addiu sp, sp, 32 */
	whole_function = true;
	expect(4, PC, TICKPROF_REG_SP, 32, LIVE);
	expect(20, RETURN_ADDRESS, TICKPROF_REG_SP, 32, -4);
	ck_assert_uint_eq(find(24, PC)->start, IMAGE_BODY + 12);
}
END_TEST

START_TEST(riscv_entry_point_and_thread_start)
{
	image.entry = IMAGE_BODY;
	CODE(EM_RISCV, 4, 0x100000ef, /* 0: jal */
	     0x00100073, /* 4: ebreak */
	     0x0dc00893, /* 8: li a7, 220 */
	     0x00000073, /* 12: ecall */
	     0x000580e7, /* 16: jalr a1 */
	     0x05d00893, /* 20: li a7, 93 */
	     0x00000073); /* 24: ecall */
	ck_assert_int_eq(find(4, RETURN_ADDRESS)->rule.kind,
			 TICKPROF_RULE_OUTERMOST);
	ck_assert_int_eq(find(20, RETURN_ADDRESS)->rule.kind,
			 TICKPROF_RULE_OUTERMOST);
}
END_TEST

START_TEST(a_caller_that_lost_its_return_address_has_no_rule)
{
	CODE(EM_AARCH64, 4, 0xd10043ff, /* 0: sub sp, sp, #16 */
	     0x94000100, /* 4: bl */
	     0xd4200000); /* 8: brk */
	ck_assert_ptr_null(find(8, RETURN_ADDRESS));
}
END_TEST

START_TEST(a_short_path_proves_a_frame_and_a_hot_function_is_learnt_whole)
{
	int tries = 1;

	CODE(EM_ARM, 2, 0xb510, /* 0: push {r4, lr} */
	     0xb082, /* 2: sub sp, #8 */
	     0xf001, 0xf800, /* 4: bl */
	     0xf001, 0xf800, /* 8: bl */
	     0xb002, /* 12: add sp, #8 */
	     0xbd10); /* 14: pop {r4, pc} */
	file_id = 1;
	expect(12, RETURN_ADDRESS, TICKPROF_REG_SP, 16, -4);
	ck_assert_int_eq(set.source, TP_RULES_QUICK);
	ck_assert_uint_eq(set.ranges->start, IMAGE_BODY + 8);
	ck_assert_uint_eq(set.ranges[set.count - 1].end, IMAGE_BODY + 14);
	for (; set.source == TP_RULES_QUICK && tries < 100; tries++)
		expect(8, RETURN_ADDRESS, TICKPROF_REG_SP, 16, -4);
	ck_assert_int_lt(tries, 20);
	ck_assert_uint_le(set.ranges->start, IMAGE_BODY);
}
END_TEST

START_TEST(cold_code_does_not_take_the_frame_of_the_function_before_it)
{
	CODE(EM_ARM, 2, 0xb510, /* 0: push {r4, lr} */
	     0xf001, 0xf800, /* 2: bl */
	     0xbd10, /* 6: pop {r4, pc} */
	     0xf001, 0xf800, /* 8: bl, in a cold part of the next function */
	     0xe002, /* 12: b 20 */
	     0xb570, /* 14: push {r4, r5, r6, lr} */
	     0x2800, /* 16: cmp r0, #0 */
	     0xd0f9, /* 18: beq 8 */
	     0xbd70); /* 20: pop {r4, r5, r6, pc} */
	file_id = 1;
	expect(6, RETURN_ADDRESS, TICKPROF_REG_SP, 8, -4);
	expect(12, RETURN_ADDRESS, TICKPROF_REG_SP, 16, -4);
}
END_TEST

START_TEST(only_a_call_to_this_very_function_spares_the_proof)
{
	const uint32_t thumb_body = IMAGE_BASE + IMAGE_BODY + 1;

	CODE(EM_ARM, 2, 0xf000, 0xf802, /* 0: bl 8 */
	     0xf001, 0xf800, /* 4: bl elsewhere */
	     0xb510, /* 8: push {r4, lr} */
	     0xf001, 0xf800, /* 10: bl */
	     0xdeff); /* 14: udf, so that no path proves anything */
	stack = (const uint32_t[4]){ 0, thumb_body + 8 };
	expect(14, RETURN_ADDRESS, TICKPROF_REG_SP, 8, -4);
	ck_assert_int_ne(set.source, TP_RULES_QUICK);
	stack = (const uint32_t[4]){ 0, thumb_body + 4 };
	expect(14, RETURN_ADDRESS, TICKPROF_REG_SP, 8, -4);
	ck_assert_int_eq(set.source, TP_RULES_QUICK);
}
END_TEST

START_TEST(the_stack_cannot_vouch_for_a_prologue_that_starts_too_late)
{
	CODE(EM_ARM, 2, 0xf000, 0xf801, /* 0: bl 6 */
	     0xdeff, /* 4: udf */
	     0xb500, /* 6: push {lr} */
	     0xb510, /* 8: push {r4, lr} */
	     0xf001, 0xf800, /* 10: bl */
	     0xf8dd, 0xe004, /* 14: ldr lr, [sp, #4] */
	     0xb003, /* 18: add sp, #12 */
	     0x4770); /* 20: bx lr */
	stack = (const uint32_t[4]){ 0, IMAGE_BASE + IMAGE_BODY + 5 };
	expect(14, RETURN_ADDRESS, TICKPROF_REG_SP, 12, -8);
}
END_TEST

START_TEST(a_function_that_keeps_its_link_in_ip_is_not_its_own_caller)
{
	CODE(EM_ARM, 4, 0xe1a0c00e, /* 0: mov ip, lr */
	     0xeb000100, /* 4: bl */
	     0xe2800001, /* 8: add r0, r0, #1 */
	     0xe12fff1c); /* 12: bx ip */
	expect_places(8, PC, LIVE, 0, TICKPROF_PLACE_IN_REG(12));
}
END_TEST

START_TEST(a_register_serves_a_caller_only_if_the_callee_spares_it)
{
	CODE(EM_ARM, 4, 0xe92d4010, /* 0: push {r4, lr} */
	     0xe1a0400d, /* 4: mov r4, sp */
	     0xe3cdd00f, /* 8: bic sp, sp, #15 */
	     0xeb000002, /* 12: bl 28 */
	     0xeb000003, /* 16: bl 36 */
	     0xe1a0d004, /* 20: mov sp, r4 */
	     0xe8bd8010, /* 24: pop {r4, pc} */
	     0xe3a00001, /* 28: mov r0, #1 */
	     0xe12fff1e, /* 32: bx lr */
	     0xe92d4010, /* 36: push {r4, lr} */
	     0xe3a04001, /* 40: mov r4, #1 */
	     0xe1a00004, /* 44: mov r0, r4 */
	     0xe8bd8010); /* 48: pop {r4, pc} */
	expect_places(16, RETURN_ADDRESS, TICKPROF_PLACE_IN_REG(4), 8, -4);
	ck_assert_ptr_null(find(20, RETURN_ADDRESS));
	expect_places(16, PC, TICKPROF_PLACE_IN_REG(4), 8, -4);
}
END_TEST

START_TEST(a_jump_through_a_computed_link_is_no_return)
{
	CODE(EM_ARM, 2, 0xb510, /* 0: push {r4, lr} */
	     0x4486, /* 2: add lr, r0 */
	     0x4770, /* 4: bx lr */
	     0xbd10); /* 6: pop {r4, pc} */
	find(4, PC);
	ck_assert_int_ne(set.source, TP_RULES_QUICK);
}
END_TEST

START_TEST(a_frame_that_is_left_through_a_copy_of_its_pointer)
{
	CODE(EM_ARM, 2, 0xb5d0, /* 0: push {r4, r6, r7, lr} */
	     0xaf02, /* 2: add r7, sp, #8 */
	     0xf001, 0xf800, /* 4: bl */
	     0x4685, /* 8: mov sp, r0 */
	     0xf001, 0xf800, /* 10: bl */
	     0xf1a7, 0x0408, /* 14: sub r4, r7, #8 */
	     0x46a5, /* 18: mov sp, r4 */
	     0xbdd0); /* 20: pop {r4, r6, r7, pc} */
	expect(14, RETURN_ADDRESS, TICKPROF_REG_FP2, 8, -4);
}
END_TEST

START_TEST(go_saves_the_return_address_lowest)
{
	CODE(EM_ARM, 4, 0xe52de040, /* 0: str lr, [sp, #-64]! */
	     0xe3a0b001, /* 4: mov fp, #1 */
	     0xeb000100, /* 8: bl */
	     0xe49df040); /* 12: ldr pc, [sp], #64 */
	whole_function = _i;
	expect(12, RETURN_ADDRESS, TICKPROF_REG_SP, 64, -64);
	ck_assert_int_eq(set.source, _i ? TP_RULES_PROLOGUE : TP_RULES_QUICK);
}
END_TEST

START_TEST(a_failure_names_the_code_that_would_fail_too)
{
	CODE(EM_ARM, 4, 0xe92d4010, /* 0: push {r4, lr} */
	     0xe08d4000, /* 4: add r4, sp, r0 */
	     0xe3cdd00f, /* 8: bic sp, sp, #15 */
	     0xe2444001, /* 12: sub r4, r4, #1 */
	     0xe2500001, /* 16: subs r0, r0, #1 */
	     0x1afffffc, /* 20: bne 12 */
	     0xe1a0d004, /* 24: mov sp, r4 */
	     0xe8bd8010); /* 28: pop {r4, pc} */
	ck_assert_ptr_null(find(16, PC));
	ck_assert_uint_eq(set.count, 1);
	ck_assert_int_eq(set.ranges->rule.kind, TICKPROF_RULE_NONE);
	ck_assert_uint_eq(set.ranges->start, IMAGE_BODY + 12);
	ck_assert_uint_eq(set.ranges->end, IMAGE_BODY + 24);
	expect(28, PC, TICKPROF_REG_SP, 8, -4);
}
END_TEST

START_TEST(exidx_answers_where_code_cannot)
{
	CODE(EM_ARM, 4, 0xeb000100, /* 0: bl */
	     0xe7f000f0, /* 4: udf */
	     0x7ffffff8, /* 8: the entry for 0 */
	     0x8002abb0); /* vsp += 12; pop {r4-r7, lr} */
	image.extra_type = PT_ARM_EXIDX;
	image.extra_offset = IMAGE_BODY + 8;
	image.extra_size = 8;
	expect(4, RETURN_ADDRESS, TICKPROF_REG_SP, 32, -4);
	ck_assert_int_eq(set.source, TP_RULES_EXIDX);
	ck_assert_int_eq(set.ranges->rule.fp2_slot, -8);
}
END_TEST

START_TEST(damage_to_prepared_rules_never_changes_one)
{
	struct tickprof_rule_range range = { .rule = tp_rule_frameless };
	struct tp_buffer bytes = { 0 };
	FILE *file = tmpfile();

	CODE(EM_X86_64, 1, 0x90, 0x90, 0x90, 0x90);
	tp_prepared_put_header(&bytes);
	for (uint32_t i = 0; i < 100; i++) {
		range.start = IMAGE_BASE + IMAGE_BODY + i - 70;
		range.end = range.start + 1;
		range.rule.cfa_offset = (int32_t)(8 * i);
		tp_prepared_put_range(&bytes, &range);
	}
	prepared_fd = fileno(file);
	ck_assert_int_eq(tp_write_all(prepared_fd, bytes.data, bytes.size), 0);
	expect(2, PC, TICKPROF_REG_SP, 8 * 72, LIVE);
	for (size_t at = 0; at < bytes.size; at++) {
		uint8_t wrong = bytes.data[at] ^ 0x10;

		ck_assert_int_eq(pwrite(prepared_fd, &wrong, 1, (off_t)at), 1);
		if (find(2, PC))
			expect(2, PC, TICKPROF_REG_SP, 8 * 72, LIVE);
		ck_assert_int_eq(
			pwrite(prepared_fd, bytes.data + at, 1, (off_t)at), 1);
	}
	fclose(file);
	tp_buffer_free(&bytes);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(
		tests,
		thumb_function_and_what_follows_a_call_that_never_returns);
	tcase_add_test(
		tests,
		data_before_a_function_that_never_returns_is_no_prologue);
	tcase_add_test(tests, arm_apcs_frame_and_plt_stub);
	tcase_add_test(tests, mips_delay_slots_and_a_case_of_a_switch);
	tcase_add_test(tests, riscv_entry_point_and_thread_start);
	tcase_add_test(tests,
		       a_caller_that_lost_its_return_address_has_no_rule);
	tcase_add_test(
		tests,
		a_short_path_proves_a_frame_and_a_hot_function_is_learnt_whole);
	tcase_add_test(
		tests,
		cold_code_does_not_take_the_frame_of_the_function_before_it);
	tcase_add_test(tests, a_jump_through_a_computed_link_is_no_return);
	tcase_add_test(tests,
		       a_frame_that_is_left_through_a_copy_of_its_pointer);
	tcase_add_loop_test(tests, go_saves_the_return_address_lowest, 0, 2);
	tcase_add_test(tests, a_failure_names_the_code_that_would_fail_too);
	tcase_add_test(tests,
		       only_a_call_to_this_very_function_spares_the_proof);
	tcase_add_test(
		tests,
		the_stack_cannot_vouch_for_a_prologue_that_starts_too_late);
	tcase_add_test(
		tests,
		a_function_that_keeps_its_link_in_ip_is_not_its_own_caller);
	tcase_add_test(tests,
		       a_register_serves_a_caller_only_if_the_callee_spares_it);
	tcase_add_test(tests, exidx_answers_where_code_cannot);
	tcase_add_test(tests, damage_to_prepared_rules_never_changes_one);
}
