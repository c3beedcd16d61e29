// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/device/ration.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "lib/base/io.h"
#include "lib/device/memory.h"

/*
 * When memory fragments, the kernel raises its watermarks by up to a block of
 * this size, and then kills with that much still "available".
 */
#define WATERMARK_BOOST_BYTES (4U << 20)
/* The driver's tables, and the heap of a daemon that has yet to grow. */
#define FIXED_BYTES (1536U << 10)
/* Each CPU's caches and pages in the driver, beside its ring. */
#define BYTES_PER_CPU (64U << 10)
/* What the writer holds for a node of its tree of stacks, with its sums. */
#define BYTES_PER_NODE 64U
#define LEAST_NODES 4000U
/* The daemon's tables have bounds of their own, far below this. */
#define AMPLE_HEAP_BYTES (128U << 20)

/* The size of our heap, stack and other private memory. */
static uint64_t data_bytes(void)
{
	const int data_column = 6;
	char line[128], *next = line;
	uint64_t pages = 0;

	if (tp_read_line("/proc/self/statm", line, sizeof(line)))
		return 0;
	for (int column = 1; column <= data_column; column++)
		pages = strtoull(next, &next, 10);
	return pages * (uint64_t)sysconf(_SC_PAGESIZE);
}

/* Past the limit an allocation fails, and its samples are counted as lost. */
static void limit_heap(uint64_t growth_bytes)
{
	uint64_t now_bytes = data_bytes();
	struct rlimit limit;

	if (!now_bytes || getrlimit(RLIMIT_DATA, &limit))
		return;
	limit.rlim_cur = limit.rlim_max;
	if (growth_bytes < AMPLE_HEAP_BYTES)
		limit.rlim_cur = (rlim_t)TP_MIN(now_bytes + growth_bytes,
						limit.rlim_max);
	setrlimit(RLIMIT_DATA, &limit);
}

int tp_ration_plan(struct tp_ration *ration, const struct tp_settings *settings,
		   uint32_t nr_cpus, uint64_t least_ring_bytes,
		   struct tp_error *error)
{
	uint64_t available = tp_memory_available();
	uint64_t least =
		FIXED_BYTES + nr_cpus * (BYTES_PER_CPU + least_ring_bytes);
	uint64_t needed = least + TP_MAX(least, WATERMARK_BOOST_BYTES);
	uint64_t spare, ring_share, heap_share;

	if (available < needed)
		return tp_fail(
			error, -ENOMEM,
			"only %" PRIu64
			"K of memory is available, and recording needs %" PRIu64
			"K so as not to starve other programs; free some, such as files in a RAM /tmp",
			available >> 10, needed >> 10);
	spare = TP_MIN(available / 2, available - WATERMARK_BOOST_BYTES) -
		least;
	ring_share = least_ring_bytes + spare / 2 / nr_cpus;
	heap_share = spare / 8 * 3;
	*ration = (struct tp_ration){
		.available = available,
		.ring_bytes = least_ring_bytes,
		.cache_bytes = spare / 8,
		.max_nodes = (uint32_t)TP_MIN(
			LEAST_NODES + heap_share / BYTES_PER_NODE, UINT32_MAX),
	};
	while (ration->ring_bytes <= ring_share / 2)
		ration->ring_bytes *= 2;
	limit_heap(FIXED_BYTES + heap_share + settings->ram_size);
	return 0;
}

uint64_t tp_ration_fit_ring(const struct tp_ration *ration, uint64_t wanted,
			    const struct tp_log *log)
{
	if (wanted <= ration->ring_bytes)
		return wanted;
	tp_warn(log,
		"each CPU's buffer is %" PRIu64 "K, not %" PRIu64
		"K, as only %" PRIu64 "K of memory is available",
		ration->ring_bytes >> 10, wanted >> 10,
		ration->available >> 10);
	return ration->ring_bytes;
}
