/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a profile of one of the workloads says. */
#ifndef TICKCHECK_FINDINGS_H
#define TICKCHECK_FINDINGS_H

#include "lib/samplefile/reader.h"
#include "utils/tickcheck/workload.h"

struct findings {
	bool by_driver;
	uint32_t period_ns;
	struct tp_account account;
	/* Of the samples that fell in HEAVY or LIGHT: */
	uint64_t nr_spinning;
	uint64_t spinning_weight;
	uint64_t heavy_weight;
	/* Of all the samples that should have a stack: */
	uint64_t nr_stacks;
	uint64_t stack_weight;
	uint64_t whole_weight; /* reach ROUNDS, by the right callers */
	uint64_t
		nr_wrong; /* give a known function another caller than its own */
	uint64_t nr_events; /* the count of the first event */
};

/* `program` is the path of this program, which ran the workload. */
int findings_read(struct findings *findings, const char *path,
		  const char *program, struct tp_error *error);

#endif
