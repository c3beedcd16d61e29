// SPDX-License-Identifier: GPL-2.0-or-later
#include <linux/jiffies.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "kernel/images/layout.h"

#define NR_LAYOUTS (TP_PREEMPT_RT ? 32 : 16)
#define NR_STACKS 256

/* How long to trust a sighting that neither the lock nor an exact stamp confirms. */
#define GUESS_TIME (HZ / 10)

/* A worker that looks within this time of a sample is prompt. */
#define PROMPT_NS (2 * NSEC_PER_MSEC)

/* The sightings in a row that it takes to trust code that may come and go. */
#define STEADY_COUNT 16

/*
 * Read this far above the initial sp: the outermost frame, not the environment.
 */
#define ENTRY_FRAME_BYTES 64

/* The room that exec leaves below the arguments, in the first stack. */
#define EXEC_STACK_BYTES SZ_128K

/* The least stack that glibc gives a thread, less its descriptor and more. */
#define THREAD_STACK_BYTES (12 * SZ_1K)

#define MAX_STACK_PIECES 8

struct known_stack {
	struct tp_run run;
	pid_t tid;
	struct tp_stack_range range;
	/*
	 * mm->stack_vm, which falls if anything is mapped over a first stack.
	 */
	unsigned long stack_vm;
};

struct sighting {
	struct tp_code_range range;
	u32 since; /* the clock when this code was first seen here */
	u32 last_clock; /* this and the next three are of when it was last seen */
	unsigned long last_stamp;
	unsigned long last_exec_vm;
	unsigned long last_jiffies;
	u8 count; /* of the times that a worker has seen it */
	bool contested; /* another file has been seen at this address */
};

struct layout {
	struct tp_run run;
	u32 last_clock;
	bool jammed; /* the worker has failed to get the lock... */
	unsigned long jammed_jiffies; /* ...and when */
	unsigned int count;
	struct sighting sightings[TP_LAYOUT_RANGES];
};

struct tp_layouts {
	raw_spinlock_t lock; /* for all the rest */
	u32 clock;
	struct layout layouts[NR_LAYOUTS];
	struct known_stack stacks[NR_STACKS];
};

struct tp_layouts *tp_layouts_create(void)
{
	struct tp_layouts *layouts = kvzalloc(sizeof(*layouts), GFP_KERNEL);

	if (layouts)
		raw_spin_lock_init(&layouts->lock);
	return layouts;
}

void tp_layouts_destroy(struct tp_layouts *layouts)
{
	kvfree(layouts);
}

u32 tp_layouts_clock(const struct tp_layouts *layouts)
{
	return READ_ONCE(layouts->clock);
}

static bool is_before(u32 clock, u32 other)
{
	return (s32)(clock - other) < 0;
}

/* The layout of the run's mm, or else the one that was used longest ago. */
static struct layout *layout_for(struct tp_layouts *layouts,
				 const struct tp_run *run)
{
	struct layout *layout, *oldest = layouts->layouts;

	lockdep_assert_held(&layouts->lock);
	for (layout = oldest; layout < layouts->layouts + NR_LAYOUTS;
	     layout++) {
		if (layout->run.mm == run->mm)
			return layout;
		if (is_before(layout->last_clock, oldest->last_clock))
			oldest = layout;
	}
	return oldest;
}

static bool overlap(const struct tp_code_range *a,
		    const struct tp_code_range *b)
{
	return tp_code_range_holds(a, b->start) ||
	       tp_code_range_holds(b, a->start);
}

/* A place for one more sighting. If need be, the oldest makes way. */
static struct sighting *spare_sighting(struct layout *layout)
{
	struct sighting *sighting, *oldest = layout->sightings;

	if (layout->count < TP_LAYOUT_RANGES)
		return &layout->sightings[layout->count++];
	for (sighting = oldest; sighting < layout->sightings + layout->count;
	     sighting++)
		if (is_before(sighting->last_clock, oldest->last_clock))
			oldest = sighting;
	return oldest;
}

/* Puts `range` in the place of all that it overlaps. */
static struct sighting *see(struct tp_layouts *layouts,
			    const struct tp_run *run,
			    const struct tp_code_range *range,
			    struct mm_struct *mm)
{
	struct layout *layout = layout_for(layouts, run);
	u32 clock = layouts->clock + 1;
	struct sighting seen = { .since = clock }, *sighting;
	unsigned int i;

	WRITE_ONCE(layouts->clock, clock);
	if (!tp_same_run(&layout->run, run)) {
		layout->run = *run;
		layout->count = 0;
		layout->jammed = false;
	}
	layout->last_clock = clock;
	for (i = layout->count; i--;) {
		struct sighting *old = &layout->sightings[i];

		if (!overlap(&old->range, range))
			continue;
		if (!tp_same_code(&old->range, range))
			seen = (struct sighting){ .since = clock,
						  .contested = true };
		else if (!seen.contested)
			seen = *old;
		*old = layout->sightings[--layout->count];
	}
	sighting = spare_sighting(layout);
	*sighting = seen;
	sighting->range = *range;
	sighting->last_clock = clock;
	sighting->last_stamp = tp_mm_stamp(mm);
	sighting->last_exec_vm = mm->exec_vm;
	sighting->last_jiffies = jiffies;
	return sighting;
}

