// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * While loaded, the only idle state is a deep one: after an interrupt wakes the
 * CPU, wake_us pass before it can be served. For Arm boards.
 */
#include <linux/cpuidle.h>

#include "burn.h"

static unsigned int wake_us = 200;
module_param(wake_us, uint, 0400);

static int sleep_deeply(struct cpuidle_device *device,
			struct cpuidle_driver *driver, int index)
{
#if defined(CONFIG_ARM) || defined(CONFIG_ARM64)
	wfi();
#endif
	burn_us(wake_us);
	return index;
}

/* The state claims less latency than it has, as firmware's tables may. */
static struct cpuidle_driver driver = {
	.name = "slow_wake",
	.states = { {
		.name = "deep",
		.exit_latency = 1,
		.target_residency = 1,
		.enter = sleep_deeply,
	} },
	.state_count = 1,
};

static int __init slow_wake_init(void)
{
	return cpuidle_register(&driver, NULL);
}

static void __exit slow_wake_exit(void)
{
	cpuidle_unregister(&driver);
}

module_init(slow_wake_init);
module_exit(slow_wake_exit);
MODULE_DESCRIPTION("An idle state that is slow to leave, for tickprof's tests");
MODULE_LICENSE("GPL");
