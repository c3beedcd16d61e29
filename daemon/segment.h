/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The recorder's lower half: opens, flushes and closes the segments of a run,
 * within the store's limits. recorder.c feeds them with samples.
 */
#ifndef TICKPROFD_SEGMENT_H
#define TICKPROFD_SEGMENT_H

#include "daemon/recorder.h"

static inline struct tp_gap early_end(uint32_t cause, uint64_t time_ns)
{
	return (struct tp_gap){
		.kind = cause,
		.flags = TP_GAP_EMPTY | TP_GAP_OPEN_END,
		.start_ns = time_ns,
		.end_ns = time_ns,
	};
}

/*
 * In the middle of a round the source's count is behind, so `taken` is then
 * what has been accounted for; the round's end brings the source's own figure.
 * A sample in the backlog is not counted until it is finished.
 */
struct tp_totals segment_totals(const struct recorder *recorder,
				uint64_t time_ns, bool mid_round);
/* Adds a gap both to the file and to the store's ledger. */
void segment_write_gap(struct recorder *recorder, const struct tp_gap *gap);
/* The bytes that may still be added before the run has to end. */
uint64_t segment_room_left(const struct recorder *recorder);
/* Sets how many samples may come before the next segment_check_size(). */
void segment_schedule_check(struct recorder *recorder);
/* Writes the board's readings, all pending samples and `totals`, and syncs. */
int segment_write_out(struct recorder *recorder,
		      const struct tp_totals *totals);
/* `flags` are added to the closing totals. */
void segment_close(struct recorder *recorder, struct tp_totals totals,
		   uint32_t flags);
/* Stops storing if the store is full. True if it is time for another segment. */
bool segment_check_size(struct recorder *recorder, uint64_t time_ns);
void segment_start_next(struct recorder *recorder, uint64_t time_ns);

#endif
