// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A kernel thread, the visitor, looks at each followed thread every few periods.
 * It needs no tracepoint, and wakes nobody.
 *
 * How long a thread was off the CPU is not sampled: it is the time that has
 * passed, less the CPU time in the scheduler's account. That time is owed until
 * a look finds the thread off the CPU, and then goes to the state and stack that
 * it has. So a thread's samples add up to its life even when the visitor is
 * late, as under a real-time task, which it never preempts.
 *
 * To walk a thread, the visitor borrows its mm and turns interrupts off. It then
 * builds a sample as the timer does, and reads only pages that are in memory. It
 * keeps a copy of that sample. Until the thread runs again, a look only compares
 * its count of switches, and the copy is repeated now and then with more weight.
 *
 * Locks, outermost first: the thread's task_lock(), which keeps it from exiting;
 * interrupts off, for this CPU's writer; then those of a sample. The list of
 * threads is the visitor's own. Each watched thread is pinned by a reference.
 */
#include <linux/completion.h>
#include <linux/slab.h>

#include "kernel/compat/compat.h"
#include "kernel/sampler/wakers.h"
#include "kernel/sampler/wall.h"

#define PERIODS_PER_LOOK 2
#define LEAST_GAP_NS NSEC_PER_MSEC
#define LONGEST_GAP_NS NSEC_PER_SEC
/*
 * Only one look in SLOW_LOOKS is taken after so many in which no program slept or
 * woke, and includes a thread that has slept through so many.
 */
#define QUIET_LOOKS 16
#define DORMANT_LOOKS 64
#define SLOW_LOOKS 8U
/* A waiting thread's sample is repeated this often, a runnable one's far more. */
#define REPEAT_NS (4ULL * NSEC_PER_SEC)
/* Many threads wait in the same code, which the reader learns from a few copies. */
#define COPIES_PER_LOOK 4
/* The list of tasks is read this often, in case a slow fork() was missed. */
#define SEARCH_NS NSEC_PER_SEC
/* A task whose account was closed this shortly before our own opened made way for us. */
#define DISPLACED_NS (20 * NSEC_PER_USEC)
#define FIRST_CAPACITY 32

struct watched {
	struct task_struct *task;
	u8 nr_quiet; /* looks in a row with no change, up to DORMANT_LOOKS */
	struct watched *next_lively;

	/* As of the last look that found it off the CPU: */
	bool asleep;
	unsigned long nr_sleeps;
	unsigned long nr_switches;
	u64 seen_ns;
	u64 cpu_ns;

	/* Time off the CPU that no sample has yet. A stale account can overdraw it. */
	s64 owed_ns;
	s64 queued_ns; /* apart from that: in stretches with no sleep */

	struct tickprof_sample *kept; /* of its present state, or NULL */
	u32 kept_bytes;
	struct tp_wait *wait; /* that sample as wakers.c has it, or NULL */
};

struct tp_wall {
	struct tp_timers *timers;
	const struct tp_cpu *first_cpu; /* for what is the same on all */
	atomic64_t *cost_ns;
	struct task_struct *visitor;
	struct tp_wakers *wakers; /* may be NULL */
	u64 start_ns;
	u32 random;
	bool must_settle; /* another task sets it, and waits for `settled` */
	struct completion settled;

	struct watched *threads; /* in order of the tasks' addresses */
	struct watched *lively; /* the first that is not dormant */
	unsigned int count;
	unsigned int capacity;
	unsigned int last_pid;
	u64 search_ns; /* when the next search for threads is due */
	u32 file_epoch; /* in which the kept samples got their image ids */

	/* For this look: */
	u64 now;
	u64 began_ns; /* on the scheduler's clock of this CPU */
	u32 gap_ns;
	unsigned int number;
	unsigned int nr_quiet;
	unsigned int copies_left;
	bool kept_are_stale; /* the reader may forget the images that they name */

	u8 scratch[] __aligned(8); /* for one sample */
};

static bool is_unchanged(const struct watched *thread)
{
	return !tp_task_is_on_cpu(thread->task) &&
	       tp_task_switches(thread->task) == thread->nr_switches &&
	       tp_task_is_asleep(thread->task) == thread->asleep;
}

static bool has_holder(const struct tp_wall *wall, const struct watched *thread)
{
	return !thread->asleep &&
	       wall->first_cpu->writer.depth > TICKPROF_HOLDER_FRAMES;
}

