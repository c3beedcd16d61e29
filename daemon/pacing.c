// SPDX-License-Identifier: GPL-2.0-or-later
#include "daemon/pacing.h"

#include <string.h>

#include "lib/base/io.h"

#define STALE_NS (5 * TP_NS_PER_MS)
/* A tight budget is reviewed this often, but less so if it is under 2%. */
#define WATCH_NS (200 * TP_NS_PER_MS)
#define WATCH_PERMILLE 20

static uint64_t own_cpu_ns(void)
{
	return tp_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
}

void pacing_start(struct pacing *pacing, struct source *source,
		  uint32_t limit_permille)
{
	*pacing = (struct pacing){
		/* Samples of the past were taken at a cost that we never saw. */
		.source = source->past_end_ns ? NULL : source,
		.watch_ns = WATCH_NS * WATCH_PERMILLE /
			    TP_MIN(limit_permille, WATCH_PERMILLE),
		.reviewed_ns = tp_clock_ns(CLOCK_MONOTONIC),
		.cpu_ns = own_cpu_ns(),
	};
	budget_init(&pacing->budget, limit_permille, source->period_ns);
}

void pacing_stop(struct pacing *pacing)
{
	pacing->source = NULL;
}

void pacing_charge(struct pacing *pacing, enum expense kind)
{
	uint64_t before_ns = pacing->cpu_ns;

	pacing->cpu_ns = own_cpu_ns();
	pacing->spent_ns[kind] += pacing->cpu_ns - before_ns;
}

void pacing_review(struct pacing *pacing, enum expense kind)
{
	struct source *source = pacing->source;
	struct budget *budget = &pacing->budget;
	uint64_t now_ns = tp_clock_ns(CLOCK_MONOTONIC);
	uint32_t stride = budget->stride;

	if (!source)
		return;
	pacing_charge(pacing, kind);
	source->ops->pace(source, stride, &pacing->of_source);
	pacing->spent_ns[EXPENSE_SAMPLING] +=
		pacing->of_source.interrupt_ns + pacing->of_source.worker_ns;
	budget_settle(budget, now_ns - pacing->reviewed_ns,
		      TP_MAX(pacing->of_source.stride, stride),
		      pacing->spent_ns, pacing->of_source.interrupt_ns);
	for (int each = 0; each < NR_EXPENSES; each++)
		pacing->cost_ns += pacing->spent_ns[each];
	memset(pacing->spent_ns, 0, sizeof(pacing->spent_ns));
	pacing->of_source = (struct source_cost){ 0 };
	pacing->reviewed_ns = now_ns;
	if (budget->stride != stride)
		source->ops->pace(source, budget->stride, &pacing->of_source);
}

bool pacing_is_stale(const struct pacing *pacing, uint64_t now_ns)
{
	return now_ns >= pacing->reviewed_ns + STALE_NS;
}

uint64_t pacing_deadline(const struct pacing *pacing)
{
	if (!pacing->source || !budget_is_tight(&pacing->budget))
		return UINT64_MAX;
	return pacing->reviewed_ns + pacing->watch_ns;
}
