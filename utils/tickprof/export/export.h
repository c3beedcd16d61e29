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
	bool inlines;
	bool lines; /* for the formats that can hold them */
	/* The rest is filled in by export_input(). */
	struct facts facts;
	struct tp_query query; /* with stacks; the format sets its keys */
	struct tp_tree tree;
	FILE *file;
	void *state; /* the format's own */
};

struct format {
	const char *name;
	const char *suffix; /* of a file name that implies it */
	bool binary;
	bool takes_arcs;
	/* Completes the query. */
	void (*ask)(struct export *export);
	size_t state_size;
	void (*free_state)(void *state); /* optional; frees what it points to */
	/* Gets the tree, linked. Returns 0 or the status to exit with. */
	int (*write)(struct export *export);
};

extern const struct format callgrind_format;
extern const struct format folded_format;
extern const struct format gmon_format;
extern const struct format html_format;
extern const struct format json_format;
extern const struct format pprof_format;
extern const struct format speedscope_format;

/* Writes an opened input to `path`, or with NULL to standard output. */
int export_input(struct export *export, const struct format *format,
		 const char *path);

/* For formats that count whole periods unless an event is chosen. */
void ask_periods(struct export *export);

/* Appends to the query what the profile has besides its first measure. */
void ask_all_measures(struct export *export);

#endif
