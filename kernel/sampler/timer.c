// SPDX-License-Identifier: GPL-2.0-or-later
#include <asm/irq_regs.h>
#include <linux/cpu.h>
#include <linux/cpuhotplug.h>
#include <linux/jiffies.h>
#include <linux/ptrace.h>
#include <linux/random.h>

#include "kernel/compat/compat.h"
#include "kernel/counter/events.h"
#include "kernel/sampler/timer.h"

/* Idle samples in a row after which a CPU dozes, if config.idle_hz is set. */
#define IDLE_RUN 64
/* The same, when the work that ended a doze was too short for any sample. */
#define SHORT_IDLE_RUN 2

/* The least time from one run of the watcher to the next. */
#define WATCHER_REST_NS (TICK_NSEC / 32)

/* With samples this far apart, each one is timed. */
#define SPARSE_NS (4 * NSEC_PER_MSEC)
/* tp_cpu.cost counts units of about a microsecond. */
#define COST_SHIFT 10

static enum cpuhp_state hotplug_state;
static atomic_t nr_samplers_on; /* samplers whose timers are on */

/* A CPU's last sample, kept only while several samplers run. */
struct last_sample {
	const struct tp_cpu *taker; /* only ever compared */
	u64 ended_ns;
	enum tickprof_context context;
};

static DEFINE_PER_CPU(struct last_sample, last_samples);

/* The context of the code that was interrupted. */
static enum tickprof_context context_of(struct pt_regs *regs)
{
	if (regs && user_mode(regs))
		return TICKPROF_CONTEXT_USER;
	if (in_serving_softirq())
		return TICKPROF_CONTEXT_SOFTIRQ;
	return is_idle_task(current) ? TICKPROF_CONTEXT_IDLE :
				       TICKPROF_CONTEXT_KERNEL;
}

/*
 * A low-resolution timer runs at the first tick after its expiry, and one that
 * expires near a tick could slip to the next. So steer the schedule to lie half
 * a tick before the ticks that are on time. A tick cannot be early, so an early
 * one corrects the schedule at once, and a late one only by what the two clocks
 * could have drifted. Returns how late this tick was.
 */
static u32 keep_between_ticks(struct tp_cpu *cpu, u32 delay_ns)
{
	struct tp_schedule *schedule = &cpu->schedule;
	s64 late_ns = (s64)delay_ns - TICK_NSEC / 2;
	s64 drift_ns = (s64)schedule->weight * (schedule->period / 128);

	if (late_ns <= 0 || !cpu->tick_found) {
		schedule->covered += min_t(s64, late_ns, TICK_NSEC / 2);
		cpu->tick_found = true;
		return 0;
	}
	schedule->covered += min3(late_ns, drift_ns, (s64)TICK_NSEC / 4);
	return late_ns;
}

/* True early in the boot, when each tick serves all expiries since the last. */
static bool awaits_high_res(const struct tp_sampler_settings *settings)
{
	return !settings->low_res && tp_timers_are_low_res();
}

static void choose_stride(struct tp_cpu *cpu)
{
	u32 stride = max3(cpu->throttle, READ_ONCE(cpu->least_stride),
			  cpu->thinning.stride);

	WRITE_ONCE(cpu->stride, min(stride, cpu->settings->max_stride));
}

static void review_cost(struct tp_cpu *cpu)
{
	u32 cost_ns = tp_costs_per_sample(&cpu->costs);

	/*
	 * Before high resolution, the wait for a tick would count as our cost.
	 */
	if (!awaits_high_res(cpu->settings)) {
		cpu->throttle = tp_stride_for(cost_ns, cpu->settings->budget_ns,
					      cpu->throttle);
		tp_lateness_review(&cpu->lateness,
				   tp_costs_late_ns(&cpu->costs), cost_ns);
	}
	tp_costs_reset(&cpu->costs);
}

static void plan_timing(struct tp_cpu *cpu)
{
	u64 gap_ns;

	choose_stride(cpu);
	gap_ns = (u64)cpu->stride * cpu->settings->config.period_ns;
	cpu->time_every = gap_ns >= SPARSE_NS ? 1 : TP_TIME_EVERY;
	cpu->until_timed = cpu->time_every;
}

