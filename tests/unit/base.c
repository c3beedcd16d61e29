// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "lib/base/bytes.h"
#include "lib/base/crc32.h"
#include "lib/base/intern.h"
#include "lib/base/io.h"
#include "lib/base/parse.h"
#include "lib/base/text.h"
#include "tests/unit/unit.h"

START_TEST(numbers_survive_a_round_trip)
{
	struct tp_buffer buffer = { 0 };
	uint64_t seed = 1;

	for (unsigned int i = 0; i < 2000; i++) {
		uint64_t value = random_next(&seed) >> i % 64;
		int64_t negative = (int64_t)~value;
		struct tp_cursor cursor;

		tp_buffer_clear(&buffer);
		tp_put_uleb(&buffer, value);
		tp_put_sleb(&buffer, negative);
		tp_put_uint(&buffer, value, 8, i & 1);
		tp_put_uint(&buffer, value, 2, i & 1);
		cursor = tp_cursor_over(buffer.data, buffer.size, i & 1);
		ck_assert(tp_get_uleb(&cursor) == value);
		ck_assert(tp_get_sleb(&cursor) == negative);
		ck_assert(tp_get_u64(&cursor) == value);
		ck_assert(tp_get_u16(&cursor) == (uint16_t)value);
		ck_assert(!cursor.failed && !tp_cursor_left(&cursor));
	}
	tp_buffer_free(&buffer);
}
END_TEST

START_TEST(a_cursor_stays_failed)
{
	struct tp_cursor cursor = tp_cursor_over("\x12\x34\x85", 3, true);

	ck_assert_uint_eq(tp_get_u16(&cursor), 0x1234);
	ck_assert_uint_eq(tp_get_uleb(&cursor), 0);
	ck_assert(cursor.failed);
	tp_cursor_seek(&cursor, 0);
	ck_assert_uint_eq(tp_get_u8(&cursor), 0);
	ck_assert_str_eq(tp_get_string(&cursor), "");
}
END_TEST

START_TEST(the_checksum_agrees_with_zlib)
{
	uint8_t bytes[4096];
	uint64_t seed = 2;

	for (size_t i = 0; i < sizeof(bytes); i++)
		bytes[i] = (uint8_t)random_next(&seed);
	ck_assert_uint_eq(tp_crc32(tp_crc32(0, bytes, 96), bytes + 96, 4000),
			  crc32(0, bytes, sizeof(bytes)));
}
END_TEST

START_TEST(keys_are_numbered_in_order)
{
	struct tp_intern strings = { 0 };
	struct tp_keys keys = { 0 };
	char text[16];
	uint32_t id;

	for (uint32_t i = 0; i < 6000; i++) {
		uint32_t n = i % 3000;

		snprintf(text, sizeof(text), "%u", n);
		ck_assert_int_eq(tp_intern_add_string(&strings, text, &id),
				 i == n);
		ck_assert_uint_eq(id, n);
		ck_assert_str_eq(tp_intern_key(&strings, id), text);
		ck_assert_int_eq(tp_keys_add(&keys, (uint64_t)n << 40, &id),
				 i == n);
		ck_assert_uint_eq(id, n);
	}
	ck_assert_uint_eq(tp_keys_find(&keys, 1), TP_NOT_FOUND);
	ck_assert_uint_eq(tp_intern_find(&strings, "", 0), TP_NOT_FOUND);
	tp_intern_free(&strings);
	tp_keys_free(&keys);
}
END_TEST