/* Names what the timer last found on the task's CPU, if that can be the cause. */
static void name_holder(const struct tp_wall *wall,
			const struct watched *thread,
			struct tickprof_sample *sample)
{
	const struct tp_cpu *cpu =
		per_cpu_ptr(wall->timers->cpus, task_cpu(thread->task));
	char *name = (char *)(sample->data + cpu->writer.nr_weights);
	pid_t tid = READ_ONCE(cpu->holder_tid);

	if (!has_holder(wall, thread))
		return;
	memcpy(name, cpu->holder, sizeof(cpu->holder));
	if (!tid || tid == thread->task->pid ||
	    tid != READ_ONCE(cpu->holder_tid))
		*name = '\0';
}

/* The time that is owed goes with a sample that is lost. */
static struct tickprof_sample *reserve(struct tp_cpu *cpu,
				       struct watched *thread, u32 bytes)
{
	struct tickprof_sample *sample = tp_writer_reserve(&cpu->writer, bytes);

	if (!sample)
		thread->owed_ns = 0;
	return sample;
}

static bool owes_a_period(const struct tp_wall *wall, s64 ns)
{
	return ns >= wall->first_cpu->settings->config.period_ns;
}

/* Commits a sample of this CPU's ring, with the whole periods that it returns. */
static u64 pay(struct tp_cpu *cpu, struct watched *thread,
	       struct tickprof_sample *sample, u32 bytes)
{
	u32 rest;
	u64 periods = div_u64_rem(thread->owed_ns,
				  cpu->settings->config.period_ns, &rest);

	thread->owed_ns = rest;
	sample->time_ns = thread->seen_ns;
	sample->data[0] = periods;
	tp_writer_commit(&cpu->writer, bytes);
	tp_cpu_tend_ring(cpu, periods);
	return periods;
}

static void repeat(struct tp_wall *wall, struct watched *thread)
{
	struct tickprof_sample *sample;
	struct tp_cpu *cpu;

	if (!thread->kept || !owes_a_period(wall, thread->owed_ns))
		return;
	local_irq_disable();
	cpu = this_cpu_ptr(wall->timers->cpus);
	sample = reserve(cpu, thread, thread->kept_bytes);
	if (sample) {
		cpu->writer.outer.trail = 0;
		memcpy(sample, thread->kept, thread->kept_bytes);
		pay(cpu, thread, sample, thread->kept_bytes);
	}
	local_irq_enable();
}

static void drop_kept(struct watched *thread)
{
	kfree(thread->kept);
	thread->kept = NULL;
	if (TP_HAS_WAKERS) {
		tp_wakers_forget(thread->wait);
		thread->wait = NULL;
	}
}

static void end_state(struct tp_wall *wall, struct watched *thread)
{
	repeat(wall, thread);
	drop_kept(thread);
}

/* Returns the size of a sample that it leaves in wall->scratch to keep, or 0. */
static u32 walk_in_ring(struct tp_wall *wall, struct watched *thread)
{
	struct tp_cpu *cpu = this_cpu_ptr(wall->timers->cpus);
	struct tp_writer *writer = &cpu->writer;
	struct tp_draft draft = { .stack.task = thread->task,
				  .flags = TICKPROF_SAMPLE_GLIMPSE };
	struct tickprof_sample *kept = (void *)wall->scratch;
	bool is_final;
	u32 bytes;

	draft.sample = reserve(cpu, thread, writer->max_sample_bytes);
	if (!draft.sample)
		return 0;
	if (has_holder(wall, thread)) {
		draft.flags |= TICKPROF_SAMPLE_HOLDER;
		draft.stack.nr_frames = TICKPROF_HOLDER_FRAMES;
	}
	draft.sample->context = thread->asleep ? TICKPROF_CONTEXT_WAITING :
						 TICKPROF_CONTEXT_RUNNABLE;
	memset(draft.sample->data, 0, writer->nr_weights * sizeof(u64));
	name_holder(wall, thread, draft.sample);
	/* It stays so if the stack has no user part. */
	writer->space.deferred = false;
	bytes = tp_draft_complete(writer, NULL, &draft);

	/* If it has run meanwhile, the stack may be of no one moment. */
	smp_rmb();
	if (!is_unchanged(thread))
		return 0;
	/* The reader soon forgets what it needs to finish any other. */
	is_final = !draft.stack.copy_size && !writer->space.deferred;
	if (is_final)
		memcpy(kept, draft.sample, bytes);
	kept->header.flags &= ~TICKPROF_SAMPLE_GLIMPSE;
	wall->copies_left -= !!draft.stack.copy_size;
	kept->data[0] = pay(cpu, thread, draft.sample, bytes);
	return is_final ? bytes : 0;
}

