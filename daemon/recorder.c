// SPDX-License-Identifier: GPL-2.0-or-later
#include "daemon/recorder.h"

#include "daemon/images/images.h"
#include "daemon/segment.h"
#include "lib/base/io.h"

/* About what a sample with a new stack adds to a segment. */
#define NEW_SAMPLE_BYTES 256
/* About what a region adds, and what a sample adds by keeping its own time. */
#define REGION_BYTES 40
#define TIMED_SAMPLE_BYTES 8
#define MAX_WAITING 65536
/* Samples that waited could carry a smaller segment into a further disk block. */
#define LEAST_SEGMENT_TO_WAIT (32U << 10)

static inline bool is_storing(const struct recorder *recorder)
{
	return recorder->writer && !recorder->ending.kind;
}

static TP_NOINLINE void check_size(struct recorder *recorder, uint64_t time_ns)
{
	/* A sample that has waited is older than others in the segment. */
	recorder->checked_ns = TP_MAX(recorder->checked_ns, time_ns);
	if (segment_check_size(recorder, recorder->checked_ns)) {
		/* Those that still wait were taken in this segment too. */
		recorder->until_check = UINT32_MAX;
		recorder_work_off(recorder, UNWIND_NO_LIMIT);
		segment_start_next(recorder, recorder->checked_ns);
	}
	segment_schedule_check(recorder);
}

/*
 * A store that rotates without merging would lose old samples to regions. There
 * they get half of each segment, unless the user has asked for them by a trigger.
 */
static bool has_room_for_detail(struct recorder *recorder, uint32_t bytes)
{
	const struct store *store = recorder->store;

	if (!store->segment_size || store->merges ||
	    recorder->settings->trigger_region[0])
		return true;
	if (recorder->detail_bytes + bytes > store->segment_size / 2)
		return false;
	recorder->detail_bytes += bytes;
	return true;
}

static bool take_region_or_mark(void *data, enum tp_record_type type,
				const void *item)
{
	struct recorder *recorder = data;

	if (!is_storing(recorder) ||
	    !has_room_for_detail(recorder, REGION_BYTES) ||
	    tp_writer_item(recorder->writer, type, item))
		return false;
	/* A segment that ends here has the samples up to the last round. */
	if (!--recorder->until_check)
		check_size(recorder, recorder->silence.round_ns);
	return true;
}

static void take_process(void *data, const struct tp_process *process)
{
	const struct recorder *recorder = data;

	if (is_storing(recorder) && !recorder->settings->images[0])
		tp_writer_process(recorder->writer, process);
}

static void take_sample(void *data, const struct tp_sample *sample)
{
	struct recorder *recorder = data;
	struct tp_sample copy;

	sample = generated_resolve(&recorder->generated,
				   recorder->source->images, sample,
				   recorder->run_start_ns);
	if (recorder->regions && recorder->regions->is_lively &&
	    regions_may_cover(recorder->regions, sample->pid) &&
	    is_storing(recorder) &&
	    has_room_for_detail(recorder, TIMED_SAMPLE_BYTES)) {
		copy = *sample;
		copy.flags |= TP_SAMPLE_TIMED;
		sample = &copy;
	} else if (sample->flags & TICKPROF_SAMPLE_GLIMPSE &&
		   recorder->settings->slice_ns) {
		/* In a slice, the flag would only split a sum in two. */
		copy = *sample;
		copy.flags &= (uint8_t)~TICKPROF_SAMPLE_GLIMPSE;
		sample = &copy;
	}
	if (!is_storing(recorder) ||
	    tp_writer_sample(recorder->writer, sample)) {
		recorder->unwritable++;
		return;
	}
	silence_hear(&recorder->silence, sample);
	if (!--recorder->until_check)
		check_size(recorder, sample->time_ns);
}

static bool passes_filter(const struct recorder *recorder,
			  const struct tp_sample *sample)
{
	return filter_passes(recorder->settings->images,
			     recorder->source->images, sample);
}

