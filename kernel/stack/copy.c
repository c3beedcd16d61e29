// SPDX-License-Identifier: GPL-2.0-or-later
/* The copy of a stack, from which the daemon finishes a walk. */
#include <linux/sizes.h>

#include "kernel/compat/compat.h"
#include "kernel/stack/walker.h"

/* A word that is further than this below a stack's top is taken for data. */
#define MAX_STACK_DEPTH SZ_8M

/* For a stack that it did not make, Go notes an end inside the first frames. */
#define GO_FIRST_FRAMES_BYTES 128

/* Of a stack that cannot be copied whole. Its mapping may go on with other data. */
#define PARTIAL_COPY_BYTES SZ_16K

/* How much to copy of the view's stack, from `sp` up to no further than `end`. */
static unsigned int size_up_to(const struct tp_user_view *view,
			       unsigned long sp, unsigned long end,
			       unsigned int most)
{
	if (sp >= view->memory.limit)
		return 0;
	if (end <= sp || end > view->memory.limit)
		end = view->memory.limit;
	if (end - sp > most)
		return round_down(min_t(unsigned int, most, PARTIAL_COPY_BYTES),
				  8);
	return round_down(end - sp, 8);
}

/*
 * Only a walk can find the signal frame on an alternate stack. But the
 * interrupted sp is among that stack's `size` bytes, and no frame lies below it.
 * So return the lowest word that points into the thread's own stack, or `top`.
 * If that guess is wrong, the daemon's walk misses the copy, and is cut.
 */
static unsigned long lowest_pointer(struct tp_cpu_walker *cpu,
				    unsigned int size, unsigned long top)
{
	unsigned int abi = cpu->frame.abi, word_size = tp_step_word_size(abi);
	unsigned long sp = cpu->frame.regs[TICKPROF_REG_SP], lowest = top;
	unsigned long at, word;

	for (at = sp; at - sp < size; at += word_size) {
		if (tp_step_read(&cpu->view.memory, abi, at, &word) ==
			    TP_STEP_OK &&
		    word < lowest && top - word < MAX_STACK_DEPTH &&
		    !tp_on_signal_stack(cpu->view.space->task, word) &&
		    tp_space_stack_end(cpu->view.space, word) >= top)
			lowest = word;
	}
	return lowest;
}

/* These three return the bytes that a second stack adds to the copy. */
static unsigned int plan_second_stack(struct tp_cpu_walker *cpu,
				      unsigned long start, unsigned long end,
				      unsigned int most)
{
	struct tickprof_second_stack *second = &cpu->second_stack;
	unsigned int room = most - cpu->copy_bytes;

	if (room <= sizeof(*second))
		return 0;
	tp_user_view_enter_stack(&cpu->view, start, 0);
	second->start = start;
	second->size =
		size_up_to(&cpu->view, start, end, room - sizeof(*second));
	return second->size ? second->size + sizeof(*second) : 0;
}

static unsigned int plan_interrupted_stack(struct tp_cpu_walker *cpu,
					   unsigned int most)
{
	struct task_struct *task = cpu->view.space->task;
	unsigned long tid_at = (unsigned long)task->clear_child_tid;
	unsigned long top =
		thread_group_leader(task) ? current->mm->start_stack : tid_at;
	unsigned long start = lowest_pointer(cpu, cpu->copy_bytes, top);

	if (start == top)
		return 0;
	/* The first stack is copied to its end, for the arguments above `top`. */
	return plan_second_stack(cpu, round_down(start, 8), tid_at, most);
}

/* Go's stacks lie in its heap, so this also spares the copy what follows them. */
static unsigned int plan_goroutine(struct tp_cpu_walker *cpu, unsigned int most)
{
	unsigned long sp = cpu->frame.regs[TICKPROF_REG_SP];
	struct tp_step_goroutines found;
	bool is_go =
		tp_step_find_goroutines(&cpu->frame, &cpu->view.memory, &found);

	if (is_go)
		cpu->copy_bytes = min_t(unsigned long, cpu->copy_bytes,
					round_down(found.running_end - sp, 8) +
						GO_FIRST_FRAMES_BYTES);
	if (is_go && found.waiting) {
		cpu->second_stack.goroutine = found.waiting;
		return plan_second_stack(cpu, found.waiting_sp,
					 found.waiting_end, most);
	}
	/* The last mapping that was asked for is remembered as the stack's. */
	tp_space_stack_end(cpu->view.space, sp);
	return 0;
}

