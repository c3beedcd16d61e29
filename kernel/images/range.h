/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The values by which address spaces are remembered. None is a reference. */
#ifndef TP_IMAGES_RANGE_H
#define TP_IMAGES_RANGE_H

#include <linux/mm.h>
#include <linux/sched.h>

#include "include/uapi/tickprof.h"
#include "portable/arch/arch.h"

/*
 * Identifies one process from one exec to the next. The mm's address alone
 * would not do, as it gets reused.
 */
struct tp_run {
	const void *mm;
	u64 start_time;
	u32 exec_id;
	u32 file_epoch; /* image ids of another epoch are out of date */
};

/* The task must have an mm: only then is its group leader sure to exist. */
static inline struct tp_run tp_run_of(const struct task_struct *task,
				      u32 file_epoch)
{
	return (struct tp_run){
		.mm = task->mm,
		.start_time = task->group_leader->start_time,
		.exec_id = task->self_exec_id,
		.file_epoch = file_epoch,
	};
}

static inline bool tp_same_run(const struct tp_run *a, const struct tp_run *b)
{
	return a->mm == b->mm && a->start_time == b->start_time &&
	       a->exec_id == b->exec_id && a->file_epoch == b->file_epoch;
}

/* An executable mapping of a task. */
struct tp_code_range {
	unsigned long start;
	unsigned long size;
	u64 frame; /* of `start`; add the distance for any other address */
	bool readable; /* known not to be device memory */
	/* The program, its loader, the C library or the vDSO: never unloaded. */
	bool permanent;
};

/*
 * A 32-bit Arm kernel lends its helper page to every task. The page lies in the
 * kernel's half of memory, so no mapping describes it and no user copy reads it.
 */
static inline bool tp_in_helper_page(unsigned long address)
{
	return IS_ENABLED(CONFIG_KUSER_HELPERS) && address >= TASK_SIZE &&
	       !IS_ENABLED(CONFIG_64BIT) &&
	       (address & PAGE_MASK) == tp_arch_of(TP_CPU_ABI_32)->helper_page;
}

static inline bool tp_code_range_holds(const struct tp_code_range *range,
				       unsigned long address)
{
	return address - range->start < range->size;
}

/* Whether an address that lies in both has the same frame in both. */
static inline bool tp_same_code(const struct tp_code_range *a,
				const struct tp_code_range *b)
{
	return a->frame - a->start == b->frame - b->start;
}

/* The part of a stack's mapping that may be read. It is empty if there is none. */
struct tp_stack_range {
	unsigned long start;
	unsigned long end;
};

static inline bool tp_stack_range_holds(const struct tp_stack_range *range,
					unsigned long sp)
{
	return sp >= range->start && sp < range->end;
}

/* A read of device memory can abort, and no fixup catches that. */
static inline bool tp_vma_is_ordinary(const struct vm_area_struct *vma)
{
	return !(vma->vm_flags & (VM_IO | VM_PFNMAP));
}

/* Ranges for the reader, in order of address. */
struct tp_listing {
	unsigned int count;
	bool partial; /* some code that was asked for is left out */
	/* One whose frame is 0 holds no code, and only saves a second look. */
	struct tp_code_range ranges[TICKPROF_MAX_MAPPINGS];
};

static inline void tp_listing_clear(struct tp_listing *listing)
{
	listing->count = 0;
	listing->partial = false;
}

#endif
