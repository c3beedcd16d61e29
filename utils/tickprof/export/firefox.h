/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the parts of the Firefox Profiler's format share. */
#ifndef TICKPROF_FIREFOX_H
#define TICKPROF_FIREFOX_H

#include "host/query/results/region_list.h"
#include "utils/common/json.h"
#include "utils/tickprof/export/export.h"

/* The indexes of meta.categories. */
enum category {
	CATEGORY_OTHER,
	CATEGORY_USER,
	CATEGORY_KERNEL,
	CATEGORY_IDLE,
	CATEGORY_RUNNABLE,
	CATEGORY_WAITING,
	NR_CATEGORIES
};

/* The first of shared.stringArray. The functions' and images' names follow,
 * and then the regions'. */
enum {
	STRING_GAP,
	STRING_MARK,
	NR_FIXED_STRINGS
};

#define GAP_MARKER "Gap"
#define MARK_MARKER "Mark"
#define REGION_MARKER "Region"
#define MS_DECIMALS 6

/* A row of the profile. */
struct sample {
	struct tp_range range;
	uint64_t weight;
	uint64_t time_ns; /* that it stands for */
	uint64_t thread; /* its run and its thread's id */
	uint32_t task;
	uint32_t node;
	uint32_t arrival;
	uint8_t context;
};

/* What the viewer calls a thread: a task that has samples. */
struct track {
	const struct sample *first;
	const struct sample *end;
	double busyness;
};

struct task_region {
	const struct tp_profile_region *region;
	uint32_t kind;
	uint32_t task;
};

struct firefox {
	const struct export *export;
	struct json json;
	TP_VEC(struct sample) samples;
	TP_VEC(struct track) tracks; /* the busiest first */
	uint32_t *stack_of_node; /* TP_NONE for a root */
	struct tp_region_list regions;
	uint32_t first_region_string;
	TP_VEC(struct task_region) regions_by_task;
};

static inline double to_ms(uint64_t ns)
{
	return (double)ns / TP_NS_PER_MS;
}

/* A table is an object of columns. This writes one whose items are all alike. */
void write_constant_column(struct json *json, const char *key, size_t length,
			   const char *literal);

/* Fills `regions` and `regions_by_task`, and reorders the samples. 0 or -ENOMEM. */
int gather_firefox_regions(struct firefox *firefox);
/* Writes a thread's "markers". Marks belong to no thread, so one gets them all. */
int write_firefox_markers(struct firefox *firefox, uint32_t task,
			  bool with_marks);

/* Fills `tracks`. The samples must then stay in their new order. 0 or -ENOMEM. */
int find_firefox_tracks(struct firefox *firefox);
/* Writes "threads". Returns 0 or -ENOMEM. */
int write_firefox_threads(struct firefox *firefox);

#endif
