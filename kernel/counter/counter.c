// SPDX-License-Identifier: GPL-2.0-or-later
/* Hands out counters, and keeps them running through hotplug and sleep. */
#include <linux/cpu.h>
#include <linux/cpu_pm.h>
#include <linux/delay.h>
#include <linux/hrtimer.h>
#include <linux/percpu.h>
#include <linux/slab.h>
#include <linux/suspend.h>

#include "kernel/counter/private.h"

/* Counters start just short of a wrap, so that a mistake shows at once. */
#define FIRST_VALUE (-(1ULL << 24))
/* A guard timer any faster than this would swamp a small CPU. */
#define SHORTEST_GUARD_NS (100 * NSEC_PER_USEC)
#define ADVANCE_STEP_US 10
#define ADVANCE_STEPS 2000
#define MODE_FLAGS (TICKPROF_COUNTER_NO_KERNEL | TICKPROF_COUNTER_NO_USER)

/*
 * Changes hold the mutex inside cpus_read_lock(), so hotplug callbacks need
 * take neither.
 */
static DEFINE_MUTEX(counters_mutex);
static LIST_HEAD(counters);
static bool suspended;
static int hotplug_state;

static void lock_counters(void)
{
	cpus_read_lock();
	mutex_lock(&counters_mutex);
}

static void unlock_counters(void)
{
	mutex_unlock(&counters_mutex);
	cpus_read_unlock();
}

struct cpu_call {
	struct tp_counter *counter;
	int error;
};

static void add_here(void *data)
{
	struct cpu_call *call = data;
	const struct tickprof_counter *config = &call->counter->config;
	struct tp_pmu pmu;

	/* A CPU that was offline at the first probe may be of another kind. */
	if (config->source == TICKPROF_COUNTER_PMU) {
		tp_pmu_probe_here(&pmu);
		if (!(pmu.info.counters & BIT(config->number))) {
			call->error = -ENODEV;
			return;
		}
	}
	call->error = tp_bank_add(call->counter);
}

static void remove_here(void *counter)
{
	tp_bank_remove(counter);
}

static void sync_access_here(void *unused)
{
	tp_bank_sync_user_access();
}

static void sync_suspended_here(void *unused)
{
	tp_bank_set_suspended(suspended);
}

static int start_on(struct tp_counter *counter, unsigned int cpu)
{
	struct tp_counter_cpu *state = per_cpu_ptr(counter->cpus, cpu);
	const struct tp_backend *backend = counter->backend;
	struct cpu_call call = { .counter = counter };

	if (counter->config.source == TICKPROF_COUNTER_PMU &&
	    tp_perf_claim_on(cpu) != TP_PERF_NO_CLAIM)
		backend = &tp_perf_backend;
	state->backend = backend;
	if (backend->attach) {
		call.error = backend->attach(state, cpu);
		if (call.error)
			return call.error;
	}
	smp_call_function_single(cpu, add_here, &call, true);
	if (call.error && backend->detach)
		backend->detach(state);
	return call.error;
}

static void stop_on(struct tp_counter *counter, unsigned int cpu)
{
	struct tp_counter_cpu *state = per_cpu_ptr(counter->cpus, cpu);

	if (list_empty(&state->link))
		return;
	smp_call_function_single(cpu, remove_here, counter, true);
	if (state->backend->detach)
		state->backend->detach(state);
}

static void free_counter(struct tp_counter *counter)
{
	free_percpu(counter->cpus);
	kfree(counter);
}

static void destroy(struct tp_counter *counter)
{
	unsigned int cpu;

	for_each_online_cpu(cpu)
		stop_on(counter, cpu);
	if (counter->backend->close)
		counter->backend->close(counter);
	free_counter(counter);
}

