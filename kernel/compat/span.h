/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How tracepoints differ between kernels. */
#ifndef TP_COMPAT_SPAN_H
#define TP_COMPAT_SPAN_H

#include "kernel/compat/compat.h"

#ifdef TP_HAVE_EXIT_GROUP_DEAD
#define TP_PROCESS_EXIT_ARGUMENTS struct task_struct *task, bool group_dead
#else
#define TP_PROCESS_EXIT_ARGUMENTS struct task_struct *task
#endif

/* Whether a call through a pointer traps unless the prototypes agree. */
#if defined(CONFIG_CFI_CLANG) || defined(CONFIG_CFI)
#define TP_CHECKS_PROTOTYPES 1
#else
#define TP_CHECKS_PROTOTYPES 0
#endif

#endif
