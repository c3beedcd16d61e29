// SPDX-License-Identifier: GPL-2.0-or-later
/* One pinned timer on each CPU, whose callback runs in the hard interrupt. */
#include <asm/irq_regs.h>
#include <linux/cpuhotplug.h>
#include <linux/jiffies.h>
#include <linux/ptrace.h>
#include <linux/random.h>

#include "kernel/compat/compat.h"
#include "kernel/counter/events.h"
#include "kernel/session.h"

/* Idle samples in a row after which config.idle_hz applies. */
#define IDLE_RUN 64

static enum cpuhp_state hotplug_state;

bool tp_timers_are_low_res(void)
{
	return hrtimer_resolution >= TICK_NSEC;
}

static enum tickprof_context context_of(struct pt_regs *regs, bool late)
{
	enum tickprof_context context = TICKPROF_CONTEXT_KERNEL;

	if (regs && user_mode(regs))
		context = TICKPROF_CONTEXT_USER;
	else if (in_serving_softirq())
		context = TICKPROF_CONTEXT_SOFTIRQ;
	else if (is_idle_task(current))
		return TICKPROF_CONTEXT_IDLE;
	return late ? TICKPROF_CONTEXT_IRQS_OFF : context;
}

static unsigned int choose_slowdown(struct tp_cpu *cpu,
				    enum tickprof_context context)
{
	if (context != TICKPROF_CONTEXT_IDLE) {
		cpu->idle_run = 0;
		return cpu->throttle;
	}
	if (cpu->idle_run < IDLE_RUN) {
		cpu->idle_run++;
		return cpu->throttle;
	}
	return max(cpu->throttle, cpu->session->idle_slowdown);
}

/*
 * A low-resolution timer runs at the first tick after its expiry, and one that
 * expires near a tick could slip to the next. So steer the schedule to lie
 * halfway between ticks, whatever their phase and drift.
 */
static void keep_between_ticks(struct tp_schedule *schedule, u32 delay)
{
	if (delay < TICK_NSEC)
		schedule->covered += ((s32)delay - (s32)(TICK_NSEC / 2)) / 8;
}

/* Early in the boot, each tick serves all the expiries since the last. */
static bool awaits_high_res(const struct tp_session *session)
{
	return !session->low_res && tp_timers_are_low_res();
}

static noinline void measure_cost(struct tp_cpu *cpu, u64 began)
{
	const struct tp_session *session = cpu->session;
	unsigned int interrupts = !!session->window_ns;
	u64 cost;

	tp_costs_add(&cpu->costs, min_t(u64, ktime_get_ns() - began, U32_MAX));
	if (cpu->until_review)
		return;
	if (!(session->config.flags & TICKPROF_CONFIG_TICK))
		interrupts++;
	/* Until then, the wait for the tick would pass for our own cost. */
	if (!awaits_high_res(session)) {
		cost = tp_costs_per_sample(&cpu->costs, interrupts);
		cpu->throttle =
			tp_slowdown_for(cost, session->budget_ns, cpu->throttle,
					session->max_slowdown);
		if (!session->low_res)
			cpu->late_ns = tp_costs_late_ns(&cpu->costs);
	}
	tp_costs_reset(&cpu->costs);
	cpu->until_review = TP_REVIEW_EVERY;
}

/* The next interrupt: the sample's own, or the one that opens its window. */
static u64 next_interrupt(struct tp_cpu *cpu, u64 now)
{
	u32 window_ns = cpu->session->window_ns;
	u64 expiry = cpu->schedule.expiry;

	if (likely(!window_ns))
		return expiry;
	cpu->opening_window = expiry > now + window_ns;
	return cpu->opening_window ? expiry - window_ns : expiry;
}

static void sample_now(struct tp_cpu *cpu, u64 now)
{
	struct pt_regs *regs = get_irq_regs();
	u32 delay = min_t(u64, now - cpu->schedule.expiry, U32_MAX);
	enum tickprof_context context = context_of(regs, delay > cpu->late_ns);
	u64 periods;

	if (delay < cpu->costs.latency)
		cpu->costs.latency = delay;
	if (unlikely(cpu->session->low_res))
		keep_between_ticks(&cpu->schedule, delay);
	periods = tp_schedule_advance(&cpu->schedule, now,
				      choose_slowdown(cpu, context));
	hrtimer_set_expires(&cpu->timer, next_interrupt(cpu, now));
	tp_sample_take(cpu, regs, now, periods, context);
	if (unlikely(--cpu->until_review % TP_COST_EVERY == 0))
		measure_cost(cpu, now);
}

