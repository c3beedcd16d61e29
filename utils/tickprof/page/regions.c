// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickprof/page/regions.h"

#include "utils/tickprof/views/output.h"

/* These keep the page's size from growing with the recording's length. */
#define MAX_LANES 5U
#define LANE_STEPS 1000U
#define MAX_MARKS 500U

static size_t nr_lanes(const struct page_regions *regions)
{
	return TP_MIN(regions->list.kinds.count, MAX_LANES);
}

int page_regions_gather(struct page_regions *regions,
			struct tp_profile *profile,
			const struct tp_filter *filter)
{
	int err = tp_region_list_build(&regions->list, profile, filter);

	for (size_t lane = 0; !err && lane < nr_lanes(regions); lane++) {
		const struct tp_region_kind *kind =
			&regions->list.kinds.items[lane];
		size_t count = TP_MIN(kind->nr_long,
				      MAX_SLOW_REGIONS / nr_lanes(regions));

		for (size_t i = 1; i <= count; i++)
			regions->slow[regions->nr_slow++] =
				&kind->regions[kind->count - i];
	}
	return err;
}

uint32_t page_regions_around(const struct page_regions *regions,
			     const struct tp_profile *profile,
			     const struct tp_profile_row *row)
{
	uint32_t set = 0;

	for (uint32_t i = 0; i < regions->nr_slow; i++)
		if (tp_row_is_in_region(profile, row, regions->slow[i]))
			set |= 1U << i;
	return set;
}

static void write_region(const struct tp_profile_region *region,
			 struct json *json)
{
	json_begin_array(json, NULL);
	json_uint(json, NULL, region->begin_ns);
	json_uint(json, NULL, region->end_ns - region->begin_ns);
	json_end_array(json);
}

/* Of the regions that begin in one step of time, the lane shows the longest. */
static void write_lane(const struct tp_region_kind *kind, struct tp_range shown,
		       struct json *json)
{
	const struct tp_profile_region *longest[LANE_STEPS] = { NULL };
	uint64_t step_ns = tp_range_length(shown) / LANE_STEPS + 1;

	for (size_t i = 0; i < kind->count; i++) {
		uint64_t begin_ns =
			TP_MAX(kind->regions[i].begin_ns, shown.from_ns);

		longest[TP_MIN((begin_ns - shown.from_ns) / step_ns,
			       LANE_STEPS - 1)] = &kind->regions[i];
	}
	json_begin_object(json, NULL);
	json_string(json, "name", kind->regions->name);
	json_uint(json, "count", kind->count);
	json_uint(json, "medianNs", tp_region_percentile(kind, 50));
	json_uint(json, "longestNs", tp_region_percentile(kind, 100));
	json_begin_array(json, "bars");
	for (size_t i = 0; i < LANE_STEPS; i++)
		if (longest[i])
			write_region(longest[i], json);
	json_end_array(json);
	json_end_object(json);
}

static bool is_shown(const struct tp_mark *mark, struct tp_range shown)
{
	return mark->time_ns >= shown.from_ns && mark->time_ns <= shown.to_ns;
}

static size_t count_marks(const struct tp_profile *profile,
			  struct tp_range shown)
{
	size_t count = 0;

	tp_vec_for_each(mark, &profile->marks)
		count += is_shown(mark, shown);
	return count;
}

/* Of too many, one in each step of time stays, so that no time looks unmarked. */
static void write_marks(const struct tp_profile *profile, struct tp_range shown,
			struct json *json)
{
	bool too_many = count_marks(profile, shown) > MAX_MARKS;
	uint64_t step_ns = tp_range_length(shown) / MAX_MARKS + 1;
	bool taken[MAX_MARKS] = { false };

	json_begin_array(json, "marks");
	tp_vec_for_each(mark, &profile->marks) {
		uint64_t step = (mark->time_ns - shown.from_ns) / step_ns;

		if (!is_shown(mark, shown) || taken[step])
			continue;
		taken[step] = too_many;
		json_begin_object(json, NULL);
		json_uint(json, "ns", mark->time_ns);
		json_string(json, "text", mark->name);
		json_end_object(json);
	}
	json_end_array(json);
}

void page_regions_write(const struct page_regions *regions,
			const struct tp_profile *profile, struct tp_range shown,
			struct json *json)
{
	json_begin_array(json, "regions");
	for (size_t i = 0; i < nr_lanes(regions); i++)
		write_lane(&regions->list.kinds.items[i], shown, json);
	json_end_array(json);
	json_begin_array(json, "slowRegions");
	for (uint32_t i = 0; i < regions->nr_slow; i++) {
		json_begin_object(json, NULL);
		json_string(json, "name", regions->slow[i]->name);
		json_uint(json, "fromNs", regions->slow[i]->begin_ns);
		json_uint(json, "lengthNs", regions->slow[i]->duration_ns);
		json_end_object(json);
	}
	json_end_array(json);
	write_marks(profile, shown, json);
}

void page_regions_add_notes(const struct page_regions *regions,
			    const struct tp_profile *profile,
			    struct tp_range shown, struct facts *facts)
{
	size_t nr_marks = count_marks(profile, shown);
	char number[NUMBER_SIZE];

	if (regions->list.kinds.count > MAX_LANES)
		tp_put_format(
			facts_add(facts, "Note"),
			"of %s names of regions, the %u with the most time have lanes; export with --region for another",
			format_count(number, regions->list.kinds.count),
			MAX_LANES);
	if (nr_marks > MAX_MARKS)
		tp_put_format(
			facts_add(facts, "Note"),
			"to keep the page small, only some of the %s marks are drawn; export with --time for all of a part",
			format_count(number, nr_marks));
}
