/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The flow's state, which flow.c shares with the exploring of one segment. */
#ifndef TP_UNWIND_ANALYSIS_SEGMENT_H
#define TP_UNWIND_ANALYSIS_SEGMENT_H

#include "lib/unwind/analysis/private.h"

#define MAX_BRANCHES 2048U
#define MAX_RETURN_POINTS 4096U

/* A place to explore from, with the frame that holds there. */
struct flow_point {
	uint32_t at;
	uint16_t nr_cases;
	uint8_t frame;
	bool link_is_dead;
	bool may_have_left; /* after what may be a tail call */
	bool postponed;
};

/* What was met while exploring from one return address. */
struct segment {
	bool is_first, is_guess;
	bool joined, exited, called;
	bool dispatched; /* by a jump to an unknown place, within a frame */
	uint8_t dispatch_frame;
	uint32_t start, end;
};

/* What the accepted segments of one run add up to. */
struct findings {
	uint32_t start, end; /* of the code that is surely this function's */
	uint32_t nr_exits, nr_bad_returns;
	uint8_t dispatch_frame, body_frame;
	bool opened, uses_fp, clones, saved_link;
	bool lost_sp; /* at a return, as after a stack has been realigned */
};

struct tp_flow {
	struct tp_elf_code *code;
	struct tp_emulator emulator;
	struct segment segment;
	struct findings found;
	uint32_t steps_left, steps_at_start;
	uint8_t emulated_frame; /* as enter() left it in the emulator, or 0 */
	uint32_t nr_branches, nr_return_points, next_return_point;
	void (*seen_call)(uint32_t target, void *context);
	void *context;
	struct tp_recent recent;
	struct flow_point branches[MAX_BRANCHES];
	struct flow_point return_points[MAX_RETURN_POINTS];
	struct tp_marks marks;
};

/*
 * Explores all that a point leads to without passing a call, and adds it to the
 * findings. If that contradicts what is known, undoes it and returns false.
 */
bool tp_segment_explore(struct tp_flow *flow, struct flow_point point,
			bool is_first, bool is_guess);

#endif
