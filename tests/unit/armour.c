// SPDX-License-Identifier: GPL-2.0-or-later
/* A profile as text, through what a serial console does to text. */
#include <errno.h>
#include <string.h>

#include "lib/transfer/armour.h"
#include "tests/unit/unit.h"

enum mishap {
	NONE,
	STAMPED,
	MESSAGE_WITHIN,
	BARE_MESSAGE_WITHIN,
	WRAPPED,
	ONE_LOST_A_GROUP,
	ONE_GARBLED_A_GROUP,
	NR_REPAIRABLE,
	HALF_LOST,
	OTHER_HALF_LOST,
};

struct console {
	struct tp_buffer log;
	enum mishap mishap;
	unsigned int nr_lines;
	uint64_t seed;
};

static int transmit(void *data, const char *line)
{
	struct console *console = data;
	struct tp_buffer *log = &console->log;
	unsigned int number = console->nr_lines++;
	bool chosen = number % TP_ARMOUR_GROUP == number / TP_ARMOUR_GROUP;
	int cut = 4 + (int)random_below(&console->seed, 200);

	switch (console->mishap) {
	case STAMPED:
		tp_put_format(log,
			      "[12:00:01.5] %s\033[0m\r\r\n[ 7.1] a: b\r\n",
			      line);
		break;
	case MESSAGE_WITHIN:
		tp_put_format(log, "%.*s[ 7.1] eth0: up\r\n[12:00] %s\r\n", cut,
			      line, line + cut);
		break;
	case BARE_MESSAGE_WITHIN:
		tp_put_format(log, "%.*susb 1: reset\r\nagain\r\n%s\r\n", cut,
			      line, line + cut);
		break;
	case WRAPPED:
		tp_put_format(log, "%.80s\n%.80s\n%s\n", line, line + 80,
			      line + 160);
		break;
	case ONE_GARBLED_A_GROUP:
		tp_put_format(log, "%.*s%s\n", cut, line, line + cut + chosen);
		break;
	default:
		if (!(console->mishap == ONE_LOST_A_GROUP && chosen) &&
		    console->mishap != HALF_LOST + number % 2)
			tp_put_format(log, "%s\r\n", line);
	}
	return 0;
}

static void send_random(struct console *console, struct tp_buffer *file,
			size_t size)
{
	uint64_t seed = size;

	tp_buffer_clear(file);
	while (file->size < size)
		tp_put_u8(file, (uint8_t)random_next(&seed));
	console->nr_lines = 0;
	ck_assert(!tp_armour_write(file->data, size, transmit, console));
}

static struct tp_armour_report receive(const struct console *console,
				       const struct tp_buffer *sent)
{
	struct tp_armour_report report;
	struct tp_buffer got = { 0 };

	ck_assert(!tp_armour_read((const char *)console->log.data,
				  console->log.size, &got, &report));
	if (!report.nr_missing) {
		ck_assert_uint_eq(got.size, sent->size);
		ck_assert(!memcmp(got.data, sent->data, got.size));
	}
	tp_buffer_free(&got);
	return report;
}

START_TEST(a_file_survives)
{
	static const size_t sizes[] = { 1, 136, 137, 4336, 4337, 30000 };
	struct console console = { .mishap = (enum mishap)_i };
	struct tp_buffer file = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		tp_buffer_clear(&console.log);
		send_random(&console, &file, sizes[i]);
		ck_assert_uint_eq(receive(&console, &file).nr_missing, 0);
		if (console.mishap == NONE)
			ck_assert_uint_eq(console.log.size,
					  tp_armour_text_size(sizes[i]));
	}
	tp_buffer_free(&console.log);
	tp_buffer_free(&file);
}
END_TEST

START_TEST(two_bad_copies_make_a_good_one)
{
	struct console console = { .mishap = OTHER_HALF_LOST };
	struct tp_buffer file = { 0 };

	send_random(&console, &file, 9000);
	ck_assert_uint_gt(receive(&console, &file).nr_missing, 25);
	console.mishap = HALF_LOST;
	send_random(&console, &file, 9000);
	ck_assert_uint_eq(receive(&console, &file).nr_missing, 0);
	tp_buffer_free(&console.log);
	tp_buffer_free(&file);
}
END_TEST

START_TEST(the_last_of_two_files_is_read)
{
	struct console console = { .mishap = NONE };
	struct tp_armour_report report;
	struct tp_buffer file = { 0 };

	ck_assert_int_eq(tp_armour_read("~tp1AAAA", 8, &file, &report),
			 -ENOENT);
	send_random(&console, &file, 900);
	send_random(&console, &file, 500);
	report = receive(&console, &file);
	ck_assert(report.nr_files == 2 && !report.nr_missing);
	tp_buffer_free(&console.log);
	tp_buffer_free(&file);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, a_file_survives, NONE, NR_REPAIRABLE);
	tcase_add_test(tests, two_bad_copies_make_a_good_one);
	tcase_add_test(tests, the_last_of_two_files_is_read);
}