static unsigned int registers_to_copy(const struct tp_cpu_walker *cpu)
{
	return cpu->view.memory.registers_size ?
		       tp_step_copied_registers_size(cpu->frame.abi) :
		       0;
}

static void copy_registers(const struct tp_cpu_walker *cpu, void *to,
			   unsigned int size)
{
	const unsigned long *registers =
		(const void *)cpu->view.memory.registers;
	unsigned int i;

	if (tp_step_word_size(cpu->frame.abi) == sizeof(long))
		memcpy(to, registers, size);
	else
		for (i = 0; i < size / sizeof(u32); i++)
			((u32 *)to)[i] = registers[i];
}

unsigned int tp_plan_copy(struct tp_cpu_walker *cpu, unsigned int most)
{
	const struct task_struct *task = cpu->view.space->task;
	unsigned long sp = cpu->frame.regs[TICKPROF_REG_SP];
	bool is_alternate = tp_on_signal_stack(task, sp);
	/* A C library keeps the thread's id above all of a thread's frames. */
	unsigned long end = is_alternate ? task->sas_ss_sp + task->sas_ss_size :
					   (unsigned long)task->clear_child_tid;
	unsigned int second = 0;

	cpu->copy_bytes = size_up_to(&cpu->view, sp, end, most);
	cpu->second_stack = (struct tickprof_second_stack){ 0 };
	/* Every thread of Go's has an alternate stack, and few others do. */
	if (unlikely(is_alternate))
		second = plan_interrupted_stack(cpu, most);
	else if (task->sas_ss_size && cpu->copy_bytes)
		second = plan_goroutine(cpu, most);
	return sizeof(struct tickprof_stack_copy) + cpu->copy_bytes + second +
	       registers_to_copy(cpu);
}

static void add_second_stack(struct tp_cpu_walker *cpu,
			     struct tickprof_stack_copy *copy, u8 *bytes)
{
	const struct tickprof_second_stack *second = &cpu->second_stack;
	u8 *to = bytes + copy->size;

	tp_user_view_copy_stack(&cpu->view, second->start, to, second->size);
	*(struct tickprof_second_stack *)(to + second->size) = *second;
	copy->size += second->size + sizeof(*second);
	copy->flags |= TICKPROF_COPY_TWO_STACKS;
}

void tp_walk_copy_stack(struct tp_walker *walker,
			struct tickprof_stack_copy *to)
{
	struct tp_cpu_walker *cpu = this_cpu_ptr(walker->cpus);
	const struct tp_step_frame *frame = &cpu->frame;
	struct tickprof_stack_copy copy = {
		.pc = frame->pc,
		.abi = frame->abi,
		.flags = frame->flags,
		.address_bits = frame->address_bits,
		.size = cpu->copy_bytes,
	};
	unsigned int registers_size = registers_to_copy(cpu), i;

	for (i = 0; i < TICKPROF_NR_REGS; i++)
		copy.regs[i] = frame->regs[i];
	tp_user_view_copy_stack(&cpu->view, frame->regs[TICKPROF_REG_SP],
				to->bytes, copy.size);
	if (unlikely(cpu->second_stack.size))
		add_second_stack(cpu, &copy, to->bytes);
	if (registers_size) {
		copy_registers(cpu, to->bytes + copy.size, registers_size);
		copy.size += registers_size;
		copy.flags |= TICKPROF_COPY_REGISTERS;
	}
	*to = copy;
	tp_space_list_code(cpu->view.space, &copy, to->bytes,
			   tp_step_word_size(frame->abi));
}

const char *tp_walk_read_arguments(struct tp_walker *walker,
				   struct tp_space *space, unsigned int *size)
{
	struct tp_user_view *view = &this_cpu_ptr(walker->cpus)->view;
	unsigned long start = READ_ONCE(current->mm->arg_start);

	*size = min_t(unsigned long, READ_ONCE(current->mm->arg_end) - start,
		      TICKPROF_MAX_ARGUMENT_BYTES);
	view->memory.size = 0;
	if (!tp_space_is_ordinary(space, start, *size) ||
	    copy_from_user_nofault(view->buffer, (void __user *)start, *size))
		return NULL;
	return (const char *)view->buffer;
}
