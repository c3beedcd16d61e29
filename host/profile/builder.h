/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * How a loader adds to a profile. Everything is copied, NULL stands for "",
 * and adding the same thing twice gives the same index. Calls that return an
 * index give TP_NONE when out of memory; the others a negative errno.
 */
#ifndef TP_PROFILE_BUILDER_H
#define TP_PROFILE_BUILDER_H

#include "lib/profile/profile.h"

const char *tp_profile_string(struct tp_profile *profile, const char *text);

/* Segments of one run_id, unless it is 0, are one run. */
uint32_t tp_profile_add_run(struct tp_profile *profile,
			    const struct tp_segment *settings);
/* Known by name, unit mask and flags. TP_NONE also for one event too many. */
uint32_t tp_profile_add_event(struct tp_profile *profile,
			      const struct tp_event *event);

/* `kernel_release` may be NULL. */
uint32_t tp_profile_add_image(struct tp_profile *profile,
			      const struct tp_image *image,
			      const char *kernel_release);
/* `flags` holds TICKPROF_FRAME_EXACT and TICKPROF_FRAME_THUMB. */
uint32_t tp_profile_add_frame(struct tp_profile *profile, uint32_t image,
			      uint32_t offset, uint64_t flags);
/* A frame that is no code, such as "[interrupts off]". */
uint32_t tp_profile_add_pseudo_frame(struct tp_profile *profile,
				     const char *name);
/* Names a frame, for a loader that knows better than the finder would. */
int tp_profile_name_frame(struct tp_profile *profile, uint32_t frame,
			  const struct tp_function *function);
/* `parent` is TP_NONE for an outermost frame. */
uint32_t tp_profile_add_stack(struct tp_profile *profile, uint32_t parent,
			      uint32_t frame);
/* With TP_NONE as `application`, it is worked out from the task's stacks. */
uint32_t tp_profile_add_task(struct tp_profile *profile,
			     const struct tp_task *task, uint32_t application);

struct tp_event_weight {
	uint32_t event;
	uint64_t full;
	uint64_t window;
};

struct tp_profile_sum {
	/* For a call arc, set origin.arc and give a stack of two frames. */
	struct tp_origin origin;
	uint64_t time_ns; /* on the board's clock */
	uint32_t stack; /* or TP_NONE */
	uint64_t samples;
	uint64_t periods;
	uint32_t nr_events;
	const struct tp_event_weight *events;
};

int tp_profile_add_sum(struct tp_profile *profile,
		       const struct tp_profile_sum *sum);

/* For a loader that does not go through the profile's sample file reader. */
void tp_profile_add_account(struct tp_profile *profile,
			    const struct tp_account *account);

#endif
