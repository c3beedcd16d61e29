/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Asks for rules all over a file, and aborts on any that breaks a promise. */
#ifndef TP_TESTS_FUZZ_UNWIND_H
#define TP_TESTS_FUZZ_UNWIND_H

#include <stdlib.h>

#include "lib/unwind/analysis/function.h"
#include "lib/unwind/rules.h"
#include "portable/step/step.h"

#define NR_QUERIES 16U

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void check_query(const struct tp_rule_query *query)
{
	static struct tp_rule_set set;
	static struct tp_flow *flow;
	uint32_t floor = 0;

	if (!flow)
		flow = tp_flow_new();
	tp_rules_may_trust_fp(query);
	if (!tp_rule_set_find(flow, query, &set))
		return;
	for (size_t i = 0; i < set.count; i++) {
		const struct tickprof_rule_range *range = &set.ranges[i];

		if (range->start < floor || range->start >= range->end ||
		    !tp_step_rule_is_valid(&range->rule))
			abort();
		floor = range->end;
	}
}

static inline void check_rules(struct tp_elf *elf, uint64_t start,
			       uint64_t size, int prepared_fd)
{
	struct tp_function_index *index = NULL;
	static uint32_t file_id;
	uint64_t function;

	file_id++;
	tp_function_index_new(elf, &index);
	for (uint32_t i = 0; i < NR_QUERIES; i++) {
		const struct tp_rule_query query = {
			.elf = elf,
			.file_id = file_id,
			.offset =
				(uint32_t)(start + size / NR_QUERIES * i) & ~1U,
			.exact = i & 1,
			.thumb = i & 2,
			.prepared_fd = prepared_fd,
		};

		check_query(&query);
		if (index &&
		    !tp_function_start(index, query.offset, &function) &&
		    function > query.offset)
			abort();
	}
	tp_function_index_free(index);
}

#endif
