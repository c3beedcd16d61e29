/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the PMUs of MIPS, PowerPC and LoongArch share: up to four counters, each
 * a pair of registers, and events that have a code but no unit mask.
 */
#ifndef TP_ARCH_NUMBERED_COUNTERS_H
#define TP_ARCH_NUMBERED_COUNTERS_H

#include "kernel/arch/counter.h"

#define TP_MAX_NUMBERED_COUNTERS 4

/*
 * Defines read_NAME() and write_NAME() for the registers REG0 to REG3, from the
 * macros get(REG) and set(REG, value). A register's number is part of the
 * instruction, so each needs a case of its own.
 */
#define TP_NUMBERED_REGISTERS(type, name, reg, get, set)          \
	static type read_##name(unsigned int number)              \
	{                                                         \
		switch (number) {                                 \
		case 0:                                           \
			return get(reg##0);                       \
		case 1:                                           \
			return get(reg##1);                       \
		case 2:                                           \
			return get(reg##2);                       \
		default:                                          \
			return get(reg##3);                       \
		}                                                 \
	}                                                         \
	static void write_##name(unsigned int number, type value) \
	{                                                         \
		switch (number) {                                 \
		case 0:                                           \
			set(reg##0, value);                       \
			break;                                    \
		case 1:                                           \
			set(reg##1, value);                       \
			break;                                    \
		case 2:                                           \
			set(reg##2, value);                       \
			break;                                    \
		default:                                          \
			set(reg##3, value);                       \
		}                                                 \
	}

/* A back end's open(), for counters of @width bits. */
static inline int tp_numbered_counter_open(struct tp_counter *counter,
					   u32 max_code, unsigned int width)
{
	if (counter->config.unit_mask || counter->config.code > max_code)
		return -ENOENT;
	counter->width = width;
	counter->wrap_ns = tp_counter_wrap_ns(width, TP_PMU_MAX_HZ);
	return 0;
}

#endif
