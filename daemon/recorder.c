// SPDX-License-Identifier: GPL-2.0-or-later
#include "daemon/recorder.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/io.h"

#define MIN_READINGS_GAP_NS (900 * TP_NS_PER_MS)
/* A sample with a deep new stack may add about this much. */
#define LARGE_SAMPLE_BYTES 4096
#define MAX_CHECK_INTERVAL 64

static int note_failure(struct recorder *recorder, int err)
{
	if (!recorder->error)
		recorder->error = err;
	return recorder->error;
}

static int write_bytes(void *data, const void *bytes, size_t size)
{
	struct recorder *recorder = data;

	return note_failure(recorder, recorder->store->ops->write(
					      recorder->store, bytes, size));
}

static int describe_image(void *data, struct tp_writer *writer, uint32_t id)
{
	const struct recorder *recorder = data;

	return images_describe(recorder->source->images, id, writer);
}

static int name_frame(void *data, struct tp_writer *writer, uint64_t frame)
{
	struct source *source = ((struct recorder *)data)->source;
	struct tp_image image;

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

/*
 * In the middle of a round the source's count is behind, so `taken` is then
 * what has been accounted for; the round's end brings the source's own figure.
 */
static struct tp_totals totals_at(const struct recorder *recorder,
				  uint64_t time_ns, bool mid_round)
{
	const struct source_counts *counts = &recorder->source->counts;
	struct tp_totals totals = {
		.time_ns = time_ns,
		.wall_ns = tp_clock_ns(CLOCK_REALTIME) -
			   (tp_clock_ns(CLOCK_MONOTONIC) - time_ns),
		.taken = counts->taken - recorder->settled.taken,
		.stored = tp_writer_stored(recorder->writer),
	};

	for (int cause = 0; cause < TP_NR_LOSSES; cause++)
		totals.lost[cause] =
			counts->lost[cause] - recorder->settled.lost[cause];
	totals.lost[TP_LOSS_WRITER] += recorder->unwritable;
	if (mid_round) {
		totals.taken = totals.stored;
		for (int cause = 0; cause < TP_NR_LOSSES; cause++)
			totals.taken += totals.lost[cause];
	}
	return totals;
}

static void add_totals(struct recorder_counts *counts,
		       const struct tp_totals *totals)
{
	counts->taken += totals->taken;
	counts->stored += totals->stored;
	for (int cause = 0; cause < TP_NR_LOSSES; cause++)
		counts->lost += totals->lost[cause];
}

struct recorder_counts recorder_counts(const struct recorder *recorder)
{
	struct recorder_counts counts = recorder->earlier;
	struct tp_totals totals;

	if (recorder->writer) {
		totals = totals_at(recorder, 0, false);
		add_totals(&counts, &totals);
	}
	return counts;
}

/* It need only differ between runs, and early in boot getrandom() blocks. */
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
	recorder->segment_index = 0;
	recorder->earlier = (struct recorder_counts){ 0 };
	recorder->boundary_ns = start_ns;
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
	};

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
	recorder->store->ops->end(recorder->store);
}

static int write_header(struct recorder *recorder)
{
	const struct tp_segment segment = describe_segment(recorder);
	const struct tp_totals nothing_yet = {
		.time_ns = segment.start_ns,
		.wall_ns = segment.wall_ns,
	};
	int err = tp_writer_open(&recorder->writer, &segment,
				 recorder->source->max_nodes, &writer_ops,
				 recorder);

	for (uint32_t i = 0; !err && i < recorder->source->nr_events; i++)
		err = tp_writer_event(recorder->writer,
				      &recorder->source->events[i]);
	if (!err && !segment.index && recorder->source->ops->begin_run)
		err = recorder->source->ops->begin_run(recorder->source,
						       recorder->writer);
	if (err)
		return err;
	board_read(recorder->board, recorder->writer, segment.start_ns, true);
	return tp_writer_flush(recorder->writer, &nothing_yet);
}

int recorder_begin_segment(struct recorder *recorder)
{
	uint64_t interval = recorder->store->segment_size / LARGE_SAMPLE_BYTES;

	if (recorder->error ||
	    note_failure(recorder,
			 recorder->store->ops->begin(recorder->store)))
		return recorder->error;
	recorder->check_interval =
		recorder->store->segment_size && interval < MAX_CHECK_INTERVAL ?
			(uint32_t)interval + 1 :
			MAX_CHECK_INTERVAL;
	recorder->until_check = recorder->check_interval;
	recorder->readings_ns = recorder->boundary_ns;
	if (note_failure(recorder, write_header(recorder)))
		drop_segment(recorder);
	return recorder->error;
}

static int write_out(struct recorder *recorder, const struct tp_totals *totals)
{
	bool closing = totals->flags & TP_TOTALS_CLOSED;

	if (recorder->error)
		return recorder->error;
	if (closing ||
	    totals->time_ns - recorder->readings_ns >= MIN_READINGS_GAP_NS) {
		board_read(recorder->board, recorder->writer, totals->time_ns,
			   false);
		recorder->readings_ns = totals->time_ns;
	}
	if (note_failure(recorder, tp_writer_flush(recorder->writer, totals)))
		return recorder->error;
	return note_failure(recorder,
			    recorder->store->ops->sync(recorder->store));
}

