// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * --wall without the driver. One event tells when each task leaves a CPU and when
 * it is back, and another gives its stack as it leaves. That stack is finished at
 * once, and kept until the length of the wait is known.
 *
 * Both come with every switch, however many there are, and the kernel cannot thin
 * the first. So each has an allowance, which the budget's stride scales, and is
 * turned off for a while when that is spent.
 */
#include <errno.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/timerfd.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "daemon/source/perf/perf.h"
#include "lib/base/io.h"

/* PERF_RECORD_MISC_SWITCH_OUT_PREEMPT, which headers before Linux 4.17 lack. */
#define MISC_PREEMPTED (1U << 14)
/* Of 1024ths of a sample's interval, what a record takes from its allowance. */
#define TIME_PRICE 32
#define STACK_PRICE 512
/* An allowance builds up for this long, and one that is spent rests for this. */
#define BURST_NS ((int64_t)TP_NS_PER_S)
#define REST_NS ((int64_t)(100 * TP_NS_PER_MS))
/* A wait that goes on gives a sample this often. */
#define REPEAT_NS (4 * TP_NS_PER_S)

struct perf_stack {
	uint32_t nr_frames;
	uint8_t end;
	uint64_t frames[];
};

/* Without it, every wait for a CPU would pass for a sleep. */
static bool kernel_tells_of_preemption(void)
{
	struct utsname system;
	unsigned long major;
	char *rest;

	uname(&system);
	major = strtoul(system.release, &rest, 10);
	return major > 4 || (major == 4 && strtoul(rest + 1, NULL, 10) >= 17);
}

int perf_waits_open(struct perf_source *perf, const struct tp_task_ids *threads,
		    bool follows, bool on_exec)
{
	struct epoll_event watch = { .events = EPOLLIN | EPOLLET };
	struct perf_waits *waits = &perf->waits;
	struct perf_event_attr attr = perf->attr;
	int err;

	if (!kernel_tells_of_preemption())
		return -EPROTO;
	waits->timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
	if (epoll_ctl(perf->source.poll_fd, EPOLL_CTL_ADD, waits->timer_fd,
		      &watch))
		return -errno;
	perf->source.segment_flags |= TP_SEGMENT_WALL;
	attr.inherit = follows;
	attr.enable_on_exec = waits->on_exec = on_exec;
	attr.mmap = attr.mmap2 = attr.comm = attr.comm_exec = attr.task = 0;
	attr.sample_period = PERF_SWITCH_PERIOD;
	attr.config = PERF_COUNT_SW_DUMMY;
	attr.context_switch = 1;
	waits->times.credit_ns = waits->stacks.credit_ns = BURST_NS;
	err = perf_events_add(perf, &attr, threads, &waits->times.fds);
	/* A switch is in the kernel, so a user who may not see that gets no stack. */
	if (err || attr.exclude_kernel)
		return err;
	attr.config = PERF_COUNT_SW_CONTEXT_SWITCHES;
	attr.context_switch = 0;
	return perf_events_add(perf, &attr, threads, &waits->stacks.fds);
}

static void turn(const struct perf_gate *gate, bool on)
{
	tp_vec_for_each(fd, &gate->fds)
		ioctl(*fd, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE,
		      0);
}

void perf_waits_run(struct perf_source *perf, bool on)
{
	struct perf_waits *waits = &perf->waits;

	waits->turned_ns = tp_clock_ns(CLOCK_MONOTONIC);
	if (on)
		waits->round_ns = waits->turned_ns;
	if (on && waits->on_exec)
		return;
	turn(&waits->stacks, on);
	turn(&waits->times, on);
}

static void charge(const struct perf_source *perf, struct perf_gate *gate,
		   uint32_t price)
{
	uint32_t interval_ns = perf->source.period_ns * perf->pace.stride *
			       perf->pace.keep_one_in;

	gate->credit_ns -= interval_ns / 1024 * price;
}

/* Gives the whole periods that the task has been off the CPU until `now_ns`. */
static void pay(struct perf_source *perf, struct perf_task *task,
		uint64_t now_ns, const struct source_sink *sink)
{
	struct perf_absence *absence = &task->absence;
	const struct perf_stack *stack = absence->stack;
	uint64_t owed_ns, periods;
	struct tp_sample sample = {
		.pid = task->pid,
		.tid = task->tid,
		.application = perf_task_application(task),
		.cpu = absence->cpu,
		.context = absence->context,
		.stack_end = TICKPROF_END_NO_COPY,
		.frames = perf->frames,
		.weights = &periods,
	};

	now_ns = TP_MIN(now_ns, perf->source.end_ns);
	if (!absence->since_ns || now_ns <= absence->since_ns)
		return;
	owed_ns = absence->rest_ns + now_ns - absence->since_ns;
	periods = owed_ns / perf->source.period_ns;
	absence->rest_ns =
		(uint32_t)(owed_ns - periods * perf->source.period_ns);
	absence->since_ns = sample.time_ns = now_ns;
	if (!periods)
		return;
	if (stack) {
		sample.frames = stack->frames;
		sample.nr_frames = stack->nr_frames;
		sample.stack_end = stack->end;
	}
	sample.comm = perf_task_introduce(&perf->tasks, task, sink);
	perf->nr_read++;
	sink->sample(sink->data, &sample);
}

