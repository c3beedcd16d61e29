// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

int tp_fail(struct tp_error *error, int code, const char *format, ...)
{
	va_list args;

	if (!error)
		return code;
	va_start(args, format);
	vsnprintf(error->text, sizeof(error->text), format, args);
	va_end(args);
	return code;
}

int tp_fail_errno(struct tp_error *error, int code, const char *format, ...)
{
	va_list args;
	size_t used;

	if (!error)
		return code;
	va_start(args, format);
	vsnprintf(error->text, sizeof(error->text), format, args);
	va_end(args);
	used = strlen(error->text);
	snprintf(error->text + used, sizeof(error->text) - used, ": %s",
		 strerror(-code));
	return code;
}

void tp_warn(const struct tp_log *log, const char *format, ...)
{
	char text[TP_MESSAGE_SIZE];
	va_list args;

	if (!log || !log->warn)
		return;
	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	log->warn(log->data, text);
}
