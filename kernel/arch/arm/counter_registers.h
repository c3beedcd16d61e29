/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The architected PMU's registers, by one name from AArch32 and AArch64. */
#ifndef TP_COUNTER_ARM_REGISTERS_H
#define TP_COUNTER_ARM_REGISTERS_H

#include <linux/types.h>
#include <asm/barrier.h>

#ifdef CONFIG_ARM64
#define TP_PMU_READ(name, crm, op2) "mrs %0, " #name
#define TP_PMU_WRITE(name, crm, op2) "msr " #name ", %0"
#else
#define TP_PMU_READ(name, crm, op2) "mrc p15, 0, %0, c9, " #crm ", " #op2
#define TP_PMU_WRITE(name, crm, op2) "mcr p15, 0, %0, c9, " #crm ", " #op2
#endif

#define TP_PMU_REGISTER(ours, name, crm, op2)                              \
	static inline unsigned long pmu_get_##ours(void)                   \
	{                                                                  \
		unsigned long value;                                       \
                                                                           \
		asm volatile(TP_PMU_READ(name, crm, op2) : "=r"(value));   \
		return value;                                              \
	}                                                                  \
	static inline void pmu_set_##ours(unsigned long value)             \
	{                                                                  \
		asm volatile(TP_PMU_WRITE(name, crm, op2) : : "r"(value)); \
	}

TP_PMU_REGISTER(control, pmcr_el0, c12, 0)
TP_PMU_REGISTER(enabled, pmcntenset_el0, c12, 1)
TP_PMU_REGISTER(disabled, pmcntenclr_el0, c12, 2)
TP_PMU_REGISTER(overflow_cleared, pmovsclr_el0, c12, 3)
TP_PMU_REGISTER(selection, pmselr_el0, c12, 5)
TP_PMU_REGISTER(common_events_low, pmceid0_el0, c12, 6)
TP_PMU_REGISTER(common_events_high, pmceid1_el0, c12, 7)
TP_PMU_REGISTER(cycles, pmccntr_el0, c13, 0)
TP_PMU_REGISTER(selected_type, pmxevtyper_el0, c13, 1)
TP_PMU_REGISTER(selected_count, pmxevcntr_el0, c13, 2)
TP_PMU_REGISTER(user_access, pmuserenr_el0, c14, 0)
TP_PMU_REGISTER(interrupts_enabled, pmintenset_el1, c14, 1)
TP_PMU_REGISTER(interrupts_disabled, pmintenclr_el1, c14, 2)

#endif
