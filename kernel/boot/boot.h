/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Sampling the boot, which takes a driver that is built in. */
#ifndef TP_BOOT_H
#define TP_BOOT_H

#include <linux/err.h>

#include "kernel/uapi/tickprof_boot.h"

struct tp_session;

#ifdef MODULE

static inline struct tp_session *tp_boot_hand_over(void)
{
	return ERR_PTR(-EOPNOTSUPP);
}

static inline long tp_boot_ioctl(void __user *argument)
{
	return -EOPNOTSUPP;
}

#else

/* Stops the boot's session, which becomes the caller's. */
struct tp_session *tp_boot_hand_over(void);
long tp_boot_ioctl(void __user *argument);

/* From now on tickprof_mark() does nothing. */
void tp_marks_close(void);
/* Closes them, and fills in the marks and their counts. */
int tp_marks_read(struct tickprof_boot *boot);

#endif

#endif
