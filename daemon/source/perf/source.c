// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "daemon/images/images.h"
#include "daemon/source/perf/perf.h"
#include "lib/base/io.h"

/* Longer segments repeat fewer stacks, for about the memory of one ring. */
#define LARGE_MAX_NODES 190000U
#define DEFAULT_DEPTH 256
#define NO_RECORD UINT64_MAX
/* A sample starts with its header, ip and ids; other records end in a time. */
#define SAMPLE_TIME_OFFSET 24
#define SAMPLE_PERIOD_OFFSET 32
/*
 * cpu-clock cannot jitter. A period that is a little too long drifts through
 * work that repeats at a round rate, rather than keep step with it.
 */
#define DRIFT_PERMILLE 7

static struct perf_source *perf_of(struct source *source)
{
	return container_of(source, struct perf_source, source);
}

static int perf_start(struct source *source, struct tp_error *error)
{
	struct perf_source *perf = perf_of(source);

	tp_vec_for_each(fd, &perf->fds)
		if (!perf->attr.enable_on_exec &&
		    ioctl(*fd, PERF_EVENT_IOC_ENABLE, 0))
			return tp_fail_errno(
				error, -errno,
				"cannot start perf_event's cpu-clock");
	perf_waits_run(perf, true);
	return 0;
}

static void perf_stop(struct source *source)
{
	struct perf_source *perf = perf_of(source);

	tp_vec_for_each(fd, &perf->fds)
		ioctl(*fd, PERF_EVENT_IOC_DISABLE, 0);
	perf_waits_run(perf, false);
	perf->stopped = true;
}

static void perf_settle(struct source *source)
{
	perf_of(source)->waits.repeat_ns = 0;
}

/*
 * Good until the next call. Even one word may wrap: the kernel ends a stack copy
 * at the top of user space, so a record's size need not be a multiple of 8.
 */
static struct tp_cursor read_ring(struct perf_source *perf,
				  const struct perf_ring *ring, size_t offset,
				  size_t size)
{
	size_t start = ((size_t)ring->tail + offset) & (perf->ring_bytes - 1);
	size_t before_wrap = perf->ring_bytes - start;

	if (size <= before_wrap)
		return tp_cursor_over(ring->data + start, size,
				      TP_HOST_BIG_ENDIAN);
	memcpy(perf->record, ring->data + start, before_wrap);
	memcpy(perf->record + before_wrap, ring->data, size - before_wrap);
	return tp_cursor_over(perf->record, size, TP_HOST_BIG_ENDIAN);
}

static void peek(struct perf_source *perf, struct perf_ring *ring)
{
	struct perf_event_header *header = &ring->next;
	struct tp_cursor field;

	ring->next_ns = NO_RECORD;
	if (ring->tail == ring->head)
		return;
	field = read_ring(perf, ring, 0, sizeof(*header));
	header->type = tp_get_u32(&field);
	header->misc = tp_get_u16(&field);
	header->size = tp_get_u16(&field);
	if (header->size < 2 * sizeof(uint64_t) ||
	    header->size > ring->head - ring->tail) {
		ring->tail = ring->head;
		return;
	}
	field = read_ring(perf, ring,
			  header->type == PERF_RECORD_SAMPLE ?
				  SAMPLE_TIME_OFFSET :
				  header->size - sizeof(uint64_t),
			  sizeof(uint64_t));
	ring->next_ns = tp_get_u64(&field);
}

static void take_mapping(struct perf_source *perf, struct tp_cursor *record,
			 uint64_t time_ns)
{
	struct perf_mapping mapping = { .time_ns = time_ns };
	uint32_t tid;

	mapping.pid = tp_get_u32(record);
	tid = tp_get_u32(record);
	mapping.start = tp_get_u64(record);
	mapping.end = mapping.start + tp_get_u64(record);
	mapping.offset = tp_get_u64(record);
	mapping.major = tp_get_u32(record);
	mapping.minor = tp_get_u32(record);
	mapping.inode = tp_get_u64(record);
	mapping.generation = tp_get_u64(record);
	mapping.is_written = tp_get_u32(record) & PROT_WRITE;
	mapping.is_written &= !!(tp_get_u32(record) & MAP_SHARED);
	mapping.name = tp_get_string(record);
	if (!record->failed)
		perf_tasks_map(&perf->tasks, tid, &mapping);
}

static void take_task_change(struct perf_source *perf, uint32_t type,
			     struct tp_cursor *record)
{
	uint32_t pid = tp_get_u32(record);
	uint32_t parent_pid = tp_get_u32(record);
	uint32_t tid = tp_get_u32(record);
	uint32_t parent_tid = tp_get_u32(record);

	if (type == PERF_RECORD_FORK)
		perf_tasks_fork(&perf->tasks, pid, tid, parent_pid, parent_tid);
	else
		perf_tasks_exit(&perf->tasks, tid);
}

