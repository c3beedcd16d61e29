/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Builds samples, with interrupts off, straight into the CPU's ring. */
#ifndef TP_SAMPLER_SAMPLE_H
#define TP_SAMPLER_SAMPLE_H

#include <linux/ptrace.h>

#include "kernel/images/space.h"
#include "kernel/sampler/buffer.h"
#include "kernel/sampler/process.h"
#include "kernel/stack/walk.h"
#include "portable/thinning.h"

struct tp_events;

/* All that one CPU needs to write a sample. */
struct tp_writer {
	struct tp_cpu_buffer buffer;
	const struct tp_thinning *thinning; /* of that buffer */
	bool throttled; /* the rate has been lowered */
	struct tp_outer_frames outer; /* of the last stack in the ring */
	u32 copies_tail; /* the ring's tail at the last stack copy */
	u32 copies_head; /* and its head */
	u32 nr_copies; /* since the reader last moved that tail */

	/*
	 * The same on every CPU, and copied so that a sample finds them here:
	 */
	u32 max_sample_bytes;
	u32 nr_weights;
	u32 depth;
	struct tp_buffers *buffers;
	struct tp_events *events; /* may be NULL */
	struct tp_walker *walker;
	struct tp_modules *modules;

	struct tp_space space;
	struct tp_processes processes;
};

/* Room for a sample. Where there is none, the sample is counted as lost. */
struct tickprof_sample *tp_writer_reserve(struct tp_writer *writer, u32 bytes);
void tp_writer_commit(struct tp_writer *writer, u32 bytes);

/* The caller has latched the events. `regs` may be NULL. */
void tp_sample_take(struct tp_writer *writer, struct pt_regs *regs, u64 now,
		    u64 periods, enum tickprof_context context);

/* A sample that is being built in the ring. */
struct tp_draft {
	struct tickprof_sample *sample; /* it may move */
	struct tp_stack stack;
	u32 copy_bytes; /* all that follows the frames */
	u16 flags;
};

/*
 * Adds the stack and all that depends on it to a draft that has its sample, task,
 * flags and number of frames so far. Returns the size to commit. `regs` is NULL
 * for a task that is off the CPU: then current->mm is its, and it cannot exit.
 */
u32 tp_draft_complete(struct tp_writer *writer, struct pt_regs *regs,
		      struct tp_draft *draft);

/* From any CPU. It may err by the sample that is being taken. */
bool tp_writer_has_unread_copy(const struct tp_writer *writer);

/*
 * blank.c: likewise, but with no stack and no task, and under the name `comm`.
 */
void tp_sample_take_blank(struct tp_writer *writer, const char *comm, u64 now,
			  u64 periods, enum tickprof_context context);

#endif
