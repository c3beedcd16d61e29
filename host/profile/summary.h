/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What is true of a profile as a whole, whatever a filter would choose. */
#ifndef TP_PROFILE_SUMMARY_H
#define TP_PROFILE_SUMMARY_H

#include "host/profile/profile.h"

#define TP_TOP_INTERRUPTS 5

struct tp_interrupt_count {
	const char *name;
	uint64_t count;
};

struct tp_summary {
	struct tp_account account;
	uint32_t nr_boards; /* told apart by their boots */
	uint32_t flags; /* each TP_SEGMENT_* that some run has */
	uint32_t hz_asked; /* the highest */
	bool mixed_rates;
	/* Samples for each second that they stand for; 0 if not known. */
	double hz_achieved;
	uint64_t span_ns; /* the end of the profile's time */
	uint64_t first_wall_ns;
	uint64_t last_wall_ns;

	/* Counts of samples. The last of by_end[] is for ends we don't know. */
	uint64_t samples;
	uint64_t by_end[TICKPROF_NR_ENDS + 1];
	uint64_t throttled;
	uint64_t deferred;

	/* On and off the CPU together. */
	uint64_t periods;
	uint64_t time_ns;
	uint64_t off_cpu_periods;
	/* These are in time, or failing that in samples. */
	uint64_t by_context[TP_NR_KINDS];
	uint64_t all_contexts; /* that are CPU time */
	uint64_t off_cpu; /* all the other contexts */
	uint64_t idle;
	uint64_t restored_idle; /* of that, what the tick had given to tasks */

	/* From the readings; 0 where there were none. */
	bool frequency_changed;
	int64_t min_khz;
	int64_t max_khz;
	int64_t max_millicelsius;
	bool memory_short;
	int64_t memory_total_kb; /* of the board that had least to spare */
	int64_t min_available_kb;
	uint32_t nr_interrupts;
	struct tp_interrupt_count interrupts[TP_TOP_INTERRUPTS];
};

int tp_profile_summarise(const struct tp_profile *profile,
			 struct tp_summary *summary);

/* The stacks that were cut in one image, for one reason. */
struct tp_cut {
	uint32_t image;
	uint32_t reason; /* enum tickprof_stack_end */
	uint64_t samples;
};

struct tp_cuts {
	TP_VEC(struct tp_cut) list; /* the most samples first */
};

/* The caller frees cuts->list. */
int tp_profile_cuts(const struct tp_profile *profile, struct tp_cuts *cuts);

struct tp_event_total {
	uint64_t total;
	uint64_t window_ns; /* 0: no run credited it by windows */
	bool by_periods; /* some run credited it by whole periods */
};

struct tp_event_total tp_profile_event_total(const struct tp_profile *profile,
					     uint32_t event);

#endif