START_TEST(quantities_are_parsed_strictly)
{
	static const char *const bad[] = {
		"", ".", "-1s", "1.2.3s", "5", "s", " 1s", "1s ", "1,5s", "0x1s"
	};
	uint64_t value;

	ck_assert(!tp_parse_time("1.5ms", 0, &value) && value == 1500000);
	ck_assert(!tp_parse_time("0", 0, &value) && value == 0);
	ck_assert(!tp_parse_time(".25", 1000, &value) && value == 250);
	ck_assert(!tp_parse_time("1h2m3.5s", 0, &value) &&
		  value == 3723500 * TP_NS_PER_MS);
	ck_assert(!tp_parse_rate("1.5kHz", &value) && value == 1500);
	ck_assert(!tp_parse_size("1.5M", &value) && value == 3 << 19);
	ck_assert(!tp_parse_u64("0x1F", 0, &value) && value == 31);
	ck_assert(!tp_parse_u64("010", 0, &value) && value == 10);
	ck_assert_int_eq(tp_parse_u64("18446744073709551616", 0, &value),
			 -ERANGE);
	ck_assert_int_eq(tp_parse_size("99999999999G", &value), -ERANGE);
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		ck_assert_msg(tp_parse_time(bad[i], 0, &value) == -EINVAL, "%s",
			      bad[i]);
}
END_TEST

START_TEST(lines_end_in_any_way)
{
	char text[] = "\xef\xbb\xbfone \r\n\n\ttwo\rthree";
	struct tp_lines lines = tp_lines_over(text);

	ck_assert_pstr_eq(tp_lines_next(&lines), "one");
	ck_assert_pstr_eq(tp_lines_next(&lines), "");
	ck_assert_pstr_eq(tp_lines_next(&lines), "\ttwo");
	ck_assert_pstr_eq(tp_lines_next(&lines), "three");
	ck_assert_ptr_null(tp_lines_next(&lines));
	ck_assert_uint_eq(lines.number, 4);
}
END_TEST

START_TEST(controls_and_bad_utf8_are_replaced)
{
	char text[] =
		"\x1b[m\n\xc3\xa9\xc2\x9b\xff\xc0\x80\xed\xa0\x80\xe2\x82";

	ck_assert_str_eq(tp_make_printable(text), "_[m_\xc3\xa9__________");
}
END_TEST

START_TEST(a_search_finds_each_boundary)
{
	TP_VEC(size_t) evens = { 0 };

	for (size_t count = 0; count < 20; count++) {
		for (size_t key = 0; key <= 2 * count; key++)
			ck_assert_uint_eq(
				tp_vec_bisect(even, &evens, *even < key),
				(key + 1) / 2);
		ck_assert(tp_vec_push(&evens, 2 * count));
	}
	tp_vec_free(&evens);
}
END_TEST

START_TEST(a_tree_is_removed_without_following_links)
{
	char top[] = "/tmp/tickprof-base-XXXXXX";

	ck_assert_ptr_nonnull(mkdtemp(top));
	ck_assert_int_eq(chdir(top), 0);
	ck_assert_int_eq(tp_make_dirs("kept/inner", 0700), 0);
	ck_assert_int_eq(tp_make_dirs("gone/a/.b", 0700), 0);
	ck_assert_int_eq(symlink("../../kept", "gone/a/link"), 0);
	ck_assert_int_eq(symlink("kept", "link"), 0);
	ck_assert_int_eq(tp_remove_tree("gone"), 0);
	ck_assert_int_eq(tp_remove_tree("link"), 0);
	ck_assert_int_eq(tp_remove_tree("gone"), -ENOENT);
	ck_assert_int_eq(access("kept/inner", F_OK), 0);
	ck_assert_int_eq(chdir("/"), 0);
	ck_assert_int_eq(tp_remove_tree(top), 0);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, numbers_survive_a_round_trip);
	tcase_add_test(tests, a_cursor_stays_failed);
	tcase_add_test(tests, the_checksum_agrees_with_zlib);
	tcase_add_test(tests, keys_are_numbered_in_order);
	tcase_add_test(tests, a_search_finds_each_boundary);
	tcase_add_test(tests, quantities_are_parsed_strictly);
	tcase_add_test(tests, a_tree_is_removed_without_following_links);
	tcase_add_test(tests, lines_end_in_any_way);
	tcase_add_test(tests, controls_and_bad_utf8_are_replaced);
}
