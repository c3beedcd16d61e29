/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The keys of a view, and the text that each gives a group or a place. */
#ifndef TICKPROF_LABELS_H
#define TICKPROF_LABELS_H

#include "host/query/tree.h"
#include "utils/tickprof/views/grid.h"

#define MAX_KEYS 12
/* The outermost frame of a stack that was cut. */
#define TRUNCATED_LABEL "[truncated]"

struct key_list {
	unsigned int count;
	enum tp_key keys[MAX_KEYS];
	unsigned int mask;
};

/* Appends "image,symbol" and the like. Prints an error and gives false. */
bool parse_keys(const char *option, const char *text, struct key_list *list);
void add_key(struct key_list *list, enum tp_key key);

/* Unfiltered: it may hold any bytes. `place` may be TP_NONE if unused. */
void put_label(struct tp_buffer *text, const struct tp_tree *tree,
	       enum tp_key key, uint32_t group, uint32_t place);
void grid_key_columns(struct grid *grid, const struct key_list *list);
void grid_key_cells(struct grid *grid, const struct key_list *list,
		    const struct tp_tree *tree, uint32_t group, uint32_t place);

/* A time with its unit, or a count. */
void put_weight(struct tp_buffer *text, uint32_t measure, uint64_t weight);
const char *measure_title(const struct tp_profile *profile, uint32_t measure);

/* What other tools call the profile's time. */
static inline const char *clock_name(const struct tp_profile *profile)
{
	return profile->is_wall ? "wall" : "cpu";
}

static inline const struct tp_profile_function *
place_function(const struct tp_tree *tree, uint32_t place)
{
	return &tree->profile->functions
			.items[tree->places.items[place].function];
}

static inline const struct tp_profile_image *
place_image(const struct tp_tree *tree, uint32_t place)
{
	return &tree->profile->images.items[tree->places.items[place].image];
}

#endif
