// SPDX-License-Identifier: GPL-2.0-or-later
/* browser/data.js describes the data. Users' text reaches the page only inside it. */
#include "utils/tickprof/page/page.h"

#include <errno.h>
#include <string.h>

#include "utils/tickprof/page/cells.h"
#include "utils/tickprof/views/labels.h"

static void write_contexts(struct json *json)
{
	json_begin_array(json, "contexts");
	for (unsigned int i = 0; i < TP_NR_KINDS; i++) {
		const struct tp_kind *kind = tp_kind_of(i);

		json_begin_object(json, NULL);
		json_string(json, "name", kind->name);
		json_string(json, "label", kind->label);
		json_bool(json, "idle", kind->is_idle);
		json_bool(json, "onCpu", kind->is_cpu_time);
		json_end_object(json);
	}
	json_end_array(json);
}

static void write_measures(const struct page *page, const struct cells *cells,
			   struct json *json)
{
	json_begin_array(json, "measures");
	for (uint32_t i = 0; i < page->tree->nr_measures; i++) {
		json_begin_object(json, NULL);
		json_string(
			json, "name",
			measure_title(page->tree->profile, page->measures[i]));
		json_bool(json, "timed", page->measures[i] == TP_MEASURE_TIME);
		cells_write_measure(cells, i, json);
		json_end_object(json);
	}
	json_end_array(json);
}

static void write_sides(struct json *json, const char *key,
			const double values[2])
{
	json_begin_array(json, key);
	json_double(json, NULL, values[TP_DIFF_NEW]);
	json_double(json, NULL, values[TP_DIFF_OLD]);
	json_end_array(json);
}

static void write_diff(const struct page *page, struct json *json)
{
	json_begin_object(json, "diff");
	write_sides(json, "work", page->diff->work);
	write_sides(json, "unknown", page->diff->unknown);
	json_double(json, "sigmas", TP_DIFF_SIGMAS);
	json_bool(json, "sharesOnly", page->shares_only);
	json_end_object(json);
}

static bool has_warned(const struct input *input, const char *message)
{
	tp_vec_for_each(warning, &input->warnings.list)
		if (!strcmp(*warning, message))
			return true;
	return false;
}

/* Whoever is sent the page does not see the terminal on which it was made. */
static void add_warnings(const struct page *page)
{
	const struct input *new = page->inputs[TP_DIFF_NEW];
	const struct input *old = page->inputs[TP_DIFF_OLD] ?: new;

	tp_profile_flush_warnings(old->profile);
	tp_profile_flush_warnings(new->profile);
	tp_vec_for_each(warning, &old->warnings.list)
		tp_put_format(facts_add_warning(page->facts), "%s%s",
			      has_warned(new, *warning) ? "" : "old side: ",
			      *warning);
	tp_vec_for_each(warning, &new->warnings.list)
		if (!has_warned(old, *warning))
			tp_put_format(facts_add_warning(page->facts),
				      "new side: %s", *warning);
}

static void add_coarseness(struct facts *facts, const struct cells *cells)
{
	char number[NUMBER_SIZE];
	uint64_t pooled = 0;

	tp_vec_for_each(lane, &cells->lanes.list)
		if (lane->nr_tasks > 1)
			pooled += lane->nr_tasks;
	if (pooled)
		tp_put_format(
			facts_add(facts, "Note"),
			"to keep the page small, the %s lightest threads share lanes; export with --process or --thread to see them apart",
			format_count(number, pooled));
	if (cells->widened)
		tp_put_format(
			facts_add(facts, "Note"),
			"to keep the page small, its time has steps of %s; export with --time for finer ones",
			format_duration(
				number,
				(double)cells->bins.slice_ns *
					(double)cells->bins.slices_each));
}

static void write_facts(struct facts *facts, struct json *json)
{
	json_begin_array(json, "facts");
	tp_vec_for_each(fact, &facts->list) {
		json_begin_object(json, NULL);
		json_string(json, "label", fact->label);
		json_string(json, "text", tp_buffer_string(&fact->text));
		json_bool(json, "warning", fact->warning);
		json_end_object(json);
	}
	json_end_array(json);
}

static int write_data(const struct page *page, const struct cells *cells,
		      FILE *file)
{
	struct json json = { .file = file };
	int err;

	json_begin_object(&json, NULL);
	json_string(&json, "title", page->title);
	err = outline_write(cells->outline, &json);
	lanes_write(&cells->lanes, &json);
	write_contexts(&json);
	cells_write(cells, &json);
	write_measures(page, cells, &json);
	sources_write(cells->sources, &json);
	if (!page->diff)
		page_regions_write(cells->regions, page->tree->profile,
				   page->range, &json);
	if (page->diff)
		write_diff(page, &json);
	else if (!err)
		err = timeline_write(page->tree->profile, &cells->bins, &json);
	/* The facts come last, as looking for sources may add warnings. */
	add_warnings(page);
	add_coarseness(page->facts, cells);
	if (!page->diff)
		page_regions_add_notes(cells->regions, page->tree->profile,
				       page->range, page->facts);
	write_facts(page->facts, &json);
	json_end_object(&json);
	return page->facts->spare.failed ? -ENOMEM : err;
}

static int write_document(const struct page *page, const struct cells *cells,
			  FILE *file)
{
	int err;

	fprintf(file,
		"%s<style>\n%s</style>\n<script id=\"data\" type=\"application/json\">",
		page_body, page_style);
	err = write_data(page, cells, file);
	fprintf(file, "</script>\n<script>\n%s</script>\n</body>\n</html>\n",
		page_script);
	return err;
}

int write_page(const struct page *page, FILE *file)
{
	struct page_samples of_nodes = { 0 };
	struct sources sources = { 0 };
	struct page_regions regions = { 0 };
	struct outline outline;
	struct cells cells = {
		.samples = page->samples ?: &of_nodes,
		.outline = &outline,
		.sources = &sources,
		.regions = &regions,
		.range = page->range,
	};
	int err = outline_build(&outline, page->tree);

	if (!err && !page->samples)
		err = page_samples_of_nodes(&of_nodes, page->tree);
	if (!err)
		err = sources_gather(&sources, page->tree, cells.samples);
	if (!err && !page->diff)
		err = page_regions_gather(&regions, page->tree->profile,
					  &page->inputs[TP_DIFF_NEW]->filter);
	if (!err)
		err = cells_build(&cells);
	if (!err)
		err = write_document(page, &cells, file);
	cells_uninit(&cells);
	tp_region_list_uninit(&regions.list);
	sources_uninit(&sources);
	outline_uninit(&outline);
	page_samples_uninit(&of_nodes);
	return err ? fail_errno(err) : 0;
}