static void filter_sample(void *data, const struct tp_sample *sample)
{
	struct recorder *recorder = data;
	struct tp_sample alone = *sample;

	/* The writer may not have seen the sample that the hints refer to. */
	alone.same_task = false;
	alone.nr_same = 0;
	if (passes_filter(recorder, sample))
		take_sample(recorder, &alone);
	else
		recorder->settled.taken++;
}

static void take_symbol(void *data, const struct tp_symbol *symbol)
{
	const struct recorder *recorder = data;

	if (is_storing(recorder))
		tp_writer_symbol(recorder->writer, symbol);
}

/* Takes a round from the source, and places in time what its rings lost. */
static void drain_into(struct recorder *recorder,
		       const struct source_sink *sink)
{
	struct source *source = recorder->source;
	uint64_t lost = source->counts.lost[TP_LOSS_RING_FULL], booked;
	const struct tp_segment_books *books;
	struct tp_gap gap;

	silence_begin_round(&recorder->silence, tp_clock_ns(CLOCK_MONOTONIC));
	source->ops->drain(source, sink);
	if (!is_storing(recorder))
		return;
	books = tp_ledger_last(&recorder->store->ledger);
	/* Totals written in the middle of the round may count some already. */
	booked = recorder->settled.lost[TP_LOSS_RING_FULL] +
		 books->totals.lost[TP_LOSS_RING_FULL];
	lost = source->counts.lost[TP_LOSS_RING_FULL] - TP_MAX(lost, booked);
	gap = silence_end_round(&recorder->silence, lost,
				source->period_ns / TP_MAX(books->nr_cpus, 1));
	if (lost && !source->past_end_ns)
		segment_write_gap(recorder, &gap);
}

static void audit_and_take(void *data, const struct tp_sample *sample)
{
	struct recorder *recorder = data;

	audit_sample(recorder->audit, sample);
	if (recorder->settings->images[0])
		filter_sample(recorder, sample);
	else
		take_sample(recorder, sample);
}

/* The audit adds time, but no sample and no stack. */
static void take_unseen(void *data, const struct tp_sample *unseen)
{
	const struct recorder *recorder = data;

	if (!recorder->settings->images[0] || passes_filter(recorder, unseen))
		tp_writer_sum(recorder->writer, unseen, 0, 0);
}

static struct source_sink sink_of(struct recorder *recorder)
{
	struct source_sink sink = { take_sample, take_symbol, take_process,
				    recorder };

	if (recorder->audit)
		sink.sample = audit_and_take;
	else if (recorder->settings->images[0])
		sink.sample = filter_sample;
	return sink;
}

/* No more samples may wait than would fit in a segment, or memory can spare. */
static uint32_t max_waiting(const struct recorder *recorder)
{
	const struct source *source = recorder->source;
	uint64_t segment_size = recorder->store->segment_size;
	uint64_t room = segment_room_left(recorder);

	if (!recorder->pacing.source || !is_storing(recorder) ||
	    (source->max_nodes && source->max_nodes < TP_DEFAULT_MAX_NODES))
		return 0;
	if (segment_size) {
		uint64_t size = tp_writer_size(recorder->writer);

		if (segment_size < LEAST_SEGMENT_TO_WAIT)
			return 0;
		room = TP_MIN(room, segment_size - TP_MIN(segment_size, size));
	}
	return (uint32_t)TP_MIN(room / NEW_SAMPLE_BYTES, MAX_WAITING);
}

static void drain(struct recorder *recorder)
{
	const struct source_sink sink = sink_of(recorder);

	/* First, so that it is known whose samples must keep their times. */
	regions_collect(
		recorder->regions,
		&(struct regions_sink){ take_region_or_mark, recorder });
	/* The rest of the round must be paid for too. */
	unwinder_allow(recorder->source->unwinder, max_waiting(recorder),
		       budget_spare_ns(&recorder->pacing.budget) / 2);
	drain_into(recorder, &sink);
	if (!recorder_has_backlog(recorder))
		regions_forget_exited(recorder->regions);
}

bool recorder_has_backlog(const struct recorder *recorder)
{
	return unwinder_backlog(recorder->source->unwinder).nr_samples;
}

