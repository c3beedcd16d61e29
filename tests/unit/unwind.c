// SPDX-License-Identifier: GPL-2.0-or-later
/* Rules for small pieces of code whose frames are known. */
#include <stdio.h>
#include <unistd.h>

#include "lib/base/io.h"
#include "lib/unwind/function.h"
#include "lib/unwind/prepared.h"
#include "tests/unit/elf_image.h"
#include "tests/unit/unit.h"

#define LIVE TICKPROF_SLOT_LIVE
#define END_OF_CODE 0xffffffffU

enum {
	RETURN_ADDRESS,
	PC
};

static struct elf_image image;
static struct tp_elf *elf;
static struct tp_rule_set set;
static bool thumb;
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
	struct tp_rule_query query = {
		.offset = IMAGE_BODY + at,
		.exact = exact,
		.thumb = thumb,
		.prepared_fd = prepared_fd,
	};

	if (!flow)
		flow = tp_flow_new();
	if (!elf)
		elf = image_open(&image);
	query.elf = elf;
	return tp_rules_find(flow, &query, &set);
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
	tcase_add_test(tests, exidx_answers_where_code_cannot);
	tcase_add_test(tests, damage_to_prepared_rules_never_changes_one);
}
