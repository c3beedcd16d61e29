/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the verbs that read profiles share: their options, and loading. Calls
 * print their own errors, and return 0 or the status to exit with.
 */
#ifndef TICKPROF_INPUT_H
#define TICKPROF_INPUT_H

#include "lib/profile/load.h"
#include "lib/profile/tree.h"
#include "utils/tickprof/cmdline.h"

#define NR_FILTER_KEYS 10

struct input_options {
	const char **sysroots;
	const char **vmlinuxes;
	char *event;
	const char **patterns[NR_FILTER_KEYS];
	const char **through;
	const char **exclude;
	char *time;
	int no_idle;
	bool flat; /* set by a verb that will look at no caller */
	struct poptOption table[4];
	struct poptOption filter_table[NR_FILTER_KEYS + 5];
};

/* Call it before making a popt table that holds these two rows. */
void input_options_init(struct input_options *options);

#define INPUT_OPTIONS(options)                                       \
	{                                                            \
		NULL, 0, POPT_ARG_INCLUDE_TABLE, (options).table, 0, \
			"Input:", NULL                               \
	}
#define FILTER_OPTIONS(options)                                                     \
	{                                                                           \
		NULL, 0, POPT_ARG_INCLUDE_TABLE, (options).filter_table, 0,         \
			"Filters (names may be globs; repeat one to mean \"or\"):", \
			NULL                                                        \
	}

struct input {
	struct tp_finder *finder;
	struct tp_profile *profile;
	struct tp_filter filter;
	/* What --event chose, or else tp_profile_default_measure(). */
	uint32_t measure;
	const char *name; /* of the first input, for messages */
};

/* An empty profile, for a verb that feeds tp_profile_reader() itself. */
int input_init(struct input *input, const struct input_options *options);
/* input_init(), and then loads `paths`, or else default_input(). */
int input_open(struct input *input, const struct input_options *options,
	       const char *const *paths);
/* After any result of either. */
void input_close(struct input *input);

/* ./profile.tprof, else the current session; NULL after an error is printed. */
const char *default_input(void);

/* A query for input->measure under input->filter. */
struct tp_query input_query(const struct input *input, unsigned int keys);
/* Fails, and says that `what` needs stacks, if an input has only call arcs. */
int input_require_stacks(const struct input *input, const char *what);
/* The same for a filter that asks about stacks or times; input_open() calls it. */
int input_check_filter(const struct input *input,
		       const struct tp_filter *filter);

#endif
