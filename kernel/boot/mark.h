/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Installed in a kernel's tree as <linux/tickprof.h>. */
#ifndef _LINUX_TICKPROF_H
#define _LINUX_TICKPROF_H

#if defined(CONFIG_TICKPROF) && !defined(MODULE)
/*
 * Starts a stage of the boot, which lasts until the next mark. It is safe in
 * any context from the first line of start_kernel(), and copies `name`.
 */
void tickprof_mark(const char *name);
#else
static inline void tickprof_mark(const char *name)
{
}
#endif

#endif
