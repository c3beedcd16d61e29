// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickprof/page/timeline.h"

#include <errno.h>

#include "host/query/missing.h"

/* These keep the page's size from growing with the recording's length. */
#define MAX_GAPS 500U
#define MAX_GAUGES 64U
#define GAUGE_STEPS 500U

struct hole {
	struct tp_range range;
	const struct tp_gap *gap; /* NULL for a pause between two runs */
};

struct holes {
	struct tp_range shown;
	TP_VEC(struct hole) list;
};

/* The readings within one step of time. Its extremes must not be averaged away. */
struct step {
	bool used;
	uint64_t first_ns;
	int64_t low;
	int64_t high;
	int64_t last;
};

/* One CPU's frequency, or one zone's temperature. */
struct gauge {
	const struct tp_reading *first;
	struct step steps[GAUGE_STEPS];
};

struct gauges {
	struct tp_intern ids;
	TP_VEC(struct gauge) list;
};

struct bins bins_over(const struct tp_profile *profile, struct tp_range range,
		      uint32_t limit)
{
	struct bins bins = { .range = range, .slice_ns = TP_NS_PER_MS };
	uint64_t stored_ns = 0, last_slice;

	tp_vec_for_each(run, &profile->runs)
		bins.slice_ns = TP_MAX(bins.slice_ns, run->settings.period_ns);
	tp_vec_for_each(slicing, &profile->slicings)
		stored_ns = TP_MAX(stored_ns, slicing->slice_ns);
	if (stored_ns) {
		bins.slice_ns =
			stored_ns * ((bins.slice_ns - 1) / stored_ns + 1);
		/* Slices are aligned on the board's clock. */
		bins.lead_ns =
			(profile->runs.items[0].zero_ns + range.from_ns) %
			stored_ns;
	}
	last_slice = (TP_MAX(tp_range_length(range), 1) - 1 + bins.lead_ns) /
		     bins.slice_ns;
	bins.slices_each = last_slice / limit + 1;
	bins.count = (uint32_t)(last_slice / bins.slices_each) + 1;
	return bins;
}

static int compare_starts(const void *left, const void *right)
{
	const struct tp_range *a = left, *b = right;

	return TP_COMPARE(a->from_ns, b->from_ns);
}

/* Keeps a hole of no length too, such as one sample or a rotation. */
static bool add_hole(struct holes *holes, struct tp_range range,
		     const struct tp_gap *gap)
{
	const struct hole hole = { tp_range_clip(range, holes->shown), gap };

	return hole.range.from_ns > hole.range.to_ns ||
	       tp_vec_push(&holes->list, hole);
}

static int add_pauses(struct holes *holes, const struct tp_profile *profile)
{
	TP_VEC(struct tp_range) runs = { 0 };
	uint64_t reached_ns = 0;
	bool enough = true;

	tp_vec_for_each(run, &profile->runs)
		enough = enough && tp_vec_push(&runs, tp_run_range(run));
	tp_vec_sort(&runs, compare_starts);
	tp_vec_for_each(run, &runs) {
		const struct tp_range pause = { reached_ns, run->from_ns };

		if (tp_range_length(pause))
			enough = enough && add_hole(holes, pause, NULL);
		reached_ns = TP_MAX(reached_ns, run->to_ns);
	}
	tp_vec_free(&runs);
	return enough ? 0 : -ENOMEM;
}

static int compare_lengths(const void *left, const void *right)
{
	const struct hole *a = left, *b = right;

	return TP_COMPARE(tp_range_length(b->range), tp_range_length(a->range));
}

static void write_hole(const struct hole *hole, struct json *json)
{
	char text[TP_GAP_TEXT_SIZE];

	json_begin_object(json, NULL);
	json_uint(json, "fromNs", hole->range.from_ns);
	json_uint(json, "toNs", hole->range.to_ns);
	json_string(json, "text",
		    hole->gap ? tp_gap_describe(hole->gap, text) :
				"nothing was recorded between two runs");
	json_end_object(json);
}

static int write_gaps(const struct tp_profile *profile, struct tp_range shown,
		      struct json *json)
{
	struct holes holes = { .shown = shown };
	int err = add_pauses(&holes, profile);

