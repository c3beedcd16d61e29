// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickprof/page/cells.h"

#include <errno.h>

#define MAX_OWN_LANES 400U
#define MAX_BINS 480U
/*
 * Each stack needs a series, and each series a cell. These bound what threads
 * and time may add to that, to some 2 MB and 4 MB of the page.
 */
#define MAX_EXTRA_SERIES 200000U
#define MAX_EXTRA_CELLS 1000000U

static const struct series *series_at(const struct cells *cells, uint32_t id)
{
	return tp_intern_key(&cells->series_ids, id);
}

static struct series series_of(const struct cells *cells, size_t sample)
{
	uint32_t node = cells->samples->list.items[sample].node;
	struct series series = {
		.node = cells->outline->node_of[node],
		.line = sources_line_of(cells->sources, node),
	};

	if (cells->samples->profile) {
		const struct tp_origin *origin =
			sample_origin(cells->samples, sample);

		series.lane = cells->lanes.lane_of_task[origin->task];
		series.context = TP_MIN(origin->context, TP_NR_KINDS - 1U);
		series.regions = page_regions_around(
			cells->regions, cells->samples->profile,
			sample_row(cells->samples, sample));
	}
	return series;
}

/* -E2BIG: there are more than `limit`. */
static int find_series(struct cells *cells, size_t limit)
{
	tp_intern_clear(&cells->series_ids);
	for (size_t i = 0; i < cells->samples->list.count; i++) {
		struct series series = series_of(cells, i);

		if (tp_intern_add(&cells->series_ids, &series, sizeof(series),
				  &cells->series_of_sample[i]) < 0)
			return -ENOMEM;
		if (tp_intern_count(&cells->series_ids) > limit)
			return -E2BIG;
	}
	return 0;
}

static int fit_series(struct cells *cells)
{
	const struct tp_tree *tree = cells->outline->tree;
	size_t limit = MAX_EXTRA_SERIES;
	uint32_t own =
		(uint32_t)TP_MIN(cells->lanes.tasks.count, MAX_OWN_LANES);
	int err;

	for (uint32_t node = 0; node < tp_tree_size(tree); node++)
		limit += tp_node_has_self(tree, node);
	for (;; own /= 2) {
		err = lanes_assign(&cells->lanes, own);
		if (!err)
			err = find_series(cells, own ? limit : SIZE_MAX);
		if (err != -E2BIG)
			return err;
	}
}

static int add_to_cell(struct cells *cells, struct tp_keys *ids, size_t sample)
{
	const struct page_samples *samples = cells->samples;
	struct cell cell = { .series = cells->series_of_sample[sample] };
	size_t stride = samples->nr_measures;
	int added;

	if (samples->profile)
		cell.bin = bin_at(&cells->bins,
				  sample_row(samples, sample)->time_ns);
	added = tp_keys_add(ids, tp_key_pair(cell.series, cell.bin), &cell.id);
	if (added < 0 || (added && !tp_vec_push(&cells->list, cell)) ||
	    !tp_vec_extend(&cells->weights, cells->list.count * stride))
		return -ENOMEM;
	for (size_t i = 0; i < stride; i++)
		cells->weights.items[cell.id * stride + i] +=
			sample_weights(samples, sample)[i];
	return 0;
}

/* -E2BIG: there are too many, which cannot happen with one bin. */
static int find_cells(struct cells *cells)
{
	size_t limit =
		(size_t)tp_intern_count(&cells->series_ids) + MAX_EXTRA_CELLS;
	struct tp_keys ids = { 0 };
	int err = 0;

	tp_vec_free(&cells->list);
	tp_vec_free(&cells->weights);
	for (size_t i = 0; !err && i < cells->samples->list.count; i++)
		err = cells->list.count > limit ? -E2BIG :
						  add_to_cell(cells, &ids, i);
	tp_keys_free(&ids);
	return err;
}

