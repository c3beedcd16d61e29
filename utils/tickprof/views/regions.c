// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickprof/views/regions.h"

#include "host/query/results/region_list.h"
#include "utils/tickprof/views/output.h"

struct choice {
	size_t nr_chosen;
	size_t nr_named;
	const char *name; /* NULL unless they all have the same */
};

/* With no memory, it finds none. */
static struct choice count(struct tp_profile *profile,
			   const struct tp_filter *filter)
{
	struct choice choice = { 0 };
	struct tp_region_list list;

	if (!tp_region_list_build(&list, profile, filter)) {
		tp_vec_for_each(kind, &list.kinds) {
			choice.nr_chosen += kind->nr_long;
			choice.name =
				choice.nr_named ? NULL : kind->regions->name;
			choice.nr_named += kind->count;
		}
	}
	if (filter->regions.part == TP_IN_SHORTER_REGIONS)
		choice.nr_chosen = choice.nr_named - choice.nr_chosen;
	tp_region_list_uninit(&list);
	return choice;
}

size_t count_chosen_regions(struct tp_profile *profile,
			    const struct tp_filter *filter)
{
	return count(profile, filter).nr_chosen;
}

void put_chosen_regions(struct tp_buffer *text, struct tp_profile *profile,
			const struct tp_filter *filter)
{
	uint64_t threshold_ns = filter->regions.longer_than_ns;
	struct choice choice = count(profile, filter);
	char number[NUMBER_SIZE];

	if (threshold_ns)
		tp_put_format(text, "%s of ",
			      format_count(number, choice.nr_chosen));
	tp_put_format(text, "%s region%s",
		      format_count(number, choice.nr_named),
		      choice.nr_named == 1 ? "" : "s");
	if (choice.name)
		tp_put_format(text, " '%s'", choice.name);
	if (threshold_ns)
		tp_put_format(text, ", those %s %s",
			      filter->regions.part == TP_IN_SHORTER_REGIONS ?
				      "of up to" :
				      "over",
			      format_duration(number, (double)threshold_ns));
}
