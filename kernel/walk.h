/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What a stack walker may ask of the sample under construction. All of it runs
 * in the timer interrupt, for `current`, under rcu_read_lock(). Frames go in
 * innermost first. They are written straight into memory that the reader can
 * scribble on, so never read one back.
 */
#ifndef TP_WALK_H
#define TP_WALK_H

#include <linux/compiler.h>
#include <linux/types.h>

#include "kernel/uapi/tickprof_rule.h"

struct mm_struct;
struct tp_cpu;
struct tp_layout;
struct tp_stacks;

/* Executable addresses that all turn into frames in the same way. */
struct tp_range {
	unsigned long start;
	unsigned long size;
	u64 bias; /* frame = bias + address */
};

#define TP_WALK_RANGES 8

struct tp_walk {
	u64 *next; /* where the next frame goes */
	u64 *limit;
	struct tp_range kernel; /* the kernel's own text */
	const struct tp_range *recent; /* the user range last found */
	struct tp_stacks *stacks; /* from tp_stacks_create() */

	/* The rest is walk.c's. */
	struct tp_cpu *cpu;
	struct tickprof_sample *sample;
	struct mm_struct *mm;
	const struct tp_layout *layout;
	u32 maps;
	u32 copy_bytes;
	u16 flags;
	bool locked;
	unsigned int nr_ranges;
	struct tp_range ranges[TP_WALK_RANGES];
};

static inline bool tp_range_has(const struct tp_range *range,
				unsigned long address)
{
	return address - range->start < range->size;
}

/* `flags` are TICKPROF_FRAME_EXACT and TICKPROF_FRAME_THUMB. */
static inline u64 tp_range_frame(const struct tp_range *range,
				 unsigned long address, u64 flags)
{
	return (range->bias + address) | flags;
}

/* An ANON or RAW frame has no image and offset, and so no rule. */
static inline bool tp_frame_has_image(u64 frame)
{
	return !(frame & (TICKPROF_FRAME_ANON | TICKPROF_FRAME_RAW));
}

static inline u32 tp_frame_image(u64 frame)
{
	return (frame >> TICKPROF_FRAME_IMAGE_SHIFT) &
	       TICKPROF_FRAME_IMAGE_MASK;
}

static inline bool tp_walk_full(const struct tp_walk *walk)
{
	return walk->next == walk->limit;
}

/* Returns false, and stores nothing, at the depth limit. */
static inline bool tp_walk_push(struct tp_walk *walk, u64 frame)
{
	if (unlikely(tp_walk_full(walk)))
		return false;
	*walk->next++ = frame;
	return true;
}

bool tp_walk_in_module(const struct tp_walk *walk, unsigned long address);
u64 tp_walk_module_frame(struct tp_walk *walk, unsigned long address,
			 u64 flags);

/* Is this the text of the kernel or a module? Read-only data may pass too. */
static inline bool tp_walk_is_kernel_text(const struct tp_walk *walk,
					  unsigned long address)
{
	return likely(tp_range_has(&walk->kernel, address)) ||
	       tp_walk_in_module(walk, address);
}

/* Takes any address: one outside known text counts as generated code. */
static inline bool tp_walk_push_kernel(struct tp_walk *walk,
				       unsigned long address, u64 flags)
{
	if (likely(tp_range_has(&walk->kernel, address)))
		return tp_walk_push(walk, tp_range_frame(&walk->kernel, address,
							 flags));
	return tp_walk_push(walk, tp_walk_module_frame(walk, address, flags));
}

enum tp_user_side {
	TP_USER_PRESENT,
	TP_USER_NONE, /* a kernel thread, or an exiting task: the stack is whole */
	TP_USER_CHANGING, /* in exec: cut it with TICKPROF_END_NO_MAPPINGS */
};

/*
 * Call this once before anything below, and go on only if it is PRESENT. It
 * tries the mmap lock, which is dropped for you when the walk returns.
 */
enum tp_user_side tp_walk_enter_user(struct tp_walk *walk);

const struct tp_range *tp_walk_find_range(struct tp_walk *walk,
					  unsigned long address);

/*
 * The executable mapping that holds `address`, or NULL if there is none. It is
 * good until the next call. While the mappings cannot be read, every user
 * address is in one RAW range, and a snapshot has been asked for.
 */
static inline const struct tp_range *tp_walk_user_range(struct tp_walk *walk,
							unsigned long address)
{
	if (likely(tp_range_has(walk->recent, address)))
		return walk->recent;
	return tp_walk_find_range(walk, address);
}

/* The frame for a pc that has no range, such as one in ARM's vector page. */
static inline u64 tp_stray_frame(unsigned long address, u64 flags)
{
	return TICKPROF_FRAME_ANON | flags |
	       (address & TICKPROF_FRAME_ADDRESS_MASK);
}

/*
 * Sets *end so that [sp, *end) is ordinary memory, safe for
 * copy_from_user_nofault(). Returns 0, -EFAULT if sp is unmapped or in device
 * memory, or -EBUSY if that cannot be told now. Ask again after a change of
 * stack.
 */
int tp_walk_user_stack(struct tp_walk *walk, unsigned long sp,
		       unsigned long *end);

/*
 * After the last frame: finds room for a copy with *size bytes of stack, which
 * it lowers to the configured limit, and asks for a snapshot of the mappings.
 * Returns NULL if there is no room (TICKPROF_END_NO_COPY). Fill in every field,
 * then commit the bytes that could be read; without a commit there is no copy.
 */
struct tickprof_stack_copy *tp_walk_reserve_copy(struct tp_walk *walk,
						 u32 *size);
void tp_walk_commit_copy(struct tp_walk *walk, u32 size);

/* For sample.c, once the walker has returned. */
void tp_walk_leave_user(struct tp_walk *walk);

#endif
