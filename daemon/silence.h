/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Places in time the samples that a full ring lost. A source only counts them,
 * but a ring that is full falls silent from its last sample until the round
 * that empties it.
 */
#ifndef TICKPROFD_SILENCE_H
#define TICKPROFD_SILENCE_H

#include "lib/samplefile/writer.h"

/* More CPUs than this share entries, which only blurs the result. */
#define SILENCE_CPUS 16

struct silence_cpu {
	uint32_t nr_samples;
	uint64_t latest_ns;
};

struct silence {
	uint64_t round_ns; /* when this round began */
	uint64_t last_round_ns;
	struct silence_cpu cpus[SILENCE_CPUS]; /* in this round */
	struct tp_gap longest; /* of the recent silences */
};

void silence_begin_round(struct silence *silence, uint64_t now_ns);

static inline void silence_hear(struct silence *silence,
				const struct tp_sample *sample)
{
	struct silence_cpu *cpu = &silence->cpus[sample->cpu % SILENCE_CPUS];

	cpu->nr_samples++;
	if (sample->time_ns < silence->round_ns &&
	    sample->time_ns > cpu->latest_ns)
		cpu->latest_ns = sample->time_ns;
}

/*
 * Ends a round that reported `nr_lost` samples, and gives their gap. With all
 * CPUs busy, a sample comes every `interval_ns`.
 */
struct tp_gap silence_end_round(struct silence *silence, uint64_t nr_lost,
				uint32_t interval_ns);

#endif
