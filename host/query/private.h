/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the files of host/query share among themselves. */
#ifndef TP_QUERY_PRIVATE_H
#define TP_QUERY_PRIVATE_H

#include "host/profile/private.h"
#include "host/query/regions.h"
#include "host/query/tree.h"

/* Turns frames into places, as a query asks. The caller frees `is_library`. */
struct tp_placer {
	struct tp_profile *profile;
	bool inlines;
	const struct tp_libraries *libraries; /* or NULL */
	struct tp_map is_library; /* by file */
};

/* As tp_profile_places(). */
int tp_find_places(struct tp_placer *placer, uint32_t frame, bool lines,
		   struct tp_place places[TP_MAX_INLINES]);

/* A filter, applied to one profile. */
struct tp_matcher {
	struct tp_profile *profile;
	const struct tp_filter *filter; /* NULL if it lets everything pass */
	struct tp_placer *placer;
	bool lines;
	uint16_t needs_leaf; /* the keys that the innermost frame must match */
	uint16_t needs_any;
	uint16_t *leaf_matches; /* by frame, or NULL with no such rules */
	uint16_t *any_matches; /* by stack, the same */
	struct tp_region_matcher regions;
};

int tp_matcher_init(struct tp_matcher *matcher, struct tp_placer *placer,
		    const struct tp_filter *filter);
void tp_matcher_uninit(struct tp_matcher *matcher);
bool tp_matcher_origin(const struct tp_matcher *matcher,
		       const struct tp_origin *origin);
/* Looks at the time and the stack only. The matcher must have a filter. */
bool tp_matcher_row(const struct tp_matcher *matcher,
		    const struct tp_profile_row *row);
/* `pattern` is a name or a glob. */
bool tp_name_matches(const char *name, const char *pattern);
/* Returns 1, 0, or -EINVAL if `list` is not like "0,2-3". */
int tp_cpu_list_has(const char *list, uint32_t cpu);

/*
 * One weight for each of the query's measures. `carry` starts as zeroes, and
 * holds what rounding has left over from scaled weights.
 */
void tp_weigh_row(const struct tp_profile *profile,
		  const struct tp_query *query, size_t index, double *carry,
		  uint64_t *weights);

/* These find or make an item. `ids` is the caller's. TP_NONE: no memory. */
uint32_t tp_tree_add_group(struct tp_tree *tree, struct tp_intern *ids,
			   const struct tp_group *group);
uint32_t tp_tree_add_place(struct tp_tree *tree, struct tp_intern *ids,
			   const struct tp_place *place);
uint32_t tp_tree_add_node(struct tp_tree *tree, uint32_t parent,
			  uint32_t label);
/* Sets `names`, once the tree has all its places. */
int tp_tree_shorten_names(struct tp_tree *tree);
/* As tp_tree_link(), but in no order. */
int tp_tree_link_unsorted(struct tp_tree *tree);
void tp_tree_unlink(struct tp_tree *tree);

#endif
