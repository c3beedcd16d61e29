/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What `tickprof report` hands to its views. */
#ifndef TICKPROF_REPORT_H
#define TICKPROF_REPORT_H

#include "utils/tickprof/input.h"
#include "utils/tickprof/views/labels.h"

/* What print_waits() adds, at the most. */
#define WAITS_ROWS 10
#define WAITS_LINES (WAITS_ROWS + 2)
/* Of regions, and of marks, above a table. */
#define REGIONS_ROWS 5

enum view {
	VIEW_TABLE,
	VIEW_TOP_DOWN,
	VIEW_BOTTOM_UP,
	VIEW_BOOT,
	VIEW_PROCESSES,
	VIEW_REGIONS,
	VIEW_FUNCTION, /* its callers, its callees or both */
};

struct report {
	enum view view;
	struct key_list keys;
	struct key_list order; /* if empty, by weight */
	bool by_total;
	bool shows_waits;
	const char *callers_of;
	const char *callees_of;
	uint64_t threshold; /* of SHARE_SCALE */
	uint32_t limit; /* of rows; 0: none */
	uint32_t depth; /* of trees; 0: none */

	struct tp_query query;
	struct tp_tree tree;
	struct output output;
};

/* The least weight that reaches the threshold. */
static inline uint64_t report_cutoff(const struct report *report)
{
	double exact = (double)report->tree.sum[0] * (double)report->threshold /
		       SHARE_SCALE;

	return (uint64_t)exact + (exact > (double)(uint64_t)exact);
}

/* These return 0 or the status to exit with. */
int print_table(const struct report *report);
/* If it is to show them, the longest waits, to go below the table. */
int print_waits(const struct report *report);
/* Also the marks. Adds to `lines` those that it has printed. */
int print_regions(const struct report *report, unsigned int *lines);
int print_processes(const struct report *report);
int print_trees(const struct report *report);
int print_boot(const struct report *report, bool has_threshold);

#endif