static struct tp_counter *alloc_counter(const struct tp_backend *backend,
					const struct tickprof_counter *config)
{
	struct tp_counter *counter = kzalloc(sizeof(*counter), GFP_KERNEL);
	unsigned int cpu;

	if (!counter)
		return NULL;
	counter->cpus = alloc_percpu(struct tp_counter_cpu);
	if (!counter->cpus) {
		kfree(counter);
		return NULL;
	}
	counter->backend = backend;
	counter->config = *config;
	counter->users = 1;
	raw_spin_lock_init(&counter->lock);
	for_each_possible_cpu(cpu) {
		struct tp_counter_cpu *state = per_cpu_ptr(counter->cpus, cpu);

		INIT_LIST_HEAD(&state->link);
		state->counter = counter;
		state->sum.raw = FIRST_VALUE;
	}
	return counter;
}

/*
 * Where perf's driver owns any CPU's PMU, the architecture's back end is still
 * opened: it drives the other CPUs, and it knows the counter's width. perf's
 * total is true only in that many bits, since MIPS's driver loses each wrap
 * that no interrupt reports.
 */
static int open_counter(struct tp_counter *counter,
			const struct tickprof_counter_info *pmu)
{
	const struct tp_backend *backend = counter->backend;
	int error = backend ? backend->open(counter, pmu) : -ENODEV;

	if (!IS_ENABLED(CONFIG_PERF_EVENTS) ||
	    counter->config.source != TICKPROF_COUNTER_PMU ||
	    !(pmu->flags & TICKPROF_PMU_THROUGH_PERF))
		return error;
	if (error) {
		counter->backend = &tp_perf_backend;
		counter->width = 64;
	}
	/* With no overflow interrupt, perf too must be read in each wrap. */
	counter->wrap_ns = tp_counter_wrap_ns(32, TP_PMU_MAX_HZ);
	counter->access = TICKPROF_ACCESS_IOCTL;
	counter->access_bits = 0;
	return 0;
}

/* Sets config->wrap_ns even if that is why it fails. */
static struct tp_counter *create(const struct tp_backend *backend,
				 struct tickprof_counter *config,
				 const struct tickprof_counter_info *pmu)
{
	struct tp_counter *counter = alloc_counter(backend, config);
	unsigned int cpu;
	int error;

	if (!counter)
		return ERR_PTR(-ENOMEM);
	error = open_counter(counter, pmu);
	if (error) {
		free_counter(counter);
		return ERR_PTR(error);
	}
	config->wrap_ns = counter->wrap_ns;
	if (tp_counter_longest_period_ns(counter->wrap_ns) <
	    max_t(u64, SHORTEST_GUARD_NS, hrtimer_resolution)) {
		error = -ERANGE;
		goto fail;
	}
	for_each_online_cpu(cpu) {
		error = start_on(counter, cpu);
		if (error)
			goto fail;
	}
	return counter;
fail:
	destroy(counter);
	return ERR_PTR(error);
}

static void watch_here(void *data)
{
	struct cpu_call *call = data;
	u64 before = tp_counter_read(call->counter);

	udelay(ADVANCE_STEP_US);
	if (tp_counter_read(call->counter) != before)
		call->error = 0;
}

/* Runs a counter for a moment. Returns -ENODATA if it stands still anywhere. */
static int try_counter(const struct tp_backend *backend,
		       struct tickprof_counter *config,
		       const struct tickprof_counter_info *pmu)
{
	struct cpu_call call = { .counter = create(backend, config, pmu) };
	unsigned int cpu, step;

	if (IS_ERR(call.counter))
		return PTR_ERR(call.counter);
	for_each_online_cpu(cpu) {
		call.error = -ENODATA;
		for (step = 0; step < ADVANCE_STEPS && call.error; step++)
			smp_call_function_single(cpu, watch_here, &call, true);
		if (call.error || call.counter->backend->system_wide)
			break;
	}
	destroy(call.counter);
	return call.error;
}

/* Whether a working counter is sure to advance. Most PMU events are not. */
static bool is_steady(const struct tickprof_counter *config)
{
	if (config->source != TICKPROF_COUNTER_PMU)
		return !(config->flags & TICKPROF_COUNTER_BURSTY);
	return config->flags &
	       (TICKPROF_COUNTER_CYCLES | TICKPROF_COUNTER_INSTRUCTIONS);
}

