// SPDX-License-Identifier: GPL-2.0-or-later
/* The driver's rings. This is the daemon's work for each sample. */
#include <errno.h>
#include <string.h>
#include <sys/mman.h>

#include "daemon/driver.h"

#define MAX_SNAPSHOT_TRIES 100000
#define UNRESOLVED (TICKPROF_FRAME_RAW | TICKPROF_FRAME_ANON)
#define STORED_FLAGS (TICKPROF_SAMPLE_LATE | TICKPROF_SAMPLE_THROTTLED)

static size_t mapping_size(const struct driver_source *driver)
{
	return (size_t)driver->config.ring_data_offset +
	       driver->config.ring_bytes;
}

int driver_rings_map(struct driver_source *driver, struct tp_error *error)
{
	if (!tp_vec_reserve(&driver->rings, driver->info.nr_cpus))
		return tp_fail_errno(error, -ENOMEM, "cannot map the rings");
	for (uint32_t cpu = 0; cpu < driver->info.nr_cpus; cpu++) {
		void *start =
			mmap(NULL, mapping_size(driver), PROT_READ | PROT_WRITE,
			     MAP_SHARED, driver->fd,
			     (off_t)cpu * driver->config.ring_stride);

		if (start == MAP_FAILED && errno == ENXIO)
			continue;
		if (start == MAP_FAILED)
			return tp_fail_errno(error, -errno,
					     "cannot map CPU %u's ring", cpu);
		driver->rings.items[driver->rings.count++] =
			(struct driver_ring){
				.page = start,
				.data = (uint8_t *)start +
					driver->config.ring_data_offset,
				.cpu = cpu,
			};
	}
	return 0;
}

void driver_rings_unmap(struct driver_source *driver)
{
	tp_vec_for_each(ring, &driver->rings)
		munmap(ring->page, mapping_size(driver));
	tp_vec_free(&driver->rings);
}

/* If the page never settles, the last snapshot stands for another round. */
static void take_snapshot(struct driver_ring *ring)
{
	struct tickprof_ring_page copy;

	for (int tries = 0; tries < MAX_SNAPSHOT_TRIES; tries++) {
		/* Pairs with the driver's release of the even sequence. */
		uint32_t sequence = __atomic_load_n(&ring->page->sequence,
						    __ATOMIC_ACQUIRE);

		memcpy(&copy, ring->page, sizeof(copy));
		/* The copy is read before the sequence is read again. */
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
		if (sequence % 2 == 0 &&
		    sequence == __atomic_load_n(&ring->page->sequence,
						__ATOMIC_RELAXED)) {
			ring->snapshot = copy;
			return;
		}
	}
}

void driver_rings_snapshot(struct driver_source *driver)
{
	tp_vec_for_each(ring, &driver->rings)
		take_snapshot(ring);
}

static const struct tickprof_stack_copy *
copy_in(const struct tickprof_sample *record, const uint64_t *after_frames)
{
	const struct tickprof_stack_copy *copy = (const void *)after_frames;
	size_t room = (size_t)((const char *)record + record->header.size -
			       (const char *)copy);

	if (!(record->header.flags & TICKPROF_SAMPLE_COPY) ||
	    !record->nr_frames || room < sizeof(*copy) ||
	    copy->size > room - sizeof(*copy))
		return NULL;
	return copy;
}

/* The rare path: the walk is unfinished, or has addresses for frames. */
static void finish_stack(struct driver_source *driver,
			 const struct tickprof_sample *record,
			 struct tp_sample *sample)
{
	const struct mappings *maps = driver_notes_maps(driver, record->maps);
	const struct tickprof_stack_copy *copy =
		copy_in(record, sample->frames + sample->nr_frames);

	memcpy(driver->frames, sample->frames,
	       sample->nr_frames * sizeof(*sample->frames));
	sample->frames = driver->frames;
	if (copy && !maps)
		sample->stack_end = TICKPROF_END_NO_MAPPINGS;
	/* Unwinding our own stacks would only make more of them to unwind. */
	else if (copy && driver->unwinder && sample->pid != driver->own_pid)
		sample->nr_frames = unwinder_finish(
			driver->unwinder, copy, maps, driver->frames,
			sample->nr_frames, driver->source.depth,
			&sample->stack_end);
	sample->nr_frames =
		mappings_resolve(maps, driver->source.images, driver->frames,
				 sample->nr_frames, &sample->stack_end);
}

