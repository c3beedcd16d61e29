/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Writes one segment: interns tasks, frames and stacks, sums weights, and
 * hands whole records to a sink. It never seeks, and its memory is bounded.
 *
 * Calls return 0 or a negative errno. Once the sink has failed, every later
 * call fails in the same way.
 */
#ifndef TP_SAMPLEFILE_WRITER_H
#define TP_SAMPLEFILE_WRITER_H

#include <stdbool.h>

#include "lib/samplefile/format.h"

/* Just under the point at which a table of 32,768 slots would double. */
#define TP_DEFAULT_MAX_NODES 23000U

struct tp_writer;

struct tp_writer_ops {
	/* Takes all of the bytes, which are whole records, or fails. */
	int (*write)(void *data, const void *bytes, size_t size);
	/*
	 * Optional. Called at the segment's first use of an image, to describe
	 * it through tp_writer_image(), and its sections and symbols. An image
	 * that stays undescribed is stored as "[unknown]".
	 */
	int (*new_image)(void *data, struct tp_writer *writer, uint32_t image);
	/* Optional. The same for a frame, whose function it may name. */
	int (*new_frame)(void *data, struct tp_writer *writer, uint64_t frame);
};

struct tp_sample {
	uint64_t time_ns;
	uint32_t pid;
	uint32_t tid;
	const char *comm; /* up to TICKPROF_COMM_SIZE bytes; needs no NUL */
	uint32_t application; /* the image that the process runs; 0: unknown */
	uint32_t cpu;
	uint8_t context; /* enum tickprof_context */
	uint8_t stack_end; /* enum tickprof_stack_end */
	uint8_t flags; /* the driver's low byte of TICKPROF_SAMPLE_*, and TP_SAMPLE_TIMED */
	/*
	 * Optional hints, which save comparing. They refer to the sample that
	 * this writer was given last: the same pid, tid, comm and application,
	 * and at least so many outer frames the same.
	 */
	bool same_task;
	uint32_t nr_same;
	uint32_t nr_frames;
	const uint64_t *frames; /* innermost first */
	const uint64_t *weights; /* 1 + 2 * nr_events of them */
};

/*
 * Starts a segment. `max_nodes` is the size of the stack tree at which it is
 * full, and so sets the writer's memory, at up to 40 bytes a node; 0 gives a
 * default that suits a board.
 */
int tp_writer_open(struct tp_writer **result, const struct tp_segment *segment,
		   uint32_t max_nodes, const struct tp_writer_ops *ops,
		   void *data);
/* Writes nothing: flush first. NULL is harmless. */
void tp_writer_free(struct tp_writer *writer);

/*
 * Adds an event, reading, mark, remark or gap, or any other item that refers to
 * no image. `item` is the structure of that `type`. The samples of a gap must be
 * among the losses of the next totals.
 */
int tp_writer_item(struct tp_writer *writer, enum tp_record_type type,
		   const void *item);
/* A second description of an image in one segment is ignored. */
int tp_writer_image(struct tp_writer *writer, const struct tp_image *image);
int tp_writer_section(struct tp_writer *writer,
		      const struct tp_section *section);
/* A second symbol at one offset of one image is ignored. */
int tp_writer_symbol(struct tp_writer *writer, const struct tp_symbol *symbol);
/* What has been told of a process in this segment is not stored again. */
int tp_writer_process(struct tp_writer *writer,
		      const struct tp_process *process);
/* A sample that fails is not counted as stored. */
int tp_writer_sample(struct tp_writer *writer, const struct tp_sample *sample);

/* Samples that are summed but not yet written. Only `periods` may be changed. */
struct tp_pending_sum {
	uint32_t pid;
	uint32_t tid;
	uint8_t context;
	uint64_t periods;
};

void tp_writer_revise(struct tp_writer *writer,
		      void (*revise)(void *data, struct tp_pending_sum *sum),
		      void *data);
/* A full table of sums is written out without waiting for a flush. */
bool tp_writer_is_half_full(const struct tp_writer *writer);

/* The next three serve to copy sums from another segment. */

/* Gives the stack in which `parent`, or 0 for none, has called `frame`. */
int tp_writer_stack(struct tp_writer *writer, uint32_t parent, uint64_t frame,
		    uint32_t *stack);
/* Adds `count` samples, with `stack` in place of the sample's frames. */
int tp_writer_sum(struct tp_writer *writer, const struct tp_sample *sample,
		  uint32_t stack, uint64_t count);
/* Holds more sums before writing them, so that more are added together. */
void tp_writer_hold_sums(struct tp_writer *writer, uint16_t max_sums);

/* Hands everything so far to the sink, and then the totals. */
int tp_writer_flush(struct tp_writer *writer, const struct tp_totals *totals);
/*
 * After a failure: drops all that the sink has not taken, and tries to end the
 * segment with `gap` and `totals`. It adds the dropped samples to both, as lost.
 * Only tp_writer_free() may follow.
 */
int tp_writer_abandon(struct tp_writer *writer, struct tp_gap *gap,
		      struct tp_totals *totals);

/*
 * True when it is time for a new segment. A full writer still takes samples,
 * so that the caller can finish its round; far beyond that it gives -E2BIG.
 */
bool tp_writer_full(const struct tp_writer *writer);
uint64_t tp_writer_stored(const struct tp_writer *writer);
/* Bytes given to the sink, plus an upper bound on those still held back. */
uint64_t tp_writer_size(const struct tp_writer *writer);
/* An upper bound on the bytes still held back. */
uint64_t tp_writer_pending(const struct tp_writer *writer);

#endif
