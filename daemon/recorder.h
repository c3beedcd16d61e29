/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Moves samples from a source to a store, as a run of segments, and keeps the
 * books. The first failure to write is final: `error` then holds it.
 */
#ifndef TICKPROFD_RECORDER_H
#define TICKPROFD_RECORDER_H

#include "daemon/board.h"
#include "daemon/source.h"
#include "daemon/store.h"

struct recorder_counts {
	uint64_t taken;
	uint64_t stored;
	uint64_t lost;
};

/* Fill in the first five fields, and zero the rest, once for each source. */
struct recorder {
	const struct tp_settings *settings;
	const char *command;
	struct board *board;
	struct source *source;
	struct store *store; /* may change between segments */

	int error;
	struct tp_writer *writer; /* NULL between segments */
	uint64_t run_id;
	uint32_t segment_index;
	struct recorder_counts earlier; /* in this run's ended segments */
	struct source_counts settled; /* of the source's, those no longer due */
	uint64_t unwritable; /* samples that this segment's writer refused */
	uint64_t boundary_ns; /* where the last segment ended */
	uint64_t readings_ns;
	uint32_t check_interval; /* samples between looks at a segment's size */
	uint32_t until_check;
};

/* Starts the books afresh. The run begins at `start_ns`. */
void recorder_new_run(struct recorder *recorder, uint64_t start_ns);
int recorder_begin_segment(struct recorder *recorder);
/* Takes a last round, and closes and syncs the segment. */
int recorder_end_segment(struct recorder *recorder, uint64_t end_ns);

int recorder_round(struct recorder *recorder);
/* Takes a round, and writes and syncs it all. */
int recorder_flush(struct recorder *recorder, bool closing);

struct recorder_counts recorder_counts(const struct recorder *recorder);

#endif
