/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Address ranges that may nest or overlap. All zeroes is an empty set. */
#ifndef TP_SYMBOLS_RANGES_H
#define TP_SYMBOLS_RANGES_H

#include <stdint.h>

#include "lib/base/vec.h"

struct tp_range {
	uint64_t start;
	uint64_t end; /* exclusive */
	uint32_t value;
	uint32_t back; /* to the last earlier range that overlaps, or 0 */
};

struct tp_ranges {
	TP_VEC(struct tp_range) list;
};

/* Leaves out an empty range. False: out of memory. */
bool tp_ranges_add(struct tp_ranges *ranges, uint64_t start, uint64_t end,
		   size_t value);
/* Needed between adding and finding. */
void tp_ranges_sort(struct tp_ranges *ranges);

/* The innermost range that holds the address, then each further one. */
const struct tp_range *tp_ranges_find(const struct tp_ranges *ranges,
				      uint64_t address);
const struct tp_range *tp_ranges_next(const struct tp_range *range,
				      uint64_t address);

#endif
