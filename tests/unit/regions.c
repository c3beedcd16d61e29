// SPDX-License-Identifier: GPL-2.0-or-later
/* What the daemon keeps of programs' regions, when it cannot keep all. */
#include "daemon/regions/regions.h"

#include <stdio.h>
#include <sys/mman.h>

#include "lib/base/io.h"
#include "tests/unit/unit.h"

#define CREDIT 100
#define MAX_CALLERS 128
#define NO_SUCH_PID INT32_MAX
#define US 1000ULL

static struct tp_settings settings;
static struct regions regions;
static uint32_t nr_kept, nr_wanted;

static bool count_item(void *data, enum tp_record_type type, const void *item)
{
	nr_kept++;
	nr_wanted += !strcmp(((const struct tp_region *)item)->name, "wanted");
	return true;
}

/* However long the test takes, the credit is CREDIT. */
static void collect(void)
{
	regions.credit = CREDIT;
	regions_collect(&regions, &(struct regions_sink){ count_item, NULL });
}

static void set_up(void)
{
	settings = (struct tp_settings){ 0 };
	regions = (struct regions){ .callers.listener = -1,
				    .settings = &settings,
				    .per_second = CREDIT / 4 };
	nr_kept = nr_wanted = 0;
}

static void tear_down(void)
{
	callers_close(&regions.callers);
}

static struct tp_region_ring *add_caller(pid_t pid)
{
	const struct caller new = {
		.pid = (uint32_t)pid,
		.connection = -1,
		.ring = mmap(NULL, sizeof(*new.ring), PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
	};

	ck_assert(new.ring != MAP_FAILED);
	ck_assert(tp_vec_push(&regions.callers.list, new));
	return new.ring;
}

static void end_regions(struct tp_region_ring *ring, int count,
			const char *name, uint64_t ns)
{
	while (count--) {
		struct tp_ring_region *region =
			&ring->regions[ring->head++ % TP_RING_REGIONS];

		*region = (struct tp_ring_region){ .number = ring->head,
						   .end_ns = ns };
		snprintf(region->name, sizeof(region->name), "%s", name);
	}
}

START_TEST(the_longest_are_kept_at_any_scale)
{
	static const uint64_t usual_ns[] = { 2 * US, 100 * US, 16000 * US };
	struct tp_region_ring *ring = add_caller(getpid());

	for (int i = 0; i < 20; i++) {
		end_regions(ring, 99, "usual", usual_ns[_i]);
		end_regions(ring, 1, "wanted", usual_ns[_i] * 5 / 4);
	}
	collect();
	ck_assert_uint_eq(nr_wanted, 20);
	ck_assert_uint_eq(nr_kept, CREDIT / 2);
	ck_assert_uint_eq(nr_kept + regions.nr_missed, 2000);
}
END_TEST

START_TEST(too_many_long_ones_still_get_their_half)
{
	struct tp_region_ring *ring = add_caller(getpid());

	end_regions(ring, 500, "usual", US);
	end_regions(ring, CREDIT, "wanted", 100 * US);
	collect();
	ck_assert_uint_eq(nr_wanted, CREDIT / 4);
}
END_TEST

START_TEST(the_region_that_triggers_is_kept_among_longer_ones)
{
	struct tp_region_ring *ring = add_caller(getpid());

	strcpy(settings.trigger_region, "wanted");
	settings.longer_than_ns = 1000 * US;
	end_regions(ring, 500, "usual", 50000 * US);
	end_regions(ring, 1, "wanted", 2000 * US);
	collect();
	ck_assert(regions.has_overrun);
	ck_assert_uint_eq(nr_wanted, 1);
}
END_TEST

START_TEST(idle_processes_take_no_share)
{
	end_regions(add_caller(getpid()), 40, "wanted", US);
	for (int i = 0; i < 30; i++)
		add_caller(getpid());
	collect();
	ck_assert_uint_eq(nr_wanted, 40);
}
END_TEST

START_TEST(a_half_written_region_is_awaited_only_from_the_living)
{
	struct tp_region_ring *living = add_caller(getpid());
	struct tp_region_ring *dead = add_caller(NO_SUCH_PID);

	end_regions(living, 3, "usual", US);
	end_regions(dead, 3, "wanted", US);
	living->regions[0].number = dead->regions[0].number = 0;
	collect();
	ck_assert_uint_eq(nr_kept, 2);
	ck_assert_uint_eq(nr_wanted, 2);
	living->regions[0].number = 1;
	collect();
	ck_assert_uint_eq(nr_kept, 5);
	ck_assert_uint_eq(regions.nr_missed, 1);
}
END_TEST

/* Returns the connection. The kernel names the listener, so no program finds it. */
static int call(void)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int listener = socket(AF_UNIX, TP_RECORDER_SOCKET, 0);
	int fd = socket(AF_UNIX, TP_RECORDER_SOCKET, 0);
	socklen_t length = sizeof(address);

	ck_assert(!bind(listener, (struct sockaddr *)&address,
			sizeof(address.sun_family)));
	ck_assert(!listen(listener, 1));
	ck_assert(!getsockname(listener, (struct sockaddr *)&address, &length));
	ck_assert(!connect(fd, (struct sockaddr *)&address, length));
	regions.callers.listener = listener;
	return fd;
}

START_TEST(a_newcomer_replaces_the_dead_or_is_counted)
{
	bool has_died = _i;
	int fd;

	for (int i = 0; i < MAX_CALLERS; i++)
		add_caller(has_died ? NO_SUCH_PID : getppid());
	collect();
	fd = call();
	collect();
	ck_assert_int_eq(regions_may_cover(&regions, (uint32_t)getpid()),
			 has_died);
	ck_assert_uint_eq(regions.nr_missed, !has_died);
	close(fd);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_checked_fixture(tests, set_up, tear_down);
	tcase_add_loop_test(tests, the_longest_are_kept_at_any_scale, 0, 3);
	tcase_add_test(tests,
		       the_region_that_triggers_is_kept_among_longer_ones);
	tcase_add_test(tests, too_many_long_ones_still_get_their_half);
	tcase_add_test(tests, idle_processes_take_no_share);
	tcase_add_test(tests,
		       a_half_written_region_is_awaited_only_from_the_living);
	tcase_add_loop_test(tests, a_newcomer_replaces_the_dead_or_is_counted,
			    0, 2);
}
