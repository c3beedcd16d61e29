/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the test modules need on older kernels. They are built without probes. */
#ifndef TP_TESTS_MODULE_KERNELS_H
#define TP_TESTS_MODULE_KERNELS_H

#include <linux/hrtimer.h>
#include <linux/mm.h>
#include <linux/version.h>

#if LINUX_VERSION_CODE < KERNEL_VERSION(5, 4, 0) && \
	!defined(CONFIG_PREEMPT_RT_FULL)
#define HRTIMER_MODE_REL_PINNED_HARD HRTIMER_MODE_REL_PINNED
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 13, 0)
#define hrtimer_setup(timer, callback, clock, mode) \
	(hrtimer_init(timer, clock, mode), (timer)->function = (callback))
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(4, 11, 0)
#define FAULT_HANDLER(name, fault) \
	int name(struct vm_area_struct *vma, struct vm_fault *fault)
#elif LINUX_VERSION_CODE < KERNEL_VERSION(4, 17, 0)
#define FAULT_HANDLER(name, fault) int name(struct vm_fault *fault)
#else
#define FAULT_HANDLER(name, fault) vm_fault_t name(struct vm_fault *fault)
#endif

#endif
