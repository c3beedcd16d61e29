/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What is remembered of address spaces, for samples that cannot have the mmap
 * lock: where threads' stacks are and, on PREEMPT_RT, where the code is.
 */
#ifndef TP_LAYOUT_H
#define TP_LAYOUT_H

#include <linux/rcupdate.h>
#include <linux/sched.h>

#include "kernel/stack/walk.h"

struct tp_layouts;

/*
 * One run of one program, by value: an mm's address alone gets reused. A task
 * that still has its mm keeps its leader alive.
 */
struct tp_run {
	const void *mm;
	u64 start_time;
	u32 exec_id;
};

static inline struct tp_run tp_current_run(void)
{
	return (struct tp_run){
		.mm = current->mm,
		.start_time = current->group_leader->start_time,
		.exec_id = current->self_exec_id,
	};
}

static inline bool tp_same_run(const struct tp_run *a, const struct tp_run *b)
{
	return a->mm == b->mm && a->start_time == b->start_time &&
	       a->exec_id == b->exec_id;
}

struct tp_layout {
	struct rcu_head rcu;
	struct tp_run run;
	unsigned long stamp; /* tp_mm_stamp() when it was taken */
	unsigned long taken; /* in jiffies */
	u32 file_epoch;
	unsigned int nr_ranges;
	struct tp_code_range ranges[]; /* in order */
};

struct tp_layouts *tp_layouts_create(void);
void tp_layouts_destroy(struct tp_layouts *layouts);

/* Takes over `layout`, which is from kmalloc(). One caller at a time. */
void tp_layouts_publish(struct tp_layouts *layouts, struct tp_layout *layout);

/* In the interrupt: the current task's layout, if it can still be trusted. */
const struct tp_layout *tp_layouts_find(struct tp_layouts *layouts,
					u32 file_epoch);
const struct tp_code_range *tp_layout_range(const struct tp_layout *layout,
					    unsigned long address);

/* From any context: that thread's stack was in this ordinary mapping. */
void tp_layouts_note_stack(struct tp_layouts *layouts, const struct tp_run *run,
			   pid_t tid, const struct vm_area_struct *vma);
/* In the interrupt: the end of the current thread's stack, or 0. */
unsigned long tp_layouts_stack_end(struct tp_layouts *layouts,
				   unsigned long sp);

#endif
