// SPDX-License-Identifier: GPL-2.0-or-later
#include <linux/slab.h>

#include "kernel/compat/compat.h"
#include "kernel/stack/view.h"

/* A call to copy costs as much as several hundred bytes of it. */
#define MOVE_BYTES 1024

/* The slots of a frame are not read in order. */
#define MOVE_BACK 64

static unsigned long rest_of_page(unsigned long address)
{
	return PAGE_SIZE - offset_in_page(address);
}

static bool fill_window(struct tp_view *view, unsigned long start,
			unsigned long size)
{
	struct tp_step_memory *memory = &view->memory;

	size = min(size, memory->limit - start);
	memory->start = start;
	memory->size = 0;
	if (copy_from_user_nofault(view->buffer, (void __user *)start, size))
		return false;
	memory->size = size;
	return true;
}

static int move_window(struct tp_step_memory *memory, tp_word address)
{
	struct tp_view *view = container_of(memory, struct tp_view, memory);
	unsigned long start;

	if (!memory->limit)
		return TICKPROF_END_UNREADABLE;
	if (address < view->floor || address >= memory->limit)
		return TICKPROF_END_BAD_FRAME;

	start = max(round_down(address, 8) - MOVE_BACK, view->floor);
	if (fill_window(view, start, MOVE_BYTES))
		return TP_STEP_OK;
	/* A neighbouring page may be part of an array that was never used. */
	start = max(start, address & PAGE_MASK);
	if (fill_window(view, start,
			min_t(unsigned long, MOVE_BYTES, rest_of_page(start))))
		return TP_STEP_OK;
	return TICKPROF_END_UNREADABLE;
}

static enum tp_step_answer read_code(struct tp_step_memory *memory,
				     tp_word address, void *to,
				     unsigned int size)
{
	struct tp_view *view = container_of(memory, struct tp_view, memory);
	const struct tp_code_range *code = &view->code;
	unsigned long elsewhere = (address ^ view->sampled_pc) |
				  ((address + size - 1) ^ view->sampled_pc);

	if (!tp_view_find_code(view, address) ||
	    code->start + code->size - address < size)
		return TP_STEP_NO;
	/* The CPU was reading the sampled page itself, whatever that is. */
	if ((!code->readable && elsewhere & PAGE_MASK) ||
	    copy_from_user_nofault(to, (void __user *)address, size))
		return TP_STEP_CANNOT_TELL;
	return TP_STEP_YES;
}

bool tp_view_init(struct tp_view *view)
{
	view->buffer = kmalloc(TP_VIEW_BYTES, GFP_KERNEL);
	view->memory.bytes = view->buffer;
	view->memory.move = move_window;
	view->memory.read_code = read_code;
	return view->buffer;
}

void tp_view_free(struct tp_view *view)
{
	kfree(view->buffer);
}

void tp_view_enter_stack(struct tp_view *view, unsigned long sp,
			 unsigned long expected)
{
	view->floor = round_down(sp, 8);
	view->memory.size = 0;
	view->memory.limit = round_down(tp_space_stack_end(view->space, sp), 8);
	if (view->memory.limit <= sp) {
		view->memory.limit = 0;
		return;
	}
	fill_window(view, view->floor,
		    min_t(unsigned long, round_up(expected + 8, 32),
			  TP_VIEW_BYTES));
}

void tp_view_copy_stack(unsigned long sp, u8 *to, unsigned long size)
{
	while (size) {
		unsigned long part = min(size, rest_of_page(sp));

		if (copy_from_user_nofault(to, (void __user *)sp, part))
			memset(to, 0, part);
		sp += part;
		to += part;
		size -= part;
	}
}
