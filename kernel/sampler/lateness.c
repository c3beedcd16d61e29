// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The timer cannot interrupt a handler, or code that holds interrupts off. Such
 * time shows only as a sample that arrives late. But a sample is also late
 * after a deep idle state's slow wake-up, and when the host of a virtual machine
 * is slow to deliver it, and then the time is the interrupted code's own. So a
 * delay is weighed against other evidence:
 *
 *  - The kernel's counts tell whether the timer came "alone": no other handler
 *    can have been running when it expired.
 *  - Only kernel code can hold interrupts off, and the sample then lands just
 *    after the instruction that turns them on.
 *  - A kernel that stops its tick knows exactly how long a CPU was idle.
 *
 * Samples that come alone show what delays this machine has without a handler,
 * and the others are measured against that.
 */
#include <linux/ptrace.h>

#include "kernel/arch/arch.h"
#include "kernel/sampler/lateness.h"
#include "portable/throttle.h"

/* A tick that is later than this was held up. */
#define TICK_LIMIT_NS ((u32)TICK_NSEC / 32)

/*
 * Each sample on time takes a point off host_score. User code cannot delay the
 * timer, so a few late samples there show that a host does. In kernel code it
 * takes one in five, as we might have missed the instruction that unmasked.
 */
#define HOST_POINTS_USER 32
#define HOST_POINTS_KERNEL 4
#define HOST_SCORE_SURE 64
#define HOST_SCORE_MAX 1024
#define CHANCE_OUTLIERS 2

/*
 * idle_surplus_ns also drifts by chance, so it is clamped to so many periods.
 */
#define SURPLUS_PERIODS 16

/* Whether no other handler can have been running when the timer expired. */
static __always_inline bool came_alone(struct tp_lateness *lateness,
				       const struct hrtimer *timer)
{
	u32 interrupts = tp_interrupt_count() - lateness->interrupts;
	u32 timer_interrupts = lateness->ticks;
	bool behind_a_timer = false;

#ifdef CONFIG_HIGH_RES_TIMERS
	if (likely(!lateness->ticks)) {
		const struct hrtimer_cpu_base *base = timer->base->cpu_base;

		/*
		 * Another timer delays ours either by being the one that this
		 * interrupt was set for, or by running past our expiry, which
		 * makes the kernel retry.
		 */
		behind_a_timer =
			(base->next_timer != timer && !lateness->on_tick) ||
			base->nr_retries != lateness->timer_retries;
		timer_interrupts = base->nr_events - lateness->timer_interrupts;
		lateness->timer_interrupts = base->nr_events;
		lateness->timer_retries = base->nr_retries;
	}
#endif
	lateness->interrupts += interrupts;
	return !behind_a_timer && interrupts <= timer_interrupts;
}

/* Moves prompt_ns to where about one delay in nine is shorter. */
static void learn_prompt(struct tp_lateness *lateness, u32 delay_ns)
{
	if (unlikely(!lateness->prompt_ns))
		lateness->prompt_ns = min(delay_ns, lateness->limit_ns) + 1;
	else if (delay_ns < lateness->prompt_ns)
		lateness->prompt_ns -= lateness->prompt_ns / 8;
	else if (lateness->prompt_ns < lateness->limit_ns)
		lateness->prompt_ns += lateness->prompt_ns / 64 + 1;
}

/* Moves usual_ns to where about one delay in seventeen is longer. */
static void learn_usual(struct tp_lateness *lateness, u32 delay_ns)
{
	if (delay_ns > lateness->usual_ns)
		lateness->usual_ns =
			max(lateness->usual_ns, lateness->prompt_ns) +
			lateness->usual_ns / 8;
	else
		lateness->usual_ns -= lateness->usual_ns / 128;
}

static bool is_prompt(const struct tp_lateness *lateness, u32 delay_ns)
{
	if (delay_ns > lateness->limit_ns)
		return false;
	/* The tick's own work comes first, and its length varies. */
	return lateness->on_tick ||
	       delay_ns <= lateness->prompt_ns * 3 / 2 + NSEC_PER_USEC;
}

static bool host_delays_timers(const struct tp_lateness *lateness)
{
	return lateness->host_score >= HOST_SCORE_SURE;
}

static void blame_host(struct tp_lateness *lateness,
		       const struct tp_arrival *arrival, u32 points)
{
	lateness->host_ns = max(lateness->host_ns, arrival->delay_ns);
	lateness->host_score =
		min_t(u64, lateness->host_score + points * arrival->periods,
		      HOST_SCORE_MAX);
}

/*
 * Whether a delay is too long to be the host's. One or two such delays may be
 * its worst stalls, but those that keep coming are a long handler's.
 */
