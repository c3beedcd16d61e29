// SPDX-License-Identifier: GPL-2.0-or-later
/* Turns the driver's records into samples. This is the daemon's work for each. */
#include <string.h>

#include "daemon/source/driver/driver.h"
#include "daemon/source/process.h"

#define UNRESOLVED (TICKPROF_FRAME_RAW | TICKPROF_FRAME_ANON)
#define STORED_FLAGS                                            \
	(TICKPROF_SAMPLE_DEFERRED | TICKPROF_SAMPLE_THROTTLED | \
	 TICKPROF_SAMPLE_GLIMPSE)

/* NULL unless the record holds a whole copy. Its mappings go to `own`. */
static const struct tickprof_stack_copy *
copy_in(const struct driver_source *driver,
	const struct tickprof_sample *record, struct driver_maps *own)
{
	const struct tickprof_stack_copy *copy =
		(const void *)(record->data + driver->config.nr_weights +
			       record->nr_frames);
	size_t room = (size_t)((const char *)record + record->header.size -
			       (const char *)copy);

	if (!(record->header.flags & TICKPROF_SAMPLE_COPY) ||
	    !record->nr_frames || room < sizeof(*copy) || copy->size % 8 ||
	    copy->size > room - sizeof(*copy) ||
	    copy->nr_mappings * sizeof(struct tickprof_mapping) >
		    room - sizeof(*copy) - copy->size)
		return NULL;
	own->partial = record->header.flags & TICKPROF_SAMPLE_PARTIAL;
	own->mappings.items = (void *)(uintptr_t)(copy->bytes + copy->size);
	own->mappings.count = copy->nr_mappings;
	return copy;
}

/* The frames are the ring's last stack, of which no later sample shares any. */
static void name_holder(struct driver_source *driver, struct tp_sample *sample)
{
	uint64_t *frames = (uint64_t *)(uintptr_t)sample->frames;
	uint32_t nr_dropped = TICKPROF_HOLDER_FRAMES;
	bool is_waker = sample->context == TICKPROF_CONTEXT_WOKEN;
	uint64_t holder;

	if (sample->nr_frames < nr_dropped)
		return;
	holder = driver_names_holder(driver, (const char *)frames, is_waker);
	if (holder && !is_waker)
		frames[--nr_dropped] = holder;
	for (uint32_t i = nr_dropped; i < sample->nr_frames; i++)
		if (frames[i] == TICKPROF_FRAME_WAKER)
			frames[i] = holder;
	sample->frames += nr_dropped;
	sample->nr_frames -= nr_dropped;
}

/* The rare path: the walk is unfinished, or has addresses or a name for frames. */
static TP_NOINLINE void finish_stack(struct driver_source *driver,
				     const struct tickprof_sample *record,
				     struct tp_sample sample,
				     const struct source_sink *sink)
{
	struct driver_maps own = { 0 };
	const struct tickprof_stack_copy *copy = copy_in(driver, record, &own);
	const struct driver_maps *list =
		own.mappings.count ? &own :
				     driver_notes_maps(driver, record->maps);
	const struct mappings *maps = list ? &list->mappings : NULL;
	bool partial = list && list->partial;

	sample.same_task = false;
	sample.nr_same = 0;
	if (record->header.flags & TICKPROF_SAMPLE_HOLDER)
		name_holder(driver, &sample);
	if (copy && (!maps || (partial && !mappings_find(maps, copy->pc)))) {
		sample.stack_end = TICKPROF_END_NO_MAPPINGS;
	} else if (copy && driver->source.unwinder) {
		const struct unfinished_sample unfinished = {
			.sample = &sample,
			.copy = copy,
			.maps = maps,
			.maps_are_partial = partial,
			.nr_weights = driver->config.nr_weights,
			.max_frames = driver->source.depth,
			.is_urgent =
				record->header.flags & TICKPROF_SAMPLE_URGENT,
		};

		unwinder_take(
			driver->source.unwinder, &unfinished,
			&(struct sample_sink){ sink->sample, sink->data });
		return;
	}
	memcpy(driver->frames, sample.frames,
	       sample.nr_frames * sizeof(*sample.frames));
	sample.frames = driver->frames;
	sample.nr_frames =
		mappings_resolve(maps, driver->source.images, driver->frames,
				 sample.nr_frames, &sample.stack_end);
	if (partial && sample.stack_end == TICKPROF_END_BAD_FRAME)
		sample.stack_end = TICKPROF_END_NO_MAPPINGS;
	sink->sample(sink->data, &sample);
}

