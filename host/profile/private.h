/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The insides of a profile, for host/profile and host/query alone. */
#ifndef TP_PROFILE_PRIVATE_H
#define TP_PROFILE_PRIVATE_H

#include "host/profile/builder.h"
#include "host/profile/map.h"

/* Each table's ids are indexes into the vector of the same subject. */
struct tp_profile_private {
	struct tp_log log;
	struct tp_intern string_ids;
	TP_VEC(char *) strings;
	struct tp_intern image_ids;
	struct tp_intern build_ids;
	TP_VEC(uint32_t) builds; /* the first image of each */
	struct tp_intern function_ids;
	struct tp_map first_of_name; /* an image */
	/* Saves hashing a long name again for each address in its function. */
	struct tp_map function_at; /* by image, namelessness and start */
	struct tp_forest frame_ids; /* an image stands as the parent */
	struct tp_intern process_ids;
	struct tp_intern task_ids;
	struct tp_map process_of_pid; /* the latest */
	struct tp_intern origin_ids;
	uint32_t idle_application; /* an image */
	uint32_t leaf_of_kind[TP_NR_KINDS]; /* a frame, once it is needed */

	uint32_t run; /* the latest of the input being read, or TP_NONE */
	struct tp_account given_account; /* by tp_profile_add_account() */
};

/* The profile's own copy, with a NUL after it. NULL: out of memory. */
const char *tp_profile_bytes(struct tp_profile *profile, const void *bytes,
			     size_t size);

/* `function` holds borrowed strings. TP_NONE: out of memory. */
uint32_t tp_profile_add_function(struct tp_profile *profile,
				 const struct tp_profile_function *function);
/* A function that stands for all of an image's unnamed code. */
uint32_t tp_profile_add_pool(struct tp_profile *profile, uint32_t image);

/*
 * A frame as a chain of places, innermost first, in which all fields are set
 * but file and line only on request. Returns its length, or a negative errno.
 */
int tp_profile_places(struct tp_profile *profile, uint32_t frame, bool lines,
		      bool inlines, struct tp_place places[TP_MAX_INLINES]);

#define TP_IDLE_LABEL "[idle]"

/*
 * Turns the stack of a woken sum, so that it reads outwards in: the wait, the
 * waker's name, the waker's stack. Returns 0 or -ENOMEM.
 */
int tp_profile_turn_wake_up(struct tp_profile *profile,
			    struct tp_profile_sum *sum);

/* Gives an application to each process that lacks one. */
int tp_profile_find_applications(struct tp_profile *profile);
/* An image. It needs tp_profile_find_applications() first. */
uint32_t tp_origin_application(const struct tp_profile *profile,
			       const struct tp_origin *origin);

static inline void tp_add_weights(uint64_t *sum, const uint64_t *weights,
				  size_t count)
{
	for (size_t i = 0; i < count; i++)
		sum[i] += weights[i];
}

/* Never asks for zero bytes, so NULL always means failure. */
static inline void *tp_new_array(size_t count, size_t size)
{
	return calloc(count + 1, size);
}

#endif
