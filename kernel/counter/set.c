// SPDX-License-Identifier: GPL-2.0-or-later
/* Checks requests from user space, and turns them into sets of counters. */
#include <linux/capability.h>
#include <linux/security.h>
#include <linux/slab.h>
#include <linux/string.h>
#include <linux/uaccess.h>

#include "kernel/counter/counter.h"
#include "kernel/counter/events.h"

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
	/* It is as good as /dev/mem, so it asks as much, even to share one. */
	if (!capable(CAP_SYS_RAWIO) || security_locked_down(LOCKDOWN_DEV_MEM))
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

static long info_ioctl(void __user *argument)
{
	struct tickprof_counter_info info;

	tp_counter_probe(&info);
	return copy_to_user(argument, &info, sizeof(info)) ? -EFAULT : 0;
}

long tp_counters_ioctl(unsigned int command, void __user *argument)
{
	switch (command) {
	case TICKPROF_IOC_COUNTER_INFO:
		return info_ioctl(argument);
	case TICKPROF_IOC_COUNTER_TALLY:
		return tp_tally_ioctl(argument);
	case TICKPROF_IOC_COUNTER_SHARE:
		return tp_share_ioctl(argument);
	default:
		return -ENOTTY;
	}
}

int tp_counters_init(void)
{
	int error = tp_counter_core_init();

	if (error)
		return error;
	error = tp_tally_init();
	if (error)
		goto exit_core;
	error = tp_share_init();
	if (error)
		goto exit_tally;
	return 0;
exit_tally:
	tp_tally_exit();
exit_core:
	tp_counter_core_exit();
	return error;
}

void tp_counters_exit(void)
{
	tp_share_exit();
	tp_tally_exit();
	tp_counter_core_exit();
}