void tp_layouts_see(struct tp_layouts *layouts, const struct tp_run *run,
		    const struct tp_code_range *range, struct mm_struct *mm)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&layouts->lock, flags);
	see(layouts, run, range, mm);
	raw_spin_unlock_irqrestore(&layouts->lock, flags);
}

/* Such code cannot lend its names to a library that it has replaced. */
static bool is_harmless(const struct tp_code_range *range)
{
	return range->permanent || range->frame & TICKPROF_FRAME_ANON;
}

/*
 * Code that was seen at one address both before and after a moment, with
 * nothing else seen there meanwhile, is taken to have been there all along. That
 * takes more proof where code has been swapped before, and where nothing could
 * have seen a swap: on PREEMPT_RT only the worker looks, and it may be late.
 */
bool tp_layouts_vouch(struct tp_layouts *layouts, const struct tp_run *run,
		      const struct tp_code_range *range, struct mm_struct *mm,
		      const struct tp_moment *moment)
{
	bool unwatched =
		TP_PREEMPT_RT && ktime_get_ns() - moment->time_ns > PROMPT_NS;
	struct sighting *sighting;
	unsigned long flags;
	bool steady;

	raw_spin_lock_irqsave(&layouts->lock, flags);
	sighting = see(layouts, run, range, mm);
	steady = !is_before(moment->clock, sighting->since) &&
		 (sighting->count == STEADY_COUNT ||
		  !(sighting->contested || unwatched));
	if (sighting->count < STEADY_COUNT)
		sighting->count++;
	raw_spin_unlock_irqrestore(&layouts->lock, flags);
	return steady || is_harmless(range) ||
	       (TP_MM_STAMP_IS_EXACT && moment->stamp == tp_mm_stamp(mm));
}

static bool seems_unchanged(const struct sighting *sighting,
			    unsigned long exec_vm)
{
	return !sighting->contested && sighting->last_exec_vm == exec_vm;
}

static bool is_trusted(const struct layout *layout,
		       const struct sighting *sighting, unsigned long stamp)
{
	/* To ask the worker would cost a stack copy, and give the same answer. */
	if (layout->jammed && jiffies - layout->jammed_jiffies <= GUESS_TIME &&
	    seems_unchanged(sighting, READ_ONCE(current->mm->exec_vm)))
		return true;
	if (TP_MM_STAMP_IS_EXACT && sighting->last_stamp == stamp)
		return true;
	/* Samples that do get the lock would notice a program unpack itself. */
	if (!TP_PREEMPT_RT)
		return sighting->range.permanent;
	if (jiffies - sighting->last_jiffies > GUESS_TIME)
		return false;
	return sighting->range.permanent ||
	       (sighting->last_stamp == stamp && !sighting->contested);
}

bool tp_layouts_find(struct tp_layouts *layouts, const struct tp_run *run,
		     unsigned long stamp, unsigned long address,
		     struct tp_code_range *range)
{
	const struct layout *layout;
	unsigned int count, i;
	unsigned long flags;
	bool found = false;

	raw_spin_lock_irqsave(&layouts->lock, flags);
	layout = layout_for(layouts, run);
	count = tp_same_run(&layout->run, run) ? layout->count : 0;
	for (i = 0; i < count; i++) {
		const struct sighting *sighting = &layout->sightings[i];

		if (tp_code_range_holds(&sighting->range, address)) {
			found = is_trusted(layout, sighting, stamp);
			*range = sighting->range;
			break;
		}
	}
	raw_spin_unlock_irqrestore(&layouts->lock, flags);
	return found;
}

void tp_layouts_list(struct tp_layouts *layouts, const struct tp_run *run,
		     const struct tp_moment *moment, struct tp_listing *listing)
{
	struct layout *layout;
	unsigned int count, i;
	unsigned long flags;

	BUILD_BUG_ON(TP_LAYOUT_RANGES > ARRAY_SIZE(listing->ranges));
	listing->count = 0;
	listing->partial = true;
	raw_spin_lock_irqsave(&layouts->lock, flags);
	layout = layout_for(layouts, run);
	count = tp_same_run(&layout->run, run) ? layout->count : 0;
	if (count) {
		layout->jammed = true;
		layout->jammed_jiffies = jiffies;
	}
	for (i = 0; i < count; i++) {
		const struct sighting *sighting = &layout->sightings[i];

		if (is_harmless(&sighting->range) ||
		    (!is_before(moment->clock, sighting->since) &&
		     seems_unchanged(sighting, moment->exec_vm)))
			listing->ranges[listing->count++] = sighting->range;
	}
	raw_spin_unlock_irqrestore(&layouts->lock, flags);
}

