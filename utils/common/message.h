/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * How every program speaks on standard error: one line, after its own name,
 * with anything that could steer a terminal taken out.
 */
#ifndef TP_COMMON_MESSAGE_H
#define TP_COMMON_MESSAGE_H

#include "lib/base/error.h"

#define EXIT_USAGE 2

/* Takes argv[0], since not every C library keeps the program's name. */
void name_messages_after(const char *program);

/* "tickprof: TEXT" */
void print_error(const char *format, ...) TP_PRINTF(1, 2);
/* The same. They return EXIT_FAILURE and EXIT_USAGE, to exit with. */
int print_failure(const char *format, ...) TP_PRINTF(1, 2);
int print_misuse(const char *format, ...) TP_PRINTF(1, 2);
/* The same, for what is neither an error nor a warning. */
void print_note(const char *format, ...) TP_PRINTF(1, 2);
/* "tickprof: warning: TEXT" */
void print_warning(const char *format, ...) TP_PRINTF(1, 2);

/* Hands a library's warnings to print_warning(). */
extern const struct tp_log stderr_log;

/* For a program that draws on standard error: `wipe` precedes each message. */
void wipe_before_messages(void (*wipe)(void));

#endif
