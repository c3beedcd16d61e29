/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The parts of the source that reads perf_event's cpu-clock. It gives raw
 * addresses, so this side follows each task's mappings, and names the kernel.
 */
#ifndef TICKPROFD_PERF_H
#define TICKPROFD_PERF_H

#include <linux/perf_event.h>

#include "daemon/kallsyms.h"
#include "daemon/perf_tasks.h"
#include "daemon/source.h"
#include "daemon/unwind.h"
#include "lib/base/bytes.h"

#define PERF_MAX_RECORD 65536

struct perf_ring {
	int fd;
	uint32_t cpu;
	struct perf_event_mmap_page *page;
	const uint8_t *data;
	uint64_t head; /* at the start of the round */
	uint64_t tail;
	uint64_t next_ns; /* of the record at the tail; UINT64_MAX: none */
};

struct perf_source {
	struct source source;
	struct perf_event_attr attr;
	TP_VEC(int) fds;
	TP_VEC(struct perf_ring) rings;
	size_t ring_bytes;
	bool stopped;
	uint64_t nr_read;
	struct perf_tasks tasks;
	struct kallsyms kallsyms;
	struct unwinder *unwinder;
	struct tickprof_stack_copy *copy;
	uint64_t frames[TICKPROF_MAX_DEPTH];
	uint64_t record[PERF_MAX_RECORD / 8]; /* for one that wraps */
};

/* Opens an event for each CPU and thread, with sampling off, and maps rings. */
int perf_events_open(struct perf_source *perf,
		     const struct tp_settings *settings,
		     const struct source_target *target,
		     struct tp_error *error);
void perf_events_close(struct perf_source *perf);
/* Samples that the kernel has dropped, or 0 if it is too old to say. */
uint64_t perf_events_lost(const struct perf_source *perf);

/* The user registers to ask for; 0 if we cannot unwind on this machine. */
uint64_t perf_register_mask(void);
void perf_take_sample(struct perf_source *perf, struct tp_cursor *record,
		      uint32_t cpu, const struct source_sink *sink);

#endif
