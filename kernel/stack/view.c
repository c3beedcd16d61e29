// SPDX-License-Identifier: GPL-2.0-or-later
#include <linux/slab.h>

#include "kernel/compat/compat.h"
#include "kernel/stack/view.h"

/* Each copy has a fixed cost of several hundred bytes, so read this much. */
#define MOVE_BYTES 1024

/* Start this far below the address: a frame's slots are read in any order. */
#define MOVE_BACK 64

/* Enough for the words that the stepper wants of Go's records. */
#define ENTER_BYTES 64

/* More code than the stepper reads at once. */
#define CODE_BYTES 512

static unsigned long rest_of_page(unsigned long address)
{
	return PAGE_SIZE - offset_in_page(address);
}

/*
 * Every read of user memory lands in kmalloc memory. Before Linux 6.1.36,
 * hardened usercopy checks a destination in vmalloc memory, such as a ring or
 * an interrupt stack, under a lock that the interrupted code may hold.
 */
static bool read_user(void *to, unsigned long address, unsigned long size,
		      u8 *through)
{
	if (copy_from_user_nofault(through, (void __user *)address, size))
		return false;
	memcpy(to, through, size);
	return true;
}

static bool fill_window(struct tp_user_view *view, unsigned long start,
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
	struct tp_user_view *view =
		container_of(memory, struct tp_user_view, memory);
	unsigned long start;

	if (!memory->limit)
		return TICKPROF_END_UNREADABLE;
	if (address < view->floor || address >= memory->limit)
		return TICKPROF_END_BAD_FRAME;

	start = max(round_down(address, 8) - MOVE_BACK, view->floor);
	if (fill_window(view, start, MOVE_BYTES))
		return TP_STEP_OK;
	/*
	 * Retry within one page: the next may be absent, under an unused array.
	 */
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
	struct tp_user_view *view =
		container_of(memory, struct tp_user_view, memory);
	const struct tp_code_range *code = &view->code;
	unsigned long elsewhere = (address ^ view->sampled_pc) |
				  ((address + size - 1) ^ view->sampled_pc);

	if (!tp_user_view_find_code(view, address) ||
	    code->start + code->size - address < size)
		return TP_STEP_NO;
	if (tp_in_helper_page(address)) {
		memcpy(to, (void *)address, size);
		return TP_STEP_YES;
	}
	/*
	 * The sampled page is safe even in a device: the CPU was executing it.
	 */
	if ((!code->readable && elsewhere & PAGE_MASK) || size > CODE_BYTES ||
	    !read_user(to, address, size, view->code_buffer))
		return TP_STEP_CANNOT_TELL;
	return TP_STEP_YES;
}

static void enter(struct tp_step_memory *memory, tp_word address)
{
	tp_user_view_enter_stack(
		container_of(memory, struct tp_user_view, memory), address,
		ENTER_BYTES);
}

bool tp_user_view_init(struct tp_user_view *view)
{
	view->buffer = kmalloc(TP_WINDOW_BYTES, GFP_KERNEL);
	view->code_buffer = kmalloc(CODE_BYTES, GFP_KERNEL);
	view->memory.bytes = view->buffer;
	view->memory.move = move_window;
	view->memory.read_code = read_code;
	view->memory.enter = enter;
	return view->buffer && view->code_buffer;
}

void tp_user_view_free(struct tp_user_view *view)
{
	kfree(view->buffer);
	kfree(view->code_buffer);
}

void tp_user_view_enter_stack(struct tp_user_view *view, unsigned long sp,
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
			  TP_WINDOW_BYTES));
}

void tp_user_view_copy_stack(struct tp_user_view *view, unsigned long sp,
			     u8 *to, unsigned long size)
{
	view->memory.size = 0;
	while (size) {
		unsigned long part = min3(size, rest_of_page(sp),
					  (unsigned long)TP_WINDOW_BYTES);

		if (!read_user(to, sp, part, view->buffer))
			memset(to, 0, part);
		sp += part;
		to += part;
		size -= part;
	}
}
