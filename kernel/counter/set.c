// SPDX-License-Identifier: GPL-2.0-or-later
/* Checks requests from user space, and turns them into sets of counters. */
#include <linux/capability.h>
#include <linux/slab.h>
#include <linux/string.h>
#include <linux/uaccess.h>

#include "kernel/counter/private.h"

#define KNOWN_FLAGS                                                \
	(TICKPROF_COUNTER_NO_KERNEL | TICKPROF_COUNTER_NO_USER |   \
	 TICKPROF_COUNTER_CYCLES | TICKPROF_COUNTER_INSTRUCTIONS | \
	 TICKPROF_COUNTER_DOWN | TICKPROF_COUNTER_BURSTY)

struct tickprof_counter_set *tp_request_fetch(void __user *argument)
{
	struct tickprof_counter_set *request =
		memdup_user(argument, sizeof(*request));

	if (IS_ERR(request))
		return request;
	if (request->nr_counters > TICKPROF_MAX_EVENTS ||
	    memchr_inv(request->reserved, 0, sizeof(request->reserved))) {
		kfree(request);
		return ERR_PTR(-EINVAL);
	}
	request->failed = request->nr_counters;
	return request;
}

int tp_request_answer(struct tickprof_counter_set *request,
		      void __user *argument, int error)
{
	if (copy_to_user(argument, request, sizeof(*request)) && !error)
		error = -EFAULT;
	kfree(request);
	return error;
}

static int check_config(struct tickprof_counter *config)
{
	config->name[sizeof(config->name) - 1] = '\0';
	config->wrap_ns = 0;
	config->result_flags = 0;
	if (config->source > TICKPROF_COUNTER_MMIO || config->number >= 32 ||
	    (config->flags & ~KNOWN_FLAGS) || config->reserved)
		return -EINVAL;
	if (config->source != TICKPROF_COUNTER_MMIO) {
		memset(&config->mmio, 0, sizeof(config->mmio));
		return 0;
	}
	/*
	 * MMIO is as powerful as /dev/mem, so even sharing a counter needs
	 * this.
	 */
	if (!capable(CAP_SYS_RAWIO) || tp_device_memory_is_locked_down())
		return -EPERM;
	return 0;
}

static int add_counter(struct tp_counter_set *set,
		       struct tickprof_counter *config)
{
	u32 flags = config->flags;
	struct tp_counter *counter;
	int error = check_config(config);

	if (error)
		return error;
	counter = tp_counter_get(config);
	set->unfiltered[set->count] = flags & ~config->flags;
	config->flags = flags;
	if (IS_ERR(counter))
		return PTR_ERR(counter);
	set->counters[set->count++] = counter;
	return 0;
}

int tp_counter_set_get(struct tp_counter_set *set,
		       struct tickprof_counter_set *request)
{
	set->count = 0;
	while (set->count < request->nr_counters) {
		int error = add_counter(set, &request->counters[set->count]);

		if (error) {
			request->failed = set->count;
			tp_counter_set_put(set);
			return error;
		}
	}
	return 0;
}

void tp_counter_set_put(struct tp_counter_set *set)
{
	while (set->count)
		tp_counter_put(set->counters[--set->count]);
}
