/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the rest of the driver sees of spans. */
#ifndef TP_SPAN_SPAN_H
#define TP_SPAN_SPAN_H

#include <linux/errno.h>
#include <linux/types.h>

#include "include/uapi/tickprof_span.h"

#if defined(TP_WANT_SPANS) && defined(CONFIG_TRACEPOINTS)

#define TP_SPAN_FEATURES TICKPROF_FEATURE_SPANS
/* TICKPROF_IOC_SPANS. It needs no sampler and no lock. */
long tp_spans_ioctl(void __user *argument);

#else

#define TP_SPAN_FEATURES 0

static inline long tp_spans_ioctl(void __user *argument)
{
#ifdef TP_WANT_SPANS
	return -EOPNOTSUPP;
#else
	return -ENOTTY;
#endif
}

#endif
#endif
