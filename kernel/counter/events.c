// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Weights for samples. The full delta, since the last sample, adds up to the
 * counter's total but belongs to whatever ran in that time. The window delta
 * covers only the last few microseconds, and so belongs to the sampled code.
 */
#include <linux/cpu.h>
#include <linux/hrtimer.h>
#include <linux/percpu.h>
#include <linux/slab.h>

#include "kernel/counter/private.h"
#include "kernel/counter/events.h"

struct events_cpu {
	u64 latched[TICKPROF_MAX_EVENTS];
	u64 previous[TICKPROF_MAX_EVENTS];
	u64 at_window[TICKPROF_MAX_EVENTS];
	u64 window_opened_ns; /* 0 when none is open */
	bool window_held;
	struct tp_interrupt_cost own;
};

struct tp_events {
	struct tp_counter_set set;
	struct events_cpu __percpu *cpus;
	u32 period_ns;
	u32 window_ns;
	u32 interrupt_ns;
};

void tp_events_start_cpu(struct tp_events *events)
{
	struct events_cpu *cpu = this_cpu_ptr(events->cpus);

	cpu->window_opened_ns = 0;
	tp_counter_set_read(&events->set, cpu->latched);
}

void tp_events_open_window(struct tp_events *events)
{
	struct events_cpu *cpu = this_cpu_ptr(events->cpus);

	cpu->window_opened_ns = ktime_get_ns();
	tp_counter_set_read(&events->set, cpu->at_window);
}

void tp_events_latch(struct tp_events *events)
{
	struct events_cpu *cpu = this_cpu_ptr(events->cpus);
	unsigned int i;

	for (i = 0; i < events->set.count; i++) {
		cpu->previous[i] = cpu->latched[i];
		cpu->latched[i] = tp_counter_read(events->set.counters[i]);
	}
	cpu->window_held =
		cpu->window_opened_ns &&
		tp_window_held(ktime_get_ns() - cpu->window_opened_ns,
			       events->window_ns);
	cpu->window_opened_ns = 0;
}

static u64 window_weight(const struct tp_events *events, unsigned int index,
			 u64 periods, u8 context)
{
	const struct events_cpu *cpu = this_cpu_ptr(events->cpus);
	u64 latched = cpu->latched[index];

	if (cpu->window_held)
		return tp_window_weight(latched - cpu->at_window[index],
					cpu->own.events[index], periods);
	/* A sleeping CPU wakes late, but is known to have been doing nothing. */
	if (!events->window_ns || context == TICKPROF_CONTEXT_IDLE)
		return 0;
	return tp_window_share(latched - cpu->previous[index],
			       events->window_ns - events->interrupt_ns,
			       events->period_ns);
}

void tp_events_fill(struct tp_events *events, u64 *weights, u8 context)
{
	const struct events_cpu *cpu = this_cpu_ptr(events->cpus);
	bool user_mode = context == TICKPROF_CONTEXT_USER;
	unsigned int i;

	for (i = 0; i < events->set.count; i++) {
		u64 *pair = &weights[1 + 2 * i];

		if (tp_counter_set_wants(&events->set, i, user_mode)) {
			pair[0] = cpu->latched[i] - cpu->previous[i];
			pair[1] = window_weight(events, i, weights[0], context);
		} else {
			pair[0] = 0;
			pair[1] = 0;
		}
	}
}

/* A CPU that is offline now is taken to be like the first one. */
static int calibrate(struct tp_events *events)
{
	const struct tp_interrupt_cost *first = NULL;
	u64 longest_ns = 0;
	unsigned int cpu;
	int error = 0;

	cpus_read_lock();
	for_each_online_cpu(cpu) {
		struct tp_interrupt_cost *own =
			&per_cpu_ptr(events->cpus, cpu)->own;

		error = tp_interrupt_cost_measure(own, &events->set, cpu);
		if (error)
			goto out;
		longest_ns = max(longest_ns, own->ns);
		first = first ?: own;
	}
	for_each_possible_cpu(cpu)
		if (!cpu_online(cpu))
			per_cpu_ptr(events->cpus, cpu)->own = *first;
	events->interrupt_ns = min_t(u64, longest_ns, U32_MAX);
out:
	cpus_read_unlock();
	return error;
}

static int choose_window(struct tp_events *events,
			 struct tickprof_counter_set *request)
{
	bool automatic = request->window_ns == TICKPROF_WINDOW_AUTO;
	u32 window_ns = request->window_ns;
	int error;

	request->window_ns = 0;
	request->interrupt_ns = 0;
	if (!window_ns)
		return 0;
	if (hrtimer_resolution > TICKPROF_MIN_WINDOW_NS)
		return automatic ? 0 : -ETIME;
	error = calibrate(events);
	if (error)
		return error;
	request->interrupt_ns = events->interrupt_ns;
	if (automatic)
		window_ns = tp_window_default_ns(events->period_ns,
						 events->interrupt_ns);
	else if (window_ns < TICKPROF_MIN_WINDOW_NS ||
		 window_ns < tp_window_shortest_ns(events->interrupt_ns) ||
		 window_ns > tp_window_longest_ns(events->period_ns))
		return -EDOM;
	events->window_ns = window_ns;
	request->window_ns = window_ns;
	return 0;
}

/* Names the counter that wraps soonest, so that one change of rate will do. */
static int check_wraps(struct tickprof_counter_set *request)
{
	const struct tickprof_counter *counters = request->counters;
	unsigned int soonest = 0, i;

	for (i = 1; i < request->nr_counters; i++)
		if (counters[i].wrap_ns < counters[soonest].wrap_ns)
			soonest = i;
	if (request->period_ns <=
	    tp_counter_longest_period_ns(counters[soonest].wrap_ns))
		return 0;
	request->failed = soonest;
	return -ERANGE;
}

static int set_up(struct tp_events *events,
		  struct tickprof_counter_set *request)
{
	int error;

	if (!request->nr_counters || !request->period_ns)
		return -EINVAL;
	events->period_ns = request->period_ns;
	events->cpus = alloc_percpu(struct events_cpu);
	if (!events->cpus)
		return -ENOMEM;
	error = tp_counter_set_get(&events->set, request);
	if (!error)
		error = check_wraps(request);
	return error ?: choose_window(events, request);
}

struct tp_events *tp_events_select(void __user *argument)
{
	struct tickprof_counter_set *request = tp_request_fetch(argument);
	struct tp_events *events;
	int error;

	if (IS_ERR(request))
		return ERR_CAST(request);
	events = kzalloc(sizeof(*events), GFP_KERNEL);
	error = events ? set_up(events, request) : -ENOMEM;
	error = tp_request_answer(request, argument, error);
	if (error) {
		tp_events_free(events);
		return ERR_PTR(error);
	}
	return events;
}

void tp_events_free(struct tp_events *events)
{
	if (!events)
		return;
	tp_counter_set_put(&events->set);
	free_percpu(events->cpus);
	kfree(events);
}

unsigned int tp_events_count(const struct tp_events *events)
{
	return events ? events->set.count : 0;
}

u32 tp_events_window_ns(const struct tp_events *events)
{
	return events ? events->window_ns : 0;
}

int tp_events_check_period(const struct tp_events *events, u32 period_ns)
{
	return events && period_ns > events->period_ns ? -ERANGE : 0;
}

u64 tp_events_max_gap_ns(const struct tp_events *events)
{
	u64 gap_ns = U64_MAX;
	unsigned int i;

	for (i = 0; i < tp_events_count(events); i++)
		gap_ns = min(gap_ns, tp_counter_longest_period_ns(
					     events->set.counters[i]->wrap_ns));
	return gap_ns;
}
