/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Measures all that recording costs, and holds a source to the budget. The cost
 * is that of the worst CPU: the interrupts of the one that has the most, as if
 * the driver's workers and the daemon ran there too.
 */
#ifndef TICKPROFD_PACING_H
#define TICKPROFD_PACING_H

#include "daemon/budget.h"
#include "daemon/source/source.h"

struct pacing {
	struct source *source; /* NULL: it is not sampling, so nothing counts */
	struct budget budget;
	uint64_t cost_ns; /* up to the last review */
	uint64_t watch_ns; /* between reviews, while the budget is tight */
	uint64_t reviewed_ns;
	uint64_t cpu_ns; /* the daemon's CPU clock at the last charge */
	uint64_t spent_ns[NR_EXPENSES]; /* since the last review */
	struct source_cost of_source; /* likewise */
};

void pacing_start(struct pacing *pacing, struct source *source,
		  uint32_t limit_permille);
/* What is done once sampling has ended slows no program that was sampled. */
void pacing_stop(struct pacing *pacing);

/* Books the daemon's CPU time since the last charge as `kind`. */
void pacing_charge(struct pacing *pacing, enum expense kind);
/* Charges `kind`, brings the budget up to date, and sets the source's rate. */
void pacing_review(struct pacing *pacing, enum expense kind);
/* False just after a review: rounds may come far more often than one pays. */
bool pacing_is_stale(const struct pacing *pacing, uint64_t now_ns);
/* When to take a round and review it, at the latest; UINT64_MAX: never. */
uint64_t pacing_deadline(const struct pacing *pacing);

#endif
