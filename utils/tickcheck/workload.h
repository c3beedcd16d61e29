/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Work whose true profile is known, and where its functions lie in this program. */
#ifndef TICKCHECK_WORKLOAD_H
#define TICKCHECK_WORKLOAD_H

#include <stdint.h>

/* HEAVY takes this much of the time that it and LIGHT take together. */
#define HEAVY_PERCENT 75
/* In a turn of the counted workload: its nops, a subtraction and a branch. */
#define INSTRUCTIONS_PER_TURN 258

/* Down to MIX, each calls the next. MIX calls HEAVY and LIGHT. */
enum landmark {
	ROUNDS,
	SMALL_FRAME,
	LARGE_FRAME,
	DYNAMIC_FRAME,
	INDIRECT_CALL,
	MIX,
	HEAVY,
	LIGHT,
	NR_LANDMARKS,
	NO_LANDMARK = NR_LANDMARKS
};

/* Offsets in this program's file. */
struct landmark_place {
	const char *name;
	uint32_t start;
	uint32_t end;
};

void workload_find_landmarks(struct landmark_place places[NR_LANDMARKS]);

struct workload_result {
	uint64_t turns;
	uint64_t elapsed_ns;
};

/* Both work for a little more than `duration_ns`. */
struct workload_result workload_mixed(uint64_t duration_ns);
struct workload_result workload_counted(uint64_t duration_ns);

#endif