void recorder_work_off(struct recorder *recorder, uint64_t cpu_ns)
{
	const struct sample_sink sink = { sink_of(recorder).sample, recorder };

	unwinder_work(recorder->source->unwinder, &sink, cpu_ns);
}

/* Leaves no sample waiting: an audit would take its time for unseen. */
static int drain_and_audit(struct recorder *recorder)
{
	const struct source_sink sink = { .sample = take_unseen,
					  .data = recorder };

	audit_open(recorder->audit);
	drain(recorder);
	recorder_work_off(recorder, UNWIND_NO_LIMIT);
	audit_close(recorder->audit,
		    is_storing(recorder) ? recorder->writer : NULL, &sink);
	return recorder->error;
}

/* Before a closing record, which promises all the time up to it. */
static int drain_all(struct recorder *recorder)
{
	struct source *source = recorder->source;

	if (source->ops->settle)
		source->ops->settle(source);
	return drain_and_audit(recorder);
}

int recorder_audit(struct recorder *recorder)
{
	if (audit_is_affordable(recorder->audit)) {
		if (!recorder_has_backlog(recorder))
			return drain_and_audit(recorder);
		audit_postpone(recorder->audit);
	}
	drain(recorder);
	return recorder->error;
}

int recorder_round(struct recorder *recorder)
{
	if (is_storing(recorder) &&
	    audit_is_urgent(recorder->audit, recorder->writer))
		return recorder_audit(recorder);
	drain(recorder);
	return recorder->error;
}

int recorder_flush(struct recorder *recorder, bool closing)
{
	uint64_t now_ns = tp_clock_ns(CLOCK_MONOTONIC);
	struct tp_totals totals;

	if (closing ? drain_all(recorder) : recorder_audit(recorder))
		return recorder->error;
	if (!recorder_has_backlog(recorder))
		generated_prune(&recorder->generated);
	if (recorder->ending.kind)
		return 0;
	now_ns = TP_MAX(now_ns, recorder->flushed_ns);
	totals = segment_totals(recorder, now_ns, false);
	totals.flags = closing ? TP_TOTALS_CLOSED : 0;
	/* Totals and readings grow a segment even when no sample comes. */
	if (!segment_write_out(recorder, &totals) && !closing)
		check_size(recorder, now_ns);
	return recorder->error;
}

void recorder_catch_up(struct recorder *recorder)
{
	struct tp_totals totals;

	if (recorder_round(recorder) || !is_storing(recorder))
		return;
	totals = segment_totals(recorder, 0, false);
	if (tp_totals_lost(&totals) >
	    tp_totals_lost(&tp_ledger_last(&recorder->store->ledger)->totals))
		recorder_flush(recorder, false);
}

static void end_segment(struct recorder *recorder, uint64_t end_ns,
			uint32_t flags, uint32_t cause)
{
	struct tp_gap *ending = &recorder->ending;
	struct tp_totals totals;

	if (recorder->writer)
		drain_all(recorder);
	if (!recorder->writer)
		return;
	end_ns = TP_MAX(end_ns, recorder->flushed_ns);
	totals = segment_totals(
		recorder, ending->kind ? ending->start_ns : end_ns, false);
	if (ending->kind) {
		ending->samples = tp_totals_lost(&totals) - recorder->placed;
		ending->end_ns = end_ns;
		if (!cause && flags & TP_TOTALS_STOPPED)
			ending->flags = TP_GAP_EMPTY;
	} else if (cause) {
		*ending = early_end(cause, end_ns);
	}
	if (ending->kind && !recorder->error)
		segment_write_gap(recorder, ending);
	segment_close(recorder, totals,
		      ending->kind ? TP_TOTALS_STOPPED : flags);
}

int recorder_end_segment(struct recorder *recorder, uint64_t end_ns)
{
	end_segment(recorder, end_ns, 0, 0);
	return recorder->error;
}

int recorder_end_run(struct recorder *recorder, uint64_t end_ns, uint32_t cause)
{
	end_segment(recorder, end_ns, TP_TOTALS_STOPPED, cause);
	return recorder->error;
}