static noinline void measure_cost(struct tp_cpu *cpu, u64 began)
{
	const struct tp_sampler_settings *settings = cpu->settings;
	unsigned int interrupts = !!settings->window_ns;

	if (!(settings->config.flags & TICKPROF_CONFIG_TICK))
		interrupts++;
	cpu->cost_ns += tp_costs_add(&cpu->costs, ktime_get_ns() - began,
				     interrupts, cpu->time_every);
	WRITE_ONCE(cpu->cost, cpu->cost_ns >> COST_SHIFT);
	if (tp_costs_need_review(&cpu->costs, settings->budget_ns, cpu->stride))
		review_cost(cpu);
	plan_timing(cpu);
}

static noinline void tend_ring(struct tp_cpu *cpu, u64 periods)
{
	tp_thinning_tend(&cpu->thinning, &cpu->writer.buffer.ring, periods);
	choose_stride(cpu);
}

void tp_cpu_tend_ring(struct tp_cpu *cpu, u64 periods)
{
	if (unlikely(tp_thinning_is_due(&cpu->thinning,
					&cpu->writer.buffer.ring)))
		tend_ring(cpu, periods);
}

/* The next interrupt: the sample's own, or the one that opens its window. */
static u64 next_interrupt(struct tp_cpu *cpu, u64 now)
{
	u32 window_ns = cpu->settings->window_ns;
	u64 expiry = cpu->schedule.expiry;

	if (likely(!window_ns))
		return expiry;
	cpu->opening_window = expiry > now + window_ns;
	return cpu->opening_window ? expiry - window_ns : expiry;
}

static __always_inline void take_if_followed(struct tp_cpu *cpu,
					     struct pt_regs *regs, u64 now,
					     u64 periods,
					     enum tickprof_context context)
{
	if (unlikely(cpu->settings->config.flags & TICKPROF_CONFIG_WALL)) {
		cpu->holder_tid = current->pid;
		memcpy(cpu->holder, current->comm, sizeof(cpu->holder));
	}
	if (cpu->followed && !tp_family_has(cpu->followed, current))
		return;
	tp_sample_take(&cpu->writer, regs, now, periods, context);
	tp_cpu_tend_ring(cpu, periods);
}

static void start_timer(struct tp_cpu *cpu, u64 expiry)
{
	hrtimer_start(&cpu->timer, ns_to_ktime(expiry),
		      HRTIMER_MODE_ABS_PINNED_HARD);
}

/*
 * The watcher runs in every timer interrupt of its CPU, yet causes none: it is
 * due almost at once, but has more slack than the sampling timer will leave it.
 * So it meets the first tick of a CPU that has work again, in the hard interrupt
 * even on PREEMPT_RT. The kernel runs a timer before its slack is used up only
 * if it is the first of its clock, so the watcher takes the least used clock.
 */
static void start_watcher(struct tp_cpu *cpu)
{
	hrtimer_start_range_ns(
		&cpu->watcher,
		ktime_add_ns(ktime_get_clocktai(), WATCHER_REST_NS),
		2 * (u64)cpu->settings->doze_gap_ns,
		HRTIMER_MODE_ABS_PINNED_HARD);
}

/* The gap is random, so that work in step with the tick is met in the end. */
static void doze_on(struct tp_cpu *cpu, u64 now)
{
	u32 gap_ns = cpu->settings->doze_gap_ns;

	start_timer(cpu,
		    now + gap_ns / 2 +
			    tp_random_below(&cpu->schedule.random, gap_ns));
	start_watcher(cpu);
}

static noinline void begin_doze(struct tp_cpu *cpu, u64 now)
{
	cpu->dozing = true;
	cpu->opening_window = false;
	tp_doze_begin(&cpu->doze, cpu->settings->doze_gap_ns, now);
	doze_on(cpu, now);
}

/* The weight of the expiries up to `until`, which the schedule moves past. */
static u64 periods_until(struct tp_cpu *cpu, u64 until)
{
	if (cpu->schedule.expiry > until)
		return 0;
	return tp_schedule_advance(&cpu->schedule, until, cpu->stride);
}

static void latch_events(struct tp_cpu *cpu)
{
	if (cpu->writer.events)
		tp_events_latch(cpu->writer.events);
}

