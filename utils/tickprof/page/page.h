/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The HTML page: the files under page/, with one tree as their data. */
#ifndef TICKPROF_PAGE_H
#define TICKPROF_PAGE_H

#include "lib/profile/tree.h"
#include "utils/tickprof/facts.h"

#define CELL_IDLE (1U << 31)

/* The self weights of the tree's nodes, split up by time. */
struct timeline {
	const struct tp_profile *profile;
	uint64_t bin_ns;
	uint32_t nr_bins;
	uint32_t nr_measures;
	struct tp_keys cells; /* a node, and a bin with CELL_IDLE */
	TP_VEC(uint64_t) weights; /* of each cell */
};

struct page {
	const char *title;
	struct facts *facts;
	/* By symbol, and perhaps by comm and cut. */
	const struct tp_tree *tree;
	const uint32_t *measures;
	const struct timeline *timeline; /* or NULL */
	/* For a tree of tp_diff's: the work done on each side. Else NULL. */
	const double *work;
};

/* Returns 0 or the status to exit with. */
int write_page(const struct page *page, FILE *file);

/* The build makes these from the files under page/. */
extern const unsigned char page_body[];
extern const unsigned char page_style[];
extern const unsigned char page_script[];

#endif
