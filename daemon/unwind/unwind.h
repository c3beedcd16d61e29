/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finishes user stacks from registers and a copy of the stack, and teaches the
 * driver the rules that it used. Working a rule out is dear, so a sample that
 * needs a new one may wait in a backlog. Its memory is bounded.
 *
 * Every call but unwinder_take() accepts NULL for the unwinder.
 */
#ifndef TICKPROFD_UNWIND_H
#define TICKPROFD_UNWIND_H

#include "daemon/images/images.h"
#include "include/uapi/tickprof_rule.h"

/*
 * For tickprof_stack_copy.flags, from a source that cannot tell ARM code from
 * Thumb. The driver never sets it.
 */
#define UNWIND_COPY_MODE_UNKNOWN 0x80

#define UNWIND_NO_LIMIT UINT64_MAX

struct unwinder;

/*
 * Where finished samples go. Once `sample` is done with the frames, it may
 * itself call unwinder_work().
 */
struct sample_sink {
	void (*sample)(void *data, const struct tp_sample *sample);
	void *data;
};

/* A sample whose walk has stopped. Its frames may be RAW or ANON. */
struct unfinished_sample {
	const struct tp_sample *sample; /* its last frame is copy->pc */
	const struct tickprof_stack_copy *copy;
	const struct mappings *maps;
	bool maps_are_partial; /* some of the task's code may be missing */
	bool is_urgent; /* waiting would cost it, or later samples, frames */
	uint32_t nr_weights;
	uint32_t max_frames; /* at most TICKPROF_MAX_DEPTH */
};

struct unwinder_backlog {
	uint32_t nr_samples;
	/* At 1,000, each sample that comes to wait has an older one finished. */
	uint32_t full_permille;
};

/* driver_fd is borrowed, and is -1 if there is no driver. NULL: no memory. */
struct unwinder *unwinder_new(struct images *images, int driver_fd);
/* Stores what was learnt, for later recordings. Waiting samples are dropped. */
void unwinder_free(struct unwinder *unwinder);

/*
 * From now on, at most `max_waiting` samples wait; at first none does. Where
 * learning at once pays back, it may take about `learning_ns` of CPU time in all.
 */
void unwinder_allow(struct unwinder *unwinder, uint32_t max_waiting,
		    uint64_t learning_ns);

/*
 * Finishes the sample, resolves its frames and gives it to a sink: to this one
 * now, or to that of a later call. It keeps no pointer into `unfinished`.
 */
void unwinder_take(struct unwinder *unwinder,
		   const struct unfinished_sample *unfinished,
		   const struct sample_sink *sink);

/* Teaches the driver, and closes the files that could keep a mount busy. */
void unwinder_end_round(struct unwinder *unwinder);

/*
 * Finishes waiting samples, oldest first, until it has used `cpu_ns` of CPU
 * time. It finishes at least one. Their images must not have been pruned.
 */
void unwinder_work(struct unwinder *unwinder, const struct sample_sink *sink,
		   uint64_t cpu_ns);
struct unwinder_backlog unwinder_backlog(const struct unwinder *unwinder);

#endif
