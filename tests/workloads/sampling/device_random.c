// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Usage: device_random SEED CALLS
 *
 * Makes seeded random calls on /dev/tickprof, with good and bad arguments, and
 * scribbles on the rings while they fill. Several copies may run at once. It
 * prints how far it got; the kernel's log is the verdict.
 */
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "include/uapi/tickprof_counter.h"
#include "include/uapi/tickprof_rule.h"
#include "tests/workloads/sampling/burn.h"

#define COUNT(array) ((uint32_t)(sizeof(array) / sizeof((array)[0])))
#define NR_RULES 16

static uint64_t state;
static int fd = -1;
static uint32_t *ring;
static size_t ring_size;
static struct tickprof_config chosen;
static unsigned long configured, started, scribbled, taught;
static uint32_t scratch[TICKPROF_MAX_NOTE];

static uint32_t any(void)
{
	state = state * 6364136223846793005ULL + 1442695040888963407ULL;
	return (uint32_t)(state >> 32);
}

static uint32_t below(uint32_t limit)
{
	return (uint32_t)((uint64_t)any() * limit >> 32);
}

/* Mostly `good`, so that calls get past their first check. */
static uint32_t or_bad(uint32_t good)
{
	static const uint32_t edges[] = { 0, 1, 0x7fffffff, 0x80000000, ~0U };

	if (below(16))
		return good;
	return below(2) ? any() >> below(32) : edges[below(COUNT(edges))];
}

static void *or_bad_pointer(void *good)
{
	if (below(16))
		return good;
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	return (void *)(below(2) ? (uintptr_t)below(4096) : -(uintptr_t)4096);
}

static void unmap(void)
{
	if (ring)
		munmap(ring, ring_size);
	ring = NULL;
}

static void reopen(void)
{
	close(fd);
	/* Otherwise the mapping keeps the old file, and its sampler, alive. */
	if (below(8))
		unmap();
	fd = open("/dev/" TICKPROF_DEVICE_NAME, O_RDWR | O_CLOEXEC);
}

static void configure(void)
{
	struct tickprof_config config = { 0 };

	config.flags = or_bad(below(4) | below(2) * TICKPROF_CONFIG_WALL);
	config.hz = or_bad(below(20000));
	config.depth = or_bad(below(TICKPROF_MAX_DEPTH));
	config.follow_pid = or_bad(below(4) ? 0 : (uint32_t)getppid());
	config.ring_bytes = or_bad(1U << below(19));
	config.copy_bytes = or_bad(0);
	config.rule_cache_bytes = or_bad(0);
	config.max_overhead_permille = or_bad(below(200));
	config.idle_hz = or_bad(below(100));
	config.duration_ms = or_bad(below(4) ? 0 : below(20));
	if (!ioctl(fd, TICKPROF_IOC_CONFIGURE, or_bad_pointer(&config))) {
		chosen = config;
		configured++;
	}
}

static void start(void)
{
	started += !ioctl(fd, TICKPROF_IOC_START);
}

static void map(void)
{
	off_t offset = (off_t)or_bad(below(2) * chosen.ring_stride / 4096);

	unmap();
	ring_size = or_bad(chosen.ring_data_offset + chosen.ring_bytes);
	ring = mmap(NULL, ring_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd,
		    (offset & 0xffff) * 4096);
	if (ring == MAP_FAILED)
		ring = NULL;
}

static void scribble(void)
{
	struct tickprof_ring_page *page = (void *)ring;

	if (!ring || ring_size < sizeof(*page))
		return;
	for (int i = 0; i < 256; i++) {
		uint32_t word = below((uint32_t)ring_size / 4) >> below(12);

		ring[word] = any();
	}
	page->tail = or_bad(page->head - below(64));
	scribbled++;
}

static void consume(void)
{
	struct tickprof_ring_page *page = (void *)ring;
	struct pollfd waiting = { .fd = fd, .events = POLLIN };

	poll(&waiting, 1, 0);
	if (ring)
		page->tail = page->head;
	while (read(fd, or_bad_pointer(scratch), below(sizeof(scratch))) > 0)
		continue;
}

