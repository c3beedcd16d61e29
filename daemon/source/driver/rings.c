// SPDX-License-Identifier: GPL-2.0-or-later
/* The driver's rings. */
#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "daemon/source/driver/driver.h"

#define MAX_SNAPSHOT_TRIES 100000

/* Only a build for ARMv5 or older can meet such a cache. */
#if defined(__arm__) && __ARM_ARCH < 6
#define CACHE_MAY_BE_VIRTUALLY_TAGGED true
#else
#define CACHE_MAY_BE_VIRTUALLY_TAGGED false
#endif

static size_t mapping_size(const struct driver_source *driver)
{
	return (size_t)driver->config.ring_data_offset +
	       driver->config.ring_bytes;
}

int driver_rings_map(struct driver_source *driver, struct tp_error *error)
{
	size_t depth = driver->config.depth;

	driver->stacks = calloc(driver->info.nr_cpus * depth, sizeof(uint64_t));
	if (!driver->stacks ||
	    !tp_vec_reserve(&driver->rings, driver->info.nr_cpus))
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
				.stack_end = driver->stacks + (cpu + 1) * depth,
			};
	}
	return 0;
}

void driver_rings_unmap(struct driver_source *driver)
{
	tp_vec_for_each(ring, &driver->rings)
		munmap(ring->page, mapping_size(driver));
	tp_vec_free(&driver->rings);
	free(driver->stacks);
}

/* If the driver keeps changing the page, the last copy serves for this round. */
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

bool driver_rings_withhold(const struct driver_source *driver)
{
	tp_vec_for_each(ring, &driver->rings)
		if (__atomic_load_n(&ring->page->withholding, __ATOMIC_RELAXED))
			return true;
	return false;
}

void driver_rings_snapshot(struct driver_source *driver)
{
	/* Until the driver flushes, or releases samples, we would read a stale head. */
	if (CACHE_MAY_BE_VIRTUALLY_TAGGED || driver_rings_withhold(driver))
		ioctl(driver->fd, TICKPROF_IOC_SYNC, 0UL);
	tp_vec_for_each(ring, &driver->rings)
		take_snapshot(ring);
}

static void consume(struct driver_source *driver, struct driver_ring *ring,
		    const struct source_sink *sink)
{
	uint32_t ring_bytes = driver->config.ring_bytes;
	uint32_t left = TP_MIN(ring->snapshot.head - ring->tail, ring_bytes);
	uint32_t offset = ring->tail & (ring_bytes - 1);

	/* No record crosses the end of the ring. */
	for (; left; offset = 0) {
		uint32_t size = TP_MIN(left, ring_bytes - offset);

		ring->nr_read += driver_samples_deliver(
			driver, ring, ring->data + offset,
			ring->data + offset + size, sink);
		ring->tail += size;
		left -= size;
	}
	ring->tail = ring->snapshot.head;
	driver_ring_give_back(ring, ring->tail);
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