/*
 * Under task_lock(). A kernel thread's mm is only borrowed, and is never read. But
 * before Linux 5.19 one can call exec, which clears PF_KTHREAD without that lock.
 */
static bool stays_kernel_thread(const struct task_struct *task)
{
	if (task->in_execve)
		return false;
	smp_rmb(); /* exec clears the flag first */
	return READ_ONCE(task->flags) & PF_KTHREAD;
}

static void walk(struct tp_wall *wall, struct watched *thread)
{
	struct task_struct *task = thread->task;
	struct mm_struct *mm = get_task_mm(task);
	u32 bytes = 0;

	if (mm)
		kthread_use_mm(mm);
	/* An exiting task takes this lock to give up its mm, and then its fs. */
	task_lock(task);
	if (task->fs && (task->mm == mm || stays_kernel_thread(task))) {
		local_irq_disable();
		bytes = walk_in_ring(wall, thread);
		local_irq_enable();
	}
	task_unlock(task);
	if (mm) {
		kthread_unuse_mm(mm);
		mmput(mm);
	}
	if (bytes)
		thread->kept = kmemdup(wall->scratch, bytes,
				       GFP_NOWAIT | __GFP_NOWARN);
	thread->kept_bytes = bytes;
	if (TP_HAS_WAKERS && thread->kept && thread->asleep)
		thread->wait =
			tp_wakers_watch(wall->wakers, task, thread->nr_switches,
					thread->kept, bytes);
	/* One look may walk thousands of threads. */
	cond_resched();
}

/* For a thread that is as its kept sample shows it. */
static void prolong(struct tp_wall *wall, struct watched *thread)
{
	thread->owed_ns += wall->now - thread->seen_ns;
	thread->seen_ns = wall->now;
	if (thread->asleep) {
		thread->nr_quiet += thread->nr_quiet < DORMANT_LOOKS;
		if (thread->owed_ns >= (s64)REPEAT_NS)
			repeat(wall, thread);
		return;
	}
	wall->nr_quiet = 0;
	if (thread->owed_ns < (s64)SLOW_LOOKS * wall->gap_ns)
		return;
	name_holder(wall, thread, thread->kept);
	repeat(wall, thread);
}

/* Books the time since the last look at a thread that is off the CPU. */
static void book(struct tp_wall *wall, struct watched *thread)
{
	const struct task_struct *task = thread->task;
	unsigned long nr_sleeps = READ_ONCE(task->nvcsw);
	u64 cpu_ns = task->se.sum_exec_runtime;
	s64 off_ns = (wall->now - thread->seen_ns) - (cpu_ns - thread->cpu_ns);

	if (thread->asleep || nr_sleeps != thread->nr_sleeps) {
		thread->owed_ns += off_ns;
		if (!(task->flags & PF_KTHREAD))
			wall->nr_quiet = 0;
	} else {
		thread->queued_ns += off_ns;
	}
	thread->nr_switches = tp_task_switches(task);
	thread->asleep = tp_task_is_asleep(task);
	thread->nr_sleeps = nr_sleeps;
	thread->seen_ns = wall->now;
	thread->cpu_ns = cpu_ns;
}

/* Whether the task would be running, if we were not. */
static bool is_displaced(const struct tp_wall *wall, struct task_struct *task)
{
	return task_cpu(task) == raw_smp_processor_id() &&
	       wall->began_ns - task->se.exec_start < DISPLACED_NS;
}

/* Nothing tells when since the last look it exited, so take the middle. */
static void guess_last_wait(const struct tp_wall *wall, struct watched *thread)
{
	s64 off_ns = (wall->now - thread->seen_ns) -
		     (thread->task->se.sum_exec_runtime - thread->cpu_ns);

	thread->owed_ns += max_t(s64, off_ns, 0) >> 1;
}

static void visit(struct tp_wall *wall, struct watched *thread)
{
	s64 later_ns = 0;
	bool displaced;

	if (thread->kept && is_unchanged(thread)) {
		if (!wall->kept_are_stale) {
			prolong(wall, thread);
			return;
		}
		drop_kept(thread);
	}
	if (thread->kept && thread->task->flags & PF_EXITING)
		guess_last_wait(wall, thread);
	end_state(wall, thread);
	thread->nr_quiet = 0;
	/* The scheduler's account of a running task lags by up to a tick. */
	if (tp_task_is_on_cpu(thread->task) || thread->task->flags & PF_EXITING)
		return;
	book(wall, thread);
	displaced = !thread->asleep && is_displaced(wall, thread->task);
	/* The end of a wait must not pass for a wait for the CPU. */
	if (displaced)
		swap(later_ns, thread->owed_ns);
	if (!thread->asleep) {
		thread->owed_ns += thread->queued_ns;
		thread->queued_ns = 0;
	}
	if (owes_a_period(wall, thread->owed_ns) && wall->copies_left)
		walk(wall, thread);
	if (displaced) {
		end_state(wall, thread);
		thread->queued_ns = thread->owed_ns;
		thread->owed_ns = later_ns;
	} else if (!thread->asleep) {
		wall->nr_quiet = 0;
	}
}

