// SPDX-License-Identifier: GPL-2.0-or-later
/* Loading the module starts nothing: no timer, no thread, no buffer. */
#include <linux/module.h>

#include "kernel/counter/events.h"
#include "kernel/device.h"
#include "kernel/images/text.h"
#include "kernel/sampler/timer.h"

static int __init tp_init(void)
{
	int error;

	tp_text_init();
	error = tp_timers_init();
	if (error)
		return error;
	error = tp_counters_init();
	if (error)
		goto exit_timers;
	error = tp_device_init();
	if (error)
		goto exit_counters;
	return 0;

exit_counters:
	tp_counters_exit();
exit_timers:
	tp_timers_exit();
	return error;
}

static void __exit tp_exit(void)
{
	tp_device_exit();
	tp_counters_exit();
	tp_timers_exit();
}

module_init(tp_init);
module_exit(tp_exit);
MODULE_DESCRIPTION("Sampling profiler driven by the timer interrupt");
MODULE_LICENSE("GPL");
