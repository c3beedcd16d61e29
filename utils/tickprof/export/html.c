// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/base/text.h"
#include "utils/tickprof/export/export.h"
#include "utils/tickprof/page/page.h"

static void ask(struct export *export)
{
	export->query.keys = TP_KEY_CUT | TP_KEY_SYMBOL;
	if (export->sources)
		export->query.keys |= TP_KEY_LINE;
	add_other_measures(&export->query, export->input->profile);
	page_samples_ask(export->state, &export->query, export->input->profile);
}

static void free_samples(void *samples)
{
	page_samples_uninit(samples);
}

/* With --time, the timeline spends all its width and its bins on that range. */
static struct tp_range range_to_show(const struct export *export)
{
	const struct input *input = export->input;

	if (tp_filter_has_range(&input->filter) && tp_tree_size(&export->tree))
		return tp_profile_covered(input->profile, &input->filter);
	return (struct tp_range){ 0, export->facts.summary.span_ns };
}

static int write_html(struct export *export)
{
	const char *name = tp_basename(export->input->name);
	const struct page page = {
		.title = *name ? name : export->input->name,
		.facts = &export->facts,
		.tree = &export->tree,
		.measures = export->query.measures,
		.inputs = { export->input },
		.samples = export->state,
		.range = range_to_show(export),
	};

	return write_page(&page, export->file);
}

const struct format html_format = {
	.name = "html",
	.suffix = ".html",
	.arguments = ARGUMENTS_IF_ASKED,
	.ask = ask,
	.state_size = sizeof(struct page_samples),
	.free_state = free_samples,
	.write = write_html,
};