/* Under RCU. Returns false if there is no room. */
static bool watch(struct tp_wall *wall, struct task_struct *task)
{
	unsigned int low = 0, high = wall->count;
	struct watched *thread;
	bool is_new = task->start_time > wall->start_ns;

	while (low < high) {
		unsigned int middle = (low + high) / 2;

		if (wall->threads[middle].task < task)
			low = middle + 1;
		else
			high = middle;
	}
	thread = &wall->threads[low];
	if (task == current || task->flags & PF_EXITING ||
	    (low < wall->count && thread->task == task))
		return true;
	if (wall->count == wall->capacity)
		return false;
	memmove(thread + 1, thread, (wall->count++ - low) * sizeof(*thread));
	get_task_struct(task);
	*thread = (struct watched){ .task = task };
	thread->seen_ns = is_new ? task->start_time : wall->now;
	if (!is_new) {
		thread->cpu_ns = task->se.sum_exec_runtime;
		thread->nr_sleeps = task->nvcsw;
		thread->asleep = tp_task_is_asleep(task);
	}
	return true;
}

static bool watch_all(struct tp_wall *wall)
{
	const struct tp_family *followed = wall->first_cpu->followed;
	struct task_struct *process, *task;
	bool fits = true;

	rcu_read_lock();
	for_each_process(process)
	{
		if (followed && !tp_family_has(followed, process))
			continue;
		for_each_thread(process, task)
			fits &= watch(wall, task);
	}
	rcu_read_unlock();
	return fits;
}

static bool make_room(struct tp_wall *wall)
{
	unsigned int capacity = 2 * wall->capacity ?: FIRST_CAPACITY;
	struct watched *threads =
		kvcalloc(capacity, sizeof(*threads), GFP_KERNEL | __GFP_NOWARN);

	if (!threads)
		return false;
	memcpy(threads, wall->threads, wall->count * sizeof(*threads));
	kvfree(wall->threads);
	wall->threads = threads;
	wall->capacity = capacity;
	return true;
}

/* Returns whether one was due. */
static bool search(struct tp_wall *wall)
{
	unsigned int last_pid = tp_last_pid();

	if (last_pid == wall->last_pid && wall->now < wall->search_ns)
		return false;
	/* The newest task may not be listed yet, so search at the next look too. */
	wall->search_ns =
		last_pid == wall->last_pid ? wall->now + SEARCH_NS : 0;
	wall->last_pid = last_pid;
	while (!watch_all(wall) && make_room(wall))
		continue;
	return true;
}

/* All that most looks need to do for most threads. */
static __always_inline bool sleeps_on(const struct tp_wall *wall,
				      struct watched *thread)
{
	s64 owed_ns = thread->owed_ns + (wall->now - thread->seen_ns);

	if (thread->nr_quiet < DORMANT_LOOKS || owed_ns >= (s64)REPEAT_NS ||
	    tp_task_switches(thread->task) != thread->nr_switches ||
	    tp_task_state(thread->task) == TASK_RUNNING)
		return false;
	thread->owed_ns = owed_ns;
	thread->seen_ns = wall->now;
	return true;
}

/* It also drops those that have exited, and links those that are not dormant. */
static void visit_all(struct tp_wall *wall, bool settles, bool is_last)
{
	struct watched *end = wall->threads + wall->count;
	struct watched *thread, *kept = wall->threads;

	wall->lively = NULL;
	for (thread = wall->threads; thread < end; thread++) {
		bool is_dormant = !settles && sleeps_on(wall, thread);

		if (!is_dormant) {
			visit(wall, thread);
			if (settles)
				repeat(wall, thread);
			if (is_last || thread->task->flags & PF_EXITING) {
				end_state(wall, thread);
				put_task_struct(thread->task);
				continue;
			}
		}
		if (kept != thread)
			*kept = *thread;
		if (!is_dormant) {
			kept->next_lively = wall->lively;
			wall->lively = kept;
		}
		kept++;
	}
	wall->count = kept - wall->threads;
}

