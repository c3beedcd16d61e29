/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The ARM11's PMU. Only a kernel for ARMv6 is linked with it. */
#ifndef TP_ARCH_ARM_COUNTER_ARMV6_H
#define TP_ARCH_ARM_COUNTER_ARMV6_H

#include "kernel/arch/counter.h"

extern const struct tp_backend tp_armv6_backend;

#endif
