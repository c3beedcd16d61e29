// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>

#include "lib/base/text.h"
#include "utils/tickprof/export.h"
#include "utils/tickprof/page.h"

#define MAX_BINS 240U

static int add_to_timeline(void *data, const struct tp_profile_row *row,
			   uint32_t node, const uint64_t *weights)
{
	struct timeline *timeline = data;
	uint64_t bin =
		TP_MIN(row->time_ns / timeline->bin_ns, timeline->nr_bins - 1);
	size_t count = timeline->nr_measures;
	uint32_t cell;

	if (timeline->profile->origins.items[row->origin].context ==
	    TICKPROF_CONTEXT_IDLE)
		bin |= CELL_IDLE;
	if (tp_keys_add(&timeline->cells, tp_key_pair(node, (uint32_t)bin),
			&cell) < 0 ||
	    !tp_vec_extend(&timeline->weights, (cell + 1) * count))
		return -ENOMEM;
	for (size_t i = 0; i < count; i++)
		timeline->weights.items[cell * count + i] += weights[i];
	return 0;
}

/* A bin holds whole slices, or the strip would show a beat that isn't there. */
static uint64_t choose_bin(const struct tp_profile *profile, uint64_t span_ns)
{
	uint64_t slice_ns = TP_NS_PER_MS;

	tp_vec_for_each(run, &profile->runs)
		slice_ns = TP_MAX(slice_ns, TP_MAX(run->settings.slice_ns,
						   run->settings.period_ns));
	return slice_ns * (span_ns / slice_ns / MAX_BINS + 1);
}

static void ask(struct export *export)
{
	struct timeline *timeline = export->state;
	uint64_t span_ns = export->facts.summary.span_ns;

	export->query.keys = TP_KEY_COMM | TP_KEY_CUT | TP_KEY_SYMBOL;
	export->query.visit = add_to_timeline;
	export->query.data = timeline;
	ask_all_measures(export);
	timeline->profile = export->input->profile;
	timeline->nr_measures = export->query.nr_measures;
	timeline->bin_ns = choose_bin(export->input->profile, span_ns);
	timeline->nr_bins =
		(uint32_t)((span_ns ? span_ns - 1 : 0) / timeline->bin_ns) + 1;
}

static void free_timeline(void *state)
{
	struct timeline *timeline = state;

	tp_keys_free(&timeline->cells);
	tp_vec_free(&timeline->weights);
}

static int write_html(struct export *export)
{
	const char *name = tp_basename(export->input->name);
	const struct page page = {
		.title = *name ? name : export->input->name,
		.facts = &export->facts,
		.tree = &export->tree,
		.measures = export->query.measures,
		.timeline = export->state,
	};

	facts_add_filter(&export->facts, &export->query, &export->tree);
	if (!tp_tree_size(&export->tree))
		tp_put_format(facts_add_warning(&export->facts),
			      "no samples: %s",
			      why_empty(export->tree.profile,
					&export->facts.summary));
	return write_page(&page, export->file);
}

const struct format html_format = {
	.name = "html",
	.suffix = ".html",
	.ask = ask,
	.state_size = sizeof(struct timeline),
	.free_state = free_timeline,
	.write = write_html,
};