/*
 * Checks first that the counter advances. The trial runs in the kernel, so it
 * counts in every mode. For an event that may never happen, it counts a steady
 * one: in Arm's Secure state, event counters can stand still while cycles count.
 */
static struct tp_counter *create_checked(
	const struct tp_backend *backend, struct tickprof_counter *config,
	const struct tickprof_counter_info *pmu)
{
	struct tickprof_counter trial = *config;
	int error = -ENOENT;
	unsigned int i;

	trial.flags &= ~MODE_FLAGS;
	if (is_steady(config)) {
		error = try_counter(backend, &trial, pmu);
	} else if (backend) {
		trial.unit_mask = 0;
		for (i = 0; i < backend->nr_steady_codes && error; i++) {
			trial.code = backend->steady_codes[i];
			error = try_counter(backend, &trial, pmu);
		}
	}
	/* Any other failure of the trial recurs here, if it matters. */
	if (error == -ENODATA || error == -ENOMEM)
		return ERR_PTR(error);
	return create(backend, config, pmu);
}

static u32 busy_pmu_counters(void)
{
	const struct tp_counter *counter;
	u32 busy = 0;

	list_for_each_entry(counter, &counters, link)
		if (counter->config.source == TICKPROF_COUNTER_PMU)
			busy |= BIT(counter->config.number);
	return busy;
}

/*
 * Tries each allowed counter, as firmware may refuse one that the table allows.
 */
static struct tp_counter *create_on_pmu(const struct tp_backend *backend,
					struct tickprof_counter *config,
					const struct tickprof_counter_info *pmu)
{
	u32 candidates = config->allowed & pmu->counters;
	struct tp_counter *counter = ERR_PTR(-EBUSY);

	if (!candidates)
		return ERR_PTR(-ENOENT);
	if ((pmu->flags & TICKPROF_PMU_KNOWS_EVENTS) && config->code < 64 &&
	    !(pmu->common_events & BIT_ULL(config->code)))
		return ERR_PTR(-ENOENT);
	candidates &= ~busy_pmu_counters();
	while (candidates) {
		if (!(candidates & BIT(config->number)))
			config->number = __ffs(candidates);
		counter = create_checked(backend, config, pmu);
		if (counter != ERR_PTR(-ENOENT))
			break;
		candidates &= ~BIT(config->number);
	}
	return counter;
}

static struct tp_counter *find_same(const struct tickprof_counter *config)
{
	struct tp_counter *counter;

	list_for_each_entry(counter, &counters, link) {
		const struct tickprof_counter *other = &counter->config;

		if (other->source == config->source &&
		    other->flags == config->flags &&
		    other->code == config->code &&
		    other->unit_mask == config->unit_mask &&
		    !memcmp(&other->mmio, &config->mmio, sizeof(config->mmio)))
			return counter;
	}
	return NULL;
}

static struct tp_counter *get_locked(struct tickprof_counter *config)
{
	bool on_pmu = config->source == TICKPROF_COUNTER_PMU;
	const struct tp_backend *backend = &tp_mmio_backend;
	struct tp_counter *counter;
	struct tp_pmu pmu;

	tp_pmu_probe(&pmu);
	if (config->source == TICKPROF_COUNTER_CLOCK)
		backend = pmu.info.clock_hz ? tp_counter_arch.clock : NULL;
	if (on_pmu ? pmu.info.pmu == TICKPROF_PMU_NONE : !backend)
		return ERR_PTR(-ENODEV);
	if ((config->flags & MODE_FLAGS) &&
	    !(on_pmu && (pmu.info.flags & TICKPROF_PMU_FILTERS))) {
		config->flags &= ~MODE_FLAGS;
		config->result_flags |= TICKPROF_COUNTER_FILTERED_BY_SAMPLE;
	}
	counter = find_same(config);
	if (counter) {
		counter->users++;
		config->number = counter->config.number;
		config->wrap_ns = counter->wrap_ns;
		return counter;
	}
	counter = on_pmu ? create_on_pmu(pmu.backend, config, &pmu.info) :
			   create_checked(backend, config, &pmu.info);
	if (!IS_ERR(counter))
		list_add_tail(&counter->link, &counters);
	return counter;
}

