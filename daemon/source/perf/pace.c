// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Holds perf_event to the budget. The kernel does not say what a sample costs,
 * so we time a few of our own before sampling starts.
 *
 * An event on a CPU takes a new period at any time. One that follows a task does
 * not pass a new period on to the children that it has. So it keeps a period
 * that leaves half of the budget to the daemon, which skips samples to save the
 * cost of unwinding them.
 */
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "daemon/source/perf/perf.h"
#include "lib/base/io.h"

#define TRIALS 4
#define TRIAL_PERIOD_NS 400000
#define TRIAL_TIMEOUT_NS (50 * TP_NS_PER_MS)
/* The kernel copies only as much as a stack holds, which is seldom more. */
#define TRIAL_COPY_BYTES 8192
#define TRIAL_RING_PAGES 4
/* If no trial can be made. */
#define GUESSED_SAMPLE_NS 10000

/* Spins, and returns the least time that a sample took away from us. */
static uint64_t time_samples(volatile struct perf_event_mmap_page *page)
{
	uint64_t last_ns = tp_clock_ns(CLOCK_MONOTONIC);
	uint64_t end_ns = last_ns + TRIAL_TIMEOUT_NS, least_ns = UINT64_MAX;

	page->data_tail = page->data_head;
	for (int trials = 0; trials < TRIALS && last_ns < end_ns;) {
		uint64_t now_ns = tp_clock_ns(CLOCK_MONOTONIC);

		if (page->data_head != page->data_tail) {
			now_ns = tp_clock_ns(CLOCK_MONOTONIC);
			least_ns = TP_MIN(least_ns, now_ns - last_ns);
			page->data_tail = page->data_head;
			trials++;
		}
		last_ns = now_ns;
	}
	return least_ns;
}

static uint64_t measure_sample(struct perf_event_attr attr)
{
	size_t size = (size_t)sysconf(_SC_PAGESIZE) * (1 + TRIAL_RING_PAGES);
	uint64_t cost_ns = UINT64_MAX;
	void *ring;
	int fd;

	attr.disabled = attr.inherit = attr.enable_on_exec = 0;
	attr.sample_period = TRIAL_PERIOD_NS;
	attr.sample_stack_user =
		TP_MIN(attr.sample_stack_user, TRIAL_COPY_BYTES);
	attr.wakeup_watermark = (uint32_t)size;
	fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1,
			  PERF_FLAG_FD_CLOEXEC);
	if (fd < 0)
		return GUESSED_SAMPLE_NS;
	ring = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (ring != MAP_FAILED) {
		cost_ns = time_samples(ring);
		munmap(ring, size);
	}
	close(fd);
	return cost_ns == UINT64_MAX ? GUESSED_SAMPLE_NS : cost_ns;
}

static void set_stride(struct perf_source *perf, uint32_t stride)
{
	struct perf_pace *pace = &perf->pace;
	uint64_t period_ns = (uint64_t)perf->source.period_ns * stride;

	if (stride == pace->stride)
		return;
	pace->earlier_stride = pace->stride;
	pace->stride = stride;
	pace->changed_ns = tp_clock_ns(CLOCK_MONOTONIC);
	/* The kernel starts the period afresh, and drops the part that has passed. */
	tp_vec_for_each(ring, &perf->rings) {
		uint64_t passed = (pace->changed_ns - ring->sampled_ns) /
				  perf->source.period_ns;

		if (!ring->sampled_ns)
			continue;
		ring->skipped_periods +=
			(uint32_t)(passed % pace->earlier_stride);
		ring->sampled_ns = pace->changed_ns;
	}
	tp_vec_for_each(fd, &perf->fds)
		ioctl(*fd, PERF_EVENT_IOC_PERIOD, &period_ns);
}

void perf_pace_init(struct perf_source *perf, uint32_t limit_permille)
{
	struct perf_pace *pace = &perf->pace;
	uint64_t allowed_ns =
		(uint64_t)perf->source.period_ns * limit_permille / 1000;

	if (perf->attr.inherit)
		allowed_ns /= 2;
	*pace = (struct perf_pace){ .stride = 1, .keep_one_in = 1 };
	pace->sample_ns = measure_sample(perf->attr);
	/* This much holds even if the daemon cannot run. */
	pace->least_stride = (uint32_t)(pace->sample_ns / (allowed_ns + 1) + 1);
	set_stride(perf, pace->least_stride);
}

uint32_t perf_pace_weigh(struct perf_source *perf, struct perf_ring *ring)
{
	struct perf_pace *pace = &perf->pace;
	uint32_t weight;

	ring->sampled_ns = TP_MAX(ring->sampled_ns, ring->next_ns);
	ring->skipped_periods += ring->next_ns < pace->changed_ns ?
					 pace->earlier_stride :
					 pace->stride;
	if (ring->skipped_periods < pace->stride * (pace->keep_one_in - 1) + 1)
		return 0;
	weight = ring->skipped_periods;
	ring->skipped_periods = 0;
	return weight;
}

void perf_pace(struct source *source, uint32_t stride, struct source_cost *cost)
{
	struct perf_source *perf =
		container_of(source, struct perf_source, source);
	struct perf_pace *pace = &perf->pace;
	uint32_t most = 0;

	/*
	 * News of a task or a mapping costs about half as much as a sample, and
	 * that of a switch a thirty-second.
	 */
	tp_vec_for_each(ring, &perf->rings) {
		most = TP_MAX(most, ring->nr_records + ring->nr_samples -
					    ring->nr_switches +
					    ring->nr_switches / 16);
		ring->nr_records = ring->nr_samples = ring->nr_switches = 0;
	}
	cost->interrupt_ns += most * pace->sample_ns / 2;
	cost->stride = pace->stride * pace->keep_one_in;
	stride = TP_MAX(stride, pace->least_stride);
	/* Each change puts the next sample off, so small ones are not made. */
	if (perf->attr.inherit)
		pace->keep_one_in = (stride - 1) / pace->stride + 1;
	else if (stride > pace->stride + pace->stride / 8 ||
		 stride < pace->stride - pace->stride / 4)
		set_stride(perf, stride);
}
