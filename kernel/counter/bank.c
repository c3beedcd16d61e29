// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The counters that run on one CPU. Only that CPU touches its bank, and always
 * with interrupts off, so there is no lock, and the idle path may come here.
 */
#include <linux/hrtimer.h>
#include <linux/percpu.h>

#include "kernel/counter/private.h"

struct tp_bank {
	struct list_head counters;
	/*
	 * Reads every counter before it can wrap. Samples cannot be relied on
	 * for that: they stop, and slow down under load.
	 */
	struct hrtimer guard;
	u64 guard_ns;
	bool powered_down;
	bool suspended;
	bool access_granted;
	unsigned long found_access;
};

static DEFINE_PER_CPU(struct tp_bank, tp_banks);

static void fold(struct tp_counter_cpu *state)
{
	struct tp_counter *counter = state->counter;
	const struct tp_backend *backend = state->backend;

	if (!backend->system_wide) {
		tp_counter_advance(&state->sum, backend->read(state),
				   counter->width);
		return;
	}
	raw_spin_lock(&counter->lock);
	state->sum.total += tp_counter_advance(
		&counter->sum, backend->read(state), counter->width);
	raw_spin_unlock(&counter->lock);
}

u64 tp_counter_read(struct tp_counter *counter)
{
	struct tp_counter_cpu *state = this_cpu_ptr(counter->cpus);

	if (likely(state->running))
		fold(state);
	return state->sum.total;
}

static int start(struct tp_counter_cpu *state)
{
	const struct tp_backend *backend = state->backend;
	int error = backend->start ? backend->start(state) : 0;

	if (error)
		return error;
	if (!backend->system_wide)
		state->sum.raw = backend->read(state);
	state->running = true;
	return 0;
}

static void stop(struct tp_counter_cpu *state)
{
	const struct tp_backend *backend = state->backend;

	fold(state);
	state->running = false;
	if (backend->stop)
		backend->stop(state);
}

static bool should_run(const struct tp_bank *bank,
		       const struct tp_counter_cpu *state)
{
	return !bank->suspended &&
	       (!bank->powered_down || state->backend->survives_idle);
}

static void sync_counters(struct tp_bank *bank)
{
	struct tp_counter_cpu *state;

	list_for_each_entry(state, &bank->counters, link) {
		bool wanted = should_run(bank, state);

		/* One that fails to restart is tried again next time. */
		if (wanted && !state->running)
			start(state);
		else if (!wanted && state->running)
			stop(state);
	}
}

static enum hrtimer_restart guard_expired(struct hrtimer *timer)
{
	struct tp_bank *bank = container_of(timer, struct tp_bank, guard);
	u64 periods = hrtimer_forward_now(timer, ns_to_ktime(bank->guard_ns));
	/* The last reading was less than this long ago. */
	u64 unread_ns = (periods + 1) * bank->guard_ns;
	struct tp_counter_cpu *state;

	list_for_each_entry(state, &bank->counters, link) {
		tp_counter_read(state->counter);
		if (unread_ns > state->counter->wrap_ns)
			atomic_inc(&state->counter->nr_overdue);
	}
	if (periods > 1)
		pr_warn_ratelimited(
			"tickprof: a timer was late, and a counter may have wrapped unseen\n");
	return HRTIMER_RESTART;
}

static void sync_guard(struct tp_bank *bank)
{
	struct tp_counter_cpu *state;
	u64 wrap_ns = TP_COUNTER_NEVER_NS;

	hrtimer_cancel(&bank->guard);
	list_for_each_entry(state, &bank->counters, link) {
		tp_counter_read(state->counter);
		wrap_ns = min(wrap_ns, state->counter->wrap_ns);
	}
	if (list_empty(&bank->counters))
		return;
	bank->guard_ns = tp_counter_longest_period_ns(wrap_ns);
	hrtimer_start(&bank->guard, ns_to_ktime(bank->guard_ns),
		      HRTIMER_MODE_REL_PINNED_HARD);
}

/*
 * Access is not withdrawn when counters pause or a CPU goes offline, because a
 * program could still be reading, and would fault.
 */
void tp_bank_sync_user_access(void)
{
	struct tp_bank *bank = this_cpu_ptr(&tp_banks);
	struct tp_counter_cpu *state;
	unsigned long bits = 0;

	list_for_each_entry(state, &bank->counters, link)
		if (READ_ONCE(state->counter->exposures))
			bits |= state->counter->access_bits;
	if (!bits && !bank->access_granted)
		return;
	if (!bank->access_granted)
		bank->found_access = tp_counter_arch.get_user_access();
	tp_counter_arch.set_user_access(bank->found_access | bits);
	bank->access_granted = bits != 0;
}

int tp_bank_add(struct tp_counter *counter)
{
	struct tp_bank *bank = this_cpu_ptr(&tp_banks);
	struct tp_counter_cpu *state = this_cpu_ptr(counter->cpus);
	int error = should_run(bank, state) ? start(state) : 0;

	if (error)
		return error;
	list_add_tail(&state->link, &bank->counters);
	sync_guard(bank);
	return 0;
}

void tp_bank_remove(struct tp_counter *counter)
{
	struct tp_counter_cpu *state = this_cpu_ptr(counter->cpus);

	if (state->running)
		stop(state);
	list_del_init(&state->link);
	sync_guard(this_cpu_ptr(&tp_banks));
}

void tp_bank_set_idle(bool powered_down)
{
	struct tp_bank *bank = this_cpu_ptr(&tp_banks);

	bank->powered_down = powered_down;
	sync_counters(bank);
	if (!powered_down)
		tp_bank_sync_user_access();
}

void tp_bank_set_suspended(bool suspended)
{
	struct tp_bank *bank = this_cpu_ptr(&tp_banks);

	bank->suspended = suspended;
	sync_counters(bank);
}

void tp_bank_init(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		struct tp_bank *bank = per_cpu_ptr(&tp_banks, cpu);

		INIT_LIST_HEAD(&bank->counters);
		hrtimer_setup(&bank->guard, guard_expired, CLOCK_MONOTONIC,
			      HRTIMER_MODE_REL_PINNED_HARD);
	}
}
