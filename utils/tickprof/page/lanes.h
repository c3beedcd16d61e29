/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The threads that the page tells apart. The heaviest have a lane each. The
 * others are pooled: with their process if it has a lane, or else by name.
 */
#ifndef TICKPROF_PAGE_LANES_H
#define TICKPROF_PAGE_LANES_H

#include "utils/common/json.h"
#include "utils/tickprof/page/samples.h"

struct lane {
	const char *comm; /* NULL: its threads have several names */
	uint32_t process; /* TP_NONE: they belong to several */
	uint32_t task; /* the first of them */
	uint32_t nr_tasks;
};

struct ranked {
	double weight;
	uint64_t key;
};

struct lanes {
	const struct tp_profile *profile;
	TP_VEC(struct ranked) tasks; /* that have samples, the heaviest first */
	TP_VEC(struct lane) list;
	uint32_t *lane_of_task;
};

/* After any result, call lanes_uninit(). */
int lanes_init(struct lanes *lanes, const struct page_samples *samples);
/* Gives `limit` threads their own lanes. It replaces the last call's result. */
int lanes_assign(struct lanes *lanes, uint32_t limit);
/* Writes "threads". */
void lanes_write(const struct lanes *lanes, struct json *json);
void lanes_uninit(struct lanes *lanes);

#endif
