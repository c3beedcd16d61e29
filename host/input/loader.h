/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the files that make up a loader share among themselves. */
#ifndef TP_INPUT_LOADER_H
#define TP_INPUT_LOADER_H

#include "host/input/load.h"
#include "host/profile/builder.h"

/* A segment's frames, of which only those that samples end in are wanted. */
struct tp_leaves {
	TP_VEC(uint64_t) keys; /* see tp_frame_key() */
	TP_VEC(uint32_t) stacks; /* of each frame alone, or TP_NONE */
};

struct tp_loader {
	struct tp_profile *profile;
	struct tp_reader *reader;
	const struct tp_input_kind *foreign; /* or NULL */
	bool leaves_only;
	struct tp_leaves leaves; /* used only with `leaves_only` */
	uint32_t run; /* of the segment being read, or TP_NONE */
	uint32_t events
		[TICKPROF_MAX_EVENTS]; /* profile index by segment index */
};

/* `handle` stands for the frame, and for any stack that ends in it. */
int tp_leaves_define(struct tp_leaves *leaves, uint64_t key, uint32_t *handle);
/* The stack for such a handle. TP_NONE: out of memory. */
uint32_t tp_leaves_stack(struct tp_leaves *leaves, struct tp_profile *profile,
			 uint32_t handle);
void tp_leaves_clear(struct tp_leaves *leaves);
void tp_leaves_free(struct tp_leaves *leaves);

#endif