static bool has_addresses(const uint64_t *frames, uint32_t nr_frames)
{
	uint32_t high_bits = 0;

	for (; nr_frames >= 4; nr_frames -= 4, frames += 4)
		high_bits |= (uint32_t)((frames[0] | frames[1] | frames[2] |
					 frames[3]) >>
					32);
	while (nr_frames--)
		high_bits |= (uint32_t)(*frames++ >> 32);
	return high_bits & (uint32_t)(UNRESOLVED >> 32);
}

static bool unpack(struct driver_source *driver,
		   const struct tickprof_sample *record,
		   struct tp_sample *sample)
{
	uint32_t nr_weights = driver->config.nr_weights;

	if (record->header.size < sizeof(*record) ||
	    record->nr_frames > TICKPROF_MAX_DEPTH ||
	    record->header.size - sizeof(*record) <
		    (nr_weights + record->nr_frames) * sizeof(uint64_t))
		return false;
	sample->time_ns = record->time_ns;
	sample->pid = record->pid;
	sample->tid = record->tid;
	sample->comm = record->comm;
	sample->context = record->context;
	sample->stack_end = record->stack_end;
	sample->flags = record->header.flags & STORED_FLAGS;
	sample->nr_frames = record->nr_frames;
	sample->weights = (const void *)record->data;
	sample->frames = sample->weights + nr_weights;
	if (record->header.flags & TICKPROF_SAMPLE_COPY ||
	    has_addresses(sample->frames, sample->nr_frames))
		finish_stack(driver, record, sample);
	return true;
}

static void consume(struct driver_source *driver, struct driver_ring *ring,
		    const struct source_sink *sink)
{
	uint32_t ring_bytes = driver->config.ring_bytes;
	uint32_t left = ring->snapshot.head - ring->tail;
	uint32_t offset = ring->tail & (ring_bytes - 1);
	struct tp_sample sample = { .cpu = ring->cpu };
	uint32_t nr_read = 0;

	/* What makes no sense is passed over, and shows up as lost. */
	while (left && left <= ring_bytes) {
		const void *at = ring->data + offset;
		const struct tickprof_record *header = at;
		uint32_t size = header->size;

		if (!size || size % 8 || size > left ||
		    size > ring_bytes - offset)
			break;
		if (header->type == TICKPROF_RECORD_SAMPLE &&
		    unpack(driver, at, &sample)) {
			sink->sample(sink->data, &sample);
			nr_read++;
		}
		left -= size;
		offset = (offset + size) & (ring_bytes - 1);
	}
	ring->nr_read += nr_read;
	ring->tail = ring->snapshot.head;
	/* Our reads are done before the driver may write there again. */
	__atomic_store_n(&ring->page->tail, ring->tail, __ATOMIC_RELEASE);
}

static void add_counts(struct source_counts *counts,
		       const struct driver_ring *ring)
{
	const struct tickprof_ring_page *page = &ring->snapshot;

	counts->taken += page->taken;
	counts->lost[TP_LOSS_RING_FULL] += page->lost[TICKPROF_LOSS_RING_FULL];
	counts->lost[TP_LOSS_NO_REGS] += page->lost[TICKPROF_LOSS_NO_REGS];
	for (int cause = TICKPROF_LOSS_BAD_TAIL; cause < TICKPROF_NR_LOSSES;
	     cause++)
		counts->lost[TP_LOSS_OTHER] += page->lost[cause];
	if (page->delivered > ring->nr_read)
		counts->lost[TP_LOSS_BAD_RECORD] +=
			page->delivered - ring->nr_read;
}

void driver_rings_consume(struct driver_source *driver,
			  const struct source_sink *sink)
{
	struct source_counts counts = { 0 };

	tp_vec_for_each(ring, &driver->rings) {
		consume(driver, ring, sink);
		add_counts(&counts, ring);
	}
	driver->source.counts = counts;
}
