/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Moves samples from a source to a store, as a run of segments, and keeps the
 * books. The first failure to write is final: `error` then holds it. When the
 * store is full, `ending` says why, and later samples are only counted.
 */
#ifndef TICKPROFD_RECORDER_H
#define TICKPROFD_RECORDER_H

#include "daemon/audit/audit.h"
#include "daemon/board.h"
#include "daemon/images/generated.h"
#include "daemon/pacing.h"
#include "daemon/regions/regions.h"
#include "daemon/silence.h"
#include "daemon/source/source.h"
#include "daemon/store/store.h"

struct recorder_counts {
	uint64_t taken;
	uint64_t stored;
	uint64_t lost;
	uint64_t cost_ns;
};

/* Fill in the first five fields, and zero the rest, once for each source. */
struct recorder {
	const struct tp_settings *settings;
	const char *command;
	struct board *board;
	struct source *source;
	struct store *store; /* may change between segments */

	struct audit *audit; /* may be NULL */
	struct regions *regions; /* may be NULL */
	struct pacing pacing;
	int error;
	struct tp_gap ending; /* its kind is 0 unless the run has ended early */
	struct tp_writer *writer; /* NULL between segments */
	uint64_t run_id;
	uint64_t run_start_ns;
	uint32_t segment_index;
	struct recorder_counts earlier; /* in this run's ended segments */
	struct source_counts
		settled; /* taken by earlier segments, or filtered */
	uint64_t settled_cost_ns; /* that of earlier segments */
	uint64_t unwritable; /* samples that this segment's writer refused */
	uint64_t placed; /* of this segment's lost samples, those in a gap */
	struct silence silence;
	struct generated generated;
	uint64_t flushed_ns;
	uint64_t boundary_ns; /* where the last segment ended */
	uint64_t readings_ns;
	uint64_t checked_ns; /* the latest time at a look at the sizes */
	uint32_t
		detail_bytes; /* about what regions have added to this segment */
	uint32_t until_check; /* samples until the next look at the sizes */
	uint32_t nr_flushes_outwaited; /* since the backlog was last empty */
};

/* Starts the books afresh. The run begins at `start_ns`. */
void recorder_new_run(struct recorder *recorder, uint64_t start_ns);
int recorder_begin_segment(struct recorder *recorder);
/* Takes a last round, and closes and syncs the segment. */
int recorder_end_segment(struct recorder *recorder, uint64_t end_ns);
/*
 * The same, for the last segment, once the source has stopped. `cause` is the
 * kind of gap that this leaves, or 0 if the run was meant to end now.
 */
int recorder_end_run(struct recorder *recorder, uint64_t end_ns,
		     uint32_t cause);

int recorder_round(struct recorder *recorder);
/* A round that ends with an audit, if the source needs one and now will do. */
int recorder_audit(struct recorder *recorder);
/* Whether samples are waiting for their stacks to be finished. */
bool recorder_has_backlog(const struct recorder *recorder);
/* Finishes and stores such samples, for about `cpu_ns` of CPU time. */
void recorder_work_off(struct recorder *recorder, uint64_t cpu_ns);
/* Takes a round, and brings any new loss into the store's books. */
void recorder_catch_up(struct recorder *recorder);
/* Takes a round, and writes and syncs it all; if `closing`, the backlog too. */
int recorder_flush(struct recorder *recorder, bool closing);

struct recorder_counts recorder_counts(const struct recorder *recorder);

#endif
