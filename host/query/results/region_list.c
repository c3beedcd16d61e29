// SPDX-License-Identifier: GPL-2.0-or-later
#include "host/query/results/region_list.h"

#include <errno.h>
#include <string.h>

#include "host/query/tree.h"

#define KEYS_OF_TASKS \
	(TP_KEY_PROCESS | TP_KEY_THREAD | TP_KEY_COMM | TP_KEY_APPLICATION)

/* A region knows only its thread's id, so ask which threads' samples pass. */
static int find_threads(struct tp_keys *threads, struct tp_profile *profile,
			const struct tp_filter *of_tasks)
{
	const struct tp_query query = {
		.keys = TP_KEY_THREAD | TP_KEY_RUN,
		.filter = of_tasks,
		.nr_measures = 1,
	};
	struct tp_tree tree;
	int err = tp_tree_build(&tree, profile, &query);
	uint32_t unused;

	tp_vec_for_each(group, &tree.groups)
		if (tp_keys_add(
			    threads,
			    tp_key_pair(group->run,
					profile->tasks.items[group->task].tid),
			    &unused) < 0)
			err = -ENOMEM;
	tp_tree_uninit(&tree);
	return err;
}

static bool overlaps(const struct tp_profile_region *region,
		     struct tp_range range)
{
	return region->begin_ns < range.to_ns &&
	       tp_region_range(region).to_ns >= range.from_ns;
}

static int gather(struct tp_region_list *list, struct tp_profile *profile,
		  const struct tp_filter *filter)
{
	struct tp_filter of_tasks = { 0 };
	struct tp_keys threads = { 0 };
	int err = 0;

	/* Their patterns stay the filter's. */
	tp_vec_for_each(rule, &filter->rules)
		if (rule->key & KEYS_OF_TASKS &&
		    !tp_vec_push(&of_tasks.rules, *rule))
			err = -ENOMEM;
	if (!err && of_tasks.rules.count)
		err = find_threads(&threads, profile, &of_tasks);
	tp_vec_for_each(region, &profile->regions) {
		uint64_t thread = tp_key_pair(region->run, region->tid);

		if (tp_region_is_named(&filter->regions, region) &&
		    overlaps(region, tp_filter_range(filter)) &&
		    (!of_tasks.rules.count ||
		     tp_keys_find(&threads, thread) != TP_NOT_FOUND) &&
		    !tp_vec_push(&list->regions, *region))
			err = -ENOMEM;
	}
	tp_vec_free(&of_tasks.rules);
	tp_keys_free(&threads);
	return err;
}

static int compare_regions(const void *left, const void *right)
{
	const struct tp_profile_region *a = left, *b = right;

	if (a->name != b->name)
		return strcmp(a->name, b->name);
	return a->duration_ns != b->duration_ns ?
		       TP_COMPARE(a->duration_ns, b->duration_ns) :
		       TP_COMPARE(b->begin_ns, a->begin_ns);
}

static int compare_kinds(const void *left, const void *right)
{
	const struct tp_region_kind *a = left, *b = right;

	return a->total_ns != b->total_ns ?
		       TP_COMPARE(b->total_ns, a->total_ns) :
		       strcmp(a->regions->name, b->regions->name);
}

int tp_region_list_build(struct tp_region_list *list,
			 struct tp_profile *profile,
			 const struct tp_filter *filter)
{
	struct tp_region_kind *kind = NULL;
	int err;

	*list = (struct tp_region_list){ 0 };
	err = profile->regions.count ? gather(list, profile, filter) : 0;
	if (err)
		return err;
	tp_vec_sort(&list->regions, compare_regions);
	tp_vec_for_each(region, &list->regions) {
		if (!kind || kind->regions->name != region->name) {
			if (!tp_vec_push(&list->kinds,
					 (struct tp_region_kind){
						 .regions = region }))
				return -ENOMEM;
			kind = &list->kinds.items[list->kinds.count - 1];
		}
		kind->count++;
		kind->nr_long += tp_region_is_long(&filter->regions, region);
		kind->total_ns += region->duration_ns;
	}
	tp_vec_sort(&list->kinds, compare_kinds);
	return 0;
}

void tp_region_list_uninit(struct tp_region_list *list)
{
	tp_vec_free(&list->regions);
	tp_vec_free(&list->kinds);
}
