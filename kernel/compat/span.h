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

#ifndef TP_HAVE_TRACEPOINT_PTR_DEREF
#define tracepoint_ptr_deref(entry) (*(entry))
#endif

#endif