	tp_vec_for_each(gap, &profile->gaps.list)
		if (!add_hole(&holes, tp_gap_range(gap), gap))
			err = -ENOMEM;
	tp_vec_sort(&holes.list, compare_lengths);
	json_begin_array(json, "gaps");
	for (size_t i = 0; i < TP_MIN(holes.list.count, MAX_GAPS); i++)
		write_hole(&holes.list.items[i], json);
	json_end_array(json);
	tp_vec_free(&holes.list);
	return err;
}

static void add_to_step(struct step *step, uint64_t time_ns, int64_t value)
{
	if (!step->used)
		*step = (struct step){ true, time_ns, value, value, value };
	step->low = TP_MIN(step->low, value);
	step->high = TP_MAX(step->high, value);
	step->last = value;
}

static int add_reading(struct gauges *gauges, const struct tp_profile_run *run,
		       const struct tp_reading *reading, struct tp_range shown)
{
	const uint64_t key[] = { (uintptr_t)run->settings.boot_id,
				 tp_key_pair(reading->kind, reading->index) };
	uint64_t time_ns =
		TP_MAX(reading->time_ns, run->settings.start_ns) - run->zero_ns;
	uint64_t step_ns = tp_range_length(shown) / GAUGE_STEPS + 1;
	struct gauge *gauge;
	uint32_t id;

	if (time_ns > shown.to_ns)
		return 0;
	if (tp_intern_add(&gauges->ids, key, sizeof(key), &id) < 0)
		return -ENOMEM;
	if (id >= MAX_GAUGES)
		return 0;
	if (!tp_vec_extend(&gauges->list, (size_t)id + 1))
		return -ENOMEM;
	gauge = &gauges->list.items[id];
	if (!gauge->first)
		gauge->first = reading;
	/* Of the readings up to the range's start, only the last still stands. */
	if (time_ns <= shown.from_ns) {
		time_ns = shown.from_ns;
		gauge->steps[0].used = false;
	}
	add_to_step(&gauge->steps[(time_ns - shown.from_ns) / step_ns], time_ns,
		    reading->value);
	return 0;
}

/* Kilohertz become megahertz, and thousandths of a degree become degrees. */
static void write_value(struct json *json, int64_t value)
{
	json_double(json, NULL, (double)value / 1000);
}

static void write_gauge(const struct gauge *gauge, struct json *json)
{
	json_begin_object(json, NULL);
	json_string(json, "kind",
		    gauge->first->kind == TP_READING_CPU_KHZ ? "frequency" :
							       "temperature");
	json_uint(json, "index", gauge->first->index);
	json_string(json, "name", gauge->first->name);
	json_begin_array(json, "steps");
	for (size_t i = 0; i < GAUGE_STEPS; i++) {
		const struct step *step = &gauge->steps[i];

		if (!step->used)
			continue;
		json_begin_array(json, NULL);
		json_uint(json, NULL, step->first_ns);
		write_value(json, step->low);
		write_value(json, step->high);
		write_value(json, step->last);
		json_end_array(json);
	}
	json_end_array(json);
	json_end_object(json);
}

static bool is_gauged(const struct tp_reading *reading)
{
	return reading->kind == TP_READING_MILLICELSIUS ||
	       (reading->kind == TP_READING_CPU_KHZ && reading->value > 0);
}

static int write_gauges(const struct tp_profile *profile, struct tp_range shown,
			struct json *json)
{
	struct gauges gauges = { 0 };
	int err = 0;

	tp_vec_for_each(item, &profile->readings)
		if (!err && is_gauged(&item->recorded))
			err = add_reading(&gauges,
					  &profile->runs.items[item->run],
					  &item->recorded, shown);
	json_begin_array(json, "gauges");
	tp_vec_for_each(gauge, &gauges.list)
		write_gauge(gauge, json);
	json_end_array(json);
	tp_intern_free(&gauges.ids);
	tp_vec_free(&gauges.list);
	return err;
}

int timeline_write(const struct tp_profile *profile, const struct bins *bins,
		   struct json *json)
{
	int err;

	json_begin_object(json, "timeline");
	json_uint(json, "fromNs", bins->range.from_ns);
	json_uint(json, "toNs", bins->range.to_ns);
	json_uint(json, "bins", bins->count);
	json_uint(json, "binNs", bins->slice_ns * bins->slices_each);
	json_uint(json, "leadNs", bins->lead_ns);
	err = write_gaps(profile, bins->range, json);
	if (!err)
		err = write_gauges(profile, bins->range, json);
	json_end_object(json);
	return err;
}
