// SPDX-License-Identifier: GPL-2.0-or-later
#include <linux/sched/signal.h>

#include "kernel/compat/compat.h"
#include "kernel/counter/events.h"
#include "kernel/images/file.h"
#include "kernel/sampler/sample.h"

/* So many stack copies are worth a round of the reader's at once. */
#define COPIES_PER_ROUND 16

/* A sample that is being built. */
struct draft {
	struct tickprof_sample *sample;
	struct tp_stack stack;
	u32 copy_bytes; /* all that follows the frames */
	u16 flags;
};

static u32 bytes_before_copy(const struct draft *draft)
{
	return (const u8 *)(draft->stack.frames + draft->stack.nr_frames) -
	       (const u8 *)draft->sample;
}

/* Makes room for `more` bytes at the end, which may move the sample. */
static void *grow(struct tp_writer *writer, struct draft *draft, u32 more)
{
	u32 written = bytes_before_copy(draft) + draft->copy_bytes;
	struct tickprof_sample *moved = draft->sample;

	/* Such a sample still fits into what was reserved for it. */
	if (!tp_thinning_takes_copy(writer->thinning, written + more))
		moved = tp_ring_extend(&writer->buffer.ring, moved, written,
				       written + more);
	if (!moved)
		return NULL;
	draft->sample = moved;
	draft->stack.frames = moved->data + writer->nr_weights;
	draft->copy_bytes += more;
	return (void *)moved + written;
}

/* Until the reader has taught its rule, the same code is copied again. */
static void count_copy(struct tp_writer *writer, bool is_urgent)
{
	if (writer->copies_tail != writer->buffer.ring.tail) {
		writer->copies_tail = writer->buffer.ring.tail;
		writer->nr_copies = 0;
	}
	WRITE_ONCE(writer->copies_head, writer->buffer.ring.head);
	tp_files_call_reader(writer->space.finder.files,
			     ++writer->nr_copies == COPIES_PER_ROUND ||
				     is_urgent);
}

bool tp_writer_has_unread_copy(const struct tp_writer *writer)
{
	const struct tp_ring *ring = &writer->buffer.ring;
	u32 tail = READ_ONCE(ring->page->tail);

	return READ_ONCE(writer->nr_copies) &&
	       READ_ONCE(writer->copies_head) - tail <
		       READ_ONCE(ring->head) - tail;
}

/*
 * Only the driver is sure to get past some signal frames. A copy of a signal
 * stack may lack the interrupted frames, and a 64-bit reader cannot read the
 * i386 vDSO, which has the trampoline.
 */
static bool reader_may_fall_short(const struct tickprof_stack_copy *copy)
{
	return on_sig_stack(copy->regs[TICKPROF_REG_SP]) ||
	       (IS_ENABLED(CONFIG_64BIT) && copy->abi == TICKPROF_ABI_I386);
}

static noinline void append_copy(struct tp_writer *writer, struct draft *draft)
{
	const struct tp_listing *listing = &writer->space.listing;
	struct tickprof_mapping *mappings = NULL;
	bool is_urgent = false;
	struct tickprof_stack_copy *copy =
		grow(writer, draft, draft->stack.copy_size);

	if (copy) {
		tp_walk_copy_stack(writer->walker, copy);
		copy->nr_mappings = listing->count;
		is_urgent = reader_may_fall_short(copy);
		mappings =
			grow(writer, draft, listing->count * sizeof(*mappings));
	}
	if (!mappings) {
		draft->copy_bytes = 0;
		draft->stack.end = TICKPROF_END_NO_COPY;
		return;
	}
	tp_listing_write(listing, mappings);
	draft->flags |= TICKPROF_SAMPLE_COPY;
	if (listing->partial)
		draft->flags |= TICKPROF_SAMPLE_PARTIAL;
	if (is_urgent)
		draft->flags |= TICKPROF_SAMPLE_URGENT;
	count_copy(writer, is_urgent);
}

static noinline void defer(struct tp_writer *writer, struct draft *draft)
{
	draft->flags |= TICKPROF_SAMPLE_DEFERRED;
	if (writer->space.deferred)
		draft->sample->maps = tp_space_request_maps(
			&writer->space, draft->stack.frames,
			draft->stack.nr_frames);
}

