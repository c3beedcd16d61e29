// SPDX-License-Identifier: GPL-2.0-or-later
/* The settings, the configuration file and the control protocol. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "include/uapi/tickprof_counter.h"
#include "lib/control/events.h"
#include "lib/control/status.h"
#include "tests/unit/unit.h"

static struct tp_settings settings, copy;
static struct tp_message message;
static struct tp_error error;

static int read_text(const char *text)
{
	char *writable = strdup(text);
	int err = tp_settings_read_text(&settings, writable, "conf", &error);

	free(writable);
	return err;
}

static void set_everything(void)
{
	tp_settings_init(&settings);
	ck_assert_int_eq(
		read_text(
			"hz=250\nidle-hz=2\nevent=cycles\nevent=a:1:2\n"
			"events-dir=/x\nevents-dir=/y z\nwindow=1.5us\n"
			"depth=9\nunwind=fp\npid=77\nimage=/a,/b\nsource=perf\n"
			"buffer-size=64K\nmax-overhead=2.5%\nslice=0\nflush=2m\n"
			"session-dir=/s\nmax-size=5G\ntrigger-load=90\n"
			"trigger-time=1s\ntrigger-keep=3\nseparate=7\n"),
		0);
}

START_TEST(settings_cross_the_socket_unchanged)
{
	set_everything();
	ck_assert_uint_eq(settings.window_ns, 1500);
	ck_assert_uint_eq(settings.max_size, 5ULL << 30);
	ck_assert_uint_eq(settings.max_overhead_permille, 25);
	ck_assert_str_eq(settings.events[1], "a:1:2");
	tp_message_init(&message, "start");
	tp_message_add_settings(&message, &settings);
	ck_assert_int_eq(tp_message_check(&message), 0);
	ck_assert_int_eq(tp_message_get_settings(&message, &copy, &error), 0);
	ck_assert_mem_eq(&settings, &copy, sizeof(copy));
}
END_TEST

START_TEST(the_longest_settings_fit_a_message)
{
	char text[TP_SETTINGS_MAX_IMAGES + 1] = { 0 };
	char *end = text + TP_SETTINGS_MAX_IMAGES;

	memset(text, '/', TP_SETTINGS_MAX_IMAGES);
	tp_settings_init(&settings);
	ck_assert_int_lt(tp_settings_set(&settings, "image", text, &error), 0);
	ck_assert_int_eq(tp_settings_set(&settings, "image", text + 1, NULL),
			 0);
	while (!tp_settings_set(&settings, "events-dir",
				end - TP_SETTINGS_MAX_PATH + 1, NULL))
		continue;
	while (!tp_settings_set(&settings, "event",
				end - TP_SETTINGS_MAX_EVENT + 1, &error))
		continue;
	ck_assert_str_eq(error.text, "--event may be given at most 8 times");
	ck_assert_uint_eq(settings.nr_events_dirs, TP_SETTINGS_MAX_EVENTS_DIRS);
	tp_message_init(&message, "start");
	tp_message_add_settings(&message, &settings);
	ck_assert(!message.overflowed);
}
END_TEST

static const char *const spellings[] = {
	"max-size = 2M\n",
	"max-size=2M",
	"max-size\xc2\xa0= 2M\xc2\xa0\n",
	"\xef\xbb\xbfmax-size = 2M\r\n",
	"# note\r; note\r\rmax-size\t2M\r",
	"  MAX_SIZE = \"2M\"  # quoted\n",
	"--max-size '2048K'\n",
	"max-size: 2M # two\n",
	"max-size = 1M\nmax-size = 2M\n",
};

START_TEST(files_are_read_as_people_write_them)
{
	tp_settings_init(&settings);
	ck_assert_int_eq(read_text(spellings[_i]), 0);
	ck_assert_uint_eq(settings.max_size, 2 << 20);
}
END_TEST

static const char *const mistakes[][2] = {
	{ "\n\nhz = 1,000", "conf:3: hz cannot be '1,000'" },
	{ "hz", "conf:1: hz needs a value" },
	{ "hz =", "conf:1: hz cannot be ''" },
	{ "rate = 5", "conf:1: there is no setting 'rate'" },
	{ "session-dir = \"/a", "conf:1: the quotes" },
	{ "config = other", "conf:1: one configuration file" },
};

START_TEST(mistakes_are_named_with_their_line)
{
	tp_settings_init(&settings);
	ck_assert_int_eq(read_text(mistakes[_i][0]), -EINVAL);
	ck_assert_ptr_eq(strstr(error.text, mistakes[_i][1]), error.text);
}
END_TEST

START_TEST(options_win_over_the_file)
{
	tp_settings_init(&settings);
	tp_settings_set(&settings, "tick", NULL, NULL);
	tp_settings_set(&settings, "event", "mine", NULL);
	ck_assert_int_eq(read_text("hz=5\nevent=theirs\nsession-dir=/a#b"), 0);
	ck_assert_int_eq(tp_settings_check(&settings, NULL), 0);
	ck_assert_uint_eq(settings.nr_events, 1);
	ck_assert_str_eq(settings.session_dir, "/a#b");
}
END_TEST

START_TEST(bad_messages_are_refused)
{
	tp_message_init(&message, "stop");
	message.bytes[strlen(TP_CONTROL_VERSION) - 1] = '2';
	ck_assert_int_eq(tp_message_check(&message), -EPROTONOSUPPORT);
	tp_message_init(&message, "save");
	tp_message_add(&message, "name", "x");
	message.size--;
	ck_assert_int_eq(tp_message_check(&message), -EBADMSG);
	message.size--;
	ck_assert_int_eq(tp_message_check(&message), -EBADMSG);
	message.size = sizeof(message.bytes) + 1;
	ck_assert_int_eq(tp_message_check(&message), -EBADMSG);
}
END_TEST

/* Whatever passes the check can be walked, and stays inside the message. */
START_TEST(damaged_messages_are_safe_to_read)
{
	unsigned int nr_accepted = 0;
	struct tp_status status;
	uint64_t seed = 1;

	set_everything();
	for (int round = 0; round < 2000; round++) {
		struct tp_field field = { 0 };

		tp_message_init(&message, "start");
		tp_message_add_settings(&message, &settings);
		for (int i = 0; i < 3; i++)
			message.bytes[random_below(&seed,
						   (uint32_t)message.size)] =
				(char)(random_next(&seed) & (i ? 0xff : 0));
		if (tp_message_check(&message))
			continue;
		nr_accepted++;
		while (tp_message_next(&message, &field))
			if (field.value + strlen(field.value) >=
			    message.bytes + message.size)
				ck_abort_msg("round %d leaves the message",
					     round);
		tp_message_get_settings(&message, &copy, &error);
		tp_message_get_status(&message, &status);
	}
	ck_assert_uint_gt(nr_accepted, 100);
}
END_TEST

