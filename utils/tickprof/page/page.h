/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The HTML page: the files under page/, with one tree as their data. */
#ifndef TICKPROF_PAGE_H
#define TICKPROF_PAGE_H

#include "host/query/results/diff.h"
#include "host/query/range.h"
#include "utils/tickprof/input.h"
#include "utils/tickprof/page/samples.h"
#include "utils/tickprof/views/facts.h"

struct page {
	const char *title;
	struct facts *facts;
	/* By symbol, and perhaps by cut. If also by line, sources are shown. */
	const struct tp_tree *tree;
	const uint32_t *measures;
	/* For their warnings. Two are indexed by TP_DIFF_NEW and TP_DIFF_OLD. */
	const struct input *inputs[2];
	/* For one profile: */
	const struct page_samples *samples;
	struct tp_range range; /* of the timeline */
	/* For a comparison: */
	const struct tp_diff *diff;
	bool shares_only; /* the costs of the diff's sides cannot be compared */
};

/* Returns 0 or the status to exit with. */
int write_page(const struct page *page, FILE *file);

/* The build makes these from the files under page/. */
extern const unsigned char page_body[];
extern const unsigned char page_style[];
extern const unsigned char page_script[];

#endif
