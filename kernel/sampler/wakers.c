// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * When the visitor keeps the sample of a sleeping thread, it also lists that wait
 * here. A probe on sched_waking looks each woken task up, and ignores all others.
 * So there is at most one waker for each of the visitor's walks, and the budget
 * that spaces its looks bounds these too.
 *
 * The probe runs under the scheduler's locks, where a walk would deadlock: it
 * queues work, and its mmap unlock can wake a task. So the probe only copies the
 * wait into a queue of its CPU, and raises an irq_work. That runs as soon as the
 * waker turns interrupts on again, still inside its wake-up, and samples it as
 * the timer would. The result is a sample of its own, TICKPROF_CONTEXT_WOKEN, so
 * no thread's time depends on it.
 *
 * Locks: none. Only the visitor changes the table, which probes read under RCU,
 * and a wait never changes. A queue is its CPU's, with interrupts off.
 */
#include <linux/hashtable.h>
#include <linux/interrupt.h>
#include <linux/slab.h>
#include <linux/tracepoint.h>

#include "kernel/compat/compat.h"
#include "kernel/compat/irq_work.h"
#include "kernel/sampler/wakers.h"

#define TABLE_BITS 9
/* A timer's interrupt or a broadcast may end several waits at once. */
#define QUEUE_BYTES 4096
/* The name, and TICKPROF_FRAME_WAKER. */
#define EXTRA_FRAMES (TICKPROF_HOLDER_FRAMES + 1)
#define NO_SOFTIRQ UINT_MAX

/* What a sample of the wake-up takes from that of the wait. */
struct sleeper {
	struct tickprof_task task;
	u32 nr_frames;
	u32 began; /* on the clock of tp_wakers.periods */
	u64 frames[];
};

struct tp_wait {
	struct hlist_node node;
	struct rcu_head rcu;
	const struct task_struct *task;
	unsigned long nr_switches;
	struct sleeper sleeper;
};

struct wake_up {
	char name[TICKPROF_COMM_SIZE];
	const struct task_struct *waker; /* NULL for an interrupt; not pinned */
	unsigned long nr_switches; /* the waker's */
	struct sleeper sleeper;
};

struct waker_cpu {
	struct irq_work work;
	struct tp_wakers *wakers;
	const char *irq_name; /* while its handler runs */
	unsigned int softirq; /* the last to begin */
	unsigned int used; /* of the queue */
	u8 queue[QUEUE_BYTES] __aligned(8);
};

enum {
	HOOK_IRQ_EXIT,
	HOOK_IRQ_ENTRY,
	HOOK_SOFTIRQ,
	HOOK_WAKING,
	NR_HOOKS
};

struct tp_wakers {
	struct tp_timers *timers;
	const struct tickprof_config *config;
	atomic64_t *cost_ns;
	struct waker_cpu __percpu *cpus;
	u32 periods; /* the time of the last look; it wraps */
	struct tracepoint *tracepoints[NR_HOOKS];
	unsigned int nr_attached;
	DECLARE_HASHTABLE(waits, TABLE_BITS);
};

static unsigned int size_of(const struct sleeper *sleeper)
{
	return sizeof(struct wake_up) + sleeper->nr_frames * sizeof(u64);
}

/* The interrupted registers, if they are still those of the wake-up. */
static struct pt_regs *regs_of_waker(const struct wake_up *wake_up)
{
	struct pt_regs *regs;

	if (!tp_irq_work_is_prompt() || !hardirq_count() ||
	    wake_up->waker != current ||
	    wake_up->nr_switches != tp_task_switches(current))
		return NULL;
	regs = tp_irq_work_regs();
	return regs && !user_mode(regs) ? regs : NULL;
}

static void write_sample(struct tp_wakers *wakers, struct tp_cpu *cpu,
			 const struct wake_up *wake_up, u64 now)
{
	const struct sleeper *sleeper = &wake_up->sleeper;
	u32 periods = READ_ONCE(wakers->periods) - sleeper->began;
	u32 nr_frames = sleeper->nr_frames + EXTRA_FRAMES;
	struct pt_regs *regs = regs_of_waker(wake_up);
	struct tp_writer *writer = &cpu->writer;
	u32 bytes = sizeof(struct tickprof_sample) +
		    (writer->nr_weights + nr_frames) * sizeof(u64);
	struct tp_draft draft = {
		.stack = { .task = current, .nr_frames = nr_frames },
		.flags = TICKPROF_SAMPLE_HOLDER,
	};
	u64 *frames;

	/* Thinning would trade this weight with that of real time. */
	if (writer->buffer.ring.withholding || now >= wakers->timers->end_ns)
		return;
	draft.sample = tp_writer_reserve(writer, writer->max_sample_bytes);
	if (!draft.sample)
		return;
	*draft.sample = (struct tickprof_sample){
		.header = { .type = TICKPROF_RECORD_SAMPLE,
			    .flags = draft.flags,
			    .size = bytes },
		.time_ns = now,
		.nr_frames = nr_frames,
		.context = TICKPROF_CONTEXT_WOKEN,
	};
	memset(draft.sample->data, 0, writer->nr_weights * sizeof(u64));
	draft.sample->data[0] = periods;
	frames = draft.sample->data + writer->nr_weights;
	memcpy(frames, wake_up->name, sizeof(wake_up->name));
	memcpy(frames + TICKPROF_HOLDER_FRAMES, sleeper->frames,
	       sleeper->nr_frames * sizeof(u64));
	frames[nr_frames - 1] = TICKPROF_FRAME_WAKER;

	/* It shares no frames with the samples on either side. */
	writer->outer.trail = 0;
	if (regs)
		bytes = tp_draft_complete(writer, regs, &draft);
	writer->outer.trail = 0;
	draft.sample->task = sleeper->task;
	tp_writer_commit(writer, bytes);
	tp_cpu_tend_ring(cpu, 0);
}