static void name(void)
{
	struct tickprof_name_query query = { 0 };

	query.image = or_bad(below(12));
	query.offset = any() >> below(32);
	ioctl(fd, TICKPROF_IOC_NAME, or_bad_pointer(&query));
}

static void teach(void)
{
	struct tickprof_rule_range ranges[NR_RULES] = { 0 };
	struct tickprof_rule_batch batch = { 0 };

	for (int i = 0; i < NR_RULES; i++) {
		struct tickprof_rule *rule = &ranges[i].rule;

		ranges[i].image = or_bad(6 + below(8));
		ranges[i].start = or_bad(below(8192));
		ranges[i].end = or_bad(ranges[i].start + 1 + below(8192));
		rule->cfa_offset = (int32_t)or_bad(8 * below(64));
		rule->return_slot = (int16_t)or_bad(0 - 8 * below(8));
		rule->fp_slot = (int16_t)or_bad(TICKPROF_SLOT_LIVE);
		rule->fp2_slot = (int16_t)or_bad(TICKPROF_SLOT_LIVE);
		rule->kind = (uint8_t)or_bad(below(6));
		rule->cfa_reg = (uint8_t)or_bad(below(2));
	}
	batch.ranges = (uintptr_t)or_bad_pointer(ranges);
	batch.nr_ranges = or_bad(1 + (below(NR_RULES) >> below(4)));
	taught += !ioctl(fd, TICKPROF_IOC_TEACH, or_bad_pointer(&batch));
}

/* Never MMIO: root may name an address that hangs the bus, and is believed. */
static void select_counters(void)
{
	struct tickprof_counter_set set = { 0 };

	set.nr_counters = or_bad(1 + below(2));
	set.period_ns = or_bad(1000000);
	set.window_ns = or_bad(below(2) ? 0 : TICKPROF_WINDOW_AUTO);
	for (int i = 0; i < TICKPROF_MAX_EVENTS; i++) {
		struct tickprof_counter *counter = &set.counters[i];

		counter->source = or_bad(below(2));
		if (counter->source == TICKPROF_COUNTER_MMIO)
			counter->source = ~0U;
		counter->flags = or_bad(TICKPROF_COUNTER_CYCLES);
		counter->code = or_bad(0x11);
		counter->allowed = or_bad(~0U);
		counter->number = or_bad(0);
	}
	ioctl(fd, TICKPROF_IOC_COUNTER_SELECT, or_bad_pointer(&set));
}

static void pace(void)
{
	struct tickprof_pace asked = { .stride = or_bad(below(4)) };

	ioctl(fd, TICKPROF_IOC_PACE, or_bad_pointer(&asked));
}

static void other_call(void)
{
	static const unsigned long plain[] = {
		TICKPROF_IOC_STOP,	    TICKPROF_IOC_SYNC,
		TICKPROF_IOC_RELEASE_FILES, TICKPROF_IOC_FORGET_FILES,
		TICKPROF_IOC_OPEN_IMAGE,    TICKPROF_IOC_INFO,
		TICKPROF_IOC_WANT_IMAGE,    TICKPROF_IOC_SETTLE,
	};
	unsigned long command = plain[below(COUNT(plain))];
	int result;

	if (!below(8)) {
		uint32_t direction = below(4);

		command = _IOC(direction, TICKPROF_IOC_TYPE, below(256), 12);
	}
	result = ioctl(fd, command, (unsigned long)below(16));
	if (command == TICKPROF_IOC_OPEN_IMAGE && result >= 0)
		close(result);
}

static void be_sampled(void)
{
	burn_until(now_ns() + below(2 * NS_PER_MS));
}

int main(int argc, char **argv)
{
	static void (*const calls[])(void) = {
		configure,  start,	map,	    scribble,	     scribble,
		consume,    name,	teach,	    other_call,	     other_call,
		be_sampled, be_sampled, be_sampled, select_counters, pace,
	};

	if (argc != 3)
		return 2;
	state = strtoull(argv[1], NULL, 10);
	for (long left = strtol(argv[2], NULL, 10); left > 0; left--) {
		if (fd < 0 || !below(64))
			reopen();
		calls[below(COUNT(calls))]();
	}
	printf("%lu configured, %lu started, %lu scribbled, %lu taught\n",
	       configured, started, scribbled, taught);
	return 0;
}