struct tp_counter *tp_counter_get(struct tickprof_counter *config)
{
	struct tp_counter *counter = ERR_PTR(-EAGAIN);

	lock_counters();
	if (!suspended)
		counter = get_locked(config);
	unlock_counters();
	return counter;
}

void tp_counter_put(struct tp_counter *counter)
{
	lock_counters();
	if (!--counter->users) {
		list_del(&counter->link);
		destroy(counter);
	}
	unlock_counters();
}

void tp_counter_expose(struct tp_counter *counter, bool exposed)
{
	lock_counters();
	WRITE_ONCE(counter->exposures, counter->exposures + (exposed ? 1 : -1));
	on_each_cpu(sync_access_here, NULL, true);
	unlock_counters();
}

/* A counter that cannot start on this CPU must not keep the CPU offline. */
static int cpu_came_online(unsigned int cpu)
{
	struct tp_counter *counter;

	smp_call_function_single(cpu, sync_suspended_here, NULL, true);
	list_for_each_entry(counter, &counters, link)
		if (start_on(counter, cpu))
			pr_warn("tickprof: event %#x cannot be counted on CPU %u\n",
				counter->config.code, cpu);
	smp_call_function_single(cpu, sync_access_here, NULL, true);
	return 0;
}

static int cpu_going_offline(unsigned int cpu)
{
	struct tp_counter *counter;

	list_for_each_entry(counter, &counters, link)
		stop_on(counter, cpu);
	return 0;
}

static int cpu_power_changed(struct notifier_block *block, unsigned long event,
			     void *unused)
{
	if (event == CPU_PM_ENTER)
		tp_bank_set_idle(true);
	else if (event == CPU_PM_EXIT || event == CPU_PM_ENTER_FAILED)
		tp_bank_set_idle(false);
	return NOTIFY_OK;
}

static void set_suspended(bool suspending)
{
	struct tp_counter *counter;

	lock_counters();
	if (suspended == suspending)
		goto out;
	suspended = suspending;
	if (suspending)
		on_each_cpu(sync_suspended_here, NULL, true);
	list_for_each_entry(counter, &counters, link) {
		const struct tp_backend *backend = counter->backend;

		if (backend->suspend)
			(suspending ? backend->suspend :
				      backend->resume)(counter);
	}
	if (!suspending)
		on_each_cpu(sync_suspended_here, NULL, true);
out:
	unlock_counters();
}

static int system_power_changed(struct notifier_block *block,
				unsigned long event, void *unused)
{
	if (event == PM_SUSPEND_PREPARE || event == PM_HIBERNATION_PREPARE)
		set_suspended(true);
	else if (event == PM_POST_SUSPEND || event == PM_POST_HIBERNATION)
		set_suspended(false);
	return NOTIFY_OK;
}

static struct notifier_block cpu_power_notifier = {
	.notifier_call = cpu_power_changed,
};

static struct notifier_block system_power_notifier = {
	.notifier_call = system_power_changed,
};

int tp_counter_core_init(void)
{
	tp_bank_init();
	hotplug_state = cpuhp_setup_state_nocalls(
		CPUHP_AP_ONLINE_DYN, "tickprof/counters:online",
		cpu_came_online, cpu_going_offline);
	if (hotplug_state < 0)
		return hotplug_state;
	/* These fail only for a block that is already registered. */
	cpu_pm_register_notifier(&cpu_power_notifier);
	register_pm_notifier(&system_power_notifier);
	return 0;
}

void tp_counter_core_exit(void)
{
	unregister_pm_notifier(&system_power_notifier);
	cpu_pm_unregister_notifier(&cpu_power_notifier);
	cpuhp_remove_state_nocalls(hotplug_state);
}
