/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The interrupted task's address space, as one sample sees it. Addresses become
 * (image, offset) under the mmap lock, so exit, exec and dlclose cannot falsify
 * them later. Without the lock they stay RAW, for a snapshot to resolve.
 */
#ifndef TP_SPACE_H
#define TP_SPACE_H

#include "kernel/file_key.h"
#include "kernel/layout.h"

#define TP_SPACE_RANGES 8
#define TP_SPACE_FILE_BITS 4

struct tp_session;

/*
 * The text of the program last sampled. Unlike a library, a program is neither
 * unloaded nor rewritten while it runs, so one look-up serves many samples. The
 * stamp catches those that unpack themselves. The same goes for the library
 * that started it, in which every stack ends.
 */
struct tp_program {
	struct tp_code_range text; /* of size 0 if not known */
	struct tp_code_range runtime; /* the same */
	struct tp_run run;
	unsigned long stamp;
	u32 file_epoch;
};

struct tp_space {
	struct tp_session *session;
	/* For this sample: */
	bool tried_lock;
	struct mm_struct *locked; /* NULL without the lock */
	const struct tp_layout *layout; /* in its place; may be NULL */
	u32 maps;
	u32 sample_flags;
	unsigned int nr_ranges;
	struct tp_code_range ranges[TP_SPACE_RANGES];
	/* Across samples: */
	struct tp_program program;
	struct tp_known_file files[1 << TP_SPACE_FILE_BITS];
};

static inline void tp_space_init(struct tp_space *space,
				 struct tp_session *session)
{
	space->session = session;
}

static inline void tp_space_reset(struct tp_space *space)
{
	space->maps = 0;
	space->sample_flags = 0;
	space->nr_ranges = 0;
}

static inline void tp_space_enter(struct tp_space *space, u32 file_epoch)
{
	struct tp_program *program = &space->program;
	struct tp_run run = tp_current_run();
	unsigned long stamp = tp_mm_stamp(current->mm);

	if (unlikely(!tp_same_run(&program->run, &run) ||
		     program->stamp != stamp ||
		     program->file_epoch != file_epoch)) {
		program->text.size = 0;
		program->runtime.size = 0;
		program->run = run;
		program->stamp = stamp;
		program->file_epoch = file_epoch;
	}
	space->tried_lock = false;
	space->locked = NULL;
}

static inline void tp_space_leave(struct tp_space *space)
{
	if (space->locked)
		mmap_read_unlock(space->locked);
}

/* After a complete walk of two frames or more. `outermost` is the last one. */
void tp_space_find_runtime(struct tp_space *space, const u64 *outermost);

/* As tp_maps_request(), but at most one snapshot serves the sample. */
u32 tp_space_request_maps(struct tp_space *space, unsigned long sp);

/* A read of device memory can abort, and no fixup catches that. */
static inline bool tp_vma_is_ordinary(const struct vm_area_struct *vma)
{
	return !(vma->vm_flags & (VM_IO | VM_PFNMAP));
}

/* The frame for `address`, which is at `offset` in `image` if there is one. */
static inline u64 tp_user_frame(u32 image, u32 offset, unsigned long address)
{
	if (!image)
		return TICKPROF_FRAME_ANON | address;
	return (u64)image << TICKPROF_FRAME_IMAGE_SHIFT | offset;
}

#endif
