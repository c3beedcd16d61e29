/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * An option is a row of a table that ends in { 0 }. The row gives its parsing,
 * its default and its line of --help; the manual and bash's completion are made
 * from that line. A row reads: name, letter, field, argument, help, default.
 *
 *   { "output", 'o', TP_TEXT(options, path), "FILE", "write there", "a.out" }
 */
#ifndef TP_OPTIONS_OPTION_H
#define TP_OPTIONS_OPTION_H

#include <stdbool.h>
#include <stdint.h>

#include "lib/base/error.h"
#include "lib/base/vec.h"

enum tp_option_kind {
	TP_OPTION_FLAG, /* may be given "=yes" or "=no" */
	TP_OPTION_MODE, /* a flag that stores its code; the last one wins */
	TP_OPTION_NUMBER,
	TP_OPTION_RATE, /* a number, perhaps typed as "2k" */
	TP_OPTION_PERMILLE, /* typed as a percentage */
	TP_OPTION_CHOICE, /* the word's index in an argument such as "auto|fp" */
	TP_OPTION_TIME, /* in nanoseconds; typed with a unit */
	TP_OPTION_SECONDS, /* the same, but a bare number is seconds */
	TP_OPTION_SIZE,
	TP_OPTION_TEXT, /* points into the command line */
	TP_OPTION_LIST, /* the same, for each time that it is given */
	TP_OPTION_COPY, /* text in an array of limits->max bytes */
	TP_OPTION_FOLDER, /* the same, made absolute */
	TP_OPTION_GROUP, /* not an option: stands for a shared table */
};

/* NULL follows the last item, unless `items` itself is NULL. */
typedef TP_VEC(const char *) tp_option_list;

struct tp_option_limits {
	uint64_t min;
	uint64_t max;
	const char *wanted; /* completes "give ..." in an error */
	uint16_t
		max_count; /* how often a list, a copy or a number may be given */
	uint16_t
		count_offset; /* of the uint32_t that counts copies or numbers */
	bool splits; /* for those two, "a,b" is the option given twice */
};

struct tp_option {
	const char *name;
	char letter; /* or 0 */
	uint8_t kind;
	uint16_t offset;
	/* NULL for a flag. In [brackets] if the value may be left out. */
	const char *argument;
	const char *help; /* NULL: unlisted, and never matched by a prefix */
	const char *fallback; /* the default, as a user would type it */
	union {
		const struct tp_option_limits *limits; /* optional */
		const struct tp_option_group *group;
		int code; /* of a mode */
	};
};

/* A table that fills a structure of its own. Only `options` is required. */
struct tp_option_group {
	const struct tp_option *options;
	const char *title;
	/* In place of tp_options_set_defaults() and tp_option_set(). */
	void (*init)(void *values);
	int (*set)(void *values, const struct tp_option *option,
		   const char *text, struct tp_error *error);
	/* Called after the last option. */
	int (*finish)(void *values, struct tp_error *error);
	/* Frees what set() has allocated. */
	void (*uninit)(void *values);
};

/* These name a member of `struct tag`, and compile only if its type is right. */
#define TP_FIELD(kind_, tag, member, type)                 \
	.kind = TP_OPTION_##kind_,                         \
	.offset = _Generic(((struct tag *)0)->member, type \
			   : offsetof(struct tag, member))
#define TP_FLAG(tag, member) TP_FIELD(FLAG, tag, member, bool)
#define TP_MODE(tag, member) TP_FIELD(MODE, tag, member, int)
#define TP_NUMBER(tag, member) TP_FIELD(NUMBER, tag, member, uint32_t)
#define TP_RATE(tag, member) TP_FIELD(RATE, tag, member, uint32_t)
#define TP_PERMILLE(tag, member) TP_FIELD(PERMILLE, tag, member, uint32_t)
#define TP_CHOICE(tag, member) TP_FIELD(CHOICE, tag, member, uint32_t)
#define TP_TIME(tag, member) TP_FIELD(TIME, tag, member, uint64_t)
#define TP_SECONDS(tag, member) TP_FIELD(SECONDS, tag, member, uint64_t)
#define TP_SIZE(tag, member) TP_FIELD(SIZE, tag, member, uint64_t)
#define TP_TEXT(tag, member) TP_FIELD(TEXT, tag, member, const char *)
#define TP_LIST(tag, member) TP_FIELD(LIST, tag, member, tp_option_list)
#define TP_COPY(tag, member) TP_FIELD(COPY, tag, member, char *)
#define TP_FOLDER(tag, member) TP_FIELD(FOLDER, tag, member, char *)

/* A row for a group that fills the member at `offset_`. Groups do not nest. */
#define TP_GROUP(group_, offset_) \
	.kind = TP_OPTION_GROUP, .offset = (offset_), .group = &(group_)

#define TP_LIMITS(min_, max_, ...)                   \
	.limits = (&(const struct tp_option_limits){ \
		.min = (min_), .max = (max_), .wanted = __VA_ARGS__ })
#define TP_WANTED(wanted_) TP_LIMITS(0, 0, wanted_)

void tp_options_set_defaults(const struct tp_option *options, void *values);
/* `text` is NULL if no value was given. Returns 0, -EINVAL or -ENOMEM. */
int tp_option_set(void *values, const struct tp_option *option,
		  const char *text, struct tp_error *error);

/* The size of each item of a number or a copy that may be repeated. */
size_t tp_option_stride(const struct tp_option *option);

/* The index of `word` in "one|two|three", in any letter case, or -EINVAL. */
int tp_choice_index(const char *choices, const char *word);

#endif
