// SPDX-License-Identifier: GPL-2.0-or-later
#include <linux/sched/signal.h>

#include "kernel/compat/compat.h"
#include "kernel/counter/events.h"
#include "kernel/images/file.h"
#include "kernel/images/text.h"
#include "kernel/sampler/sample.h"

/* So many stack copies are worth a round of the reader's at once. */
#define COPIES_PER_ROUND 16

struct tickprof_sample *tp_writer_reserve(struct tp_writer *writer, u32 bytes)
{
	enum tickprof_loss loss;
	void *sample = tp_ring_reserve(&writer->buffer.ring, bytes, &loss);

	if (unlikely(!sample))
		tp_ring_lose(&writer->buffer.ring, loss);
	return sample;
}

void tp_writer_commit(struct tp_writer *writer, u32 bytes)
{
	struct tp_ring *ring = &writer->buffer.ring;

	tp_ring_commit(ring, bytes);
	if (unlikely(writer->processes.news.header.size))
		tp_process_tell(&writer->processes, ring);
	if (unlikely(tp_buffer_is_filling(ring, tp_ring_used(ring))) &&
	    READ_ONCE(writer->buffers->reader_waiting))
		tp_buffers_wake_reader(writer->buffers);
}

static u32 bytes_before_copy(const struct tp_draft *draft)
{
	return (const u8 *)(draft->stack.frames + draft->stack.nr_frames) -
	       (const u8 *)draft->sample;
}

/* Makes room for `more` bytes at the end, which may move the sample. */
static void *grow(struct tp_writer *writer, struct tp_draft *draft, u32 more)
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
static bool reader_may_fall_short(const struct task_struct *task,
				  const struct tickprof_stack_copy *copy)
{
	return tp_on_signal_stack(task, copy->regs[TICKPROF_REG_SP]) ||
	       (IS_ENABLED(CONFIG_64BIT) && copy->abi == TICKPROF_ABI_I386);
}

static noinline void append_copy(struct tp_writer *writer,
				 struct tp_draft *draft)
{
	const struct tp_listing *listing = &writer->space.listing;
	struct tickprof_mapping *mappings = NULL;
	bool is_urgent = false;
	struct tickprof_stack_copy *copy =
		grow(writer, draft, draft->stack.copy_size);