unsigned int tp_layouts_recall(struct tp_layouts *layouts,
			       const struct tp_run *run,
			       unsigned long addresses[TP_LAYOUT_RANGES])
{
	const struct layout *layout;
	unsigned int count, i;
	unsigned long flags;

	raw_spin_lock_irqsave(&layouts->lock, flags);
	layout = layout_for(layouts, run);
	count = tp_same_run(&layout->run, run) ? layout->count : 0;
	for (i = 0; i < count; i++)
		addresses[i] = layout->sightings[i].range.start;
	raw_spin_unlock_irqrestore(&layouts->lock, flags);
	return count;
}

/* Locking or protecting a part of the first stack splits its mapping. */
static unsigned long end_of_pieces(struct mm_struct *mm,
				   const struct vm_area_struct *vma)
{
	unsigned long end = vma->vm_end;
	unsigned int piece;

	if (!(vma->vm_flags & VM_GROWSDOWN))
		return end;
	for (piece = 1; piece < MAX_STACK_PIECES && end <= mm->start_stack;
	     piece++) {
		vma = tp_vma_lookup(mm, end);
		if (!vma || !(vma->vm_flags & VM_GROWSDOWN) ||
		    !tp_vma_is_ordinary(vma))
			break;
		end = vma->vm_end;
	}
	return end;
}

static struct tp_stack_range find_stack(struct mm_struct *mm, unsigned long sp)
{
	const struct vm_area_struct *vma = tp_vma_lookup(mm, sp);
	struct tp_stack_range range = {};

	if (!vma || !tp_vma_is_ordinary(vma))
		return range;
	range.start = vma->vm_start;
	range.end = end_of_pieces(mm, vma);
	if (sp <= mm->start_stack)
		range.end = min(range.end, mm->start_stack + ENTRY_FRAME_BYTES);
	return range;
}

struct tp_stack_range tp_layouts_learn_stack(struct tp_layouts *layouts,
					     struct mm_struct *mm,
					     const struct tp_run *run,
					     pid_t tid, unsigned long sp)
{
	struct known_stack *stack = &layouts->stacks[(u32)tid % NR_STACKS];
	struct tp_stack_range range = find_stack(mm, sp);
	unsigned long stack_vm = READ_ONCE(mm->stack_vm);
	unsigned long flags;

	/* Most calls change nothing. A race here only delays an update. */
	if (READ_ONCE(stack->tid) == tid &&
	    READ_ONCE(stack->range.start) == range.start &&
	    READ_ONCE(stack->range.end) == range.end &&
	    READ_ONCE(stack->stack_vm) == stack_vm &&
	    READ_ONCE(stack->run.exec_id) == run->exec_id)
		return range;
	raw_spin_lock_irqsave(&layouts->lock, flags);
	*stack = (struct known_stack){ *run, tid, range, stack_vm };
	raw_spin_unlock_irqrestore(&layouts->lock, flags);
	return range;
}

unsigned long tp_layouts_stack_end(struct tp_layouts *layouts,
				   const struct tp_run *run, pid_t tid,
				   unsigned long sp)
{
	struct known_stack *stack = &layouts->stacks[(u32)tid % NR_STACKS];
	unsigned long end = 0;

	raw_spin_lock(&layouts->lock);
	/* Clear a stale entry, or its next update could be skipped. */
	if (stack->tid == tid && !tp_same_run(&stack->run, run))
		stack->tid = 0;
	if (stack->tid == tid &&
	    stack->stack_vm == READ_ONCE(current->mm->stack_vm) &&
	    tp_stack_range_holds(&stack->range, sp))
		end = stack->range.end;
	raw_spin_unlock(&layouts->lock);
	return end;
}

/*
 * A new process holds the mmap lock for much of its start, before any sample
 * has learnt its stack. But the size that exec gives the first stack follows
 * from the arguments. If mm->stack_vm still equals that size, the stack is
 * untouched: mapping over it would lower the count, and another stack would
 * raise it.
 */
static unsigned long untouched_stack_end(unsigned long sp)
{
	const struct mm_struct *mm = current->mm;
	unsigned long start = (mm->arg_start & PAGE_MASK) - EXEC_STACK_BYTES;
	unsigned long pages = PFN_UP(mm->env_end + 1) - PFN_DOWN(start);

	if (READ_ONCE(mm->stack_vm) != pages || sp < start ||
	    sp > mm->start_stack)
		return 0;
	return mm->start_stack + ENTRY_FRAME_BYTES;
}

/*
 * With many threads the lock may seldom be free, and a thread may be sampled
 * only a few times. But the C library puts a thread's descriptor just above its
 * stack, in the same block, and has the kernel clear a word of it at the exit.
 */
static unsigned long new_thread_stack_end(struct task_struct *task,
					  unsigned long sp)
{
	unsigned long tid_at = (unsigned long)task->clear_child_tid;

	if (thread_group_leader(task) || tid_at <= sp ||
	    tid_at - sp > THREAD_STACK_BYTES)
		return 0;
	return tid_at;
}

unsigned long tp_infer_stack_end(struct task_struct *task, unsigned long sp)
{
	return untouched_stack_end(sp) ?: new_thread_stack_end(task, sp);
}
