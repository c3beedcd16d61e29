/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A query's answer with its counts side by side: a row for each function, and a
 * column for each measure. With TP_KEY_ADDRESS a row also has its counts by
 * address, and with `stacks` its callers and callees. A tp_sheet_layout chooses
 * other rows and columns, such as a column for each thread.
 *
 * Every `counts` below has one number for each column. Strings are borrowed.
 */
#ifndef TP_QUERY_RESULTS_SHEET_H
#define TP_QUERY_RESULTS_SHEET_H

#include "host/query/tree.h"

struct tp_sheet_column {
	/* A count is `event->count` of weight, rounded. NULL without a layout. */
	const struct tp_event *event;
	uint32_t tgid; /* these three are TP_NONE in a column for all */
	uint32_t tid;
	uint32_t cpu;
	uint32_t arrival; /* private */
	uint64_t total;
};

struct tp_sheet_detail {
	uint64_t address; /* from the layout; without one, equal to `frame` */
	uint64_t *counts;
	uint32_t frame; /* one of the profile's frames at that address */
};

/* A recursive call counts each time that it is on a stack. */
struct tp_sheet_call {
	struct tp_sheet_row *other;
	uint64_t *counts;
};

struct tp_sheet_row {
	/* These three tell rows apart. Equal strings must be equal pointers. */
	const char *application;
	const char *image;
	uint32_t function; /* or TP_NONE */
	const char *name;
	const char *raw_name;
	/* For the layout or the caller to fill in: finding a binary is slow. */
	struct tp_binary *binary;
	uint64_t address;
	uint64_t size;
	bool thumb;
	uint64_t *counts;
	TP_VEC(struct tp_sheet_detail) details; /* by address */
	TP_VEC(struct tp_sheet_call) callers;
	TP_VEC(struct tp_sheet_call) callees;
};

/* What differs between the columns. */
#define TP_AXIS_EVENT 0x1
#define TP_AXIS_TGID 0x2
#define TP_AXIS_TID 0x4
#define TP_AXIS_CPU 0x8

struct tp_sheet {
	const struct tp_profile *profile;
	unsigned int axes;
	/* With a layout: those that got any weight, by CPU, thread and event. */
	TP_VEC(struct tp_sheet_column) columns;
	TP_VEC(struct tp_sheet_row) rows;
	uint64_t *counts;
};

/* Each choice returns 1, 0 to leave the samples out, or a negative errno. */
struct tp_sheet_layout {
	/* `row` comes with the place's function and its names, if it has one. */
	int (*choose_row)(void *data, const struct tp_group *group,
			  const struct tp_place *place,
			  struct tp_sheet_row *row);
	/* `measure` is an index into the query's measures. */
	int (*choose_column)(void *data, const struct tp_group *group,
			     uint32_t measure, struct tp_sheet_column *column);
	/* Frames that get the same address share a detail. */
	uint64_t (*address_of)(void *data, uint32_t frame);
	void *data;
};

/* `layout` may be NULL. After any result, call tp_sheet_uninit(). */
int tp_sheet_build(struct tp_sheet *sheet, struct tp_profile *profile,
		   const struct tp_query *query,
		   const struct tp_sheet_layout *layout);
void tp_sheet_uninit(struct tp_sheet *sheet);

#endif
