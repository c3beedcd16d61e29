/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One walk up a copy of a stack. It can pause for lack of a rule, and go on later. */
#ifndef TICKPROFD_UNWIND_WALK_H
#define TICKPROFD_UNWIND_WALK_H

#include "daemon/unwind/files.h"
#include "daemon/unwind/rulebook.h"
#include "lib/base/vec.h"
#include "portable/step/step.h"

#define NR_CALL_SITES 1024U

/* A return address that has been found to follow a call. */
struct call_site {
	uint32_t image;
	uint32_t offset; /* with the Thumb bit */
	uint32_t term; /* in which `rule` was looked up, or 0 */
	uint32_t span; /* as tp_step_rule_span() gives it */
	struct tickprof_rule rule;
};

/* A query whose answer covered only a part of its function. */
struct partial_answer {
	uint32_t image;
	uint32_t offset;
	bool exact;
	bool thumb;
};

/* What all walks share. */
struct walker {
	struct rulebook *book;
	struct tp_flow *flow;
	bool has_driver;
	struct code_files files;
	struct tp_rule_set found;
	TP_VEC(struct partial_answer) partial_answers;
	/*
	 * A few rounds, counted from 1. A call site's rule is looked up in the book
	 * once a term, which teaches it again in case the driver has let it go.
	 */
	uint32_t term;
	struct call_site call_sites[NR_CALL_SITES];
	uint64_t frames[TICKPROF_MAX_DEPTH]; /* of the walk in hand */
};

/* What a walk does at code whose rule would have to be worked out. */
enum learning {
	LEARN_NOTHING, /* it pauses */
	LEARN_CHEAPLY,
	LEARN_HOT_CODE, /* later samples may fall anywhere in the sampled function */
};

/* All that it takes to finish a sample. */
struct walk {
	struct tp_sample sample; /* its last frame is frame.pc */
	struct tp_step_frame frame;
	struct tp_step_memory memory;
	/* In the copy, and still ahead; or NULL. The backlog would not keep it. */
	const struct tickprof_second_stack *second_stack;
	struct mappings maps; /* borrowed */
	bool maps_are_partial;
	uint32_t nr_weights;
	uint32_t max_frames;

	/* Set by walk_advance(): */
	struct walker *walker;
	enum learning learning;
	unsigned int word_size;
	/* Where the frame's pc is. The image is unknown in anonymous memory. */
	uint32_t image, offset;
	const struct tickprof_mapping *mapping;
	struct call_site *site; /* or NULL */
};

/* Sets the frame and the memory from a copy, which must outlive the walk. */
void walk_start(struct walk *walk, const struct tickprof_stack_copy *copy);

/*
 * Goes up the stack, and returns true once the sample is ready to be stored.
 * Paused or not, the sample's frames are then the walker's, until its next walk.
 */
bool walk_advance(struct walker *walker, struct walk *walk,
		  enum learning learning);

/*
 * Learns the whole of the functions that are known in part, for about `cpu_ns`
 * at most. That is too dear while sampling, but spares the next recording copies.
 */
void walker_complete_functions(struct walker *walker, uint64_t cpu_ns);

#endif
