/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The source lines on which samples were taken, and the text of the hottest. */
#ifndef TICKPROF_PAGE_SOURCES_H
#define TICKPROF_PAGE_SOURCES_H

#include "utils/common/json.h"
#include "utils/tickprof/page/samples.h"

struct sampled_line {
	uint64_t weight;
	uint32_t place;
	uint32_t frame; /* of one sample there; it leads to the binary */
};

struct sources {
	const struct tp_tree *tree;
	TP_VEC(struct sampled_line) lines; /* the heaviest first */
	uint32_t *line_of_place; /* an index plus one; NULL if none was asked */
};

/* After any result, call sources_uninit(). */
int sources_gather(struct sources *sources, const struct tp_tree *tree,
		   const struct page_samples *samples);
/* The line of a node of the tree, as an index plus one; 0 if it has none. */
uint32_t sources_line_of(const struct sources *sources, uint32_t node);
/* Writes "lines", if the tree is by line, and warns of the files it lacks. */
void sources_write(const struct sources *sources, struct json *json);
void sources_uninit(struct sources *sources);

#endif