/* Returns false if the interrupt came so late that the sample is due. */
static noinline bool open_window(struct tp_cpu *cpu)
{
	cpu->opening_window = false;
	if (ktime_get_ns() >= cpu->schedule.expiry)
		return false;
	hrtimer_set_expires(&cpu->timer, cpu->schedule.expiry);
	tp_events_open_window(cpu->session->events);
	return true;
}

static enum hrtimer_restart timer_fired(struct hrtimer *timer)
{
	struct tp_cpu *cpu = container_of(timer, struct tp_cpu, timer);
	struct tp_events *events = cpu->session->events;

	if (events) {
		if (cpu->opening_window && open_window(cpu))
			return HRTIMER_RESTART;
		tp_events_latch(events);
	}
	sample_now(cpu, ktime_get_ns());
	return HRTIMER_RESTART;
}

static void start_schedule(struct tp_cpu *cpu, u64 now, u32 seed)
{
	const struct tickprof_config *config = &cpu->session->config;
	bool on_tick = config->flags & TICKPROF_CONFIG_TICK;
	u64 origin = now - config->period_ns / 2;

	/* The tick lies on this grid, so one interrupt serves both timers. */
	if (on_tick)
		origin = div_u64(now, TICK_NSEC) * TICK_NSEC;
	if (cpu->session->low_res)
		origin = now - TICK_NSEC / 2;
	tp_schedule_start(&cpu->schedule, origin, config->period_ns, !on_tick,
			  seed);
}

/* Runs on that CPU, for each that is online and each that comes later. */
static int start_cpu(unsigned int number, struct hlist_node *node)
{
	struct tp_session *session =
		container_of(node, struct tp_session, hotplug);
	struct tp_cpu *cpu = per_cpu_ptr(session->cpus, number);
	u32 seed = get_random_u32();
	unsigned long flags;
	u64 now;

	cpu->session = session;
	cpu->late_ns = session->low_res ? TICK_NSEC : TP_LATE_MAX_NS;
	if (awaits_high_res(session))
		cpu->late_ns = 2 * TICK_NSEC;
	cpu->until_review = TP_REVIEW_EVERY;
	cpu->idle_run = 0;
	tp_costs_reset(&cpu->costs);
	tp_space_init(&cpu->space, session);
	hrtimer_setup(&cpu->timer, timer_fired, CLOCK_MONOTONIC,
		      HRTIMER_MODE_ABS_PINNED_HARD);

	local_irq_save(flags);
	if (session->events)
		tp_events_start_cpu(session->events);
	now = ktime_get_ns();
	start_schedule(cpu, now, seed);
	hrtimer_start(&cpu->timer, ns_to_ktime(next_interrupt(cpu, now)),
		      HRTIMER_MODE_ABS_PINNED_HARD);
	local_irq_restore(flags);
	return 0;
}

/* Left running, even a pinned timer would move off a CPU that is dying. */
static int stop_cpu(unsigned int number, struct hlist_node *node)
{
	struct tp_session *session =
		container_of(node, struct tp_session, hotplug);

	hrtimer_cancel(&per_cpu_ptr(session->cpus, number)->timer);
	return 0;
}

int tp_timers_start(struct tp_session *session)
{
	return cpuhp_state_add_instance(hotplug_state, &session->hotplug);
}

void tp_timers_stop(struct tp_session *session)
{
	cpuhp_state_remove_instance(hotplug_state, &session->hotplug);
}

int tp_timers_init(void)
{
	int state;

	/* Sampling the boot needs them before the driver's own init. */
	if (hotplug_state)
		return 0;
	state = cpuhp_setup_state_multi(CPUHP_AP_ONLINE_DYN, "tickprof:online",
					start_cpu, stop_cpu);
	if (state < 0)
		return state;
	hotplug_state = state;
	return 0;
}

void tp_timers_exit(void)
{
	/* Built in, the boot's session may still be using the state. */
	if (__is_defined(MODULE))
		cpuhp_remove_multi_state(hotplug_state);
}
