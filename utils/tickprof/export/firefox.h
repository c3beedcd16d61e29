/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the two halves of the Firefox Profiler's format share. */
#ifndef TICKPROF_FIREFOX_H
#define TICKPROF_FIREFOX_H

#include "host/query/range.h"
#include "utils/common/json.h"
#include "utils/tickprof/export/export.h"

/* The indexes of meta.categories. */
enum category {
	CATEGORY_OTHER,
	CATEGORY_USER,
	CATEGORY_KERNEL,
	CATEGORY_IDLE,
	NR_CATEGORIES
};

/* The first of shared.stringArray. The functions' and images' names follow. */
enum {
	STRING_GAP,
	NR_FIXED_STRINGS
};

#define GAP_MARKER "Gap"

/* A row of the profile. */
struct sample {
	struct tp_range range;
	uint64_t weight;
	uint64_t cpu_ns;
	uint32_t task;
	uint32_t node;
	uint32_t arrival;
};

struct firefox {
	const struct export *export;
	struct json json;
	TP_VEC(struct sample) samples;
	uint32_t *stack_of_node; /* TP_NONE for a root */
};

static inline double to_ms(uint64_t ns)
{
	return (double)ns / TP_NS_PER_MS;
}

/* A table is an object of columns. This writes one whose items are all alike. */
void write_constant_column(struct json *json, const char *key, size_t length,
			   const char *literal);

/* Writes "threads", which reorders the samples. Returns 0 or -ENOMEM. */
int write_firefox_threads(struct firefox *firefox);

#endif
