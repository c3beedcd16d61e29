/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The keys by which samples are grouped, and the choice of samples by them. */
#ifndef TP_QUERY_FILTER_H
#define TP_QUERY_FILTER_H

#include "host/profile/profile.h"

enum tp_key {
	/* Of a sample: */
	TP_KEY_PROCESS = 1 << 0,
	TP_KEY_THREAD = 1 << 1,
	TP_KEY_COMM = 1 << 2, /* threads of one name together */
	TP_KEY_APPLICATION = 1 << 3,
	TP_KEY_CPU = 1 << 4,
	TP_KEY_CONTEXT = 1 << 5,
	TP_KEY_CUT = 1 << 6, /* whether its stack is complete */
	/* Of a frame: */
	TP_KEY_IMAGE = 1 << 7,
	TP_KEY_SYMBOL = 1 << 8, /* implies the image */
	TP_KEY_FILE = 1 << 9,
	TP_KEY_LINE = 1 << 10, /* implies the file */
	TP_KEY_ADDRESS = 1 << 11, /* implies the image */
	/* Of a sample, and only for grouping: */
	TP_KEY_RUN = 1 << 12,
};

#define TP_FRAME_KEYS                                               \
	(TP_KEY_IMAGE | TP_KEY_SYMBOL | TP_KEY_FILE | TP_KEY_LINE | \
	 TP_KEY_ADDRESS)

/* 0 when no key has that name. */
enum tp_key tp_key_by_name(const char *name);
const char *tp_key_name(enum tp_key key);

#define TP_RULE_EXCLUDE 0x1
#define TP_RULE_ANY_FRAME 0x2 /* for a frame's key: not just the innermost */

struct tp_filter_rule {
	enum tp_key key;
	unsigned int flags;
	char *pattern;
};

enum tp_region_part {
	TP_IN_REGIONS,
	TP_IN_SHORTER_REGIONS, /* of those names, but not long enough */
	TP_BESIDE_REGIONS, /* in their processes' other threads, meanwhile */
};

/* All zeroes asks nothing about regions. */
struct tp_region_choice {
	const char *const *names; /* globs, up to a NULL; borrowed. NULL: all */
	uint64_t longer_than_ns;
	enum tp_region_part part;
};

/*
 * A sample passes if it matches no excluding rule and, for each key that has
 * other rules, one of those. All zeroes lets everything pass, but for the kinds
 * that repeat another's time.
 */
struct tp_filter {
	TP_VEC(struct tp_filter_rule) rules;
	struct tp_region_choice regions;
	bool no_sleepers; /* leave out the threads that slept throughout */
	bool with_wakers; /* the context `woken` passes where `waiting` does */
	uint64_t from_ns;
	uint64_t to_ns; /* exclusive; 0: to the end */
};

/*
 * `pattern` is a name or a glob, a number for a process or thread, a list such
 * as "0,2-3" for CPUs, or "FILE:LINE". Images and files match by whole path or
 * by its end.
 */
int tp_filter_add(struct tp_filter *filter, enum tp_key key, unsigned int flags,
		  const char *pattern, struct tp_error *error);
int tp_filter_drop_idle(struct tp_filter *filter, struct tp_error *error);
int tp_filter_drop_off_cpu(struct tp_filter *filter, struct tp_error *error);
/* Whether some rule keeps only what has this key. */
bool tp_filter_chooses(const struct tp_filter *filter, enum tp_key key);
/*
 * clock.c. "FROM-TO", where either may be left out: in the profile's time, as
 * "1.5s-3s"; on the board's CLOCK_MONOTONIC, as "monotonic:81.5-83"; or on its
 * wall clock, as "12:30:01.5-12:30:04". With no `profile` it only checks the text.
 */
int tp_filter_set_time(struct tp_filter *filter, const char *range,
		       const struct tp_profile *profile,
		       struct tp_error *error);
void tp_filter_uninit(struct tp_filter *filter);

static inline bool tp_filter_has_regions(const struct tp_filter *filter)
{
	return filter->regions.names || filter->regions.longer_than_ns;
}

static inline bool tp_filter_is_set(const struct tp_filter *filter)
{
	return filter->rules.count || filter->no_sleepers ||
	       filter->with_wakers || filter->from_ns || filter->to_ns ||
	       tp_filter_has_regions(filter);
}

/* As a rule for TP_KEY_SYMBOL would: by its raw, whole or short name. */
bool tp_function_matches(const struct tp_profile_function *function,
			 const char *pattern);

#endif
