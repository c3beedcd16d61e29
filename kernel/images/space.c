// SPDX-License-Identifier: GPL-2.0-or-later
#include <linux/file.h>
#include <linux/sched/task_stack.h>
#include <linux/sizes.h>

#include "kernel/images/file.h"
#include "kernel/images/private.h"
#include "kernel/images/space.h"

/* How deep in its first stack a task may exit, and still be recognised. */
#define MAX_EXIT_DEPTH SZ_64K

/*
 * To visit a mapping costs as much as to look at this many words of a stack. A
 * copy gets all the code, if that is cheaper to list than what it points into.
 */
#define WORDS_PER_MAPPING 4
#define MIN_MAPPINGS_READ 16
#define MAX_MAPPINGS_READ 128

/* These hold the frames of the C library's start-up code. */
#define OUTER_WORDS 128U

/*
 * The timer's interrupt may try the mmap lock and unlock it: an rwsem's inner
 * locks are raw and are held only with interrupts off, so the interrupted code
 * cannot hold them. On PREEMPT_RT it may not, as unlocking can turn interrupts
 * on.
 */
static bool try_lock(struct tp_space *space)
{
	if (TP_PREEMPT_RT)
		return false;
	if (!space->tried_lock && likely(mmap_read_trylock(current->mm)))
		space->locked = current->mm;
	space->tried_lock = true;
	return space->locked;
}

static noinline bool find_unlocked(struct tp_space *space,
				   unsigned long address,
				   struct tp_code_range *range)
{
	if (tp_layouts_find(space->layouts, &space->run, space->stamp, address,
			    range)) {
		space->guessed |= !range->permanent &&
				  !(TP_PREEMPT_RT && TP_MM_STAMP_IS_EXACT);
		return true;
	}
	if (address >= TASK_SIZE)
		return false;
	*range = (struct tp_code_range){ .size = TASK_SIZE,
					 .frame = TICKPROF_FRAME_RAW };
	space->deferred = true;
	return true;
}

static bool find_locked(struct tp_space *space, unsigned long address,
			struct tp_code_range *range)
{
	struct vm_area_struct *vma = tp_vma_lookup(space->locked, address);

	if (unlikely(!vma || !(vma->vm_flags & VM_EXEC)))
		return false;
	tp_finder_describe(&space->finder, vma, range);
	space->deferred |= !!(range->frame & TICKPROF_FRAME_RAW);
	return true;
}

static void describe_helper_page(struct tp_space *space, unsigned long address,
				 struct tp_code_range *range)
{
	*range = (struct tp_code_range){
		.start = address & PAGE_MASK,
		.size = PAGE_SIZE,
		.frame = (u64)TP_IMAGE_HELPERS << TICKPROF_FRAME_IMAGE_SHIFT,
		.readable = true,
	};
	tp_files_see_special(space->finder.files, TP_IMAGE_HELPERS, PAGE_SIZE);
}

/* Puts `range` in the place of the one at `index`, or of the oldest. */
static noinline unsigned int replace_range(struct tp_space *space,
					   unsigned int index,
					   const struct tp_code_range *range)
{
	if (index == TP_SPACE_RANGES)
		index = space->next_range++ % TP_SPACE_RANGES;
	space->ranges[index] = *range;
	space->steady &= ~BIT(index);
	if (space->locked)
		tp_layouts_see(space->layouts, &space->run, range,
			       space->locked);
	return index;
}

/* `index` is where the address was last found, or TP_SPACE_RANGES. */
static noinline bool look_up(struct tp_space *space, unsigned long address,
			     unsigned int index, struct tp_code_range *range)
{
	const struct tp_code_range *old = &space->ranges[index];

	if (tp_in_helper_page(address)) {
		describe_helper_page(space, address, range);
		return true;
	}
	if (!(likely(try_lock(space)) ? find_locked(space, address, range) :
					find_unlocked(space, address, range)))
		return false;
	if (unlikely(range->frame & TICKPROF_FRAME_RAW))
		return true;
	if (index == TP_SPACE_RANGES || old->start != range->start ||
	    old->size != range->size || old->frame != range->frame ||
	    old->readable != range->readable)
		index = replace_range(space, index, range);
	space->valid |= BIT(index);
	/* An inexact stamp can miss one library taking another's place. */
	if (space->locked && (TP_MM_STAMP_IS_EXACT || range->permanent))
		space->steady |= BIT(index);
	return true;
}

bool tp_space_find_code(struct tp_space *space, unsigned long address,
			struct tp_code_range *range)
{
	unsigned int index = 0;

	while (index < TP_SPACE_RANGES &&
	       !tp_code_range_holds(&space->ranges[index], address))
		index++;
	if (!(space->valid & BIT(index)))
		return look_up(space, address, index, range);
	*range = space->ranges[index];
	return true;
}

bool tp_space_is_ordinary(struct tp_space *space, unsigned long start,
			  unsigned long size)
{
	const struct vm_area_struct *vma;

	if (!try_lock(space))
		return tp_layouts_stack_end(space->layouts, &space->run,
					    space->task->pid,
					    start) >= start + size ||
		       tp_infer_stack_end(space->task,
					  current->mm->start_stack);
	vma = tp_vma_lookup(space->locked, start);
	return vma && tp_vma_is_ordinary(vma) && size <= vma->vm_end - start;
}