static void look(struct tp_wall *wall, bool settles, bool is_last)
{
	u32 file_epoch =
		READ_ONCE(*wall->first_cpu->writer.space.finder.file_epoch);
	bool is_slow = wall->nr_quiet == QUIET_LOOKS;
	struct watched *thread;

	tp_wakers_advance(wall->wakers, wall->now);
	wall->nr_quiet += !is_slow;
	/* After the last look, what is still owed is lost. */
	wall->copies_left = is_last ? UINT_MAX : COPIES_PER_LOOK;
	wall->kept_are_stale = file_epoch != wall->file_epoch;
	wall->file_epoch = file_epoch;
	settles |= wall->kept_are_stale;
	/* A search moves threads, and so spoils the list of lively ones. */
	if (search(wall) || settles || is_slow ||
	    !(++wall->number % SLOW_LOOKS)) {
		visit_all(wall, settles, is_last);
		return;
	}
	for (thread = wall->lively; thread; thread = thread->next_lively)
		visit(wall, thread);
}

/* The gap is random, so that work which repeats cannot keep in step with it. */
static void rest(struct tp_wall *wall)
{
	const struct tp_cpu *cpu = wall->first_cpu;
	u32 stride = max(READ_ONCE(cpu->least_stride), 1U);
	u64 gap_ns =
		max_t(u32, PERIODS_PER_LOOK * cpu->settings->config.period_ns,
		      LEAST_GAP_NS);
	ktime_t timeout;

	if (wall->nr_quiet == QUIET_LOOKS)
		stride = max(stride, SLOW_LOOKS);
	wall->gap_ns = min_t(u64, gap_ns * stride, LONGEST_GAP_NS);
	timeout = ns_to_ktime(wall->gap_ns / 2 +
			      tp_random_below(&wall->random, wall->gap_ns));
	set_current_state(TASK_INTERRUPTIBLE);
	if (!kthread_should_stop() && !READ_ONCE(wall->must_settle))
		schedule_hrtimeout(&timeout, HRTIMER_MODE_REL);
	__set_current_state(TASK_RUNNING);
}

static int run_visitor(void *data)
{
	struct tp_wall *wall = data;
	u64 end_ns = wall->timers->end_ns;
	u64 cpu_ns = 0;
	bool is_over = false;

	set_user_nice(current, MIN_NICE);
	for (;;) {
		bool must_stop = kthread_should_stop();
		bool must_settle = READ_ONCE(wall->must_settle);

		wall->began_ns = current->se.exec_start;
		wall->now = min(ktime_get_ns(), end_ns);
		/* This also counts the switches, which are most of an idle look. */
		atomic64_add(current->se.sum_exec_runtime - cpu_ns,
			     wall->cost_ns);
		cpu_ns = current->se.sum_exec_runtime;
		if (!is_over) {
			is_over = must_stop || wall->now == end_ns;
			look(wall, must_settle || is_over, is_over);
		}
		if (must_settle) {
			WRITE_ONCE(wall->must_settle, false);
			complete(&wall->settled);
		}
		if (must_stop)
			return 0;
		rest(wall);
	}
}

struct tp_wall *tp_wall_start(struct tp_timers *timers, atomic64_t *cost_ns)
{
	const struct tp_cpu *cpu =
		per_cpu_ptr(timers->cpus, cpumask_first(cpu_possible_mask));
	struct tp_wall *wall = kzalloc(
		sizeof(*wall) + cpu->writer.max_sample_bytes, GFP_KERNEL);

	if (!wall)
		return NULL;
	wall->timers = timers;
	wall->first_cpu = cpu;
	wall->cost_ns = cost_ns;
	init_completion(&wall->settled);
	wall->random = get_random_u32() | 1;
	wall->wakers = tp_wakers_start(timers, cost_ns);
	wall->start_ns = ktime_get_ns();
	wall->visitor = kthread_run(run_visitor, wall, "tickprof-wall");
	if (IS_ERR(wall->visitor)) {
		tp_wakers_stop(wall->wakers);
		kfree(wall);
		return NULL;
	}
	return wall;
}

void tp_wall_settle(struct tp_wall *wall)
{
	WRITE_ONCE(wall->must_settle, true);
	wake_up_process(wall->visitor);
	wait_for_completion(&wall->settled);
}

void tp_wall_stop(struct tp_wall *wall)
{
	if (!wall)
		return;
	kthread_stop(wall->visitor);
	tp_wakers_stop(wall->wakers);
	kvfree(wall->threads);
	kfree(wall);
}
