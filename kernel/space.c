// SPDX-License-Identifier: GPL-2.0-or-later
#include <linux/hash.h>
#include <linux/sched/task_stack.h>

#include "kernel/file.h"
#include "kernel/layout.h"
#include "kernel/maps.h"
#include "kernel/session.h"

/* Above the initial stack pointer: the outermost frame, but no environment. */
#define ENTRY_FRAME_BYTES 64

/*
 * The callback is no NMI, and an rwsem's inner locks are raw and are held only
 * with interrupts off, so trying and unlocking are safe here. Not so on
 * PREEMPT_RT, whose unlock can turn interrupts on.
 */
static bool try_lock(struct tp_space *space)
{
	if (space->tried_lock)
		return !TP_PREEMPT_RT && space->locked;
	space->tried_lock = true;
	if (TP_PREEMPT_RT) {
		space->layout = tp_layouts_find(space->session->layouts,
						space->program.file_epoch);
		return false;
	}
	if (likely(mmap_read_trylock(current->mm)))
		space->locked = current->mm;
	return space->locked;
}

u32 tp_space_request_maps(struct tp_space *space, unsigned long sp)
{
	u32 id;

	if (space->maps && !sp)
		return space->maps;
	id = tp_maps_request(space->session->maps, sp);
	if (!space->maps)
		space->maps = id;
	return space->maps;
}

static noinline void leave_raw(struct tp_space *space,
			       struct tp_code_range *range)
{
	range->frame = TICKPROF_FRAME_RAW | range->start;
	space->sample_flags |= TICKPROF_SAMPLE_LATE;
	tp_space_request_maps(space, 0);
}

static noinline bool find_unlocked(struct tp_space *space,
				   unsigned long address,
				   struct tp_code_range *range)
{
	if (space->layout) {
		const struct tp_code_range *found =
			tp_layout_range(space->layout, address);

		if (!TP_MM_STAMP_IS_EXACT)
			space->sample_flags |= TICKPROF_SAMPLE_LATE;
		if (found)
			*range = *found;
		if (found || TP_MM_STAMP_IS_EXACT)
			return found;
	}
	if (address >= TASK_SIZE)
		return false;
	*range = (struct tp_code_range){ .size = TASK_SIZE };
	leave_raw(space, range);
	return true;
}

static u32 image_of(struct tp_space *space, struct file *file)
{
	const struct inode *inode = file_inode(file);
	struct tp_known_file *known =
		&space->files[hash_32(inode->i_ino, TP_SPACE_FILE_BITS)];
	struct tp_file_key key = tp_file_key_of(inode);

	if (unlikely(known->epoch != space->program.file_epoch ||
		     !tp_same_file(&known->key, &key)))
		tp_files_identify(space->session->files, file, known);
	return known->image;
}

static noinline bool find_locked(struct tp_space *space, unsigned long address,
				 struct tp_code_range *range)
{
	struct vm_area_struct *vma = tp_vma_lookup(space->locked, address);
	struct file *file;
	u32 image;

	if (unlikely(!vma || !(vma->vm_flags & VM_EXEC)))
		return false;
	file = tp_vma_code_file(vma);
	if (likely(file))
		image = image_of(space, file);
	else
		image = tp_files_special(space->session->files, vma);

	range->start = vma->vm_start;
	range->size = vma->vm_end - vma->vm_start;
	range->readable = tp_vma_is_ordinary(vma);
	range->frame = tp_user_frame(image, vma->vm_pgoff << PAGE_SHIFT,
				     vma->vm_start);
	if (unlikely(!image && file))
		leave_raw(space, range);
	else if (file && file == rcu_access_pointer(space->locked->exe_file) &&
		 !space->program.text.size)
		space->program.text = *range;
	if (space->nr_ranges < TP_SPACE_RANGES)
		space->ranges[space->nr_ranges++] = *range;
	return true;
}

static bool holds(const struct tp_code_range *range, u64 frame)
{
	return (frame & ~(TICKPROF_FRAME_EXACT | TICKPROF_FRAME_THUMB)) -
		       range->frame <
	       range->size;
}

static bool on_first_stack(unsigned long sp)
{
	const struct mm_struct *mm = current->mm;
	unsigned long top = READ_ONCE(mm->start_stack);

	/* The kernel made it, and counts its pages. */
	return sp <= top && (top - sp) >> PAGE_SHIFT <= READ_ONCE(mm->stack_vm);
}

void tp_space_find_runtime(struct tp_space *space, const u64 *outermost)
{
	unsigned int i;

	/* A coroutine's first call might be into a plug-in. */
	if (!space->nr_ranges || !holds(&space->program.text, *outermost) ||
	    !on_first_stack(user_stack_pointer(task_pt_regs(current))))
		return;
	for (i = 0; i < space->nr_ranges; i++) {
		const struct tp_code_range *range = &space->ranges[i];

		if (holds(range, outermost[-1]) &&
		    !(range->frame &
		      (TICKPROF_FRAME_ANON | TICKPROF_FRAME_RAW)))
			space->program.runtime = *range;
	}
}

static noinline bool find_other_code(struct tp_space *space,
				     unsigned long address,
				     struct tp_code_range *range)
{
	unsigned int i;

	for (i = 0; i < space->nr_ranges; i++) {
		if (address - space->ranges[i].start < space->ranges[i].size) {
			*range = space->ranges[i];
			return true;
		}
	}
	if (unlikely(!try_lock(space)))
		return find_unlocked(space, address, range);
	return find_locked(space, address, range);
}

bool tp_space_find_code(struct tp_space *space, unsigned long address,
			struct tp_code_range *range)
{
	const struct tp_program *program = &space->program;

	if (address - program->text.start < program->text.size)
		*range = program->text;
	else if (address - program->runtime.start < program->runtime.size)
		*range = program->runtime;
	else
		return find_other_code(space, address, range);
	return true;
}

/* A thread's stack, or one that the program has made for itself. */
static noinline unsigned long other_stack_end(struct tp_space *space,
					      unsigned long sp)
{
	struct tp_layouts *layouts = space->session->layouts;
	struct vm_area_struct *vma;
	unsigned long end;

	if (!try_lock(space)) {
		end = tp_layouts_stack_end(layouts, sp);
		if (!end)
			tp_space_request_maps(space, sp);
		return end;
	}
	vma = tp_vma_lookup(space->locked, sp);
	if (!vma || !tp_vma_is_ordinary(vma))
		return 0;
	tp_layouts_note_stack(layouts, &space->program.run, current->pid, vma);
	return vma->vm_end;
}

unsigned long tp_space_stack_end(struct tp_space *space, unsigned long sp)
{
	if (on_first_stack(sp))
		return READ_ONCE(current->mm->start_stack) + ENTRY_FRAME_BYTES;
	return other_stack_end(space, sp);
}
