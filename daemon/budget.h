/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The arithmetic of --max-overhead. Credit builds up as time passes, to a small
 * cap, and all that recording costs is paid from it. Work that can wait gets
 * only spare credit. The rate is lowered only when the credit has run out.
 */
#ifndef TICKPROFD_BUDGET_H
#define TICKPROFD_BUDGET_H

#include <stdbool.h>
#include <stdint.h>

enum expense {
	EXPENSE_SAMPLING, /* it falls with the rate */
	EXPENSE_UPKEEP, /* it comes by the clock, as flushes do */
	EXPENSE_OPTIONAL, /* it could have waited */
	NR_EXPENSES
};

struct budget {
	uint32_t share_ppm; /* of one CPU, that we aim at */
	uint32_t max_stride;
	uint32_t stride; /* sample one period in so many */
	int64_t credit_ns;
	/* Sums over the last second or so: */
	uint64_t span_ns;
	uint64_t demand_ns; /* what sampling would cost at the full rate */
	uint64_t interrupt_demand_ns; /* the interrupts' part of that */
	uint64_t upkeep_ns;
};

void budget_init(struct budget *budget, uint32_t limit_permille,
		 uint32_t period_ns);
/*
 * Pays for `elapsed_ns` of sampling at `stride`, and chooses the next stride.
 * `interrupt_ns` is the part of the sampling expense that arose in interrupts.
 */
void budget_settle(struct budget *budget, uint64_t elapsed_ns, uint32_t stride,
		   const uint64_t spent_ns[NR_EXPENSES], uint64_t interrupt_ns);
/* The CPU time that optional work may take now. */
uint64_t budget_spare_ns(const struct budget *budget);
/* Whether the cost is near enough to the limit to need watching. */
bool budget_is_tight(const struct budget *budget);

#endif