/* Returns false if the stack has no user part after all. */
static bool walk_user(struct tp_writer *writer, struct pt_regs *regs,
		      struct draft *draft)
{
	struct tp_space *space = &writer->space;

	if (unlikely(!current->mm || (current->flags & TP_PF_NO_USER_CODE))) {
		draft->stack.end = TICKPROF_END_COMPLETE;
		return false;
	}
	/* An exec replaces the address space before it replaces the registers. */
	if (unlikely(current->in_execve || !tp_user_memory_is_current())) {
		draft->stack.end = TICKPROF_END_NO_MAPPINGS;
		return false;
	}
	/*
	 * Without this, older x86 kernels warn of a user copy in an interrupt.
	 */
	pagefault_disable();
	tp_space_enter(space);
	draft->sample->nr_shared = tp_walk_user(writer->walker, space, regs,
						&draft->stack, &writer->outer);
	if (unlikely(draft->stack.copy_size))
		append_copy(writer, draft);
	tp_space_leave(space);
	pagefault_enable();
	if (unlikely(space->deferred || space->guessed))
		defer(writer, draft);
	return true;
}

static void describe_task(struct tp_space *space, struct tickprof_task *task)
{
	task->pid = current->tgid;
	task->tid = current->pid;
	memcpy(task->comm, current->comm, TICKPROF_COMM_SIZE);
	task->exec_id = current->self_exec_id;
	if (current->flags & PF_KTHREAD)
		task->application = TICKPROF_IMAGE_UNKNOWN;
	else if (likely(current->mm))
		task->application = tp_space_select(space);
	else
		task->application = tp_space_application_of_exiting(space);
}

/* Adds the task, the stack and all that depends on it, and commits the sample. */
static void finish(struct tp_writer *writer, struct pt_regs *regs,
		   struct tickprof_sample *sample)
{
	struct tp_ring *ring = &writer->buffer.ring;
	struct draft draft;
	u32 bytes;

	draft.sample = sample;
	draft.stack.frames = sample->data + writer->nr_weights;
	draft.stack.max_frames = writer->depth;
	draft.copy_bytes = 0;
	draft.flags = writer->throttled ? TICKPROF_SAMPLE_THROTTLED : 0;
	sample->maps = 0;
	sample->nr_shared = 0;
	describe_task(&writer->space, &sample->task);

	/* A sample that may be thinned out neither shares frames nor lends them. */
	if (unlikely(ring->withholding))
		writer->outer.trail = 0;
	regs = tp_walk_kernel(regs, &draft.stack);
	if (!regs || !walk_user(writer, regs, &draft) ||
	    unlikely(ring->withholding))
		writer->outer.trail = 0;

	sample = draft.sample;
	bytes = bytes_before_copy(&draft) + draft.copy_bytes;
	sample->header.type = TICKPROF_RECORD_SAMPLE;
	sample->header.flags = draft.flags;
	sample->header.size = bytes;
	sample->nr_frames = draft.stack.nr_frames;
	sample->stack_end = draft.stack.end;
	tp_ring_commit(ring, bytes);
	if (unlikely(tp_buffer_is_filling(ring, tp_ring_used(ring))) &&
	    READ_ONCE(writer->buffers->reader_waiting))
		tp_buffers_wake_reader(writer->buffers);
}

void tp_sample_take(struct tp_writer *writer, struct pt_regs *regs, u64 now,
		    u64 periods, enum tickprof_context context)
{
	enum tickprof_loss loss = TICKPROF_LOSS_NO_REGS;
	struct tickprof_sample *sample = NULL;

	if (likely(regs))
		sample = tp_ring_reserve(&writer->buffer.ring,
					 writer->max_sample_bytes, &loss);
	if (unlikely(!sample)) {
		tp_ring_lose(&writer->buffer.ring, loss);
		return;
	}
	sample->time_ns = now;
	sample->context = context;
	sample->data[0] = periods;
	if (writer->events)
		tp_events_fill(writer->events, sample->data, context);
	tp_interrupt_rcu_lock();
	finish(writer, regs, sample);
	tp_interrupt_rcu_unlock();
}
