/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The sampled task's memory, as the stepper sees it. A read of a device
 * could hang the bus, so stack is read only from the mapping that holds sp and
 * code only from executable mappings of ordinary memory.
 */
#ifndef TP_STACK_VIEW_H
#define TP_STACK_VIEW_H

#include "kernel/images/space.h"
#include "portable/step/step.h"

/* The most of a stack that is read at once. */
#define TP_WINDOW_BYTES 4096

struct tp_user_view {
	struct tp_step_memory memory;
	struct tp_code_range code; /* the one last asked for */
	struct tp_space *space;
	unsigned long sampled_pc;
	unsigned long floor; /* of the stack; memory.limit is its end */
	u8 *buffer; /* for the window */
	u8 *code_buffer;
};

/* Returns false if there is no memory. */
bool tp_user_view_init(struct tp_user_view *view);
/* Also takes a view that is all zeros. */
void tp_user_view_free(struct tp_user_view *view);

/* Begins a sample. */
static inline void tp_user_view_open(struct tp_user_view *view,
				     struct tp_space *space, unsigned long pc)
{
	view->space = space;
	view->sampled_pc = pc;
	view->code.size = 0;
}

/* Turns to the stack that holds @sp, and reads about @expected bytes of it. */
void tp_user_view_enter_stack(struct tp_user_view *view, unsigned long sp,
			      unsigned long expected);

/* Sets view->code, or returns false if @address is not executable. */
static inline bool tp_user_view_find_code(struct tp_user_view *view,
					  unsigned long address)
{
	if (likely(address - view->code.start < view->code.size) ||
	    tp_space_find_code(view->space, address, &view->code))
		return true;
	view->code.size = 0;
	return false;
}

/* Pages that are absent come out as zeros. It empties the window. */
void tp_user_view_copy_stack(struct tp_user_view *view, unsigned long sp,
			     u8 *to, unsigned long size);

#endif