	if (copy) {
		tp_walk_copy_stack(writer->walker, copy);
		copy->nr_mappings = listing->count;
		/* A task that is off the CPU is copied at each look until then. */
		is_urgent = draft->stack.task != current ||
			    reader_may_fall_short(draft->stack.task, copy);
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

static noinline void defer(struct tp_writer *writer, struct tp_draft *draft)
{
	draft->flags |= TICKPROF_SAMPLE_DEFERRED;
	if (writer->space.deferred)
		draft->sample->maps = tp_space_request_maps(
			&writer->space, draft->stack.frames,
			draft->stack.nr_frames);
}

/* Returns false if the stack has no user part after all. */
static bool walk_user(struct tp_writer *writer, struct pt_regs *regs,
		      struct tp_draft *draft)
{
	struct tp_space *space = &writer->space;
	const struct task_struct *task = space->task;

	if (unlikely(!task->mm || (task->flags & TP_PF_NO_USER_CODE))) {
		draft->stack.end = TICKPROF_END_COMPLETE;
		return false;
	}
	/* An exec replaces the address space before it replaces the registers. */
	if (unlikely(task->in_execve || !tp_user_memory_is_current())) {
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
	if (unlikely(!tp_process_is_told(&writer->processes, task)))
		tp_process_meet(&writer->processes, writer->walker, space);
	tp_space_leave(space);
	pagefault_enable();
	if (unlikely(space->deferred || space->guessed))
		defer(writer, draft);
	return true;
}

static void describe_task(struct tp_space *space, struct tickprof_task *to)
{
	const struct task_struct *task = space->task;

	to->pid = task->tgid;
	to->tid = task->pid;
	memcpy(to->comm, task->comm, TICKPROF_COMM_SIZE);
	to->exec_id = task->self_exec_id;
	if (task->flags & PF_KTHREAD)
		to->application = TICKPROF_IMAGE_UNKNOWN;
	else if (likely(task->mm))
		to->application = tp_space_select(space);
	else
		to->application = tp_space_application_of_exiting(space);
}

/* A short process may be sampled only in its exec or its exit. */
static void meet_without_memory(struct tp_writer *writer)
{
	const struct task_struct *task = writer->space.task;

	if (task->pid && !(task->flags & PF_KTHREAD) && pid_alive(task) &&
	    !tp_process_is_told(&writer->processes, task))
		tp_process_meet(&writer->processes, NULL, &writer->space);
}

/* A thread that has taken a name of its own keeps it. */
static void name_after_script(const struct tp_writer *writer,
			      struct tickprof_task *to)
{
	const struct task_struct *task = writer->space.task;
	const struct tp_known_process *known =
		&writer->processes.known[tp_process_index(to->pid)];

	/* Once it has been reaped, its leader may have been freed. */
	if (unlikely(known->script[0]) && pid_alive(task) &&
	    tp_process_recall(&writer->processes, task) &&
	    !strncmp(to->comm, known->interpreter, TICKPROF_COMM_SIZE))
		memcpy(to->comm, known->script, TICKPROF_COMM_SIZE);
}

u32 tp_draft_complete(struct tp_writer *writer, struct pt_regs *regs,
		      struct tp_draft *draft)
{
	struct tickprof_sample *sample = draft->sample;
	/* A sample that may be thinned out or dropped shares no frames. */
	bool stands_alone = writer->buffer.ring.withholding || !regs;
	u32 bytes;

	draft->stack.frames = sample->data + writer->nr_weights;
	draft->stack.max_frames = writer->depth;
	draft->stack.end = TICKPROF_END_COMPLETE;
	draft->stack.copy_size = 0;
	draft->copy_bytes = 0;
	sample->maps = 0;
	sample->nr_shared = 0;
	writer->space.task = draft->stack.task;
	tp_modules_select(writer->modules);
	tp_interrupt_rcu_lock();
	describe_task(&writer->space, &sample->task);

	if (unlikely(stands_alone))
		writer->outer.trail = 0;
	regs = likely(regs) ? tp_walk_kernel(regs, &draft->stack) :
			      tp_walk_kernel_of_absent(&draft->stack);
	if (!regs || !walk_user(writer, regs, draft)) {
		writer->outer.trail = 0;
		meet_without_memory(writer);
	} else if (unlikely(stands_alone)) {
		writer->outer.trail = 0;
	}
	sample = draft->sample;
	name_after_script(writer, &sample->task);
	tp_interrupt_rcu_unlock();

	bytes = bytes_before_copy(draft) + draft->copy_bytes;
	sample->header.type = TICKPROF_RECORD_SAMPLE;
	sample->header.flags = draft->flags;
	sample->header.size = bytes;
	sample->nr_frames = draft->stack.nr_frames;
	sample->stack_end = draft->stack.end;
	return bytes;
}

void tp_sample_take(struct tp_writer *writer, struct pt_regs *regs, u64 now,
		    u64 periods, enum tickprof_context context)
{
	struct tickprof_sample *sample;
	struct tp_draft draft;

	if (unlikely(!regs)) {
		tp_ring_lose(&writer->buffer.ring, TICKPROF_LOSS_NO_REGS);
		return;
	}
	sample = tp_writer_reserve(writer, writer->max_sample_bytes);
	if (unlikely(!sample))
		return;
	sample->time_ns = now;
	sample->context = context;
	sample->data[0] = periods;
	if (writer->events)
		tp_events_fill(writer->events, sample->data, context);
	draft.sample = sample;
	draft.flags = writer->throttled ? TICKPROF_SAMPLE_THROTTLED : 0;
	draft.stack.task = current;
	draft.stack.nr_frames = 0;
	tp_writer_commit(writer, tp_draft_complete(writer, regs, &draft));
}
