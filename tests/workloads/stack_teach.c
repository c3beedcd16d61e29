// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Plays the daemon's part against the driver's rule cache, and prints what came
 * of each experiment. The board must have one CPU.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "include/uapi/tickprof_rule.h"
#include "tests/workloads/stack_common.h"

#define FLOOD_BATCHES 25

static int device;
static struct tickprof_config config = { .flags = TICKPROF_CONFIG_RULES };
static volatile struct tickprof_ring_page *page;
static struct tickprof_rule_range ranges[TICKPROF_MAX_RULE_BATCH];

/* The newest sample taken in user code, and its first frame. */
static struct tickprof_sample last;
static uint64_t last_frame;

static const char *teach(unsigned int nr_ranges, const void *from)
{
	struct tickprof_rule_batch batch = { .ranges = (uintptr_t)from,
					     .nr_ranges = nr_ranges };

	return ioctl(device, TICKPROF_IOC_TEACH, &batch) ? strerror(errno) :
							   "accepted";
}

static void read_ring(void)
{
	const char *data = (const char *)page + config.ring_data_offset;

	while (page->tail != page->head) {
		const struct tickprof_sample *sample =
			(const void *)(data +
				       (page->tail & (config.ring_bytes - 1)));

		if (sample->header.type == TICKPROF_RECORD_SAMPLE &&
		    sample->context == TICKPROF_CONTEXT_USER) {
			last = *sample;
			last_frame = sample->data[config.nr_weights];
		}
		page->tail += sample->header.size;
	}
}

/* Each has its own pcs, of which the driver knows nothing at first. */
#define WAITER(name)                             \
	static FRAME void name(void)             \
	{                                        \
		while (page->head == page->tail) \
			continue;                \
	}

WAITER(wait_one)
WAITER(wait_two)
WAITER(wait_three)

static void sample_in(void (*wait)(void))
{
	last.nr_frames = 0;
	while (!last.nr_frames || !(last_frame & TICKPROF_FRAME_EXACT)) {
		if (ioctl(device, TICKPROF_IOC_START))
			die("start");
		wait();
		ioctl(device, TICKPROF_IOC_STOP);
		read_ring();
	}
}

static void report(const char *experiment, void (*wait)(void))
{
	const char *outcome = "cut";

	sample_in(wait);
	if (last.header.flags & TICKPROF_SAMPLE_COPY)
		outcome = "copied";
	else if (last.stack_end == TICKPROF_END_COMPLETE)
		outcome = "complete";
	printf("%s: %s\n", experiment, outcome);
}

static struct tickprof_rule_range around_last(uint32_t reach, uint8_t kind)
{
	uint32_t offset = (uint32_t)last_frame;

	return (struct tickprof_rule_range){
		.image = (last_frame >> TICKPROF_FRAME_IMAGE_SHIFT) &
			 TICKPROF_FRAME_IMAGE_MASK,
		.start = offset > reach ? offset - reach : 0,
		.end = offset + reach,
		.rule = { .kind = kind, .cfa_reg = TICKPROF_REG_FP },
	};
}

static void teach_around_last(uint32_t reach, uint8_t kind)
{
	ranges[0] = around_last(reach, kind);
	teach(1, ranges);
}

static void try_bad_rules(void)
{
	for (unsigned int i = 0; i < 5; i++)
		ranges[i] = around_last(16, TICKPROF_RULE_CFA);
	ranges[0].end = ranges[0].start;
	ranges[1].image = TICKPROF_IMAGE_UNKNOWN;
	ranges[2].rule.kind = TICKPROF_NR_RULE_KINDS;
	ranges[3].rule.cfa_reg = 200;
	ranges[4].rule.return_slot = -3;
	for (unsigned int i = 0; i < 5; i++)
		printf("bad rule: %s\n", teach(1, &ranges[i]));
	printf("too many: %s\n", teach(TICKPROF_MAX_RULE_BATCH + 1, ranges));
	printf("bad pointer: %s\n", teach(1, NULL));
}

static long slab_kilobytes(void)
{
	FILE *file = fopen("/proc/meminfo", "re");
	char line[128];

	while (file && fgets(line, sizeof(line), file)) {
		if (!strncmp(line, "SUnreclaim:", 11)) {
			fclose(file);
			return strtol(line + 11, NULL, 10);
		}
	}
	die("/proc/meminfo");
}

/* Ranges of all sizes in another image, many times more than can be held. */
static void flood(void)
{
	long before = slab_kilobytes();
	uint32_t random = 1;

	for (unsigned int batch = 0; batch < FLOOD_BATCHES; batch++) {
		for (unsigned int i = 0; i < TICKPROF_MAX_RULE_BATCH; i++) {
			random = random * 1664525 + 1013904223;
			ranges[i] = around_last(1, TICKPROF_RULE_NONE);
			ranges[i].image += 1000;
			ranges[i].start = random >> 8;
			ranges[i].end = ranges[i].start + (1U << (i % 24));
		}
		if (*teach(TICKPROF_MAX_RULE_BATCH, ranges) != 'a')
			die("flood");
	}
	printf("flood took KB: %ld\n", slab_kilobytes() - before);
}

int main(void)
{
	device = open("/dev/" TICKPROF_DEVICE_NAME, O_RDWR);
	config.follow_pid = (uint32_t)getpid();
	if (ioctl(device, TICKPROF_IOC_CONFIGURE, &config))
		die("configure");
	page = mmap(NULL, config.ring_data_offset + config.ring_bytes,
		    PROT_READ | PROT_WRITE, MAP_SHARED, device, 0);
	if (page == MAP_FAILED)
		die("mmap");

	report("untaught", wait_one);
	try_bad_rules();
	teach_around_last(1 << 20, TICKPROF_RULE_FRAME_POINTER);
	report("frame pointers do not cover a pc", wait_one);
	teach_around_last(16, TICKPROF_RULE_OUTERMOST);
	teach_around_last(1 << 16, TICKPROF_RULE_NONE);
	report("the narrower range", wait_one);
	report("the wider range", wait_two);
	flood();
	report("after the flood", wait_three);
	teach_around_last(16, TICKPROF_RULE_OUTERMOST);
	report("taught again", wait_three);
	return 0;
}
