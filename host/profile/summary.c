// SPDX-License-Identifier: GPL-2.0-or-later
#include "host/profile/summary.h"

#include <errno.h>

#include "host/profile/private.h"

/* Memory is short when less than this part of it is available. */
#define MEMORY_SHORT_SHARE 0.05
/* Smaller changes are the rounding of a measured frequency. */
#define FREQUENCY_CHANGE 0.02

static int summarise_runs(const struct tp_profile *profile,
			  struct tp_summary *summary)
{
	struct tp_keys boots = { 0 };
	uint32_t id;
	int err = 0;

	tp_vec_for_each(run, &profile->runs) {
		const struct tp_segment *settings = &run->settings;
		uint64_t length = run->end_ns - settings->start_ns;
		/* A board may learn the date while it is being sampled. */
		uint64_t first = run->end_wall_ns > length ?
					 run->end_wall_ns - length :
					 settings->wall_ns;

		summary->flags |= settings->flags;
		summary->mixed_rates |= summary->hz_asked &&
					summary->hz_asked != settings->hz_asked;
		summary->hz_asked =
			TP_MAX(summary->hz_asked, settings->hz_asked);
		summary->span_ns =
			TP_MAX(summary->span_ns, run->end_ns - run->zero_ns);
		if (!summary->first_wall_ns || first < summary->first_wall_ns)
			summary->first_wall_ns = first;
		summary->last_wall_ns =
			TP_MAX(summary->last_wall_ns, run->end_wall_ns);
		if (tp_keys_add(&boots, (uintptr_t)settings->boot_id, &id) < 0)
			err = -ENOMEM;
	}
	summary->nr_boards = (uint32_t)boots.keys.count;
	tp_keys_free(&boots);
	return err;
}

static void summarise_rows(const struct tp_profile *profile,
			   struct tp_summary *summary)
{
	bool timed = tp_profile_default_measure(profile) == TP_MEASURE_TIME;
	uint64_t sampled_ns = 0, nr_sampled = 0;

	tp_vec_for_each(row, &profile->rows) {
		const struct tp_origin *origin =
			&profile->origins.items[row->origin];
		uint64_t period_ns =
			profile->runs.items[origin->run].settings.period_ns;
		uint64_t periods = row->periods, time_ns = periods * period_ns;
		uint64_t weight = timed ? time_ns : row->samples;

		if (origin->arc)
			continue;
		if (tp_kind_of(origin->context)->is_repeat)
			periods = time_ns = weight = 0;
		summary->samples += row->samples;
		summary->periods += periods;
		summary->time_ns += time_ns;
		if (!tp_kind_of(origin->context)->is_cpu_time)
			summary->off_cpu_periods += periods;
		/* [unseen] time and waits say nothing about the rate. */
		if (row->samples && tp_kind_of(origin->context)->is_cpu_time) {
			nr_sampled += row->samples;
			sampled_ns +=
				TP_MAX(row->periods, row->samples) * period_ns;
		}
		summary->by_end[TP_MIN(origin->stack_end, TICKPROF_NR_ENDS)] +=
			row->samples;
		summary->by_context[TP_MIN(origin->context, TP_NR_KINDS - 1)] +=
			weight;
		if (!row->samples && tp_kind_of(origin->context)->is_idle)
			summary->restored_idle += weight;
		if (origin->flags & TICKPROF_SAMPLE_THROTTLED)
			summary->throttled += row->samples;
		if (origin->flags & TICKPROF_SAMPLE_DEFERRED)
			summary->deferred += row->samples;
	}
	for (unsigned int i = 0; i < TP_NR_KINDS; i++) {
		if (tp_kind_of(i)->is_cpu_time)
			summary->all_contexts += summary->by_context[i];
		else
			summary->off_cpu += summary->by_context[i];
		if (tp_kind_of(i)->is_idle)
			summary->idle += summary->by_context[i];
	}
	if (timed && sampled_ns)
		summary->hz_achieved =
			(double)nr_sampled * TP_NS_PER_S / (double)sampled_ns;
}

static void note_frequency(struct tp_summary *summary, int64_t *first,
			   int64_t khz)
{
	double ratio;

	if (!*first)
		*first = khz;
	ratio = (double)khz / (double)*first;
	summary->frequency_changed |=
		ratio > 1 + FREQUENCY_CHANGE || ratio < 1 - FREQUENCY_CHANGE;
	if (!summary->min_khz || khz < summary->min_khz)
		summary->min_khz = khz;
	summary->max_khz = TP_MAX(summary->max_khz, khz);
}

static void note_memory(struct tp_summary *summary, int64_t total,
			int64_t available)
{
	double share = (double)available / (double)total;

	if (summary->memory_total_kb &&
	    share >= (double)summary->min_available_kb /
			     (double)summary->memory_total_kb)
		return;
	summary->memory_total_kb = total;
	summary->min_available_kb = available;
	summary->memory_short = share < MEMORY_SHORT_SHARE;
}

static int summarise_readings(const struct tp_profile *profile,
			      struct tp_summary *summary)
{
	TP_VEC(int64_t) first_khz = { 0 };
	struct tp_keys cpus = { 0 };
	int64_t total_kb = 0, *first;
	int err = 0;

