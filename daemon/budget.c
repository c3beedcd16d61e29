// SPDX-License-Identifier: GPL-2.0-or-later
#include "daemon/budget.h"

#include "lib/base/macros.h"

#define MILLION 1000000
/*
 * We aim at 80% of the limit, and credit builds up for 0.6 s. So even a stretch
 * of 3 s that spends all the credit as well stays under the limit.
 */
#define AIM_PPM_PER_PERMILLE 800
#define CREDIT_SPAN_NS (600 * TP_NS_PER_MS)
/* Costs are averaged over this long, and a debt is repaid in this long. */
#define MEMORY_NS TP_NS_PER_S
/* A burst of cost is taken to be spread over at least this long. */
#define SHORTEST_TREND_NS (100 * TP_NS_PER_MS)
/* Many costs come only once, so one review lowers the rate by at most this. */
#define MOST_GROWTH 3
/*
 * No sample costs more than so many times its interrupt, on average. Any excess
 * came only once or was stolen by a hypervisor, and no lower rate would save it.
 */
#define MOST_INTERRUPTS_A_SAMPLE 32
/* Nor more than this besides, where a hypervisor makes interrupts dear. */
#define MOST_NS_A_SAMPLE TP_NS_PER_MS
/* Sampling keeps this part of the share, whatever upkeep and debts take. */
#define LEAST_PART 4

static int64_t share_of(const struct budget *budget, uint64_t span_ns)
{
	return (int64_t)(span_ns / 1000 * budget->share_ppm / 1000);
}

static int64_t credit_cap(const struct budget *budget)
{
	return share_of(budget, CREDIT_SPAN_NS);
}

void budget_init(struct budget *budget, uint32_t limit_permille,
		 uint32_t period_ns)
{
	*budget = (struct budget){
		.share_ppm = limit_permille * AIM_PPM_PER_PERMILLE,
		.max_stride = TP_MAX((uint32_t)TP_NS_PER_S / period_ns, 1),
		.stride = 1,
	};
	budget->credit_ns = credit_cap(budget);
}

static uint64_t scale(uint64_t value, uint64_t ppm)
{
	return value / MILLION * ppm + value % MILLION * ppm / MILLION;
}

static void remember(struct budget *budget, uint64_t elapsed_ns,
		     uint64_t demand_ns, uint64_t interrupt_demand_ns,
		     uint64_t upkeep_ns)
{
	uint64_t kept_ppm = MILLION * MEMORY_NS / (MEMORY_NS + elapsed_ns);

	budget->span_ns = scale(budget->span_ns, kept_ppm) + elapsed_ns;
	budget->demand_ns = scale(budget->demand_ns, kept_ppm) + demand_ns;
	budget->interrupt_demand_ns =
		scale(budget->interrupt_demand_ns, kept_ppm) +
		interrupt_demand_ns;
	budget->upkeep_ns = scale(budget->upkeep_ns, kept_ppm) + upkeep_ns;
}

/* The most that sampling at the full rate can have cost, over the span. */
static uint64_t most_demand_ns(const struct budget *budget)
{
	uint64_t interrupts_ns = budget->interrupt_demand_ns;
	uint64_t rest_ns = budget->span_ns / (TP_NS_PER_S / MOST_NS_A_SAMPLE) *
			   budget->max_stride;

	return TP_MIN(MOST_INTERRUPTS_A_SAMPLE * interrupts_ns,
		      interrupts_ns + rest_ns);
}

/* The least stride at which `demand_ns` fits into what is left for sampling. */
static uint32_t stride_for(const struct budget *budget, uint64_t demand_ns)
{
	int64_t share_ns = share_of(budget, budget->span_ns);
	uint64_t debt_ns = (uint64_t)-TP_MIN(budget->credit_ns, 0);
	uint64_t repaid_ns =
		scale(debt_ns, budget->span_ns / (MEMORY_NS / MILLION));
	int64_t left_ns = share_ns - (int64_t)(budget->upkeep_ns + repaid_ns);
	uint64_t stride, useful;

	left_ns = TP_MAX(left_ns, share_ns / LEAST_PART + 1);
	stride = demand_ns / (uint64_t)left_ns + 1;
	useful = most_demand_ns(budget) / (uint64_t)(share_ns + 1) + 1;
	stride = TP_MIN(stride, useful);
	return (uint32_t)TP_MIN(stride, budget->max_stride);
}

void budget_settle(struct budget *budget, uint64_t elapsed_ns, uint32_t stride,
		   const uint64_t spent_ns[NR_EXPENSES], uint64_t interrupt_ns)
{
	int64_t credit_ns = budget->credit_ns + share_of(budget, elapsed_ns);
	/* A debt that could never be repaid would keep the rate low for good. */
	int64_t most_debt_ns = share_of(budget, 4 * MEMORY_NS);
	uint64_t demand_ns = spent_ns[EXPENSE_SAMPLING] * stride;
	uint32_t with_margin, needed;

	for (int kind = 0; kind < NR_EXPENSES; kind++)
		credit_ns -= (int64_t)spent_ns[kind];
	credit_ns = TP_MIN(credit_ns, credit_cap(budget));
	budget->credit_ns = TP_MAX(credit_ns, -most_debt_ns);
	remember(budget, elapsed_ns, demand_ns, interrupt_ns * stride,
		 spent_ns[EXPENSE_UPKEEP]);

	/* Speeding up again takes a margin, so that the rate doesn't flap. */
	with_margin =
		stride_for(budget, budget->demand_ns + budget->demand_ns / 8);
	budget->stride = TP_MIN(budget->stride, with_margin);
	if (credit_ns > 0)
		return;
	/* The average is slow to follow a jump, so go by the latest if it is more. */
	demand_ns *= budget->span_ns / TP_MAX(elapsed_ns, SHORTEST_TREND_NS);
	demand_ns = TP_MAX(demand_ns, budget->demand_ns);
	needed = stride_for(budget, demand_ns);
	needed = TP_MIN(needed, MOST_GROWTH * stride);
	budget->stride = TP_MAX(budget->stride, needed);
}

/* A quarter of the credit is kept back, so that such work lowers no rate. */
uint64_t budget_spare_ns(const struct budget *budget)
{
	return (uint64_t)TP_MAX(budget->credit_ns - credit_cap(budget) / 4, 0);
}

bool budget_is_tight(const struct budget *budget)
{
	return budget->stride > 1 || budget->credit_ns < credit_cap(budget) ||
	       (int64_t)(budget->demand_ns + budget->upkeep_ns) >=
		       share_of(budget, budget->span_ns) / 2;
}
