/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * How a loader adds to a profile. Everything is copied, NULL stands for "",
 * and adding the same thing twice gives the same index. Calls that return an
 * index give TP_NONE when out of memory; the others a negative errno.
 */
#ifndef TP_PROFILE_BUILDER_H
#define TP_PROFILE_BUILDER_H

#include "host/profile/profile.h"

/* The next run starts at time zero, and its pids are not those seen so far. */
void tp_profile_begin_input(struct tp_profile *profile);

/* Segments of one run_id, unless it is 0, are one run. */
uint32_t tp_profile_add_run(struct tp_profile *profile,
			    const struct tp_segment *settings);
/* From now on, the sums of run `index` are over slices of this length. */
int tp_profile_set_slice(struct tp_profile *profile, uint32_t index,
			 uint64_t slice_ns);
/*
 * Events are equal if their names, unit masks and flags are. Also gives TP_NONE
 * beyond TP_PROFILE_MAX_EVENTS.
 */
uint32_t tp_profile_add_event(struct tp_profile *profile,
			      const struct tp_event *event);

/* `kernel_release` may be NULL. */
uint32_t tp_profile_add_image(struct tp_profile *profile,
			      const struct tp_image *image,
			      const char *kernel_release);
/* `flags` holds TICKPROF_FRAME_EXACT and TICKPROF_FRAME_THUMB. */
uint32_t tp_profile_add_frame(struct tp_profile *profile, uint32_t image,
			      uint32_t offset, uint64_t flags);

#define TP_FRAME_KEY_EXACT (1U << 31) /* a bit of the key's upper half */
#define TP_FRAME_KEY_THUMB (1U << 30)

/* A frame as one word, for a loader that puts frames off, or adds them in batches. */
uint64_t tp_frame_key(uint32_t image, uint32_t offset, uint64_t flags);
void tp_profile_prefetch_frames(struct tp_profile *profile,
				const uint64_t *keys, size_t count);
uint32_t tp_profile_add_frame_key(struct tp_profile *profile, uint64_t key);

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

int tp_profile_add_lineage(struct tp_profile *profile,
			   const struct tp_process *process);
/* Once the tasks and their lineages are in: sets each process's `interpreter`. */
int tp_profile_find_interpreters(struct tp_profile *profile);
/*
 * Once the tasks and regions are in. A region's pid comes from the kernel, but its
 * tid from the program. One that claims another process's thread gets TP_NONE.
 */
int tp_profile_check_regions(struct tp_profile *profile);

/* For an input that no sample file reader keeps an account of. */
void tp_profile_add_account(struct tp_profile *profile,
			    const struct tp_account *account);
/* Sets the profile's account to the reader's, plus all that were added. */
void tp_profile_set_account(struct tp_profile *profile,
			    const struct tp_account *of_reader);

#endif