static void store_unsampled(struct tp_cpu *cpu, u64 now, u64 periods,
			    enum tickprof_context context)
{
	if (!periods)
		return;
	latch_events(cpu);
	if (cpu->followed)
		return;
	tp_sample_take_blank(&cpu->writer, cpu->doze.comm, now, periods,
			     context);
	tp_cpu_tend_ring(cpu, periods);
}

/*
 * Work that came and went during the doze is stored as kernel time of no task.
 */
static void store_doze(struct tp_cpu *cpu, u64 now, u64 until)
{
	u64 periods = periods_until(cpu, until);
	u64 missed = tp_doze_take_missed(&cpu->doze, now, periods,
					 cpu->schedule.period);

	store_unsampled(cpu, now, periods - missed, TICKPROF_CONTEXT_IDLE);
	store_unsampled(cpu, now, missed, TICKPROF_CONTEXT_KERNEL);
}

/* The running task gets the periods that have passed since it began its work. */
static void end_doze(struct tp_cpu *cpu, u64 now, u8 idle_run)
{
	struct pt_regs *regs = get_irq_regs();
	u64 periods = periods_until(cpu, now);

	cpu->dozing = false;
	cpu->tick_found = false;
	cpu->idle_run = periods ? 0 : idle_run;
	if (periods) {
		latch_events(cpu);
		take_if_followed(cpu, regs, now, periods, context_of(regs));
	}
	tp_lateness_resume(&cpu->lateness, &cpu->timer, now);
	start_timer(cpu, next_interrupt(cpu, now));
}

static void stop_dozing(struct tp_cpu *cpu, u64 now)
{
	now = min(now, cpu->end_ns);
	store_doze(cpu, now, now);
	cpu->dozing = false;
}

/* Returns false if there was nothing to do, and the doze goes on as it was. */
static noinline bool look_at_doze(struct tp_cpu *cpu, bool must_store)
{
	u64 now = ktime_get_ns(), idle_until;
	enum tp_doze_finding finding;

	if (now >= cpu->end_ns) {
		stop_dozing(cpu, now);
		return true;
	}
	finding = tp_doze_look(&cpu->doze, now, &idle_until);
	if (finding == TP_DOZE_IDLE && !must_store)
		return false;
	store_doze(cpu, now, idle_until);
	if (finding == TP_DOZE_WORKING)
		end_doze(cpu, now, IDLE_RUN - SHORT_IDLE_RUN);
	else if (finding == TP_DOZE_MISSING_WORK)
		end_doze(cpu, now, 0);
	else
		doze_on(cpu, now);
	return true;
}

static enum hrtimer_restart watcher_fired(struct hrtimer *watcher)
{
	struct tp_cpu *cpu = container_of(watcher, struct tp_cpu, watcher);
	/*
	 * If the clock has just been set back, this interrupt would run the
	 * watcher over and over. Leave it to the sampling timer to restart it.
	 */
	bool early = ktime_before(ktime_get_clocktai(),
				  hrtimer_get_softexpires(watcher));

	if (cpu->dozing && !early && !look_at_doze(cpu, false))
		start_watcher(cpu);
	return HRTIMER_NORESTART;
}

/*
 * A sample that had to wait for another sampler's is late through no fault of the
 * program. Both interrupted the same instruction, so it takes the other's verdict
 * on whether interrupts were off there.
 */
static noinline const struct last_sample *find_sample_ahead(struct tp_cpu *cpu)
{
	const struct last_sample *last = this_cpu_ptr(&last_samples);

	if (last->taker == cpu ||
	    last->ended_ns <=
		    (u64)ktime_to_ns(hrtimer_get_expires(&cpu->timer)))
		return NULL;
	return last;
}

static noinline void note_last_sample(const struct tp_cpu *cpu,
				      enum tickprof_context context)
{
	struct last_sample *last = this_cpu_ptr(&last_samples);

	last->taker = cpu;
	last->context = context;
	last->ended_ns = ktime_get_ns();
}

static bool has_company(void)
{
	return unlikely(atomic_read(&nr_samplers_on) > 1);
}