static void close_segment(struct recorder *recorder, struct tp_totals totals)
{
	totals.flags = TP_TOTALS_CLOSED;
	write_out(recorder, &totals);
	drop_segment(recorder);
	add_totals(&recorder->earlier, &totals);
	recorder->settled.taken += totals.taken;
	memcpy(recorder->settled.lost, recorder->source->counts.lost,
	       sizeof(recorder->settled.lost));
	recorder->unwritable = 0;
	recorder->boundary_ns = totals.time_ns;
	recorder->segment_index++;
}

static void rotate_if_due(struct recorder *recorder, uint64_t time_ns)
{
	uint64_t limit = recorder->store->segment_size;
	bool due = tp_writer_full(recorder->writer);
	struct tp_totals totals;

	if (!due && (!limit || tp_writer_size(recorder->writer) < limit))
		return;
	totals = totals_at(recorder, TP_MAX(time_ns, recorder->boundary_ns),
			   true);
	/* That size was only a bound. Writing it out gives the true one. */
	if (!due) {
		note_failure(recorder,
			     tp_writer_flush(recorder->writer, &totals));
		due = tp_writer_size(recorder->writer) >= limit - limit / 4;
	}
	if (due) {
		close_segment(recorder, totals);
		recorder_begin_segment(recorder);
	}
}

static void take_sample(void *data, const struct tp_sample *sample)
{
	struct recorder *recorder = data;

	if (!recorder->writer)
		return;
	if (tp_writer_sample(recorder->writer, sample))
		recorder->unwritable++;
	if (--recorder->until_check)
		return;
	recorder->until_check = recorder->check_interval;
	rotate_if_due(recorder, sample->time_ns);
}

static bool is_listed(const char *list, const char *path, const char *comm)
{
	while (*list) {
		size_t length = strcspn(list, ",");
		const char *base = list + length;
		size_t comm_length;

		while (base > list && base[-1] != '/')
			base--;
		comm_length = TP_MIN((size_t)(list + length - base),
				     TICKPROF_COMM_SIZE - 1);
		if ((!strncmp(list, path, length) && !path[length]) ||
		    (comm && !strncmp(base, comm, comm_length) &&
		     !comm[comm_length]))
			return true;
		list += length + (list[length] == ',');
	}
	return false;
}

/* A program shows as its task's name, or at the outer end of the stack. */
static bool passes_filter(const struct recorder *recorder,
			  const struct tp_sample *sample)
{
	const char *list = recorder->settings->images;
	struct tp_image leaf = { .name = "?" }, root = { .name = "?" };

	if (sample->nr_frames) {
		images_get(recorder->source->images,
			   tp_frame_image(sample->frames[0]), &leaf);
		images_get(
			recorder->source->images,
			tp_frame_image(sample->frames[sample->nr_frames - 1]),
			&root);
	}
	return is_listed(list, leaf.name, sample->comm) ||
	       (sample->stack_end == TICKPROF_END_COMPLETE &&
		is_listed(list, root.name, NULL));
}

static void filter_sample(void *data, const struct tp_sample *sample)
{
	struct recorder *recorder = data;

	if (passes_filter(recorder, sample))
		take_sample(recorder, sample);
	else
		recorder->settled.taken++;
}

static void take_symbol(void *data, const struct tp_symbol *symbol)
{
	const struct recorder *recorder = data;

	if (recorder->writer)
		tp_writer_symbol(recorder->writer, symbol);
}

int recorder_round(struct recorder *recorder)
{
	const struct source_sink sink = {
		.sample = recorder->settings->images[0] ? filter_sample :
							  take_sample,
		.symbol = take_symbol,
		.data = recorder,
	};

	recorder->source->ops->drain(recorder->source, &sink);
	return recorder->error;
}

int recorder_flush(struct recorder *recorder, bool closing)
{
	uint64_t now_ns = tp_clock_ns(CLOCK_MONOTONIC);
	struct tp_totals totals;

	if (recorder_round(recorder))
		return recorder->error;
	now_ns = TP_MAX(now_ns, recorder->boundary_ns);
	totals = totals_at(recorder, now_ns, false);
	totals.flags = closing ? TP_TOTALS_CLOSED : 0;
	/* Totals and readings grow a segment even when no sample comes. */
	if (!write_out(recorder, &totals) && !closing)
		rotate_if_due(recorder, now_ns);
	return recorder->error;
}

int recorder_end_segment(struct recorder *recorder, uint64_t end_ns)
{
	if (recorder->writer)
		recorder_round(recorder);
	if (recorder->writer)
		close_segment(recorder,
			      totals_at(recorder,
					TP_MAX(end_ns, recorder->boundary_ns),
					false));
	return recorder->error;
}
