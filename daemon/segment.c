// SPDX-License-Identifier: GPL-2.0-or-later
#include "daemon/segment.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/io.h"

#define MIN_READINGS_GAP_NS (900 * TP_NS_PER_MS)
/* A sample with a deep new stack may add about this much. */
#define LARGE_SAMPLE_BYTES 4096
#define MAX_CHECK_INTERVAL 64
/* Kept below a store's limit for one more sample and the closing records. */
#define ENDING_BYTES (LARGE_SAMPLE_BYTES + 1024ULL)

static int note_failure(struct recorder *recorder, int err)
{
	if (!recorder->error)
		recorder->error = err;
	return recorder->error;
}

static int write_bytes(void *data, const void *bytes, size_t size)
{
	struct recorder *recorder = data;
	int err = recorder->store->ops->write(recorder->store, bytes, size);

	note_failure(recorder, err);
	return err;
}

static int describe_image(void *data, struct tp_writer *writer, uint32_t id)
{
	const struct recorder *recorder = data;

	return images_describe(recorder->source->images, id, writer);
}

static int name_frame(void *data, struct tp_writer *writer, uint64_t frame)
{
	const struct recorder *recorder = data;
	struct source *source = recorder->source;
	struct tp_image image;

	if (tp_frame_image(frame) == recorder->generated.image)
		return generated_name_frame(&recorder->generated, frame,
					    writer);
	if (source->segment_flags & TP_SEGMENT_NO_KALLSYMS ||
	    images_get(source->images, tp_frame_image(frame), &image) ||
	    (image.kind != TICKPROF_IMAGE_KERNEL &&
	     image.kind != TICKPROF_IMAGE_MODULE))
		return 0;
	return source->ops->name_frame(source, frame, writer);
}

static const struct tp_writer_ops writer_ops = {
	.write = write_bytes,
	.new_image = describe_image,
	.new_frame = name_frame,
};

struct tp_totals segment_totals(const struct recorder *recorder,
				uint64_t time_ns, bool mid_round)
{
	const struct source_counts *counts = &recorder->source->counts;
	struct tp_totals totals = {
		.time_ns = time_ns,
		.wall_ns = tp_clock_ns(CLOCK_REALTIME) -
			   (tp_clock_ns(CLOCK_MONOTONIC) - time_ns),
		.taken =
			counts->taken - recorder->settled.taken -
			unwinder_backlog(recorder->source->unwinder).nr_samples,
		.stored = tp_writer_stored(recorder->writer),
		.cost_ns = recorder->pacing.cost_ns - recorder->settled_cost_ns,
	};

	for (int cause = 0; cause < TP_NR_LOSSES; cause++)
		totals.lost[cause] =
			counts->lost[cause] - recorder->settled.lost[cause];
	totals.lost[TP_LOSS_WRITER] += recorder->unwritable;
	if (mid_round)
		totals.taken = totals.stored + tp_totals_lost(&totals);
	return totals;
}

static void add_totals(struct recorder_counts *counts,
		       const struct tp_totals *totals)
{
	counts->taken += totals->taken;
	counts->stored += totals->stored;
	counts->lost += tp_totals_lost(totals);
	counts->cost_ns += totals->cost_ns;
}

struct recorder_counts recorder_counts(const struct recorder *recorder)
{
	struct recorder_counts counts = recorder->earlier;
	struct tp_totals totals;

	if (recorder->writer) {
		totals = segment_totals(recorder, 0, false);
		add_totals(&counts, &totals);
	}
	return counts;
}

/* The id need only differ between runs. getrandom() would block early in boot. */
static uint64_t new_run_id(const struct recorder *recorder, uint64_t start_ns)
{
	const char *boot_id = recorder->board->boot_id;

	return tp_key_pair(tp_hash_bytes(boot_id, strlen(boot_id)),
			   (uint32_t)getpid()) ^
	       tp_clock_ns(CLOCK_REALTIME) ^ start_ns << 24;
}

void recorder_new_run(struct recorder *recorder, uint64_t start_ns)
{
	recorder->run_id = new_run_id(recorder, start_ns);
	recorder->run_start_ns = start_ns;
	recorder->segment_index = 0;
	recorder->earlier = (struct recorder_counts){ 0 };
	recorder->boundary_ns = start_ns;
	recorder->silence.round_ns = start_ns;
	recorder->ending = (struct tp_gap){ 0 };
}

