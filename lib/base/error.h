/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * How libraries report without printing. A call that fails returns a negative
 * errno and, where it knows more than that, fills in a tp_error. Warnings go
 * to a tp_log that the program supplies.
 */
#ifndef TP_BASE_ERROR_H
#define TP_BASE_ERROR_H

#include "lib/base/macros.h"

#define TP_MESSAGE_SIZE 1024

/* One line, with no newline: the thing, the cause and the next step. */
struct tp_error {
	char text[TP_MESSAGE_SIZE];
};

struct tp_log {
	void (*warn)(void *data, const char *message);
	void *data;
};

/* Both return `code`, a negative errno. `error` may be NULL. */
int tp_fail(struct tp_error *error, int code, const char *format, ...)
	TP_PRINTF(3, 4);
/* Appends ": " and the meaning of `code`. */
int tp_fail_errno(struct tp_error *error, int code, const char *format, ...)
	TP_PRINTF(3, 4);

/* `log` may be NULL. */
void tp_warn(const struct tp_log *log, const char *format, ...) TP_PRINTF(2, 3);

#endif
