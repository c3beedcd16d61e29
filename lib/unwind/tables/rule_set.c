// SPDX-License-Identifier: GPL-2.0-or-later
#include <string.h>

#include "lib/unwind/tables/rule_set.h"

const struct tickprof_rule tp_rule_frameless = {
	.kind = TICKPROF_RULE_CFA,
	.cfa_reg = TICKPROF_REG_SP,
	.return_slot = TICKPROF_SLOT_LIVE,
	.fp_slot = TICKPROF_SLOT_LIVE,
	.fp2_slot = TICKPROF_SLOT_LIVE,
};

int16_t tp_rule_slot(int64_t offset)
{
	if (offset % 4 || offset < INT16_MIN || offset >= TICKPROF_SLOT_LOST)
		return TICKPROF_SLOT_LOST;
	return (int16_t)offset;
}

void tp_rule_set_add(struct tp_rule_set *set, uint32_t start, uint32_t end,
		     const struct tickprof_rule *rule)
{
	const size_t half = TP_MAX_RULE_RANGES / 2;

	if (start >= end || rule->kind == TICKPROF_RULE_NONE)
		return;
	if (set->count) {
		struct tickprof_rule_range *last = &set->ranges[set->count - 1];

		if (start < last->end)
			return;
		if (start == last->end &&
		    !memcmp(rule, &last->rule, sizeof(*rule))) {
			last->end = end;
			return;
		}
	}
	/* When there are too many, keep those around the key. */
	if (set->count == TP_MAX_RULE_RANGES) {
		if (set->ranges[half].start > set->key)
			return;
		memcpy(set->ranges, set->ranges + half,
		       half * sizeof(*set->ranges));
		set->count = half;
	}
	set->ranges[set->count++] = (struct tickprof_rule_range){
		.start = start,
		.end = end,
		.rule = *rule,
	};
}

void tp_rule_set_only(struct tp_rule_set *set, uint32_t start, uint32_t end,
		      const struct tickprof_rule *rule)
{
	set->count = 0;
	tp_rule_set_add(set, start, end, rule);
}

struct tickprof_rule_range *tp_rule_set_answer(struct tp_rule_set *set)
{
	for (size_t i = 0; i < set->count; i++)
		if (set->ranges[i].start <= set->key &&
		    set->key < set->ranges[i].end)
			return &set->ranges[i];
	return NULL;
}

const struct tp_arch *tp_arch_of_file(struct tp_elf *elf)
{
	const struct tp_elf_header *header = tp_elf_header(elf);

	return tp_arch_of_elf(header->machine, header->is_64 ? 8 : 4);
}

uint64_t tp_plain_address(struct tp_elf *elf, uint64_t address)
{
	return tp_arch_of_file(elf)->compact_isa ? address & ~UINT64_C(1) :
						   address;
}
