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

static int compare_threads(const void *left, const void *right)
{
	const struct tp_profile_region *a =
		((const struct thread_region *)left)->region;
	const struct tp_profile_region *b =
		((const struct thread_region *)right)->region;

	return TP_COMPARE(a->tid, b->tid) ?:
					    TP_COMPARE(a->begin_ns, b->begin_ns);
}

int gather_firefox_regions(struct firefox *firefox)
{
	const struct input *input = firefox->export->input;
	int err = tp_region_list_build(&firefox->regions, input->profile,
				       &input->filter);

	for (uint32_t i = 0; !err && i < firefox->regions.kinds.count; i++) {
		const struct tp_region_kind *kind =
			&firefox->regions.kinds.items[i];

		for (size_t at = kind->count - kind->nr_long; at < kind->count;
		     at++)
			if (!tp_vec_push(&firefox->regions_by_thread,
					 (struct thread_region){
						 &kind->regions[at], i }))
				return -ENOMEM;
	}
	tp_vec_sort(&firefox->regions_by_thread, compare_threads);
	return err;
}

/* A thread that is renamed is written again, so each region goes to the first. */
static bool add_regions(struct markers *markers, struct firefox *firefox,
			uint32_t tid)
{
	size_t at = tp_vec_bisect(item, &firefox->regions_by_thread,
				  item->region->tid < tid);

	for (; at < firefox->regions_by_thread.count; at++) {
		struct thread_region *item =
			&firefox->regions_by_thread.items[at];

		if (item->region->tid != tid || item->kind == TP_NONE)
			break;
		if (!tp_vec_push(
			    &markers->list,
			    (struct marker){
				    .name = firefox->first_region_string +
					    item->kind,
				    .range = tp_region_range(item->region) }))
			return false;
		item->kind = TP_NONE;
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
	bool enough =
		add_gaps(&markers, export) &&
		add_regions(&markers, firefox,
			    export->input->profile->tasks.items[task].tid) &&
		(!with_marks || add_marks(&markers, export));

	json_bool(&firefox->json, "showMarkersInTimeline", markers.list.count);
	write_table(&firefox->json, &markers);
	tp_vec_free(&markers.list);
	return enough ? 0 : -ENOMEM;
}
