/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Sampling the boot, which takes a driver that is built in. */
#ifndef TP_BOOT_H
#define TP_BOOT_H

#include <linux/err.h>

#include "include/uapi/tickprof_boot.h"

struct tp_sampler;

#ifdef MODULE

static inline struct tp_sampler *tp_boot_lend(void)
{
	return ERR_PTR(-EOPNOTSUPP);
}

static inline void tp_boot_take_back(void)
{
}

static inline long tp_boot_done(unsigned long fate)
{
	return -EOPNOTSUPP;
}

static inline void tp_boot_make_way(void)
{
}

static inline long tp_boot_ioctl(void __user *argument)
{
	return -EOPNOTSUPP;
}

#else

/* Stops the boot's sampler, and lends it to one reader at a time. */
struct tp_sampler *tp_boot_lend(void);
void tp_boot_take_back(void);
long tp_boot_done(unsigned long fate);
/* Frees the boot's sampler if it has been told to yield to another. */
void tp_boot_make_way(void);
long tp_boot_ioctl(void __user *argument);

#endif

#endif
