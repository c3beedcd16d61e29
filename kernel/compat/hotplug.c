// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Hotplug states, made from the notifiers of kernels before 4.9. A notifier runs
 * on whichever CPU asked for the change, so an instance's call is handed to a
 * worker on the CPU that it concerns. A notifier of the default priority may do
 * that: it runs after that CPU's workers are bound, and before they are unbound.
 */
#include <linux/mutex.h>
#include <linux/workqueue.h>

#include "kernel/compat/hotplug.h"

#ifndef TP_HAVE_CPUHP_MULTI

#define MAX_STATES 6

struct state {
	struct notifier_block notifier; /* all zeros while the state is free */
	struct tp_hotplug_calls calls;
	struct hlist_head instances;
};

static struct state states[MAX_STATES];
static DEFINE_MUTEX(states_mutex);

/* Also holds hotplug off, so the notifiers need no lock. */
static void lock_states(void)
{
	mutex_lock(&states_mutex);
	cpu_notifier_register_begin();
}

static void unlock_states(void)
{
	cpu_notifier_register_done();
	mutex_unlock(&states_mutex);
}

struct call {
	int (*function)(unsigned int cpu, struct hlist_node *instance);
	unsigned int cpu;
	struct hlist_node *instance;
};

static long call_here(void *data)
{
	const struct call *call = data;

	return call->function(call->cpu, call->instance);
}

static void call_on(unsigned int cpu, const struct state *state,
		    struct hlist_node *instance, bool start)
{
	struct call call = {
		.function = start ? state->calls.start_instance :
				    state->calls.stop_instance,
		.cpu = cpu,
		.instance = instance,
	};

	work_on_cpu(cpu, call_here, &call);
}

static int cpu_changed(struct notifier_block *notifier, unsigned long action,
		       void *data)
{
	struct state *state = container_of(notifier, struct state, notifier);
	unsigned int cpu = (unsigned long)data;
	struct hlist_node *instance;
	bool start;

	action &= ~CPU_TASKS_FROZEN;
	start = action == CPU_ONLINE || action == CPU_DOWN_FAILED;
	if (!start && action != CPU_DOWN_PREPARE)
		return NOTIFY_DONE;
	if (state->calls.start)
		(start ? state->calls.start : state->calls.stop)(cpu);
	hlist_for_each(instance, &state->instances)
		call_on(cpu, state, instance, start);
	return NOTIFY_OK;
}

/* States are numbered from 1, so that 0 can stand for none. */
static struct state *state_numbered(int number)
{
	return &states[number - 1];
}

int tp_hotplug_add_state(struct tp_hotplug_calls calls)
{
	int number, result = -ENOSPC;

	lock_states();
	for (number = 1; number <= MAX_STATES && result < 0; number++) {
		struct state *state = state_numbered(number);

		if (state->notifier.notifier_call)
			continue;
		state->notifier.notifier_call = cpu_changed;
		state->calls = calls;
		__register_cpu_notifier(&state->notifier);
		result = number;
	}
	unlock_states();
	return result;
}

void tp_hotplug_remove_state(int number)
{
	struct state *state = state_numbered(number);

	lock_states();
	__unregister_cpu_notifier(&state->notifier);
	memset(state, 0, sizeof(*state));
	unlock_states();
}

int tp_hotplug_add_instance(int number, struct hlist_node *instance)
{
	struct state *state = state_numbered(number);
	unsigned int cpu;

	lock_states();
	for_each_online_cpu(cpu)
		call_on(cpu, state, instance, true);
	hlist_add_head(instance, &state->instances);
	unlock_states();
	return 0;
}

void tp_hotplug_remove_instance(int number, struct hlist_node *instance)
{
	struct state *state = state_numbered(number);
	unsigned int cpu;

	lock_states();
	hlist_del(instance);
	for_each_online_cpu(cpu)
		call_on(cpu, state, instance, false);
	unlock_states();
}

#endif