/* Writing a sample can wake a worker, and so add to the queue. */
static void empty_queue(struct irq_work *work)
{
	struct waker_cpu *cpu = container_of(work, struct waker_cpu, work);
	struct tp_wakers *wakers = cpu->wakers;
	u64 now = ktime_get_ns();
	unsigned long flags;
	unsigned int at = 0;

	local_irq_save(flags);
	while (at < READ_ONCE(cpu->used)) {
		const struct wake_up *wake_up = (void *)(cpu->queue + at);

		write_sample(wakers, this_cpu_ptr(wakers->timers->cpus),
			     wake_up, now);
		at += size_of(&wake_up->sleeper);
	}
	cpu->used = 0;
	local_irq_restore(flags);
	/* Taking the interrupt costs about as much again. */
	atomic64_add(2 * (ktime_get_ns() - now), wakers->cost_ns);
}

static const char *softirq_name(unsigned int number)
{
	static const char *const names[NR_SOFTIRQS] = {
		[HI_SOFTIRQ] = "hi",	       [TIMER_SOFTIRQ] = "timer",
		[NET_TX_SOFTIRQ] = "net_tx",   [NET_RX_SOFTIRQ] = "net_rx",
		[BLOCK_SOFTIRQ] = "block",     [TASKLET_SOFTIRQ] = "tasklet",
		[SCHED_SOFTIRQ] = "sched",     [RCU_SOFTIRQ] = "rcu",
		[HRTIMER_SOFTIRQ] = "hrtimer",
	};

	return number < NR_SOFTIRQS ? names[number] : NULL;
}

static void name_waker(const struct waker_cpu *cpu, struct wake_up *wake_up)
{
	char name[TICKPROF_COMM_SIZE + 1] = "";
	const char *detail = NULL;

	wake_up->waker = NULL;
	if (hardirq_count()) {
		strscpy(name, "irq", sizeof(name));
		detail = cpu->irq_name;
	} else if (in_serving_softirq()) {
		strscpy(name, "softirq", sizeof(name));
		detail = softirq_name(cpu->softirq);
	} else {
		memcpy(name, current->comm, TICKPROF_COMM_SIZE);
		wake_up->waker = current;
		wake_up->nr_switches = tp_task_switches(current);
	}
	if (detail) {
		strlcat(name, " ", sizeof(name));
		strlcat(name, detail, sizeof(name));
	}
	memcpy(wake_up->name, name, sizeof(wake_up->name));
}

static noinline void queue_wake_up(struct tp_wakers *wakers,
				   const struct sleeper *sleeper)
{
	struct waker_cpu *cpu;
	unsigned long flags;

	local_irq_save(flags);
	cpu = this_cpu_ptr(wakers->cpus);
	if (size_of(sleeper) <= QUEUE_BYTES - cpu->used) {
		struct wake_up *wake_up = (void *)(cpu->queue + cpu->used);

		name_waker(cpu, wake_up);
		wake_up->sleeper = *sleeper;
		memcpy(wake_up->sleeper.frames, sleeper->frames,
		       sleeper->nr_frames * sizeof(u64));
		cpu->used += size_of(sleeper);
		irq_work_queue(&cpu->work);
	}
	local_irq_restore(flags);
}

/* With control-flow integrity, a probe must have exactly its tracepoint's prototype. */
static void task_waking(void *data, struct task_struct *task)
{
	struct tp_wakers *wakers = data;
	const struct tp_wait *wait;

	rcu_read_lock();
	hash_for_each_possible_rcu(wakers->waits, wait, node,
				   (unsigned long)task) {
		/* A task that is on its way into a later wait has not yet switched. */
		if (wait->task == task && task != current &&
		    !tp_task_is_on_cpu(task) &&
		    wait->nr_switches == tp_task_switches(task))
			queue_wake_up(wakers, &wait->sleeper);
	}
	rcu_read_unlock();
}

