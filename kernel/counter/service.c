// SPDX-License-Identifier: GPL-2.0-or-later
/* Starts and stops the parts of this folder, and hands each request to one. */
#include <linux/cpu.h>
#include <linux/uaccess.h>

#include "kernel/counter/private.h"
#include "kernel/counter/events.h"

static long info_ioctl(void __user *argument)
{
	struct tp_pmu pmu;

	cpus_read_lock();
	tp_pmu_probe(&pmu);
	cpus_read_unlock();
	if (copy_to_user(argument, &pmu.info, sizeof(pmu.info)))
		return -EFAULT;
	return 0;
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
