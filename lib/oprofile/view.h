/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A profile as OProfile's tools see one: rows of application, image and
 * symbol, with a column for each event, thread or CPU. It regroups what a
 * query's tree gives, and borrows its strings from the profile.
 */
#ifndef TP_OPROFILE_VIEW_H
#define TP_OPROFILE_VIEW_H

#include "lib/oprofile/old_path.h"
#include "lib/oprofile/spec.h"
#include "lib/profile/profile.h"

#define TP_MERGE_CPU 0x1
#define TP_MERGE_TID 0x2
#define TP_MERGE_TGID 0x4
#define TP_MERGE_UNIT_MASK 0x8
#define TP_MERGE_LIB 0x10

struct tp_view_request {
	const struct tp_spec *spec;
	unsigned int merge;
	bool exclude_dependent;
	bool symbols; /* false: a row for each application and image */
	bool details;
	bool calls;
	struct tp_names include_symbols;
	struct tp_names exclude_symbols;
};

/* What differs between the columns. */
#define TP_AXIS_EVENT 0x1
#define TP_AXIS_TGID 0x2
#define TP_AXIS_TID 0x4
#define TP_AXIS_CPU 0x8

struct tp_view_column {
	const struct tp_event *event; /* the timer is an event of count 0 */
	uint32_t tgid; /* each of these may be TP_OLD_ALL */
	uint32_t tid;
	uint32_t cpu;
	uint32_t arrival; /* private */
	uint64_t total;
};

/* All `counts` are in samples, one for each column. */
struct tp_view_detail {
	uint64_t address;
	uint64_t *counts;
};

struct tp_view_call {
	struct tp_view_row *other;
	uint64_t *counts;
};

struct tp_view_row {
	const char *application; /* equal paths are equal pointers */
	const char *image;
	const char *name; /* for code that has none, the image's path */
	const char *raw_name;
	struct tp_binary *binary; /* NULL if there is no file, or no symbol */
	uint64_t address;
	uint64_t size;
	bool thumb;
	uint64_t *counts;
	TP_VEC(struct tp_view_detail) details; /* by address */
	TP_VEC(struct tp_view_call) callers;
	TP_VEC(struct tp_view_call) callees;
};

struct tp_view {
	const struct tp_profile *profile;
	unsigned int axes;
	TP_VEC(struct tp_view_column) columns;
	TP_VEC(struct tp_view_row) rows;
	uint64_t *counts;
};

/* After any result, release the view with tp_view_uninit(). */
int tp_view_build(struct tp_view *view, struct tp_profile *profile,
		  const struct tp_view_request *request);
void tp_view_uninit(struct tp_view *view);

/* The path by which these tools know an image. NULL: out of memory. */
const char *tp_view_image_path(struct tp_profile *profile, uint32_t image);

#endif
