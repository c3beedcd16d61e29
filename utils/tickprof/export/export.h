/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What `tickprof export` hands to a format, each of which has a file. */
#ifndef TICKPROF_EXPORT_H
#define TICKPROF_EXPORT_H

#include "utils/tickprof/input.h"
#include "utils/tickprof/views/facts.h"
#include "utils/tickprof/views/labels.h"

struct export
{
	const struct input *input;
	bool chose_event;
	bool inlines;
	bool arguments; /* were asked for */
	bool sources; /* were asked for */
	bool lines; /* for the formats that can hold them */
	const char *const
		*labels; /* each "KEY=VALUE"; ends in NULL, or is NULL */
	/* The rest is filled in before the format is asked to write. */
	struct facts facts;
	struct tp_query query; /* with stacks; the format sets its keys */
	struct tp_tree tree;
	FILE *file;
	void *state; /* the format's own */
};

/* Whether a format holds the recorded command's arguments. */
enum arguments {
	ARGUMENTS_NEVER,
	ARGUMENTS_IF_ASKED,
	ARGUMENTS_ALWAYS,
};

struct format {
	const char *name;
	const char *suffix; /* of a file name that implies it */
	bool binary;
	bool takes_arcs;
	enum arguments arguments;
	/* Completes the query. */
	void (*ask)(struct export *export);
	size_t state_size;
	void (*free_state)(void *state); /* optional; frees what it points to */
	/* Gets the tree, linked. Returns 0 or the status to exit with. */
	int (*write)(struct export *export);
};

extern const struct format callgrind_format;
extern const struct format firefox_format;
extern const struct format folded_format;
extern const struct format gmon_format;
extern const struct format html_format;
extern const struct format json_format;
extern const struct format otlp_format;
extern const struct format pprof_format;
extern const struct format samples_format;
extern const struct format speedscope_format;

/* For formats that count whole periods unless an event is chosen. */
void ask_periods(struct export *export);

#endif
