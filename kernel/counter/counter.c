// SPDX-License-Identifier: GPL-2.0-or-later
/* Hands out counters, and keeps them running through hotplug and sleep. */
#include <linux/cpu.h>
#include <linux/cpu_pm.h>
#include <linux/delay.h>
#include <linux/hrtimer.h>
#include <linux/percpu.h>
#include <linux/slab.h>
#include <linux/suspend.h>

#include "kernel/counter/counter.h"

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

struct cpu_probe {
	struct tickprof_counter_info info;
	const struct tp_backend *backend;
};

static void probe_this_cpu(void *data)
{
	struct cpu_probe *probe = data;

	memset(probe, 0, sizeof(*probe));
	probe->backend = tp_counter_arch.probe(&probe->info);
}

/* Where CPUs differ, offer what all of them have. */
static const struct tp_backend *probe_cpus(struct tickprof_counter_info *info)
{
	const struct tp_backend *perf = tp_perf_probe();
	struct cpu_probe first, other;
	unsigned int cpu;

	smp_call_function_single(cpumask_first(cpu_online_mask), probe_this_cpu,
				 &first, true);
	*info = first.info;
	for_each_online_cpu(cpu) {
		smp_call_function_single(cpu, probe_this_cpu, &other, true);
		if (other.backend != first.backend)
			first.backend = NULL;
		info->flags &= other.info.flags;
		info->counters &= other.info.counters;
		info->common_events &= other.info.common_events;
	}
	if (perf && info->pmu != TICKPROF_PMU_NONE) {
		info->flags |= TICKPROF_PMU_THROUGH_PERF;
		return perf;
	}
	if (!first.backend) {
		info->pmu = TICKPROF_PMU_NONE;
		info->flags = 0;
		info->counters = 0;
		info->fixed_counters = 0;
	}
	return first.backend;
}

const struct tp_backend *tp_counter_probe(struct tickprof_counter_info *info)
{
	const struct tp_backend *backend;

	lock_counters();
	backend = probe_cpus(info);
	unlock_counters();
	return backend;
}

struct cpu_call {
	struct tp_counter *counter;
	int error;
};

static void add_here(void *data)
{
	struct cpu_call *call = data;
	const struct tickprof_counter *config = &call->counter->config;
	struct cpu_probe probe;

	/* A CPU that was offline at the first probe may be of another kind. */
	if (config->source == TICKPROF_COUNTER_PMU) {
		probe_this_cpu(&probe);
		if (!(probe.info.counters & BIT(config->number))) {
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
	if (counter->backend->detach)
		counter->backend->detach(state);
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
	error = backend->open(counter, pmu);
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

static u64 read_anywhere(struct tp_counter *counter)
{
	unsigned long flags;
	u64 total;

	local_irq_save(flags);
	total = tp_counter_read(counter);
	local_irq_restore(flags);
	return total;
}

static bool advances(struct tp_counter *counter)
{
	unsigned int step;
	bool advanced = false;

	for (step = 0; step < ADVANCE_STEPS && !advanced; step++) {
		u64 before;

		preempt_disable();
		before = read_anywhere(counter);
		udelay(ADVANCE_STEP_US);
		advanced = read_anywhere(counter) != before;
		preempt_enable();
	}
	return advanced;
}

/* Most PMU events may rightly stand still while we watch. */
static bool is_steady(const struct tickprof_counter *config)
{
	if (config->source != TICKPROF_COUNTER_PMU)
		return !(config->flags & TICKPROF_COUNTER_BURSTY);
	return config->flags &
	       (TICKPROF_COUNTER_CYCLES | TICKPROF_COUNTER_INSTRUCTIONS);
}

/* The trial counts in every mode, since we can only watch from the kernel. */
static struct tp_counter *create_checked(
	const struct tp_backend *backend, struct tickprof_counter *config,
	const struct tickprof_counter_info *pmu)
{
	u32 modes = config->flags & MODE_FLAGS;
	struct tp_counter *trial;
	bool works;

	if (!is_steady(config))
		return create(backend, config, pmu);
	config->flags &= ~modes;
	trial = create(backend, config, pmu);
	config->flags |= modes;
	if (IS_ERR(trial))
		return trial;
	works = advances(trial);
	if (works && !modes)
		return trial;
	destroy(trial);
	return works ? create(backend, config, pmu) : ERR_PTR(-ENODATA);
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

/* Firmware may know better than a table which counter can count what. */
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
	struct tickprof_counter_info pmu;
	const struct tp_backend *backend = probe_cpus(&pmu);
	bool on_pmu = config->source == TICKPROF_COUNTER_PMU;
	struct tp_counter *counter;

	if (config->source == TICKPROF_COUNTER_MMIO)
		backend = &tp_mmio_backend;
	else if (!on_pmu)
		backend = pmu.clock_hz ? tp_counter_arch.clock : NULL;
	if (!backend)
		return ERR_PTR(-ENODEV);
	if ((config->flags & MODE_FLAGS) &&
	    !(on_pmu && (pmu.flags & TICKPROF_PMU_FILTERS))) {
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
	counter = on_pmu ? create_on_pmu(backend, config, &pmu) :
			   create_checked(backend, config, &pmu);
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

/* A counter that cannot start stands still here; it must not stop the CPU. */
static int cpu_came_online(unsigned int cpu)
{
	struct tp_counter *counter;

	smp_call_function_single(cpu, sync_suspended_here, NULL, true);
	list_for_each_entry(counter, &counters, link)
		if (start_on(counter, cpu))
			pr_warn("event %#x cannot be counted on CPU %u\n",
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