	tp_vec_for_each(item, &profile->readings) {
		const struct tp_reading *reading = &item->recorded;

		if (reading->value < 0)
			continue;
		if (reading->kind == TP_READING_CPU_KHZ && reading->value) {
			first = tp_keys_item(
				&cpus, tp_key_pair(item->run, reading->index),
				&first_khz);
			if (first)
				note_frequency(summary, first, reading->value);
			else
				err = -ENOMEM;
		} else if (reading->kind == TP_READING_MILLICELSIUS) {
			summary->max_millicelsius = TP_MAX(
				summary->max_millicelsius, reading->value);
		} else if (reading->kind == TP_READING_MEMORY_TOTAL_KB) {
			total_kb = reading->value;
		} else if (reading->kind == TP_READING_MEMORY_AVAILABLE_KB &&
			   total_kb) {
			note_memory(summary, total_kb, reading->value);
		}
	}
	tp_vec_free(&first_khz);
	tp_keys_free(&cpus);
	return err;
}

static void rank_interrupt(struct tp_summary *summary,
			   struct tp_interrupt_count new)
{
	struct tp_interrupt_count *top = summary->interrupts;
	uint32_t at = summary->nr_interrupts;

	if (at < TP_TOP_INTERRUPTS)
		summary->nr_interrupts++;
	for (; at && top[at - 1].count < new.count; at--)
		if (at < TP_TOP_INTERRUPTS)
			top[at] = top[at - 1];
	if (at < TP_TOP_INTERRUPTS)
		top[at] = new;
}

static int summarise_interrupts(const struct tp_profile *profile,
				struct tp_summary *summary)
{
	TP_VEC(struct tp_interrupt_count) counts = { 0 };
	struct tp_keys ids = { 0 };
	int err = 0;

	tp_vec_for_each(item, &profile->readings) {
		const struct tp_reading *reading = &item->recorded;
		struct tp_interrupt_count *sum;

		if (reading->kind != TP_READING_INTERRUPTS ||
		    reading->value <= 0)
			continue;
		sum = tp_keys_item(&ids, (uintptr_t)reading->name, &counts);
		if (!sum) {
			err = -ENOMEM;
			break;
		}
		sum->name = reading->name;
		sum->count += (uint64_t)reading->value;
	}
	tp_vec_for_each(count, &counts)
		rank_interrupt(summary, *count);
	tp_vec_free(&counts);
	tp_keys_free(&ids);
	return err;
}

int tp_profile_summarise(const struct tp_profile *profile,
			 struct tp_summary *summary)
{
	int err;

	*summary = (struct tp_summary){ 0 };
	summary->account = profile->account;
	summarise_rows(profile, summary);
	err = summarise_runs(profile, summary);
	if (!err)
		err = summarise_readings(profile, summary);
	return err ? err : summarise_interrupts(profile, summary);
}

static int compare_cuts(const void *left, const void *right)
{
	const struct tp_cut *a = left, *b = right;

	if (a->samples != b->samples)
		return TP_COMPARE(b->samples, a->samples);
	return TP_COMPARE(tp_key_pair(a->image, a->reason),
			  tp_key_pair(b->image, b->reason));
}

/* For each stack, the image of its outermost frame: where the walk ended. */
static uint32_t *outermost_images(const struct tp_profile *profile)
{
	size_t count = profile->stacks.keys.count;
	uint32_t *images = tp_new_array(count, sizeof(*images));

	for (uint32_t i = 0; images && i < count; i++) {
		uint32_t parent = tp_stack_parent(profile, i);
		uint32_t own =
			profile->frames.items[tp_stack_frame(profile, i)].image;

		images[i] = parent == TP_NONE ?
				    profile->images.items[own].build :
				    images[parent];
	}
	return images;
}

int tp_profile_cuts(const struct tp_profile *profile, struct tp_cuts *cuts)
{
	uint32_t *images = outermost_images(profile);
	struct tp_keys ids = { 0 };
	int err = 0;

	*cuts = (struct tp_cuts){ 0 };
	if (!images)
		return -ENOMEM;
	tp_vec_for_each(row, &profile->rows) {
		const struct tp_origin *origin =
			&profile->origins.items[row->origin];
		uint32_t reason = TP_MIN(origin->stack_end, TICKPROF_NR_ENDS);
		uint32_t image = images[row->stack];
		struct tp_cut *cut;

		if (reason == TICKPROF_END_COMPLETE || origin->arc)
			continue;
		cut = tp_keys_item(&ids, tp_key_pair(image, reason),
				   &cuts->list);
		if (!cut) {
			err = -ENOMEM;
			break;
		}
		cut->image = image;
		cut->reason = reason;
		cut->samples += row->samples;
	}
	if (!err)
		tp_vec_sort(&cuts->list, compare_cuts);
	tp_keys_free(&ids);
	free(images);
	return err;
}

struct tp_event_total tp_profile_event_total(const struct tp_profile *profile,
					     uint32_t event)
{
	struct tp_event_total result = { 0 };

	tp_vec_for_each(run, &profile->runs) {
		result.total += run->full[event];
		if (run->settings.window_ns && run->window[event])
			result.window_ns = run->settings.window_ns;
		else if (run->full[event])
			result.by_periods = true;
	}
	return result;
}
