/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What has lately been seen of address spaces under the mmap lock, for samples
 * that cannot have that lock: where threads' stacks are, and where code is. All
 * CPUs share it, and calls may come from the interrupt.
 */
#ifndef TP_LAYOUT_H
#define TP_LAYOUT_H

#include "kernel/compat/compat.h"
#include "kernel/images/range.h"

/*
 * The ranges of one process. A whole mapping list must fit, or each of its ranges
 * would evict the sighting of a later one, and none could be vouched for.
 */
#define TP_LAYOUT_RANGES TICKPROF_MAX_MAPPINGS

struct tp_layouts;

/* When a sample could not look at the mappings. */
struct tp_moment {
	u64 time_ns;
	unsigned long stamp; /* tp_mm_stamp() */
	unsigned long exec_vm;
	u32 clock; /* tp_layouts_clock() */
};

struct tp_layouts *tp_layouts_create(void);
void tp_layouts_destroy(struct tp_layouts *layouts);

/* Counts sightings, which puts them in order with samples. */
u32 tp_layouts_clock(const struct tp_layouts *layouts);

/* With the mmap lock: `range` is mapped in `mm` now. */
void tp_layouts_see(struct tp_layouts *layouts, const struct tp_run *run,
		    const struct tp_code_range *range, struct mm_struct *mm);

/* The same, and returns whether that code was also there at `moment`. */
bool tp_layouts_vouch(struct tp_layouts *layouts, const struct tp_run *run,
		      const struct tp_code_range *range, struct mm_struct *mm,
		      const struct tp_moment *moment);

/* Without the lock: finds the sampled task's code, if it can still be trusted. */
bool tp_layouts_find(struct tp_layouts *layouts, const struct tp_run *run,
		     unsigned long stamp, unsigned long address,
		     struct tp_code_range *range);

/*
 * When not even a worker can have the lock: fills `listing`, in no order, with
 * the code that was seen before `moment` and that nothing suggests has gone.
 */
void tp_layouts_list(struct tp_layouts *layouts, const struct tp_run *run,
		     const struct tp_moment *moment,
		     struct tp_listing *listing);

/* Gives an address in each range that is remembered, and returns how many. */
unsigned int tp_layouts_recall(struct tp_layouts *layouts,
			       const struct tp_run *run,
			       unsigned long addresses[TP_LAYOUT_RANGES]);

/*
 * With the mmap lock: finds the ordinary memory that holds a thread's `sp`, and
 * remembers it.
 */
struct tp_stack_range tp_layouts_learn_stack(struct tp_layouts *layouts,
					     struct mm_struct *mm,
					     const struct tp_run *run,
					     pid_t tid, unsigned long sp);
/* In the interrupt: the end of the sampled thread's stack as learnt, or 0. */
unsigned long tp_layouts_stack_end(struct tp_layouts *layouts,
				   const struct tp_run *run, pid_t tid,
				   unsigned long sp);
/* The same, for a stack whose bounds follow from how exec or libc made it. */
unsigned long tp_infer_stack_end(struct task_struct *task, unsigned long sp);

#endif
