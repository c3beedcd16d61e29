// SPDX-License-Identifier: GPL-2.0-or-later
/* Which of a JIT's names a sample gets, when the daemon comes to it late. */
#include "daemon/images/generated.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "lib/base/io.h"
#include "tests/unit/unit.h"

#define LONG_AGO_NS 1

static struct images *images;
static struct generated generated;
static char path[32];
static int list;

static uint64_t now_ns(void)
{
	return tp_clock_ns(CLOCK_MONOTONIC);
}

static void open_list(void)
{
	images = images_new();
	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	unlink(path);
	list = open(path, O_WRONLY | O_CREAT | O_EXCL | O_APPEND, 0600);
	ck_assert_int_ge(list, 0);
}

static void close_list(void)
{
	generated_uninit(&generated);
	images_free(images);
	close(list);
	unlink(path);
}

/* Empty if the sample gets none. */
static const char *name_at(uint64_t address, uint64_t time_ns)
{
	uint64_t frame =
		images_anon_frame(images, address, TICKPROF_FRAME_EXACT);
	const struct tp_sample sample = {
		.time_ns = time_ns,
		.pid = (uint32_t)getpid(),
		.nr_frames = 1,
		.frames = &frame,
	};
	uint64_t named =
		generated_resolve(&generated, images, &sample, 0)->frames[0];

	tp_vec_for_each(hit, &generated.hits)
		if (named != frame &&
		    tp_frame_offset(named) - hit->offset < hit->size)
			return (const char *)generated.names.data + hit->name;
	return "";
}

/* A name that replaces another may count only from the look that finds it. */
static void look(void)
{
	name_at(0, now_ns());
}

/* The first new function takes only a part of the old one's place. */
START_TEST(smaller_functions_do_not_name_the_samples_of_a_large_one)
{
	dprintf(list, "1000 300 old\n");
	/* The daemon reads the old name apart from the new ones, or with them. */
	if (_i)
		ck_assert_str_eq(name_at(0x1000, now_ns()), "old");
	dprintf(list, "1100 100 middle\n1000 100 below\n1200 80 above\n");
	dprintf(list, "2000 100 apart\n");
	look();
	ck_assert_str_eq(name_at(0x1000, now_ns()), "below");
	ck_assert_str_eq(name_at(0x1100, now_ns()), "middle");
	ck_assert_str_eq(name_at(0x1200, now_ns()), "above");
	ck_assert_str_eq(name_at(0x1280, now_ns()), "");
	for (uint64_t address = 0x1000; address < 0x1300; address += 0x80)
		ck_assert_str_eq(name_at(address, LONG_AGO_NS), "");
	ck_assert_str_eq(name_at(0x2000, LONG_AGO_NS), "apart");
}
END_TEST

START_TEST(many_replacements_keep_the_functions_apart)
{
	for (unsigned int i = 1; i <= 1000; i++)
		dprintf(list, "%x 30 old\n%x 10 new\n", i * 0x30,
			i * 0x30 + 0x10);
	look();
	for (unsigned int i = 3; i < 3003; i++)
		ck_assert_str_eq(name_at(i * 0x10ULL, now_ns()),
				 i % 3 == 1 ? "new" : "");
}
END_TEST

START_TEST(no_name_is_read_from_a_list_that_was_written_anew)
{
	dprintf(list, "1000 100 first\n2000 100 second\n");
	ck_assert_str_eq(name_at(0x1000, LONG_AGO_NS), "first");
	ck_assert_int_eq(ftruncate(list, 0), 0);
	dprintf(list, "1000 100 first\n3000 100 another\n");
	ck_assert_str_eq(name_at(0x2000, LONG_AGO_NS), "");
	look();
	ck_assert_str_eq(name_at(0x3000, now_ns()), "another");
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_checked_fixture(tests, open_list, close_list);
	tcase_add_loop_test(
		tests, smaller_functions_do_not_name_the_samples_of_a_large_one,
		0, 2);
	tcase_add_test(tests, many_replacements_keep_the_functions_apart);
	tcase_add_test(tests,
		       no_name_is_read_from_a_list_that_was_written_anew);
}
