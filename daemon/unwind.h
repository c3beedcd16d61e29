/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finishes user stacks from registers and a copy of the stack, and teaches the
 * driver the rules that it found. Its memory is fixed.
 */
#ifndef TICKPROFD_UNWIND_H
#define TICKPROFD_UNWIND_H

#include "daemon/mappings.h"
#include "kernel/uapi/tickprof_rule.h"

/*
 * For tickprof_stack_copy.flags, from a source that cannot tell ARM code from
 * Thumb. The driver never sets it.
 */
#define UNWIND_COPY_MODE_UNKNOWN 0x80

struct unwinder;

/* driver_fd is borrowed, and is -1 if there is no driver. NULL: no memory. */
struct unwinder *unwinder_new(struct images *images, int driver_fd);
void unwinder_free(struct unwinder *unwinder); /* NULL is harmless */

/*
 * Goes on from frames[nr_frames - 1], which is copy->pc. Appends RAW frames,
 * sets *stack_end and returns the new number of frames. That is one fewer than
 * before if copy->pc proves not to be a return address.
 */
uint32_t unwinder_finish(struct unwinder *unwinder,
			 const struct tickprof_stack_copy *copy,
			 const struct mappings *maps, uint64_t *frames,
			 uint32_t nr_frames, uint32_t max_frames,
			 uint8_t *stack_end);

/* Closes every file, so that no mount is kept busy. */
void unwinder_end_round(struct unwinder *unwinder);

#endif