static enum tickprof_context choose_context(struct tp_cpu *cpu,
					    const struct tp_arrival *arrival)
{
	const struct last_sample *ahead =
		has_company() ? find_sample_ahead(cpu) : NULL;
	enum tickprof_context context = context_of(arrival->regs);
	bool idle = context == TICKPROF_CONTEXT_IDLE;
	bool off;

	if (ahead) {
		off = ahead->context == TICKPROF_CONTEXT_IRQS_OFF;
		tp_lateness_resume(&cpu->lateness, &cpu->timer, arrival->now);
	} else if (unlikely(awaits_high_res(cpu->settings))) {
		off = !idle && arrival->delay_ns > 2 * TICK_NSEC;
	} else {
		off = tp_interrupts_were_off(&cpu->lateness, arrival, idle);
	}
	return off ? TICKPROF_CONTEXT_IRQS_OFF : context;
}

static enum hrtimer_restart sample_now(struct tp_cpu *cpu, u64 now)
{
	u64 delay_ns = now - cpu->schedule.expiry;
	enum tickprof_context context;
	struct tp_arrival arrival;

	if (unlikely(now >= cpu->end_ns))
		return HRTIMER_NORESTART;
	/* An initialiser would clear the structure first, for each sample. */
	arrival.timer = &cpu->timer;
	arrival.regs = get_irq_regs();
	arrival.now = now;
	arrival.delay_ns = unlikely(delay_ns >> 32) ? U32_MAX : delay_ns;
	if (arrival.delay_ns < cpu->costs.latency)
		cpu->costs.latency = arrival.delay_ns;
	if (unlikely(cpu->settings->low_res))
		arrival.delay_ns = keep_between_ticks(cpu, arrival.delay_ns);
	cpu->writer.throttled = cpu->schedule.weight > 1;
	arrival.periods = tp_schedule_advance(&cpu->schedule, now, cpu->stride);
	context = choose_context(cpu, &arrival);
	hrtimer_set_expires(&cpu->timer, ns_to_ktime(next_interrupt(cpu, now)));
	take_if_followed(cpu, arrival.regs, now, arrival.periods, context);
	if (unlikely(!--cpu->until_timed))
		measure_cost(cpu, now);
	if (has_company())
		note_last_sample(cpu, context);

	if (context != TICKPROF_CONTEXT_IDLE) {
		cpu->idle_run = 0;
	} else if (cpu->settings->doze_gap_ns && ++cpu->idle_run >= IDLE_RUN) {
		begin_doze(cpu, now);
		return HRTIMER_NORESTART;
	}
	return HRTIMER_RESTART;
}

/* Returns false if the interrupt came so late that the sample is due. */
static noinline bool open_window(struct tp_cpu *cpu)
{
	cpu->opening_window = false;
	if (ktime_get_ns() >= cpu->schedule.expiry)
		return false;
	hrtimer_set_expires(&cpu->timer, ns_to_ktime(cpu->schedule.expiry));
	tp_events_open_window(cpu->writer.events);
	return true;
}

static enum hrtimer_restart timer_fired(struct hrtimer *timer)
{
	struct tp_cpu *cpu = container_of(timer, struct tp_cpu, timer);
	struct tp_events *events = cpu->writer.events;

	if (unlikely(cpu->dozing)) {
		look_at_doze(cpu, true);
		return HRTIMER_NORESTART;
	}
	if (events) {
		if (cpu->opening_window && open_window(cpu))
			return HRTIMER_RESTART;
		tp_events_latch(events);
	}
	return sample_now(cpu, ktime_get_ns());
}

static void start_schedule(struct tp_cpu *cpu, u64 now, u32 seed)
{
	const struct tickprof_config *config = &cpu->settings->config;
	bool on_tick = config->flags & TICKPROF_CONFIG_TICK;
	u64 origin = now - config->period_ns / 2;

	/* The tick lies on this grid, so one interrupt serves both timers. */
	if (on_tick)
		origin = div_u64(now, TICK_NSEC) * TICK_NSEC;
	if (cpu->settings->low_res)
		origin = now - TICK_NSEC / 2;
	tp_schedule_start(&cpu->schedule, origin, config->period_ns, !on_tick,
			  seed);
}

