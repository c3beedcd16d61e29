/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Stands in for the driver's header, so that its KVM probes build as a program. */
#ifndef TP_COMPAT_SPAN_H
#define TP_COMPAT_SPAN_H

#include <stddef.h>

#include "portable/portable.h"

typedef uint16_t u16;

#define TP_PROCESS_EXIT_ARGUMENTS void *task

#endif