static int fit_cells(struct cells *cells)
{
	const struct tp_profile *profile = cells->samples->profile;

	for (uint32_t limit = MAX_BINS;; limit = cells->bins.count / 2) {
		int err;

		if (profile)
			cells->bins = bins_over(profile, cells->range, limit);
		err = find_cells(cells);
		if (err != -E2BIG)
			return err;
		cells->widened = true;
	}
}

static int compare_cells(const void *left, const void *right, void *cells)
{
	const struct cell *a = left, *b = right;
	uint32_t a_node, b_node;

	if (a->series == b->series)
		return TP_COMPARE(a->bin, b->bin);
	a_node = series_at(cells, a->series)->node;
	b_node = series_at(cells, b->series)->node;
	return TP_COMPARE(tp_key_pair(a_node, a->series),
			  tp_key_pair(b_node, b->series));
}

int cells_build(struct cells *cells)
{
	int err = lanes_init(&cells->lanes, cells->samples);

	cells->series_of_sample =
		calloc(cells->samples->list.count + 1, sizeof(uint32_t));
	if (err || !cells->series_of_sample)
		return -ENOMEM;
	err = fit_series(cells);
	if (!err)
		err = fit_cells(cells);
	if (!err)
		tp_vec_sort_with(&cells->list, compare_cells, cells);
	return err;
}

static bool starts_series(const struct cells *cells, const struct cell *cell)
{
	return cell == cells->list.items || cell[-1].series != cell->series;
}

/* The numbers of one series, as Data in data.js describes them. */
static void write_series(const struct cells *cells, const struct cell *first,
			 struct json *json)
{
	const struct cell *end = cells->list.items + cells->list.count, *next;
	const struct series *series = series_at(cells, first->series);
	uint32_t last_node = first == cells->list.items ?
				     0 :
				     series_at(cells, first[-1].series)->node;

	for (next = first; next < end && next->series == first->series;)
		next++;
	json_uint(json, NULL, series->node - last_node);
	json_uint(json, NULL, series->lane);
	json_uint(json, NULL, series->context);
	json_uint(json, NULL, series->line);
	json_uint(json, NULL, (uint64_t)(next - first));
}

void cells_write(const struct cells *cells, struct json *json)
{
	json_begin_array(json, "series");
	tp_vec_for_each(cell, &cells->list)
		if (starts_series(cells, cell))
			write_series(cells, cell, json);
	json_end_array(json);
	json_begin_array(json, "seriesRegions");
	tp_vec_for_each(cell, &cells->list)
		if (cells->regions->nr_slow && starts_series(cells, cell))
			json_uint(json, NULL,
				  series_at(cells, cell->series)->regions);
	json_end_array(json);
	json_begin_array(json, "cellBin");
	tp_vec_for_each(cell, &cells->list)
		json_uint(json, NULL,
			  cell->bin - (starts_series(cells, cell) ?
					       0 :
					       cell[-1].bin));
	json_end_array(json);
}

static uint64_t common_factor(uint64_t a, uint64_t b)
{
	while (b) {
		uint64_t rest = a % b;

		a = b;
		b = rest;
	}
	return a;
}

void cells_write_measure(const struct cells *cells, uint32_t measure,
			 struct json *json)
{
	const uint64_t *weights = cells->weights.items;
	size_t stride = cells->samples->nr_measures;
	uint64_t unit = 0;

	for (size_t i = 0; i < cells->list.count && unit != 1; i++)
		unit = common_factor(weights[i * stride + measure], unit);
	unit = TP_MAX(unit, 1);
	json_uint(json, "unit", unit);
	json_begin_array(json, "weights");
	tp_vec_for_each(cell, &cells->list)
		json_uint(json, NULL,
			  weights[cell->id * stride + measure] / unit);
	json_end_array(json);
}

void cells_uninit(struct cells *cells)
{
	lanes_uninit(&cells->lanes);
	tp_intern_free(&cells->series_ids);
	free(cells->series_of_sample);
	tp_vec_free(&cells->list);
	tp_vec_free(&cells->weights);
}
