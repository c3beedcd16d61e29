// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Shows the registers of an Arm PMU, and plays an idle state that cuts its
 * power, which the emulator never does.
 */
#include <linux/cpu_pm.h>
#include <linux/module.h>

#if defined(CONFIG_ARM) || defined(CONFIG_ARM64)

#include "kernel/arch/arm/counter_registers.h"

#define NR_COUNTERS 4

static int get_registers(char *text, const struct kernel_param *unused)
{
	int length, i;

	local_irq_disable();
	length = sprintf(text, "%lx %lx %lx %lx %lx\n", pmu_get_control(),
			 pmu_get_enabled(), pmu_get_interrupts_enabled(),
			 pmu_get_user_access(), pmu_get_cycles());
	for (i = 0; i < NR_COUNTERS; i++) {
		pmu_set_selection(i);
		isb();
		length += sprintf(text + length, "%lx %lx\n",
				  pmu_get_selected_type(),
				  pmu_get_selected_count());
	}
	local_irq_enable();
	return length;
}

static const struct kernel_param_ops registers_ops = { .get = get_registers };
module_param_cb(registers, &registers_ops, NULL, 0400);

/* What a reset leaves in most of them is unknown, so it is not zero here. */
static void reset_pmu(void)
{
	int i;

	pmu_set_control(0);
	pmu_set_disabled(U32_MAX);
	pmu_set_user_access(0);
	pmu_set_cycles(12345);
	for (i = 0; i < NR_COUNTERS; i++) {
		pmu_set_selection(i);
		isb();
		pmu_set_selected_type(1 + i);
		pmu_set_selected_count(1000 + i);
	}
}

#ifdef CONFIG_CPU_PM
static int power_cycle(const char *text, const struct kernel_param *unused)
{
	int error;

	local_irq_disable();
	error = cpu_pm_enter();
	if (!error) {
		reset_pmu();
		cpu_pm_exit();
	}
	local_irq_enable();
	return error;
}

static const struct kernel_param_ops power_ops = { .set = power_cycle };
module_param_cb(power_cycle, &power_ops, NULL, 0200);
#endif

static void reset_here(void *unused)
{
	reset_pmu();
}

static int __init pmu_state_init(void)
{
	on_each_cpu(reset_here, NULL, true);
	return 0;
}
module_init(pmu_state_init);

#endif

MODULE_DESCRIPTION("Shows and resets the PMU, for tickprof's tests");
MODULE_LICENSE("GPL");
