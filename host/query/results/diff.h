/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Two trees laid over each other by name, and how sure a difference between
 * them is.
 */
#ifndef TP_QUERY_RESULTS_DIFF_H
#define TP_QUERY_RESULTS_DIFF_H

#include "host/query/tree.h"

/* A change within this many standard deviations may be noise. */
#define TP_DIFF_SIGMAS 3.0

/* The measures of the joint tree. */
enum {
	TP_DIFF_NEW,
	TP_DIFF_OLD,
	TP_DIFF_NEW_SAMPLES,
	TP_DIFF_OLD_SAMPLES,
	TP_DIFF_NR_MEASURES
};

struct tp_diff {
	/* Its profile is the diff's own, and holds nothing but names. */
	struct tp_tree tree;
	/* Weights are divided by these, which start as 1. */
	double work[2];
	/* The most weight that each side may lack, in any one row. */
	double unknown[2];
};

/*
 * Both trees have the same keys, from comm, cpu, context, cut, image, symbol,
 * file and line; and two measures, the second being TP_MEASURE_SAMPLES. Unless
 * `same_image`, functions of one name match wherever they lie. After any result,
 * call tp_diff_uninit().
 */
int tp_diff_build(struct tp_diff *diff, const struct tp_tree *old,
		  const struct tp_tree *new, bool same_image);
void tp_diff_uninit(struct tp_diff *diff);

/* Indexes are TP_DIFF_NEW and TP_DIFF_OLD. */
struct tp_change {
	double share[2]; /* from 0 to 1 */
	double cost[2]; /* the weight for each unit of work */
	double unknown[2]; /* how much higher each cost may really be */
	double cost_noise; /* a difference up to this may come from sampling */
	bool share_is_noise;
	bool cost_is_noise; /* or from what is unknown */
};

/* `weights` belongs to the joint tree, or to a table of it. */
struct tp_change tp_diff_change(const struct tp_diff *diff,
				const uint64_t *weights);

/* The length of a function's name without ".isra.0", "[clone .cold]" etc. */
size_t tp_name_stem(const char *name);

#endif
