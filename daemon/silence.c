// SPDX-License-Identifier: GPL-2.0-or-later
#include "daemon/silence.h"

#include <string.h>

#include "lib/base/io.h"

/* perf_event reports a loss only with the next record in that ring. */
#define REPORT_DELAY_NS (2 * TP_NS_PER_S)

void silence_begin_round(struct silence *silence, uint64_t now_ns)
{
	silence->last_round_ns = silence->round_ns;
	silence->round_ns = now_ns;
	memset(silence->cpus, 0, sizeof(silence->cpus));
}

static uint64_t span(const struct tp_gap *gap)
{
	return gap->end_ns - gap->start_ns;
}

static struct tp_gap silence_before_round(const struct silence *silence)
{
	struct tp_gap gap = { .start_ns = silence->round_ns,
			      .end_ns = silence->round_ns };
	uint64_t latest_ns = 0;
	uint32_t most = 0;

	for (size_t i = 0; i < SILENCE_CPUS; i++) {
		most = TP_MAX(most, silence->cpus[i].nr_samples);
		latest_ns = TP_MAX(latest_ns, silence->cpus[i].latest_ns);
	}
	/* A CPU that gave few samples was idle: its ring was not full. */
	for (size_t i = 0; i < SILENCE_CPUS; i++)
		if (silence->cpus[i].latest_ns &&
		    silence->cpus[i].nr_samples > most / 4)
			gap.start_ns = TP_MIN(gap.start_ns,
					      silence->cpus[i].latest_ns);
	if (latest_ns && latest_ns - gap.start_ns <= span(&gap) / 8) {
		gap.start_ns = latest_ns;
		gap.flags = TP_GAP_EMPTY;
	}
	return gap;
}

struct tp_gap silence_end_round(struct silence *silence, uint64_t nr_lost,
				uint32_t interval_ns)
{
	struct tp_gap gap = silence_before_round(silence);

	if (span(&gap) >= span(&silence->longest) ||
	    silence->round_ns - silence->longest.end_ns > REPORT_DELAY_NS)
		silence->longest = gap;
	gap = silence->longest;
	/* No silence explains the loss, so the daemon stalled during a round. */
	if (span(&gap) * 4 < nr_lost * interval_ns)
		gap = (struct tp_gap){ .start_ns = silence->last_round_ns,
				       .end_ns = tp_clock_ns(CLOCK_MONOTONIC) };
	gap.kind = TP_GAP_LOST;
	gap.samples = nr_lost;
	return gap;
}
