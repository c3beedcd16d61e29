/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The sampled task's address space, as one sample sees it. Start here to read
 * this folder. That space is always current->mm. A task that is off the CPU is
 * sampled by a thread that has borrowed its mm and turned interrupts off, so all
 * that is said of the interrupt holds for that thread too.
 *
 * From an address to a name
 *
 * A sample tries the mmap lock once, and only if it needs it. With the lock, an
 * address becomes (image id, offset) at once, and a stack copy is given the
 * mappings that its words point into (finder.h). No later exit, exec or dlclose
 * can falsify either.
 *
 * Without the lock, a sample uses what was seen earlier and can still be trusted
 * (layout.h). Any other address is deferred: it stays RAW, and a worker lists
 * the mappings for the daemon (maps.c). PREEMPT_RT forbids even trying the lock,
 * so there every sample goes this way.
 *
 * The interrupt gives a file its id, and a worker then posts the note that
 * names it (file.h, registry.h).
 *
 * Locks, outermost first
 *
 *   mmap lock, to read    only ever tried, by the interrupt and by the worker
 *   files->naming_lock    mutex: held files and watched mounts; never taken
 *                         with the mmap lock
 *   notes->lock           spinlock, in process context only
 *   files->lock           raw: the known files, and those on their way to be held
 *   maps->lock            raw: requests for mapping lists
 *   layouts->lock         raw: where code and threads' stacks were seen
 *
 * No raw lock is held with another. The interrupt waits only for raw locks, and
 * leaves all else, even waking the reader, to a worker. A tp_space belongs to
 * one CPU's timer and needs no lock. Modules are read under RCU.
 *
 * Lifetimes
 *
 *   A vm_area_struct   is never kept past the mmap lock.
 *   An mm              is pinned from a request until the worker has read it.
 *   A struct file      is held from its first sample until the daemon has had a
 *                      round with it, or for a few seconds (held.c).
 *   An image id        is never reused. It stands for a file's key until the
 *                      file changes, its file system is unmounted (unmount.c),
 *                      or the table's epoch is raised.
 *   All that is cached is a value (tp_run, tp_file_key, a stamp), which is
 *                      compared before each use and keeps nothing alive.
 *
 * At the end the timers stop first. Then the requests for mapping lists are
 * drained, as they can queue files for naming, and then the files.
 */
#ifndef TP_SPACE_H
#define TP_SPACE_H

#include "include/uapi/tickprof_rule.h"
#include "kernel/images/finder.h"

#define TP_SPACE_RANGES 8

struct tp_layouts;
struct tp_maps;

struct tp_space {
	/* The process that this CPU last sampled: */
	struct tp_run run;
	u32 application; /* the image of its executable, or 0 */
	unsigned long exec_vm; /* when that changes, all ranges are dropped */
	bool listed; /* the layout has had the code of a stack copy since */
	/* What holds for as long as these two stand still: */
	unsigned long stamp;
	unsigned long stack_vm;
	struct tp_stack_range first_stack; /* empty if not known */
	unsigned int steady; /* a bit for each such range */
	u64 generation; /* rises whenever those bits are cleared */

	/* For this sample: */
	struct task_struct *task; /* its sampler sets this first */
	unsigned int valid; /* a bit for each range that holds now */
	bool tried_lock;
	bool deferred; /* it needs a mapping list */
	bool guessed; /* it trusts a range that may be out of date */
	struct mm_struct *locked; /* NULL without the lock */
	unsigned long unknown_sp; /* for the worker to find the stack; or 0 */

	unsigned int next_range; /* the one to replace next */
	struct tp_code_range ranges[TP_SPACE_RANGES];

	struct tp_maps *maps;
	struct tp_layouts *layouts;
	struct tp_finder finder;
	struct tp_listing listing; /* of this sample's stack copy */
};

void tp_space_change_process(struct tp_space *space);
void tp_space_change_stamp(struct tp_space *space, unsigned long stamp,
			   unsigned long stack_vm);
/* For a task that is no kernel thread, and yet has no mm. */
u32 tp_space_application_of_exiting(struct tp_space *space);

/* Turns to the sampled task, which has an mm. Returns its executable's image. */
static inline u32 tp_space_select(struct tp_space *space)
{
	struct tp_run run =
		tp_run_of(space->task, READ_ONCE(*space->finder.file_epoch));

	if (unlikely(!tp_same_run(&space->run, &run) || !space->application))
		tp_space_change_process(space);
	return space->application;
}

/* Begins the look-ups of one sample, after tp_space_select(). */
static inline void tp_space_enter(struct tp_space *space)
{
	unsigned long stamp = tp_mm_stamp(current->mm);
	unsigned long stack_vm = READ_ONCE(current->mm->stack_vm);

	if (unlikely(space->stamp != stamp || space->stack_vm != stack_vm))
		tp_space_change_stamp(space, stamp, stack_vm);
	space->valid = space->steady;
	space->tried_lock = false;
	space->deferred = false;
	space->guessed = false;
	space->locked = NULL;
	space->unknown_sp = 0;
}

static inline void tp_space_leave(struct tp_space *space)
{
	if (space->locked)
		mmap_read_unlock(space->locked);
}

/*
 * Returns false if `address` is not in executable memory. When the mappings are
 * out of reach, it gives one RAW range that covers all of user space.
 */
bool tp_space_find_code(struct tp_space *space, unsigned long address,
			struct tp_code_range *range);

/* Whether all code found in this sample holds until the generation changes. */
static inline bool tp_space_is_steady(const struct tp_space *space)
{
	return space->valid == space->steady;
}

unsigned long tp_space_find_stack(struct tp_space *space, unsigned long sp);

/* The end of the ordinary memory that holds `sp`, or 0 if there is none. */
static inline unsigned long tp_space_stack_end(struct tp_space *space,
					       unsigned long sp)
{
	if (tp_stack_range_holds(&space->first_stack, sp))
		return space->first_stack.end;
	return tp_space_find_stack(space, sp);
}

/* Whether these bytes of the process's first stack are surely no device's. */
bool tp_space_is_ordinary(struct tp_space *space, unsigned long start,
			  unsigned long size);

/*
 * Fills space->listing with the code that a walk of a stack copy can reach.
 * Without the lock, it leaves the listing empty and defers the sample. The
 * reader can write to `bytes`, but must not be able to write to `copy`.
 */
void tp_space_list_code(struct tp_space *space,
			const struct tickprof_stack_copy *copy,
			const void *bytes, unsigned int word_size);

/* For a deferred sample. Returns the id of its MAPS note, or 0. */
u16 tp_space_request_maps(struct tp_space *space, const u64 *frames,
			  unsigned int nr_frames);

#endif