static struct tp_segment describe_segment(const struct recorder *recorder)
{
	const struct tp_settings *settings = recorder->settings;
	const struct source *source = recorder->source;
	struct tp_segment segment = {
		.run_id = recorder->run_id,
		.index = recorder->segment_index,
		.flags = source->segment_flags,
		.start_ns = recorder->boundary_ns,
		.wall_ns =
			tp_clock_ns(CLOCK_REALTIME) -
			(tp_clock_ns(CLOCK_MONOTONIC) - recorder->boundary_ns),
		.earlier_stored = recorder->earlier.stored,
		.earlier_lost = recorder->earlier.lost,
		.source = source->name,
		.writer = "tickprofd " PACKAGE_VERSION,
		.command = recorder->command,
		.hz_asked = settings->hz,
		.period_ns = source->period_ns,
		.slice_ns = settings->slice_ns,
		.window_ns = source->window_ns,
		.depth = source->depth,
		.separate = settings->separate,
		.nr_events = source->nr_events,
		.word_size = source->word_size,
		.past = tp_ledger_next_past(&recorder->store->ledger),
	};

	if (!segment.past.session_id)
		segment.past.session_id = recorder->run_id;
	if (settings->images[0])
		segment.flags |= TP_SEGMENT_SOME_IMAGES;
	if (recorder->store->merges)
		segment.flags |= TP_SEGMENT_MAY_MERGE;
	if (settings->tick || settings->boot)
		segment.hz_asked =
			(uint32_t)((TP_NS_PER_S + source->period_ns / 2) /
				   source->period_ns);
	board_describe(recorder->board, &segment);
	return segment;
}

static void drop_segment(struct recorder *recorder)
{
	tp_writer_free(recorder->writer);
	recorder->writer = NULL;
	if (recorder->store->ops->end)
		recorder->store->ops->end(recorder->store);
}

/* Books the segment as closed, or the status would call it cut off. */
static void book_totals(struct recorder *recorder, struct tp_totals totals)
{
	totals.flags |= TP_TOTALS_CLOSED;
	tp_ledger_totals(&recorder->store->ledger, &totals);
	recorder->placed = tp_totals_lost(&totals);
	recorder->flushed_ns = totals.time_ns;
}

static int write_totals(struct recorder *recorder,
			const struct tp_totals *totals)
{
	if (!note_failure(recorder, tp_writer_flush(recorder->writer, totals)))
		book_totals(recorder, *totals);
	return recorder->error;
}

void segment_write_gap(struct recorder *recorder, const struct tp_gap *gap)
{
	recorder->placed += gap->samples;
	tp_writer_item(recorder->writer, TP_RECORD_GAPS, gap);
	tp_ledger_gap(&recorder->store->ledger, gap);
}

static int write_header(struct recorder *recorder,
			const struct tp_segment *segment)
{
	const struct tp_totals nothing_yet = {
		.time_ns = segment->start_ns,
		.wall_ns = segment->wall_ns,
	};
	int err = tp_writer_open(&recorder->writer, segment,
				 recorder->source->max_nodes, &writer_ops,
				 recorder);

	for (uint32_t i = 0; !err && i < recorder->source->nr_events; i++)
		err = tp_writer_item(recorder->writer, TP_RECORD_EVENTS,
				     &recorder->source->events[i]);
	if (!err && !segment->index && recorder->source->ops->begin_run)
		err = recorder->source->ops->begin_run(recorder->source,
						       recorder->writer);
	if (err)
		return err;
	board_read(recorder->board, recorder->writer, segment->start_ns, true);
	return write_totals(recorder, &nothing_yet);
}

uint64_t segment_room_left(const struct recorder *recorder)
{
	const struct store *store = recorder->store;
	uint64_t needed = store->size + ENDING_BYTES;

	if (recorder->writer)
		needed += tp_writer_pending(recorder->writer);
	return store->limit - TP_MIN(store->limit, needed);
}

void segment_schedule_check(struct recorder *recorder)
{
	uint64_t segment_size = recorder->store->segment_size;
	uint64_t room = segment_room_left(recorder);

	if (segment_size)
		room = TP_MIN(room, segment_size);
	recorder->until_check = (uint32_t)TP_MIN(room / LARGE_SAMPLE_BYTES + 1,
						 MAX_CHECK_INTERVAL);
}

int recorder_begin_segment(struct recorder *recorder)
{
	const struct tp_segment segment = describe_segment(recorder);
	struct store *store = recorder->store;

	/* A run with hardly any room would record nothing of use. */
	if (!segment.index && segment_room_left(recorder) < ENDING_BYTES)
		note_failure(recorder, -ENOSPC);
	if (recorder->error ||
	    note_failure(recorder, tp_ledger_segment(&store->ledger, &segment)))
		return recorder->error;
	store->ledger.trusts_totals = true;
	if (note_failure(recorder, store->ops->begin(store))) {
		tp_ledger_retract(&store->ledger);
		return recorder->error;
	}
	recorder->readings_ns = recorder->boundary_ns;
	recorder->detail_bytes = 0;
	if (note_failure(recorder, write_header(recorder, &segment)))
		drop_segment(recorder);
	segment_schedule_check(recorder);
	return recorder->error;
}

