/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The rules that the daemon has taught, by range. All CPUs share them. */
#ifndef TP_STACK_RULES_H
#define TP_STACK_RULES_H

#include "include/uapi/tickprof_rule.h"

struct tp_rules;

/* Memory is taken as rules arrive, up to @max_bytes. NULL if there is none. */
struct tp_rules *tp_rules_create(size_t max_bytes);
void tp_rules_destroy(struct tp_rules *rules);

/*
 * Stops at the first invalid range. Once the cache is full, the oldest rules make
 * way. May sleep.
 */
int tp_rules_add(struct tp_rules *rules,
		 const struct tickprof_rule_range *ranges, unsigned int count);

/* With interrupts off. @exact is whether @offset is a pc's. */
bool tp_rules_find(struct tp_rules *rules, u32 image, u32 offset, bool exact,
		   struct tickprof_rule *rule);

#endif
