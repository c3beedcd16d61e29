/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What `tickprof export` hands to a format, each of which has a file. */
#ifndef TICKPROF_EXPORT_H
#define TICKPROF_EXPORT_H

#include "utils/tickprof/facts.h"
#include "utils/tickprof/input.h"
#include "utils/tickprof/labels.h"

#define TRUNCATED_LABEL "[truncated]"

struct export
{
	const struct input *input;
	bool chose_event;
	struct facts facts;
	struct tp_query query; /* with stacks; the format sets its keys */
	struct tp_tree tree;
	FILE *file;
};

struct format {
	const char *name;
	const char *suffix; /* of a file name that implies it */
	bool binary;
	bool takes_arcs;
	/* Completes the query. */
	void (*ask)(struct export *export);
	/* Gets the tree, linked. Returns 0 or the status to exit with. */
	int (*write)(struct export *export);
};

extern const struct format folded_format;

/* Appends to the query what the profile has besides its first measure. */
void ask_all_measures(struct export *export);

#endif