static int sync_store(struct recorder *recorder, bool wait)
{
	struct store *store = recorder->store;

	return note_failure(
		recorder, store->ops->sync ? store->ops->sync(store, wait) : 0);
}

int segment_write_out(struct recorder *recorder, const struct tp_totals *totals)
{
	bool closing = totals->flags & TP_TOTALS_CLOSED;

	if (recorder->error)
		return recorder->error;
	if (!recorder->ending.kind &&
	    (closing ||
	     totals->time_ns - recorder->readings_ns >= MIN_READINGS_GAP_NS)) {
		board_read(recorder->board, recorder->writer, totals->time_ns,
			   false);
		recorder->readings_ns = totals->time_ns;
	}
	regions_count_missed(recorder->regions, recorder->writer);
	/* Only a dump or an end has someone waiting for the disk. */
	return write_totals(recorder, totals) ?:
		       sync_store(recorder, closing && !(totals->flags &
							 TP_TOTALS_CONTINUED));
}

/* Tries to record in the file why it ends, and how many samples that loses. */
static void abandon_segment(struct recorder *recorder, struct tp_totals *totals)
{
	struct tp_gap gap = early_end(recorder->error == STORE_DELETED ?
					      TP_GAP_DELETED :
					      TP_GAP_WRITE_FAILED,
				      recorder->flushed_ns);

	gap.samples = tp_totals_lost(totals) - recorder->placed;
	totals->time_ns = recorder->flushed_ns;
	totals->flags = TP_TOTALS_CLOSED | TP_TOTALS_STOPPED;
	if (!tp_writer_abandon(recorder->writer, &gap, totals))
		sync_store(recorder, true);
	tp_ledger_gap(&recorder->store->ledger, &gap);
	book_totals(recorder, *totals);
}

void segment_close(struct recorder *recorder, struct tp_totals totals,
		   uint32_t flags)
{
	totals.flags = TP_TOTALS_CLOSED | flags;
	if (segment_write_out(recorder, &totals))
		abandon_segment(recorder, &totals);
	drop_segment(recorder);
	add_totals(&recorder->earlier, &totals);
	recorder->settled.taken += totals.taken;
	recorder->settled_cost_ns += totals.cost_ns;
	memcpy(recorder->settled.lost, recorder->source->counts.lost,
	       sizeof(recorder->settled.lost));
	recorder->unwritable = 0;
	recorder->boundary_ns = totals.time_ns;
	recorder->segment_index++;
}

/* Writes the gap at once, in case we are killed before its extent is known. */
static void stop_storing(struct recorder *recorder, struct tp_totals totals)
{
	const struct store *store = recorder->store;

	recorder->ending = early_end(
		store->limit == store->cap ? TP_GAP_SIZE_LIMIT : TP_GAP_NO_ROOM,
		totals.time_ns);
	segment_write_gap(recorder, &recorder->ending);
	totals.flags = TP_TOTALS_CLOSED;
	segment_write_out(recorder, &totals);
}

static bool exceeds(const struct recorder *recorder, uint64_t segment_size)
{
	return tp_writer_full(recorder->writer) ||
	       (segment_size &&
		tp_writer_size(recorder->writer) >= segment_size);
}

static struct tp_totals totals_so_far(const struct recorder *recorder,
				      uint64_t time_ns)
{
	return segment_totals(recorder, TP_MAX(time_ns, recorder->flushed_ns),
			      true);
}

bool segment_check_size(struct recorder *recorder, uint64_t time_ns)
{
	uint64_t segment_size = recorder->store->segment_size;
	struct tp_totals totals;

	if (segment_room_left(recorder) && !exceeds(recorder, segment_size))
		return false;
	totals = totals_so_far(recorder, time_ns);
	/* The writer's sizes are upper bounds until it has been flushed. */
	if (recorder->error || write_totals(recorder, &totals))
		return false;
	if (segment_room_left(recorder) >= LARGE_SAMPLE_BYTES / 4)
		return exceeds(recorder, segment_size - segment_size / 4);
	stop_storing(recorder, totals);
	return false;
}

void segment_start_next(struct recorder *recorder, uint64_t time_ns)
{
	segment_close(recorder, totals_so_far(recorder, time_ns),
		      TP_TOTALS_CONTINUED);
	recorder_begin_segment(recorder);
}