static bool outlasts_host(struct tp_lateness *lateness, u32 delay_ns)
{
	if (delay_ns / 2 <= lateness->host_ns)
		return false;
	return ++lateness->outliers > CHANCE_OUTLIERS;
}

static bool busy_cpu_was_held_up(struct tp_lateness *lateness,
				 const struct tp_arrival *arrival, bool alone)
{
	bool user = arrival->regs && user_mode(arrival->regs);
	u32 delay_ns = arrival->delay_ns;

	if (likely(delay_ns <= lateness->limit_ns)) {
		if (lateness->host_score)
			lateness->host_score--;
		if (likely(alone)) {
			learn_usual(lateness, delay_ns);
			return false;
		}
		if (is_prompt(lateness, delay_ns) ||
		    delay_ns <= lateness->usual_ns)
			return false;
	} else if (!user &&
		   (!arrival->regs || tp_arch_just_unmasked(arrival->regs))) {
		return true;
	}
	if (!alone)
		return !host_delays_timers(lateness) ||
		       outlasts_host(lateness, delay_ns);
	blame_host(lateness, arrival,
		   user ? HOST_POINTS_USER : HOST_POINTS_KERNEL);
	return !user && !host_delays_timers(lateness);
}

/*
 * A delay no longer than a wake-up could be either that or a handler. All such
 * samples have the idle loop's stack, so only their total matters, and
 * `overdrawn` steers that to the kernel's own account.
 */
static bool handler_ran_in_idle(struct tp_lateness *lateness, u32 delay_ns,
				bool alone, const struct tp_idle_reading *time,
				bool overdrawn)
{
	if (alone || time->awake_ns + TP_LATE_MIN_NS < delay_ns)
		lateness->wake_ns = max(lateness->wake_ns, delay_ns);
	if (alone)
		return false;
	if (!time->known)
		return !is_prompt(lateness, delay_ns) &&
		       delay_ns - delay_ns / 8 > lateness->wake_ns;
	/* Where all wake-ups are slow, a handler's delay can look prompt too. */
	if (is_prompt(lateness, delay_ns) && delay_ns <= TP_LATE_MIN_NS)
		return false;
	return overdrawn ||
	       delay_ns > 2 * (u64)lateness->wake_ns + TP_LATE_MIN_NS;
}

static noinline bool idle_cpu_was_held_up(struct tp_lateness *lateness,
					  const struct tp_arrival *arrival,
					  bool alone)
{
	struct tp_idle_reading time =
		tp_idle_meter_read(&lateness->meter, arrival->now);
	s64 bound_ns = (s64)SURPLUS_PERIODS * lateness->period_ns;
	s64 weight_ns = arrival->periods * lateness->period_ns;
	s64 surplus_ns =
		lateness->idle_surplus_ns - time.idle_ns - lateness->cost_ns;
	bool held_up =
		handler_ran_in_idle(lateness, arrival->delay_ns, alone, &time,
				    surplus_ns + weight_ns / 2 > 0);

	if (!held_up)
		surplus_ns += weight_ns;
	lateness->idle_surplus_ns = clamp(surplus_ns, -bound_ns, bound_ns);
	return held_up;
}

bool tp_interrupts_were_off(struct tp_lateness *lateness,
			    const struct tp_arrival *arrival, bool idle)
{
	bool alone = came_alone(lateness, arrival->timer);

	learn_prompt(lateness, arrival->delay_ns);
	return idle ? idle_cpu_was_held_up(lateness, arrival, alone) :
		      busy_cpu_was_held_up(lateness, arrival, alone);
}

void tp_lateness_review(struct tp_lateness *lateness, u32 limit_ns, u32 cost_ns)
{
	if (!lateness->ticks)
		lateness->limit_ns = limit_ns;
	lateness->cost_ns = cost_ns;
	lateness->outliers /= 2;
	lateness->host_ns -= lateness->host_ns / 16;
	lateness->wake_ns -= lateness->wake_ns / 16;
}

void tp_lateness_resume(struct tp_lateness *lateness,
			const struct hrtimer *timer, u64 now)
{
	came_alone(lateness, timer);
	tp_idle_meter_read(&lateness->meter, now);
}

void tp_lateness_init(struct tp_lateness *lateness, u32 period_ns, bool on_tick,
		      bool low_res)
{
	*lateness = (struct tp_lateness){
		.period_ns = period_ns,
		.on_tick = on_tick,
		.ticks = low_res ? period_ns / (u32)TICK_NSEC : 0,
		.limit_ns = low_res ? TICK_LIMIT_NS : TP_LATE_MAX_NS,
	};
}