/* Late in an exit the driver gives no program, so use an earlier sample's. */
static uint32_t application_of(struct driver_source *driver,
			       const struct tickprof_task *task)
{
	struct driver_process *known =
		&driver->processes[task->pid % DRIVER_NR_PROCESSES];

	if (task->application)
		*known = (struct driver_process){ task->pid, task->exec_id,
						  task->application };
	else if (known->pid != task->pid || known->exec_id != task->exec_id)
		return TICKPROF_IMAGE_UNKNOWN;
	return known->application;
}

/* For so few bytes, a call of memcmp() costs three times as much. */
static bool is_same_task(const struct tickprof_task *a,
			 const struct tickprof_task *b)
{
	uint32_t words[2][sizeof(*a) / sizeof(uint32_t)], differences = 0;

	memcpy(words[0], a, sizeof(*a));
	memcpy(words[1], b, sizeof(*b));
#pragma GCC unroll 8
	for (size_t i = 0; i < ARRAY_SIZE(words[0]); i++)
		differences |= words[0][i] ^ words[1][i];
	return !differences;
}

/*
 * Puts the record's frames before those that it shares with the ring's last
 * stack. Returns whether any of them is an address.
 */
static bool join_frames(struct driver_ring *ring,
			const struct tickprof_sample *record,
			struct tp_sample *sample, const uint64_t *own)
{
	uint64_t *frames;
	uint32_t high_bits = 0;

	sample->nr_frames = (uint32_t)record->nr_frames + record->nr_shared;
	frames = ring->stack_end - sample->nr_frames;
	for (uint32_t i = 0; i < record->nr_frames; i++) {
		frames[i] = own[i];
		high_bits |= (uint32_t)(own[i] >> 32);
	}
	sample->frames = frames;
	if (sample->nr_frames)
		ring->nr_frames = sample->nr_frames;
	return high_bits & (uint32_t)(UNRESOLVED >> 32);
}

static bool is_well_formed(const struct driver_source *driver,
			   const struct driver_ring *ring,
			   const struct tickprof_sample *record)
{
	return record->header.size >= sizeof(*record) &&
	       record->header.size - sizeof(*record) >=
		       (driver->config.nr_weights + record->nr_frames) *
			       sizeof(uint64_t) &&
	       record->nr_shared <= ring->nr_frames &&
	       (uint32_t)record->nr_frames + record->nr_shared <=
		       driver->source.depth;
}

uint32_t driver_samples_deliver(struct driver_source *driver,
				struct driver_ring *ring, const uint8_t *at,
				const uint8_t *end,
				const struct source_sink *sink)
{
	/* The record before this one, if it went straight to the sink. */
	const struct tickprof_sample *previous = NULL;
	struct tp_sample sample = { .cpu = ring->cpu };
	uint32_t nr_delivered = 0;
	const uint8_t *start = at;

	while (at != end) {
		const struct tickprof_sample *record = (const void *)at;
		uint32_t size = record->header.size;
		bool has_addresses;

		/* What can't be read is counted as lost, by subtraction. */
		if (!size || size % 8 || size > (size_t)(end - at)) {
			ring->nr_frames = 0;
			break;
		}
		at += size;
		if (record->header.type != TICKPROF_RECORD_SAMPLE) {
			if (record->header.type == TICKPROF_RECORD_PROCESS)
				source_tell_process(sink, (const void *)record);
			continue;
		}
		if (!is_well_formed(driver, ring, record)) {
			ring->nr_frames = 0;
			continue;
		}
		sample.same_task = previous &&
				   is_same_task(&previous->task, &record->task);
		if (!sample.same_task) {
			sample.pid = record->task.pid;
			sample.tid = record->task.tid;
			sample.comm = record->task.comm;
			sample.application =
				application_of(driver, &record->task);
		}
		sample.nr_same = previous ? record->nr_shared : 0;
		sample.time_ns = record->time_ns;
		sample.context = record->context;
		sample.stack_end = record->stack_end;
		sample.flags = record->header.flags & STORED_FLAGS;
		sample.weights = (const void *)record->data;
		has_addresses =
			join_frames(ring, record, &sample,
				    sample.weights + driver->config.nr_weights);
		nr_delivered++;
		if (has_addresses ||
		    record->header.flags &
			    (TICKPROF_SAMPLE_COPY | TICKPROF_SAMPLE_HOLDER)) {
			finish_stack(driver, record, sample, sink);
			previous = NULL;
			/* A round that learns is long, and a few copies fill the ring. */
			driver_ring_give_back(
				ring, ring->tail + (uint32_t)(at - start));
		} else {
			sink->sample(sink->data, &sample);
			previous = sample.nr_frames ? record : NULL;
		}
	}
	return nr_delivered;
}
