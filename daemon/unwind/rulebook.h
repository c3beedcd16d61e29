/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The rules that the daemon knows, by image and offset. The rulebook takes in
 * what earlier recordings stored for an image when it first meets that image,
 * and teaches the driver whatever is added or looked up. When it is full, it
 * stores what is new and starts again.
 */
#ifndef TICKPROFD_UNWIND_RULEBOOK_H
#define TICKPROFD_UNWIND_RULEBOOK_H

#include "daemon/images/images.h"
#include "include/uapi/tickprof_rule.h"
#include "lib/unwind/prepared.h"

#define RULEBOOK_MAX_BYTES (512U << 10)

struct rulebook;

/*
 * prepared_dirs is borrowed, and so is driver_fd unless it is -1. Only rules that
 * were stored with the same `learner`, and the same prepared rules for their
 * image, are taken in. NULL: out of memory.
 */
struct rulebook *rulebook_new(struct images *images,
			      const struct tp_prepared_dirs *prepared_dirs,
			      int driver_fd, uint32_t learner);
/* Stores what is new. NULL is harmless. */
void rulebook_free(struct rulebook *book);

bool rulebook_find(struct rulebook *book, uint32_t image, uint32_t offset,
		   struct tickprof_rule *rule);
/*
 * Adds the parts of a range that have no rule yet. A range of one byte was
 * found for that very address, so it overrules a wider one.
 */
void rulebook_add(struct rulebook *book,
		  const struct tickprof_rule_range *range);

/* Until this call, the driver may go on copying stacks for lack of a rule. */
void rulebook_send_lessons(struct rulebook *book);

#endif
