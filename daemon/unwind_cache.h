/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The rules found so far, by image and offset. When full, it starts again. */
#ifndef TICKPROFD_UNWIND_CACHE_H
#define TICKPROFD_UNWIND_CACHE_H

#include <stddef.h>
#include <stdint.h>

#include "kernel/uapi/tickprof_rule.h"

#define RULE_CACHE_SIZE 8192

/* All zeroes is an empty one. */
struct rule_cache {
	size_t count;
	struct tickprof_rule_range ranges[RULE_CACHE_SIZE]; /* sorted */
};

/* The result lasts until the next rule_cache_add(). */
const struct tickprof_rule_range *rule_cache_find(
	const struct rule_cache *cache, uint32_t image, uint32_t offset);
/* Takes ranges of one image, in order, in place of any that they overlap. */
void rule_cache_add(struct rule_cache *cache,
		    const struct tickprof_rule_range *ranges, size_t count);

#endif
