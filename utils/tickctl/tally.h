/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Sums a profile by thread, image and kernel function, in little memory. Idle
 * time counts only towards its context and the total.
 */
#ifndef TICKCTL_TALLY_H
#define TICKCTL_TALLY_H

#include "lib/base/intern.h"
#include "lib/samplefile/reader.h"

/* Weights in microseconds, by a label that is safe to print. */
struct leaderboard {
	struct tp_intern labels;
	TP_VEC(uint64_t) weights;
};

struct tally_symbol {
	uint32_t image;
	uint32_t offset;
	uint32_t size;
	uint32_t label;
};

struct tally_image {
	uint32_t label;
	bool in_kernel;
};

struct tally {
	struct tp_account account;
	uint64_t total;
	uint64_t by_context[TICKPROF_NR_CONTEXTS];
	struct leaderboard threads;
	struct leaderboard images;
	struct leaderboard functions;
	/* Of the segment in hand; a frame's name may come after its samples. */
	uint32_t period_us;
	TP_VEC(struct tally_image) loads;
	TP_VEC(struct tally_symbol) symbols;
	TP_VEC(uint64_t) frames; /* image and offset */
	TP_VEC(uint64_t) frame_weights;
};

/* `tally` starts as all zeroes. Free it after any result. */
int tally_read(struct tally *tally, const char *path, struct tp_error *error);
void tally_free(struct tally *tally);

#endif
