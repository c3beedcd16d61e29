/* SPDX-License-Identifier: GPL-2.0-or-later */
/* CPU hotplug states, which hotplug.c imitates before Linux 4.9. */
#ifndef TP_COMPAT_HOTPLUG_H
#define TP_COMPAT_HOTPLUG_H

#include <linux/cpu.h>
#include <linux/cpuhotplug.h>

#include "probed.h"

#ifndef TP_HAVE_CPUS_READ_LOCK
#define cpus_read_lock() get_online_cpus()
#define cpus_read_unlock() put_online_cpus()
#endif

#ifndef TP_HAVE_CPUHP_MULTI

/* Some stable kernels have an enum of this name, and nothing that uses it. */
#define cpuhp_state tp_hotplug_state
enum tp_hotplug_state {
	TP_NO_HOTPLUG_STATE
};

/* A state has either the first pair, or the second and a list of instances. */
struct tp_hotplug_calls {
	int (*start)(unsigned int cpu);
	int (*stop)(unsigned int cpu);
	int (*start_instance)(unsigned int cpu, struct hlist_node *instance);
	int (*stop_instance)(unsigned int cpu, struct hlist_node *instance);
};

/*
 * Unlike the kernel's, no call may fail, and only the second pair is sure to run
 * on the CPU that it concerns.
 */
int tp_hotplug_add_state(struct tp_hotplug_calls calls);
void tp_hotplug_remove_state(int state);
int tp_hotplug_add_instance(int state, struct hlist_node *instance);
void tp_hotplug_remove_instance(int state, struct hlist_node *instance);

#define cpuhp_setup_state_nocalls(state, name, on, off) \
	tp_hotplug_add_state(                           \
		(struct tp_hotplug_calls){ .start = (on), .stop = (off) })
#define cpuhp_setup_state_multi(state, name, on, off)   \
	tp_hotplug_add_state((struct tp_hotplug_calls){ \
		.start_instance = (on), .stop_instance = (off) })
#define cpuhp_remove_state_nocalls tp_hotplug_remove_state
#define cpuhp_remove_multi_state tp_hotplug_remove_state
#define cpuhp_state_add_instance tp_hotplug_add_instance
#define cpuhp_state_remove_instance tp_hotplug_remove_instance

#endif

#endif
