// SPDX-License-Identifier: GPL-2.0-or-later
/* Places events on counters: a bipartite matching, by augmenting paths. */
#include <errno.h>
#include <string.h>

#include "lib/events/choice.h"

#define NR_COUNTERS 32

/* Arm gives a meaning to the codes below and above these. */
#define ARM_FIRST_PRIVATE_CODE 0xc0
#define ARM_LAST_PRIVATE_CODE 0x3fff

bool tp_event_differs_by_cpu(const struct tp_event_kind *kind,
			     const struct tickprof_counter_info *pmu)
{
	return pmu && (pmu->flags & TICKPROF_PMU_MIXED) &&
	       kind->source == TICKPROF_COUNTER_PMU &&
	       !(kind->flags & TICKPROF_COUNTER_CYCLES) &&
	       kind->code >= ARM_FIRST_PRIVATE_CODE &&
	       kind->code <= ARM_LAST_PRIVATE_CODE;
}

uint32_t tp_event_counters(const struct tp_event_kind *kind,
			   const struct tickprof_counter_info *pmu)
{
	uint32_t counters = kind->counters ? kind->counters : UINT32_MAX;

	if (kind->mechanism || tp_event_differs_by_cpu(kind, pmu))
		return 0;
	if (kind->source != TICKPROF_COUNTER_PMU)
		return kind->source == TICKPROF_COUNTER_MMIO || !pmu ||
		       pmu->clock_hz;
	if (!pmu)
		return counters;
	if ((pmu->flags & TICKPROF_PMU_KNOWS_EVENTS) && kind->code < 64 &&
	    !(pmu->common_events >> kind->code & 1))
		return 0;
	if (!kind->counters && !(kind->flags & TICKPROF_COUNTER_CYCLES))
		counters &= ~pmu->fixed_counters;
	return counters & pmu->counters;
}

struct matching {
	struct tp_choice *holders[NR_COUNTERS];
	uint32_t fixed;
	uint32_t visited;
};

static void seat(struct matching *matching, struct tp_choice *choice,
		 uint32_t counter)
{
	matching->holders[counter] = choice;
	choice->counter = counter;
}

static bool take_free(struct matching *matching, struct tp_choice *choice,
		      uint32_t counters)
{
	for (uint32_t counter = 0; counter < NR_COUNTERS; counter++)
		if ((counters >> counter & 1) && !matching->holders[counter]) {
			seat(matching, choice, counter);
			return true;
		}
	return false;
}

/* The recursion is no deeper than the number of counters. */
static bool place(struct matching *matching, struct tp_choice *choice)
{
	if (take_free(matching, choice, choice->allowed & matching->fixed) ||
	    take_free(matching, choice, choice->allowed))
		return true;
	for (uint32_t counter = 0; counter < NR_COUNTERS; counter++) {
		if (!((choice->allowed & ~matching->visited) >> counter & 1))
			continue;
		matching->visited |= 1U << counter;
		if (place(matching, matching->holders[counter])) {
			seat(matching, choice, counter);
			return true;
		}
	}
	return false;
}

static bool are_alike(const struct tp_choice *a, const struct tp_choice *b)
{
	return !strcasecmp(a->kind.name, b->kind.name) &&
	       a->unit_mask == b->unit_mask && a->extra == b->extra &&
	       a->modes == b->modes;
}

int tp_choices_assign(struct tp_choice *choices, size_t count,
		      const struct tickprof_counter_info *pmu,
		      struct tp_error *error)
{
	struct matching matching = { .fixed = pmu ? pmu->fixed_counters : 0 };
	const struct tp_choice *left_over = NULL;
	size_t fit = 0;

	for (size_t i = 0; i < count; i++) {
		struct tp_choice *choice = &choices[i];

		for (size_t j = 0; j < i; j++)
			if (are_alike(&choices[j], choice))
				return tp_fail(error, -EINVAL,
					       "event %s is given twice",
					       choice->kind.name);
		choice->allowed = tp_event_counters(&choice->kind, pmu);
		matching.visited = 0;
		if (choice->kind.source != TICKPROF_COUNTER_PMU ||
		    place(&matching, choice))
			fit++;
		else if (!left_over)
			left_over = choice;
	}
	if (!left_over)
		return 0;
	return tp_fail(
		error, -E2BIG,
		"too many events: %zu of these %zu fit this CPU's counters, and none is left for %s; count the rest in another run",
		fit, count, left_over->kind.name);
}
