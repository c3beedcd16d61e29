// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The markers of the Firefox Profiler's format: regions, marks and gaps. Without
 * the last, a gap would look like a time when the thread slept.
 */
#include <errno.h>

#include "host/query/missing.h"
#include "utils/tickprof/export/firefox.h"

enum phase {
	PHASE_INSTANT,
	PHASE_INTERVAL
};

struct marker {
	uint32_t name; /* a string */
	struct tp_range range;
	const struct tp_gap *gap; /* or NULL */
	const struct tp_mark *mark; /* or NULL */
};

struct markers {
	TP_VEC(struct marker) list;
};

static int compare_samples(const void *left, const void *right)
{
	const struct sample *a = left, *b = right;

	if (a->thread != b->thread)
		return TP_COMPARE(a->thread, b->thread);
	if (a->range.from_ns != b->range.from_ns)
		return TP_COMPARE(a->range.from_ns, b->range.from_ns);
	return TP_COMPARE(a->arrival, b->arrival);
}

static uint64_t distance(uint64_t a, uint64_t b)
{
	return a > b ? a - b : b - a;
}

/*
 * A thread becomes a new task when it is renamed or calls exec, and its id may
 * be used again. So a region goes to the task of the thread's sample that is
 * nearest its middle. TP_NONE: the thread has no samples.
 */
static uint32_t task_of(const struct firefox *firefox,
			const struct tp_profile_region *region)
{
	uint64_t thread = tp_key_pair(region->run, region->tid);
	uint64_t middle_ns =
		region->begin_ns + (region->end_ns - region->begin_ns) / 2;
	size_t after = tp_vec_bisect(item, &firefox->samples,
				     item->thread != thread ?
					     item->thread < thread :
					     item->range.from_ns < middle_ns);
	size_t end = TP_MIN(after + 1, firefox->samples.count);
	uint64_t least_ns = UINT64_MAX;
	uint32_t task = TP_NONE;

	for (size_t at = after - !!after; at < end; at++) {
		const struct sample *sample = &firefox->samples.items[at];
		uint64_t ns = distance(sample->range.from_ns, middle_ns);

		if (sample->thread == thread && ns < least_ns) {
			least_ns = ns;
			task = sample->task;
		}
	}
	return task;
}

static int compare_regions(const void *left, const void *right)
{
	const struct task_region *a = left, *b = right;

	return a->task != b->task ?
		       TP_COMPARE(a->task, b->task) :
		       TP_COMPARE(a->region->begin_ns, b->region->begin_ns);
}

int gather_firefox_regions(struct firefox *firefox)
{
	const struct input *input = firefox->export->input;
	int err = tp_region_list_build(&firefox->regions, input->profile,
				       &input->filter);

	if (err || !firefox->regions.kinds.count)
		return err;
	tp_vec_sort(&firefox->samples, compare_samples);
	for (uint32_t i = 0; i < firefox->regions.kinds.count; i++) {
		const struct tp_region_kind *kind =
			&firefox->regions.kinds.items[i];

		for (size_t at = kind->count - kind->nr_long; at < kind->count;
		     at++) {
			const struct task_region new = {
				.region = &kind->regions[at],
				.kind = i,
				.task = task_of(firefox, &kind->regions[at]),
			};

			if (!tp_vec_push(&firefox->regions_by_task, new))
				return -ENOMEM;
		}
	}
	tp_vec_sort(&firefox->regions_by_task, compare_regions);
	return 0;
}

static bool add_regions(struct markers *markers, const struct firefox *firefox,
			uint32_t task)
{
	const struct task_region *all = firefox->regions_by_task.items;
	size_t at = tp_vec_bisect(item, &firefox->regions_by_task,
				  item->task < task);

	for (; at < firefox->regions_by_task.count && all[at].task == task;
	     at++) {
		const struct marker new = {
			.name = firefox->first_region_string + all[at].kind,
			.range = tp_region_range(all[at].region),
		};

		if (!tp_vec_push(&markers->list, new))
			return false;
	}
	return true;
}

static bool add_gaps(struct markers *markers, const struct export *export)
{
	uint64_t span_ns = export->facts.summary.span_ns;

	tp_vec_for_each(gap, &export->input->profile->gaps.list) {
		struct tp_range range = tp_gap_range(gap);
		const struct marker new = {
			.name = STRING_GAP,
			.range = { TP_MIN(range.from_ns, span_ns),
				   TP_MIN(range.to_ns, span_ns) },
			.gap = gap,
		};

		if (!tp_vec_push(&markers->list, new))
			return false;
	}
	return true;
}

static bool add_marks(struct markers *markers, const struct export *export)
{
	tp_vec_for_each(mark, &export->input->profile->marks) {
		const struct marker new = {
			.name = STRING_MARK,
			.range = { mark->time_ns, mark->time_ns },
			.mark = mark,
		};

		if (mark->time_ns <= export->facts.summary.span_ns &&
		    !tp_vec_push(&markers->list, new))
			return false;
	}
	return true;
}

static void write_times(struct json *json, const char *key,
			const struct markers *markers, bool ends)
{
	json_begin_array(json, key);
	tp_vec_for_each(marker, &markers->list)
		json_fixed(json, NULL,
			   to_ms(ends ? marker->range.to_ns :
					marker->range.from_ns),
			   MS_DECIMALS);
	json_end_array(json);
}

static void write_data(struct json *json, const struct marker *marker)
{
	char text[TP_GAP_TEXT_SIZE];

	json_begin_object(json, NULL);
	if (marker->gap) {
		json_string(json, "type", GAP_MARKER);
		json_string(json, "text", tp_gap_describe(marker->gap, text));
	} else if (marker->mark) {
		json_string(json, "type", MARK_MARKER);
		json_string(json, "text", marker->mark->name);
	} else {
		json_string(json, "type", REGION_MARKER);
	}
	json_end_object(json);
}

static void write_table(struct json *json, const struct markers *markers)
{
	_Static_assert(CATEGORY_OTHER == 0, "written as 0");
	json_begin_object(json, "markers");
	json_uint(json, "length", markers->list.count);
	json_begin_array(json, "name");
	tp_vec_for_each(marker, &markers->list)
		json_uint(json, NULL, marker->name);
	json_end_array(json);
	write_constant_column(json, "category", markers->list.count, "0");
	json_begin_array(json, "phase");
	tp_vec_for_each(marker, &markers->list)
		json_uint(json, NULL,
			  marker->mark ? PHASE_INSTANT : PHASE_INTERVAL);
	json_end_array(json);
	write_times(json, "startTime", markers, false);
	write_times(json, "endTime", markers, true);
	json_begin_array(json, "data");
	tp_vec_for_each(marker, &markers->list)
		write_data(json, marker);
	json_end_array(json);
	json_end_object(json);
}

int write_firefox_markers(struct firefox *firefox, uint32_t task,
			  bool with_marks)
{
	const struct export *export = firefox->export;
	struct markers markers = { 0 };
	bool enough = add_gaps(&markers, export) &&
		      add_regions(&markers, firefox, task) &&
		      (!with_marks || add_marks(&markers, export));

	json_bool(&firefox->json, "showMarkersInTimeline", markers.list.count);
	write_table(&firefox->json, &markers);
	tp_vec_free(&markers.list);
	return enough ? 0 : -ENOMEM;
}
