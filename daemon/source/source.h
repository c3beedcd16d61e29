/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Where samples come from. A source is read in rounds: each hands every sample
 * so far to a sink, with frames as a file stores them.
 */
#ifndef TICKPROFD_SOURCE_H
#define TICKPROFD_SOURCE_H

#include "daemon/images/images.h"
#include "daemon/unwind/unwind.h"
#include "lib/base/error.h"
#include "lib/settings/settings.h"

/* Since the source was opened: taken = given to the sink + waiting + lost. */
struct source_counts {
	uint64_t taken;
	uint64_t lost[TP_NR_LOSSES];
};

struct source_sink {
	void (*sample)(void *data, const struct tp_sample *sample);
	/* A name that came too late for name_frame(). */
	void (*symbol)(void *data, const struct tp_symbol *symbol);
	void (*process)(void *data, const struct tp_process *process);
	void *data;
};

/* What `tickctl record` follows in place of the whole system, and how long. */
struct source_target {
	uint32_t command_pid; /* has yet to call exec */
	uint32_t reaper_pid; /* its parent, which adopts its orphans */
	uint64_t duration_ns; /* 0: no limit */
};

/* The processes whose families are sampled; none for the whole system. */
static inline struct tp_pids source_roots(const struct tp_settings *settings,
					  const struct source_target *target)
{
	return target->reaper_pid ?
		       (struct tp_pids){ 1, { target->reaper_pid } } :
		       settings->pids;
}

/* What sampling costs outside the daemon. */
struct source_cost {
	uint64_t interrupt_ns; /* on the CPU where it is most */
	uint64_t worker_ns;
	uint32_t
		stride; /* at which it arose; a source may slow down by itself */
};

struct source;

struct source_ops {
	int (*start)(struct source *source, struct tp_error *error);
	void (*stop)(struct source *source);
	/* Optional. Has the next round give the waits that are still going on. */
	void (*settle)(struct source *source);
	/* One round. It brings source->counts up to date. */
	void (*drain)(struct source *source, const struct source_sink *sink);
	/*
	 * From now on, samples at most one period in `stride`, with weights to
	 * match. Adds the time since the last call to `cost`.
	 */
	void (*pace)(struct source *source, uint32_t stride,
		     struct source_cost *cost);
	/* Names the function around a frame in the kernel or a module. */
	int (*name_frame)(struct source *source, uint64_t frame,
			  struct tp_writer *writer);
	/* Optional. Adds what it knows beside samples to a run's first segment. */
	int (*begin_run)(struct source *source, struct tp_writer *writer);
	void (*close)(struct source *source);
};

struct source {
	const struct source_ops *ops;
	const char *name;
	int poll_fd; /* readable when a round is due */
	struct images *images;
	struct unwinder *unwinder; /* NULL: only frame pointers are followed */
	struct source_counts counts;
	uint32_t segment_flags; /* TP_SEGMENT_* */
	bool may_miss_tasks; /* even off the tick */
	bool has_local_pids; /* those of our pid namespace, not the initial one */
	uint32_t period_ns;
	uint32_t depth;
	uint32_t max_nodes; /* as tp_writer_open() takes it */
	uint32_t word_size; /* the kernel's */
	uint64_t window_ns;
	uint64_t end_ns; /* it gives no later samples; set before the start */
	/* For samples that were all taken before we came; else 0. */
	uint64_t past_start_ns;
	uint64_t past_end_ns;
	uint32_t nr_events;
	const struct tp_event *events;
};

/*
 * Both leave sampling off. Warnings go to `log`. Release with ops->close().
 * -ENODEV: this source cannot be had here at all.
 */
int driver_source_open(struct source **source,
		       const struct tp_settings *settings,
		       const struct source_target *target,
		       const struct tp_log *log, struct tp_error *error);
int perf_source_open(struct source **source, const struct tp_settings *settings,
		     const struct source_target *target,
		     const struct tp_log *log, struct tp_error *error);

#endif