static void take_name(struct perf_source *perf, struct tp_cursor *record,
		      bool exec)
{
	uint32_t pid = tp_get_u32(record);
	uint32_t tid = tp_get_u32(record);

	perf_tasks_rename(&perf->tasks, pid, tid, tp_get_string(record), exec);
}

static void take_sample(struct perf_source *perf, struct perf_ring *ring,
			struct tp_cursor *record,
			const struct source_sink *sink)
{
	struct tp_cursor ahead = *record;
	uint32_t periods;

	ring->nr_samples++;
	tp_get_bytes(&ahead, SAMPLE_PERIOD_OFFSET - sizeof(ring->next));
	if (tp_get_u64(&ahead) == PERF_SWITCH_PERIOD) {
		perf_waits_take_stack(perf, record, sink);
		return;
	}
	periods = perf_pace_weigh(perf, ring);
	if (!periods || ring->next_ns >= perf->source.end_ns ||
	    !perf_take_sample(perf, record, ring->cpu, periods, sink))
		return;
	perf->nr_read++;
	perf->periods_counted += periods;
}

static void take_record(struct perf_source *perf, struct perf_ring *ring,
			const struct source_sink *sink)
{
	const struct perf_event_header *header = &ring->next;
	struct tp_cursor record = read_ring(perf, ring, 0, header->size);

	tp_get_bytes(&record, sizeof(*header));
	ring->nr_records++;
	switch (header->type) {
	case PERF_RECORD_SAMPLE:
		take_sample(perf, ring, &record, sink);
		break;
	case PERF_RECORD_MMAP2:
		take_mapping(perf, &record, ring->next_ns);
		break;
	case PERF_RECORD_COMM:
		take_name(perf, &record,
			  header->misc & PERF_RECORD_MISC_COMM_EXEC);
		break;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		take_task_change(perf, header->type, &record);
		break;
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		ring->nr_switches++;
		perf_waits_take_switch(perf, ring, header->misc, &record, sink);
		break;
	case PERF_RECORD_LOST:
		if (ring->is_for_stacks)
			break;
		perf_waits_forget(perf, ring->last_ns, sink);
		tp_get_u64(&record);
		perf->nr_dropped += tp_get_u64(&record);
		/* The lost records may have described mappings. */
		perf_tasks_doubt(&perf->tasks);
		break;
	default:
		break;
	}
	ring->last_ns = ring->next_ns;
	ring->tail += header->size;
	/* Our reads are done before the kernel may write there again. */
	__atomic_thread_fence(__ATOMIC_RELEASE);
	*(volatile __u64 *)&ring->page->data_tail = ring->tail;
}

static struct perf_ring *oldest_ring(const struct perf_source *perf,
				     uint64_t before_ns)
{
	struct perf_ring *oldest = NULL;

	tp_vec_for_each(ring, &perf->rings)
		if (ring->next_ns < (oldest ? oldest->next_ns : before_ns))
			oldest = ring;
	return oldest;
}

/*
 * The kernel counts every record that it drops, also news of mappings and other
 * tasks' samples. No more of them were our samples than were due.
 */
static void count_samples(struct perf_source *perf, uint64_t dropped_before)
{
	struct source_counts *counts = &perf->source.counts;
	/* A ring tells of its losses only with its next record. */
	uint64_t untold = perf->stopped ? perf_events_dropped(perf) : 0;
	uint64_t missing, due;

	perf->nr_dropped = TP_MAX(perf->nr_dropped, untold);
	counts->taken = perf->nr_read + counts->lost[TP_LOSS_RING_FULL] +
			counts->lost[TP_LOSS_OTHER];
	if (perf->nr_dropped == dropped_before)
		return;
	due = perf_events_due(perf);
	due -= TP_MIN(due, perf->periods_counted);
	missing = TP_MIN(perf->nr_dropped - dropped_before,
			 due / perf->pace.stride);
	perf->periods_counted += missing * perf->pace.stride;
	counts->lost[TP_LOSS_RING_FULL] += missing;
	counts->taken += missing;
}

/*
 * A task maps a file on one CPU and runs it on another, so the rings are merged
 * by time. Records newer than the round wait, as older ones may yet arrive.
 */
static void perf_drain(struct source *source, const struct source_sink *sink)
{
	struct perf_source *perf = perf_of(source);
	uint64_t dropped_before = perf->nr_dropped;
	struct epoll_event edges[16];
	struct perf_ring *next;
	uint64_t before_ns;

	while (epoll_wait(source->poll_fd, edges, ARRAY_SIZE(edges), 0) ==
	       ARRAY_SIZE(edges))
		continue;
	before_ns = perf->stopped ? NO_RECORD : tp_clock_ns(CLOCK_MONOTONIC);
	tp_vec_for_each(ring, &perf->rings) {
		uint64_t head = *(volatile __u64 *)&ring->page->data_head;

		/* A 32-bit kernel's head wraps; no ring is as long as that. */
		ring->head = ring->tail + (uint32_t)(head - ring->tail);
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
		peek(perf, ring);
	}
	while ((next = oldest_ring(perf, before_ns))) {
		take_record(perf, next, sink);
		peek(perf, next);
	}
	if (source->segment_flags & TP_SEGMENT_WALL)
		perf_waits_end_round(perf, before_ns, sink);
	count_samples(perf, dropped_before);
	unwinder_end_round(source->unwinder);
	perf_tasks_end_round(&perf->tasks);
	kallsyms_end_round(&perf->kallsyms);
}