START_TEST(the_longest_events_fit_a_reply)
{
	char name[TICKPROF_EVENT_NAME_SIZE] = "", text[4096] = "";
	struct tp_event got, event = {
		.flags = TP_EVENT_NO_USER,
		.name = memset(name, 'n', sizeof(name) - 1),
		.description = memset(text, 't', sizeof(text) - 1),
		.cpu_type = "arm/armv7-ca9",
		.unit_mask_description = text,
		.code = UINT32_MAX,
		.unit_mask = UINT32_MAX - 1,
		.count = UINT64_MAX,
	};

	tp_message_init_reply(&message, 0, NULL);
	for (; event.index < TICKPROF_MAX_EVENTS; event.index++) {
		tp_message_add_event(&message, &event);
		tp_message_add(&message, "warning", text + sizeof(text) - 160);
	}
	ck_assert(!message.overflowed);
	ck_assert_int_eq(tp_message_read_reply(&message, NULL, NULL), 0);
	tp_message_get_event(&message, TICKPROF_MAX_EVENTS - 1, &got);
	ck_assert_str_eq(got.name, name);
	ck_assert_str_eq(got.alias, "");
	ck_assert_str_eq(got.cpu_type, event.cpu_type);
	ck_assert_uint_gt(strlen(got.description), 700);
	ck_assert_uint_eq(got.flags, event.flags);
	ck_assert_uint_eq(got.code, event.code);
	ck_assert_uint_eq(got.unit_mask, event.unit_mask);
	ck_assert_uint_eq(got.count, event.count);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, settings_cross_the_socket_unchanged);
	tcase_add_test(tests, the_longest_settings_fit_a_message);
	tcase_add_loop_test(tests, files_are_read_as_people_write_them, 0,
			    ARRAY_SIZE(spellings));
	tcase_add_loop_test(tests, mistakes_are_named_with_their_line, 0,
			    ARRAY_SIZE(mistakes));
	tcase_add_test(tests, the_longest_events_fit_a_reply);
	tcase_add_test(tests, options_win_over_the_file);
	tcase_add_test(tests, bad_messages_are_refused);
	tcase_add_test(tests, damaged_messages_are_safe_to_read);
}
