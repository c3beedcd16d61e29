/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The page's weights. A series is one stack of one lane, in one context and on
 * one line. A cell is a series' weight in one bin of time. Where there would be
 * too many of either, lanes are pooled and bins are widened; no weight is lost.
 */
#ifndef TICKPROF_PAGE_CELLS_H
#define TICKPROF_PAGE_CELLS_H

#include "utils/tickprof/page/lanes.h"
#include "utils/tickprof/page/outline.h"
#include "utils/tickprof/page/regions.h"
#include "utils/tickprof/page/sources.h"
#include "utils/tickprof/page/timeline.h"

struct series {
	uint32_t node; /* of the outline */
	uint32_t lane;
	uint32_t context;
	uint32_t line;
	uint32_t regions; /* see page_regions_around() */
};

struct cell {
	uint32_t series;
	uint32_t bin;
	uint32_t id; /* the place of its weights */
};

/* Set the first five fields and zero the rest. */
struct cells {
	const struct page_samples *samples;
	const struct outline *outline;
	const struct sources *sources;
	const struct page_regions *regions;
	struct tp_range range;
	struct lanes lanes;
	struct bins bins; /* only for samples that have rows */
	bool widened; /* the bins, to keep the cells few */
	struct tp_intern series_ids; /* of struct series */
	uint32_t *series_of_sample;
	TP_VEC(struct cell) list; /* by node, series and bin */
	TP_VEC(uint64_t) weights;
};

/* After any result, call cells_uninit(). */
int cells_build(struct cells *cells);
/* Writes "series", "seriesRegions" and "cellBin". */
void cells_write(const struct cells *cells, struct json *json);
/* Writes "unit" and "weights". */
void cells_write_measure(const struct cells *cells, uint32_t measure,
			 struct json *json);
void cells_uninit(struct cells *cells);

#endif