/* Runs on that CPU, for each that is online and each that comes later. */
static int start_cpu(unsigned int number, struct hlist_node *node)
{
	struct tp_timers *timers =
		container_of(node, struct tp_timers, hotplug);
	struct tp_cpu *cpu = per_cpu_ptr(timers->cpus, number);
	const struct tp_sampler_settings *settings = cpu->settings;
	u32 seed = get_random_u32();
	unsigned long flags;
	u64 now;

	cpu->end_ns = timers->end_ns;
	cpu->throttle = cpu->throttle ?: 1;
	cpu->thinning.random = ~seed;
	plan_timing(cpu);
	cpu->idle_run = 0;
	cpu->tick_found = false;
	tp_costs_reset(&cpu->costs);
	tp_lateness_init(&cpu->lateness, settings->config.period_ns,
			 settings->config.flags & TICKPROF_CONFIG_TICK,
			 settings->low_res);
	hrtimer_setup(&cpu->timer, timer_fired, CLOCK_MONOTONIC,
		      HRTIMER_MODE_ABS_PINNED_HARD);
	hrtimer_setup(&cpu->watcher, watcher_fired, CLOCK_TAI,
		      HRTIMER_MODE_ABS_PINNED_HARD);

	local_irq_save(flags);
	if (cpu->writer.events)
		tp_events_start_cpu(cpu->writer.events);
	now = ktime_get_ns();
	start_schedule(cpu, now, seed);
	tp_lateness_resume(&cpu->lateness, &cpu->timer, now);
	start_timer(cpu, next_interrupt(cpu, now));
	local_irq_restore(flags);
	return 0;
}

/*
 * Runs on that CPU. Left running, even a pinned timer would move off a CPU that
 * is dying.
 */
static int stop_cpu(unsigned int number, struct hlist_node *node)
{
	struct tp_timers *timers =
		container_of(node, struct tp_timers, hotplug);
	struct tp_cpu *cpu = per_cpu_ptr(timers->cpus, number);
	unsigned long flags;

	/* With interrupts off, neither timer is running to restart the other. */
	local_irq_save(flags);
	hrtimer_try_to_cancel(&cpu->timer);
	hrtimer_try_to_cancel(&cpu->watcher);
	if (cpu->dozing)
		stop_dozing(cpu, ktime_get_ns());
	local_irq_restore(flags);
	return 0;
}

int tp_timers_start(struct tp_timers *timers)
{
	int error = cpuhp_state_add_instance(hotplug_state, &timers->hotplug);

	if (!error)
		atomic_inc(&nr_samplers_on);
	return error;
}

void tp_timers_stop(struct tp_timers *timers)
{
	cpuhp_state_remove_instance(hotplug_state, &timers->hotplug);
	atomic_dec(&nr_samplers_on);
}

void tp_timers_pace(struct tp_timers *timers, struct tickprof_pace *pace)
{
	u32 least_stride = pace->stride, most_cost = 0;
	unsigned int number;

	pace->stride = 1;
	for_each_possible_cpu(number) {
		struct tp_cpu *cpu = per_cpu_ptr(timers->cpus, number);
		u32 cost = READ_ONCE(cpu->cost) - cpu->reported_cost;

		cpu->reported_cost += cost;
		most_cost = max(most_cost, cost);
		if (cost)
			pace->stride =
				max(pace->stride, READ_ONCE(cpu->stride));
		WRITE_ONCE(cpu->least_stride, least_stride);
	}
	pace->interrupt_ns = (u64)most_cost << COST_SHIFT;
}

static void release_withheld(void *data)
{
	struct tp_cpu *cpu = data;

	tp_thinning_release(&cpu->thinning, &cpu->writer.buffer.ring);
}

void tp_timers_release_withheld(struct tp_timers *timers)
{
	unsigned int number;

	for_each_possible_cpu(number) {
		struct tp_cpu *cpu = per_cpu_ptr(timers->cpus, number);

		if (!READ_ONCE(cpu->writer.buffer.ring.withholding))
			continue;
		tp_flush_aliased_caches();
		/* Only a CPU itself may write its ring, unless it is offline. */
		cpus_read_lock();
		if (smp_call_function_single(number, release_withheld, cpu, 1))
			release_withheld(cpu);
		cpus_read_unlock();
	}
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
	/* Built in, the boot's sampler may still be using the state. */
	if (__is_defined(MODULE))
		cpuhp_remove_multi_state(hotplug_state);
}
