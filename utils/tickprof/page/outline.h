/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A tree's stacks as the page holds them: by function alone, under one root,
 * and numbered depth first, so that each subtree is a range of numbers.
 */
#ifndef TICKPROF_PAGE_OUTLINE_H
#define TICKPROF_PAGE_OUTLINE_H

#include "host/query/tree.h"
#include "utils/common/json.h"

struct outline_node {
	uint32_t label;
	uint32_t depth;
};

struct outline {
	const struct tp_tree *tree;
	TP_VEC(uint32_t) places; /* for each function, one of its places */
	TP_VEC(struct outline_node) nodes;
	uint32_t *node_of; /* for each node of the tree */
};

/* After any result, call outline_uninit(). */
int outline_build(struct outline *outline, const struct tp_tree *tree);
/* Writes "labels", "nodeLabel" and "nodeDepth". */
int outline_write(const struct outline *outline, struct json *json);
void outline_uninit(struct outline *outline);

#endif