unsigned long tp_space_find_stack(struct tp_space *space, unsigned long sp)
{
	struct tp_layouts *layouts = space->layouts;
	struct tp_stack_range range;
	unsigned long end;

	if (!try_lock(space)) {
		end = tp_layouts_stack_end(layouts, &space->run, space->task->pid, sp) ?:
			      tp_infer_stack_end(space->task, sp);
		if (!end) {
			space->unknown_sp = sp;
			space->deferred = true;
		}
		return end;
	}
	range = tp_layouts_learn_stack(layouts, space->locked, &space->run,
				       space->task->pid, sp);
	if (tp_stack_range_holds(&range, space->locked->start_stack))
		space->first_stack = range;
	return range.end;
}

void tp_space_list_code(struct tp_space *space,
			const struct tickprof_stack_copy *copy,
			const void *bytes, unsigned int word_size)
{
	/* Any of the registers may hold the return address. */
	const unsigned long held[] = { copy->pc, copy->regs[TICKPROF_REG_LINK],
				       copy->regs[TICKPROF_REG_FP2] };
	unsigned long mask =
		copy->address_bits ? BIT(copy->address_bits) - 1 : ULONG_MAX;
	struct tp_listing *listing = &space->listing;
	unsigned int nr_words = copy->size / word_size, i;
	unsigned int nr_inner = nr_words - min(nr_words, OUTER_WORDS);

	tp_listing_clear(listing);
	if (!try_lock(space)) {
		space->deferred = true;
		return;
	}
	if (!tp_listing_add_all(
		    listing, &space->finder, space->locked,
		    min(MIN_MAPPINGS_READ + nr_words / WORDS_PER_MAPPING,
			(unsigned int)MAX_MAPPINGS_READ))) {
		tp_listing_add_words(listing, &space->finder, space->locked,
				     held, ARRAY_SIZE(held), sizeof(long),
				     mask);
		/* First, as a table of pointers to code may fill the listing. */
		tp_listing_add_words(listing, &space->finder, space->locked,
				     bytes + nr_inner * word_size,
				     nr_words - nr_inner, word_size, mask);
		tp_listing_add_words(listing, &space->finder, space->locked,
				     bytes, nr_inner, word_size, mask);
	}
	tp_listing_finish(listing);
	/* A copy without the lock will need code that no walk has reached yet. */
	if (!space->listed && listing->count <= TP_LAYOUT_RANGES)
		for (i = 0; i < listing->count; i++)
			tp_layouts_see(space->layouts, &space->run,
				       &listing->ranges[i], space->locked);
	space->listed = true;
}

u16 tp_space_request_maps(struct tp_space *space, const u64 *frames,
			  unsigned int nr_frames)
{
	return tp_maps_request(space->maps, &space->run, frames, nr_frames,
			       space->task->pid, space->unknown_sp);
}

/*
 * An exiting task gives up its mm and then takes it apart, which is much of a
 * short process's life. That mm stays its active_mm until the task is switched
 * out, and then active_mm may be anyone's. So accept active_mm only if it has
 * no users left, and its first stack holds this task's sp.
 */
static struct mm_struct *dying_mm(void)
{
	unsigned long sp = user_stack_pointer(task_pt_regs(current));
	struct mm_struct *mm = current->active_mm;

	if (!(current->flags & PF_EXITING) || atomic_read(&mm->mm_users) ||
	    mm->start_stack - sp > MAX_EXIT_DEPTH)
		return NULL;
	return mm;
}

static u32 application_of(struct tp_space *space, struct mm_struct *mm)
{
	struct file *file = mm ? tp_get_exe_file(mm) : NULL;
	u32 image;

	if (!file)
		return TICKPROF_IMAGE_UNKNOWN;
	image = tp_finder_identify(&space->finder, file)->image;
	fput(file);
	return image;
}

u32 tp_space_application_of_exiting(struct tp_space *space)
{
	return application_of(space,
			      space->task == current ? dying_mm() : NULL);
}

static void drop_ranges(struct tp_space *space)
{
	unsigned int i;

	space->exec_vm = READ_ONCE(current->mm->exec_vm);
	space->listed = false;
	space->next_range = 0;
	for (i = 0; i < TP_SPACE_RANGES; i++)
		space->ranges[i].size = 0;
}

void tp_space_change_stamp(struct tp_space *space, unsigned long stamp,
			   unsigned long stack_vm)
{
	space->stamp = stamp;
	space->stack_vm = stack_vm;
	space->first_stack.end = 0;
	space->steady = 0;
	space->generation++;
	/* Then each range is found anew, and the layout hears that it is still there. */
	if (space->exec_vm != READ_ONCE(current->mm->exec_vm))
		drop_ranges(space);
}

void tp_space_change_process(struct tp_space *space)
{
	space->run =
		tp_run_of(space->task, READ_ONCE(*space->finder.file_epoch));
	space->application = application_of(space, current->mm);
	space->first_stack.end = 0;
	space->steady = 0;
	space->generation++;
	drop_ranges(space);
}
