// SPDX-License-Identifier: GPL-2.0-or-later
/* Builds one sample, in the timer interrupt, straight into the CPU's ring. */
#include "kernel/compat/compat.h"
#include "kernel/counter/events.h"
#include "kernel/family.h"
#include "kernel/file.h"
#include "kernel/session.h"

static bool is_followed(const struct tp_session *session)
{
	if (task_tgid(current) == session->followed)
		return !(session->config.flags & TICKPROF_CONFIG_CHILDREN_ONLY);
	return tp_current_descends_from(session->followed);
}

static u32 bytes_so_far(const struct tickprof_sample *sample,
			const struct tp_stack *stack)
{
	return (const u8 *)(stack->frames + stack->nr_frames) -
	       (const u8 *)sample;
}

/* Returns the size of the copy. Making room for it may move the sample. */
static noinline u32 append_copy(struct tp_cpu *cpu,
				struct tickprof_sample **sample,
				struct tp_stack *stack)
{
	u32 written = bytes_so_far(*sample, stack);
	void *moved = tp_ring_extend(&cpu->ring, *sample, written,
				     written + stack->copy_size);

	if (!moved) {
		stack->end = TICKPROF_END_NO_COPY;
		return 0;
	}
	stack->frames = moved + ((void *)stack->frames - (void *)*sample);
	*sample = moved;
	if (!tp_space_request_maps(&cpu->space, 0)) {
		stack->end = TICKPROF_END_NO_MAPPINGS;
		return 0;
	}
	return tp_walk_copy_stack(cpu->session->walker, moved + written);
}

/* Returns the size of the stack copy that follows the frames, if any. */
static u32 walk_user(struct tp_cpu *cpu, struct pt_regs *regs,
		     struct tickprof_sample **sample, struct tp_stack *stack)
{
	u32 copy_bytes = 0;

	if (unlikely(!current->mm || (current->flags & TP_PF_NO_USER_CODE))) {
		stack->end = TICKPROF_END_COMPLETE;
		return 0;
	}
	/* The address space is replaced before the registers are. */
	if (unlikely(current->in_execve)) {
		stack->end = TICKPROF_END_NO_MAPPINGS;
		return 0;
	}
	/* Without this, older x86 kernels warn of a user copy from here. */
	pagefault_disable();
	tp_space_enter(&cpu->space, READ_ONCE(cpu->session->files->epoch));
	tp_walk_user(cpu->session->walker, &cpu->space, regs, stack);
	if (unlikely(stack->copy_size))
		copy_bytes = append_copy(cpu, sample, stack);
	else if (unlikely(!cpu->space.program.runtime.size) &&
		 stack->end == TICKPROF_END_COMPLETE && stack->nr_frames > 1)
		tp_space_find_runtime(&cpu->space,
				      &stack->frames[stack->nr_frames - 1]);
	tp_space_leave(&cpu->space);
	pagefault_enable();
	return copy_bytes;
}

static void commit(struct tp_cpu *cpu, u32 bytes, bool has_copy)
{
	struct tp_session *session = cpu->session;
	struct tp_ring *ring = &cpu->ring;

	tp_ring_commit(ring, bytes);
	if (unlikely(has_copy)) {
		WRITE_ONCE(cpu->copy_end, ring->head);
		/* Either poll() sees this copy, or we see that it waits. */
		smp_mb();
	} else if (likely(!tp_buffer_is_filling(ring, tp_ring_used(ring)))) {
		return;
	}
	if (READ_ONCE(session->reader_waiting))
		tp_buffers_wake_reader(session);
}

/* Adds the stack and all that depends on it, and commits the sample. */
static void finish(struct tp_cpu *cpu, struct pt_regs *regs,
		   struct tickprof_sample *sample)
{
	const struct tickprof_config *config = &cpu->session->config;
	u16 flags = cpu->throttle ? TICKPROF_SAMPLE_THROTTLED : 0;
	struct tp_stack stack;
	u32 copy_bytes = 0;
	u32 maps = 0;
	u32 bytes;

	stack.frames = sample->data + config->nr_weights;
	stack.max_frames = config->depth;
	regs = tp_walk_kernel(regs, &stack);
	if (regs) {
		tp_space_reset(&cpu->space);
		copy_bytes = walk_user(cpu, regs, &sample, &stack);
		maps = cpu->space.maps;
		flags |= cpu->space.sample_flags;
	}
	if (copy_bytes)
		flags |= TICKPROF_SAMPLE_COPY;
	bytes = bytes_so_far(sample, &stack) + copy_bytes;

	sample->header.type = TICKPROF_RECORD_SAMPLE;
	sample->header.flags = flags;
	sample->header.size = bytes;
	sample->maps = maps;
	sample->nr_frames = stack.nr_frames;
	sample->stack_end = stack.end;
	commit(cpu, bytes, copy_bytes);
}

void tp_sample_take(struct tp_cpu *cpu, struct pt_regs *regs, u64 now,
		    u64 periods, enum tickprof_context context)
{
	const struct tp_session *session = cpu->session;
	enum tickprof_loss loss = TICKPROF_LOSS_NO_REGS;
	struct tickprof_sample *sample = NULL;

	if (session->followed && !is_followed(session))
		return;
	if (likely(regs))
		sample = tp_ring_reserve(&cpu->ring, session->max_sample_bytes,
					 &loss);
	if (unlikely(!sample)) {
		tp_ring_lose(&cpu->ring, loss);
		return;
	}
	sample->time_ns = now;
	sample->pid = current->tgid;
	sample->tid = current->pid;
	memcpy(sample->comm, current->comm, TICKPROF_COMM_SIZE);
	sample->context = context;
	sample->data[0] = periods;
	if (session->events)
		tp_events_fill(session->events, sample->data, context);
	finish(cpu, regs, sample);
}
