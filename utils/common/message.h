/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * How every program speaks on standard error: one line, after its own name,
 * with anything that could steer a terminal taken out.
 */
#ifndef TP_COMMON_MESSAGE_H
#define TP_COMMON_MESSAGE_H

#include "lib/base/error.h"

/* "tickprof: TEXT" */
void print_error(const char *format, ...) TP_PRINTF(1, 2);
/* The same, for what is neither an error nor a warning. */
void print_note(const char *format, ...) TP_PRINTF(1, 2);
/* "tickprof: warning: TEXT" */
void print_warning(const char *format, ...) TP_PRINTF(1, 2);

/* Hands a library's warnings to print_warning(). */
extern const struct tp_log stderr_log;

#endif