static void end_absence(struct perf_task *task)
{
	free(task->absence.stack);
	task->absence.stack = NULL;
	task->absence.since_ns = 0;
}

void perf_waits_forget(struct perf_source *perf, uint64_t now_ns,
		       const struct source_sink *sink)
{
	tp_vec_for_each(task, &perf->tasks.by_tid) {
		pay(perf, task, now_ns, sink);
		end_absence(task);
	}
}

struct keeper {
	struct perf_source *perf;
	const struct source_sink *sink;
};

static void keep_stack(void *data, const struct tp_sample *sample)
{
	const struct keeper *keeper = data;
	size_t size = sample->nr_frames * sizeof(*sample->frames);
	struct perf_stack *stack;
	struct perf_task *task;

	/* The unwinder may also finish samples that it had put off. */
	if (sample->context != TICKPROF_CONTEXT_WAITING) {
		keeper->sink->sample(keeper->sink->data, sample);
		return;
	}
	task = perf_tasks_get(&keeper->perf->tasks, sample->pid, sample->tid);
	if (!task)
		return;
	free(task->absence.stack);
	task->absence.stack = stack = malloc(sizeof(*stack) + size);
	if (!stack)
		return;
	stack->nr_frames = sample->nr_frames;
	stack->end = sample->stack_end;
	memcpy(stack->frames, sample->frames, size);
}

static void pass_process_on(void *data, const struct tp_process *process)
{
	const struct source_sink *sink = ((const struct keeper *)data)->sink;

	sink->process(sink->data, process);
}

void perf_waits_take_stack(struct perf_source *perf, struct tp_cursor *record,
			   const struct source_sink *sink)
{
	struct keeper keeper = { perf, sink };

	charge(perf, &perf->waits.stacks, STACK_PRICE);
	if (perf->waits.stacks.credit_ns > 0)
		perf_take_sample(
			perf, record, 0, 0,
			&(struct source_sink){ .sample = keep_stack,
					       .process = pass_process_on,
					       .data = &keeper });
}

void perf_waits_take_switch(struct perf_source *perf,
			    const struct perf_ring *ring, uint16_t misc,
			    struct tp_cursor *record,
			    const struct source_sink *sink)
{
	struct perf_task *task;
	uint32_t pid, tid;

	charge(perf, &perf->waits.times, TIME_PRICE);
	/* The record ends in these two and its time. */
	tp_get_bytes(record, tp_cursor_left(record) - 2 * sizeof(uint64_t));
	pid = tp_get_u32(record);
	tid = tp_get_u32(record);
	/* Zero is the idle task, and -1 one that has been reaped. */
	if ((int32_t)tid <= 0 || perf->waits.times.is_off)
		return;
	task = perf_tasks_get(&perf->tasks, pid, tid);
	if (!task || !task->followed || task->exit_round)
		return;
	if (!(misc & PERF_RECORD_MISC_SWITCH_OUT)) {
		pay(perf, task, ring->next_ns, sink);
		end_absence(task);
		return;
	}
	task->absence.since_ns = ring->next_ns;
	task->absence.cpu = ring->cpu;
	task->absence.context = misc & MISC_PREEMPTED ?
					TICKPROF_CONTEXT_RUNNABLE :
					TICKPROF_CONTEXT_WAITING;
}

/* Returns whether it has just been turned off. */
static bool tend_gate(struct perf_waits *waits, struct perf_gate *gate,
		      int64_t elapsed_ns)
{
	static const struct itimerspec rest = { .it_value.tv_nsec = REST_NS };
	bool was_off = gate->is_off;

	gate->credit_ns = TP_MIN(gate->credit_ns + elapsed_ns, BURST_NS);
	gate->credit_ns = TP_MAX(gate->credit_ns, -BURST_NS);
	gate->is_off = gate->credit_ns < (was_off ? REST_NS : 0);
	if (gate->is_off != was_off)
		turn(gate, was_off);
	/* Nothing else may bring a round in which to turn it on again. */
	if (gate->is_off)
		timerfd_settime(waits->timer_fd, 0, &rest, NULL);
	return gate->is_off && !was_off;
}

void perf_waits_end_round(struct perf_source *perf, uint64_t now_ns,
			  const struct source_sink *sink)
{
	struct perf_waits *waits = &perf->waits;
	uint64_t elapsed_ns;

	if (perf->stopped)
		now_ns = waits->turned_ns;
	elapsed_ns = now_ns - waits->round_ns;
	waits->round_ns = now_ns;
	/* How many threads waited meanwhile is not known, so count one. */
	if (waits->times.is_off)
		perf->source.counts.lost[TP_LOSS_OTHER] +=
			elapsed_ns / perf->source.period_ns;
	if (now_ns >= waits->repeat_ns || perf->stopped) {
		waits->repeat_ns = now_ns + REPEAT_NS;
		tp_vec_for_each(task, &perf->tasks.by_tid)
			pay(perf, task, now_ns, sink);
	}
	if (perf->stopped)
		return;
	if (tend_gate(waits, &waits->times, (int64_t)elapsed_ns))
		perf_waits_forget(perf, now_ns, sink);
	/* A stack is of no use without its times. */
	if (waits->times.is_off)
		waits->stacks.credit_ns = -(int64_t)elapsed_ns - 1;
	tend_gate(waits, &waits->stacks, (int64_t)elapsed_ns);
}