static int perf_name_frame(struct source *source, uint64_t frame,
			   struct tp_writer *writer)
{
	struct tp_symbol symbol;

	if (!kallsyms_name(&perf_of(source)->kallsyms, frame, &symbol))
		return 0;
	return tp_writer_symbol(writer, &symbol);
}

static void perf_close(struct source *source)
{
	struct perf_source *perf = perf_of(source);

	perf_events_close(perf);
	unwinder_free(source->unwinder);
	perf_tasks_free(&perf->tasks);
	kallsyms_free(&perf->kallsyms);
	images_free(source->images);
	if (source->poll_fd >= 0)
		close(source->poll_fd);
	if (perf->waits.timer_fd >= 0)
		close(perf->waits.timer_fd);
	free(perf->copy);
	free(perf);
}

static const struct source_ops perf_ops = {
	.start = perf_start,
	.stop = perf_stop,
	.settle = perf_settle,
	.drain = perf_drain,
	.pace = perf_pace,
	.name_frame = perf_name_frame,
	.close = perf_close,
};

static int refuse_driver_settings(const struct tp_settings *settings,
				  struct tp_error *error)
{
	const char *option = settings->nr_events ? "--event" :
			     settings->tick	 ? "--tick" :
						   NULL;

	if (!option)
		return 0;
	return tp_fail(
		error, -EINVAL,
		"%s needs the driver; leave it out, or use --source driver",
		option);
}

static void choose_period(struct source *source, uint32_t hz)
{
	struct timespec resolution = { 0 };
	uint32_t tick_ns;

	source->period_ns =
		(uint32_t)(TP_NS_PER_S / 1000 * (1000 + DRIFT_PERMILLE) / hz);
	clock_getres(CLOCK_MONOTONIC, &resolution);
	if (resolution.tv_nsec <= 1)
		return;
	/* Without high-resolution timers, cpu-clock fires only on the tick. */
	tick_ns = (uint32_t)resolution.tv_nsec;
	source->period_ns = TP_MAX(source->period_ns, tick_ns);
	source->segment_flags |= TP_SEGMENT_TICK | TP_SEGMENT_LOW_RES;
}

static int prepare(struct perf_source *perf, const struct tp_settings *settings,
		   struct tp_error *error)
{
	struct source *source = &perf->source;

	perf->waits.timer_fd = -1;
	source->ops = &perf_ops;
	source->name = "perf";
	source->may_miss_tasks = true;
	source->has_local_pids = true;
	choose_period(source, settings->hz);
	source->depth = settings->depth ? settings->depth : DEFAULT_DEPTH;
	source->word_size = kernel_word_size();
	source->max_nodes =
		source->word_size == 8 ? LARGE_MAX_NODES : TP_DEFAULT_MAX_NODES;
	source->poll_fd = epoll_create1(EPOLL_CLOEXEC);
	if (source->poll_fd < 0)
		return tp_fail_errno(error, -errno, "cannot start sampling");
	source->images = images_new();
	perf->copy = malloc(sizeof(*perf->copy) + PERF_MAX_RECORD);
	if (!source->images || !perf->copy)
		return tp_fail_errno(error, -ENOMEM, "cannot start sampling");
	perf_tasks_init(&perf->tasks, source->images);
	perf->tasks.tells_arguments = settings->arguments;
	if (settings->unwind == TP_UNWIND_AUTO && perf_register_mask())
		source->unwinder = unwinder_new(source->images, -1);
	return 0;
}

int perf_source_open(struct source **source, const struct tp_settings *settings,
		     const struct source_target *target,
		     const struct tp_log *log, struct tp_error *error)
{
	int err = refuse_driver_settings(settings, error);
	struct perf_source *perf;

	if (err)
		return err;
	perf = calloc(1, sizeof(*perf));
	if (!perf)
		return tp_fail_errno(error, -ENOMEM, "cannot start sampling");
	err = prepare(perf, settings, error);
	if (!err)
		err = perf_events_plan(perf, settings, log, error);
	if (!err)
		err = perf_events_open(perf, settings, target, error);
	if (err) {
		perf_close(&perf->source);
		return err;
	}
	perf_pace_init(perf, settings->max_overhead_permille);
	perf->kallsyms.images = perf->source.images;
	/* Read the symbols before sampling starts, or the rings would overflow. */
	if (perf->attr.exclude_kernel)
		tp_warn(log,
			"sampling user code only; for the kernel too, run as root or set kernel.perf_event_paranoid to 1");
	else if (kallsyms_load(&perf->kallsyms))
		perf->source.segment_flags |= TP_SEGMENT_NO_KALLSYMS;
	*source = &perf->source;
	return 0;
}
