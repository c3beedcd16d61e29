/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the verbs that read profiles share: their options, and loading. Calls
 * print their own errors, and return 0 or the status to exit with.
 */
#ifndef TICKPROF_INPUT_H
#define TICKPROF_INPUT_H

#include "host/input/load.h"
#include "host/query/tree.h"
#include "lib/base/io.h"
#include "utils/common/verb.h"

#define NR_FILTER_KEYS 10
/* Shares are held in millionths. */
#define SHARE_SCALE 1000000U

struct input_options {
	tp_option_list paths; /* from -i, besides the operands */
	tp_option_list sysroots;
	tp_option_list vmlinuxes;
	const char *event;
	tp_option_list patterns[NR_FILTER_KEYS];
	tp_option_list through;
	tp_option_list exclude;
	const char *time;
	tp_option_list regions;
	uint64_t longer_than_ns;
	bool no_idle;
	bool whole_names;
	bool own_lines;
	tp_option_list libraries;
	tp_option_list source_dirs;
	tp_option_list remaps;
	const char *output; /* for a verb's -o; it must be none of the inputs */
	bool flat; /* set by a verb that will look at no caller */
	/* Set by a verb whose header has them. Else input_open() prints them. */
	bool shows_caveats;
};

static inline bool wants_own_lines(const struct input_options *options)
{
	return options->own_lines || options->libraries.count;
}

/* Each fills a struct input_options. */
extern const struct tp_option_group input_group, filter_group, naming_group,
	path_group, source_group;

/*
 * For an option that is kept as text, because the verb must know whether it was
 * given. A NULL `text` changes nothing. Both print an error and give false.
 */
bool parse_percent_option(const char *option, const char *text,
			  uint64_t *share);
bool parse_count_option(const char *option, const char *text, uint32_t *count);

struct input {
	struct tp_finder *finder;
	struct tp_profile *profile;
	struct tp_loader *loader;
	struct tp_filter filter;
	/* What --event chose, or else tp_profile_default_measure(). */
	uint32_t measure;
	bool whole_names;
	bool own_lines;
	struct tp_libraries libraries;
	const char *name; /* of the first input, for messages */
	/* What the libraries have said on standard error, for a page to repeat. */
	struct tp_names warnings;
};

/* An empty profile, for a verb that feeds tp_loader_reader() itself. */
int input_init(struct input *input, const struct input_options *options);
/*
 * input_init(), and then loads what -i named and `paths`, or else default_input(). `foreign` is
 * the context in the verb's arguments.
 */
int input_open(struct input *input, const struct input_options *options,
	       const struct tp_input_kind *foreign, const char *const *paths);
/* Leaves time off the CPU out, with a warning that starts with `reason`. */
int input_keep_to_cpu_time(struct input *input, const char *reason);
/* After any result of either. */
void input_close(struct input *input);

/* ./profile.tprof, else the current session; NULL after an error is printed. */
const char *default_input(void);

/* A query for input->measure under input->filter, with names as the user asks. */
struct tp_query input_query(const struct input *input, unsigned int keys);
/* Appends what the profile has besides the query's first measure. */
void add_other_measures(struct tp_query *query,
			const struct tp_profile *profile);
/* Fails, and says that `what` needs stacks, if an input has only call arcs. */
int input_require_stacks(const struct input *input, const char *what);
/* The same for a filter that asks about stacks or times; input_open() calls it. */
int input_check_filter(const struct input *input,
		       const struct tp_filter *filter);

#endif
