// SPDX-License-Identifier: GPL-2.0-or-later
#include "host/query/regions.h"

#include <errno.h>

#include "host/query/private.h"

bool tp_region_is_named(const struct tp_region_choice *choice,
			const struct tp_profile_region *region)
{
	for (const char *const *name = choice->names; name && *name; name++)
		if (tp_name_matches(region->name, *name))
			return true;
	return !choice->names;
}

/* NULL if the row has no time of its own. */
static const struct tp_origin *timed_origin(const struct tp_profile *profile,
					    const struct tp_profile_row *row)
{
	const struct tp_origin *origin = &profile->origins.items[row->origin];

	return profile->slicings.items[origin->slicing].slice_ns ? NULL :
								   origin;
}

bool tp_row_is_in_region(const struct tp_profile *profile,
			 const struct tp_profile_row *row,
			 const struct tp_profile_region *region)
{
	const struct tp_origin *origin;

	if (row->time_ns < region->begin_ns || row->time_ns >= region->end_ns)
		return false;
	origin = timed_origin(profile, row);
	return origin && origin->run == region->run &&
	       profile->tasks.items[origin->task].tid == region->tid;
}

static bool add_stretch(struct tp_stretches *stretches,
			const struct tp_profile_region *region, uint32_t id)
{
	const struct tp_stretch new = { tp_key_pair(region->run, id),
					tp_region_range(region) };

	return tp_vec_push(&stretches->list, new);
}

static int compare_stretches(const void *left, const void *right)
{
	const struct tp_stretch *a = left, *b = right;

	return a->owner != b->owner ?
		       TP_COMPARE(a->owner, b->owner) :
		       TP_COMPARE(a->range.from_ns, b->range.from_ns);
}

static void join_overlaps(struct tp_stretches *stretches)
{
	struct tp_stretch *last = NULL;
	size_t count = 0;

	tp_vec_sort(&stretches->list, compare_stretches);
	tp_vec_for_each(next, &stretches->list) {
		if (last && last->owner == next->owner &&
		    last->range.to_ns >= next->range.from_ns) {
			last->range.to_ns =
				TP_MAX(last->range.to_ns, next->range.to_ns);
		} else {
			last = &stretches->list.items[count++];
			*last = *next;
		}
	}
	stretches->list.count = count;
}

static bool holds(const struct tp_stretches *stretches, uint64_t owner,
		  uint64_t time_ns)
{
	size_t at = tp_vec_bisect(item, &stretches->list,
				  item->owner != owner ?
					  item->owner < owner :
					  item->range.to_ns <= time_ns);

	return at < stretches->list.count &&
	       stretches->list.items[at].owner == owner &&
	       stretches->list.items[at].range.from_ns <= time_ns;
}

static bool add_region(struct tp_region_matcher *matcher,
		       const struct tp_region_choice *choice,
		       const struct tp_profile_region *region)
{
	bool is_long = tp_region_is_long(choice, region);

	if (is_long && choice->part != TP_IN_REGIONS &&
	    !add_stretch(&matcher->unwanted, region, region->tid))
		return false;
	return is_long == (choice->part == TP_IN_SHORTER_REGIONS) ||
	       add_stretch(&matcher->wanted, region,
			   matcher->by_process ? region->pid : region->tid);
}

int tp_region_matcher_init(struct tp_region_matcher *matcher,
			   const struct tp_profile *profile,
			   const struct tp_region_choice *choice)
{
	*matcher = (struct tp_region_matcher){
		.by_process = choice->part == TP_BESIDE_REGIONS,
	};
	tp_vec_for_each(region, &profile->regions)
		if (tp_region_is_named(choice, region) &&
		    !add_region(matcher, choice, region))
			return -ENOMEM;
	join_overlaps(&matcher->wanted);
	join_overlaps(&matcher->unwanted);
	return 0;
}

bool tp_region_matcher_row(const struct tp_region_matcher *matcher,
			   const struct tp_profile *profile,
			   const struct tp_profile_row *row)
{
	const struct tp_origin *origin = timed_origin(profile, row);
	const struct tp_profile_task *task;
	uint32_t id;

	if (!origin)
		return false;
	task = &profile->tasks.items[origin->task];
	id = matcher->by_process ? profile->processes.items[task->process].pid :
				   task->tid;
	return holds(&matcher->wanted, tp_key_pair(origin->run, id),
		     row->time_ns) &&
	       !holds(&matcher->unwanted, tp_key_pair(origin->run, task->tid),
		      row->time_ns);
}

void tp_region_matcher_uninit(struct tp_region_matcher *matcher)
{
	tp_vec_free(&matcher->wanted.list);
	tp_vec_free(&matcher->unwanted.list);
}