static void irq_entered(void *data, int irq, struct irqaction *action)
{
	const struct tp_wakers *wakers = data;

	this_cpu_write(wakers->cpus->irq_name, action->name);
}

static void irq_left(void *data, int irq, struct irqaction *action, int result)
{
	const struct tp_wakers *wakers = data;

	this_cpu_write(wakers->cpus->irq_name, NULL);
}

static void softirq_entered(void *data, unsigned int number)
{
	const struct tp_wakers *wakers = data;

	this_cpu_write(wakers->cpus->softirq, number);
}

/* Attached in this order, so that no name outlives its handler. */
static const struct {
	const char *tracepoint;
	void *probe;
} hooks[NR_HOOKS] = {
	[HOOK_IRQ_EXIT] = { "irq_handler_exit", irq_left },
	[HOOK_IRQ_ENTRY] = { "irq_handler_entry", irq_entered },
	[HOOK_SOFTIRQ] = { "softirq_entry", softirq_entered },
	[HOOK_WAKING] = { "sched_waking", task_waking },
};

static void consider(struct tracepoint *tracepoint, void *data)
{
	struct tp_wakers *wakers = data;
	unsigned int i;

	for (i = 0; i < NR_HOOKS; i++)
		if (!strcmp(tracepoint->name, hooks[i].tracepoint))
			wakers->tracepoints[i] = tracepoint;
}

static bool attach(struct tp_wakers *wakers)
{
	for_each_kernel_tracepoint(consider, wakers);
	for (; wakers->nr_attached < NR_HOOKS; wakers->nr_attached++) {
		unsigned int i = wakers->nr_attached;

		if (!wakers->tracepoints[i] ||
		    tracepoint_probe_register(wakers->tracepoints[i],
					      hooks[i].probe, wakers))
			return false;
	}
	return true;
}

struct tp_wakers *tp_wakers_start(struct tp_timers *timers, atomic64_t *cost_ns)
{
	struct tp_wakers *wakers = kzalloc(sizeof(*wakers), GFP_KERNEL);
	unsigned int number;

	if (!wakers)
		return NULL;
	wakers->cpus = alloc_percpu(struct waker_cpu);
	if (!wakers->cpus) {
		kfree(wakers);
		return NULL;
	}
	wakers->timers = timers;
	wakers->cost_ns = cost_ns;
	for_each_possible_cpu(number) {
		struct waker_cpu *cpu = per_cpu_ptr(wakers->cpus, number);

		wakers->config =
			&per_cpu_ptr(timers->cpus, number)->settings->config;
		tp_init_hard_irq_work(&cpu->work, empty_queue);
		cpu->wakers = wakers;
		cpu->softirq = NO_SOFTIRQ;
	}
	if (attach(wakers))
		return wakers;
	tp_wakers_stop(wakers);
	return NULL;
}

void tp_wakers_stop(struct tp_wakers *wakers)
{
	unsigned int number;

	if (!wakers)
		return;
	for (number = wakers->nr_attached; number--;)
		tracepoint_probe_unregister(wakers->tracepoints[number],
					    hooks[number].probe, wakers);
	tracepoint_synchronize_unregister();
	for_each_possible_cpu(number)
		irq_work_sync(&per_cpu_ptr(wakers->cpus, number)->work);
	free_percpu(wakers->cpus);
	kfree(wakers);
}

void tp_wakers_advance(struct tp_wakers *wakers, u64 now)
{
	if (wakers)
		WRITE_ONCE(wakers->periods,
			   div_u64(now, wakers->config->period_ns));
}

struct tp_wait *tp_wakers_watch(struct tp_wakers *wakers,
				const struct task_struct *task,
				unsigned long nr_switches,
				const struct tickprof_sample *sample, u32 bytes)
{
	struct tp_wait *wait;
	const u64 *frames;
	u32 nr_frames;

	if (!wakers)
		return NULL;
	/* Not sample->nr_frames: the sample has lain where the reader can write. */
	frames = sample->data + wakers->config->nr_weights;
	nr_frames = (const u64 *)((const u8 *)sample + bytes) - frames;
	if (nr_frames + EXTRA_FRAMES >= wakers->config->depth)
		return NULL;
	wait = kmalloc(sizeof(*wait) + nr_frames * sizeof(u64),
		       GFP_NOWAIT | __GFP_NOWARN);
	if (!wait)
		return NULL;
	wait->task = task;
	wait->nr_switches = nr_switches;
	wait->sleeper.task = sample->task;
	wait->sleeper.nr_frames = nr_frames;
	wait->sleeper.began = wakers->periods - (u32)sample->data[0];
	memcpy(wait->sleeper.frames, frames, nr_frames * sizeof(u64));
	hash_add_rcu(wakers->waits, &wait->node, (unsigned long)task);
	return wait;
}

void tp_wakers_forget(struct tp_wait *wait)
{
	if (!wait)
		return;
	hash_del_rcu(&wait->node);
	kfree_rcu(wait, rcu);
}
