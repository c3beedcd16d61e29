// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/common/message.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include "lib/base/text.h"

static void TP_PRINTF(2, 0)
	print_line(const char *prefix, const char *format, va_list args)
{
	char text[2 * TP_MESSAGE_SIZE];

	vsnprintf(text, sizeof(text), format, args);
	fprintf(stderr, "%s: %s%s\n", program_invocation_short_name, prefix,
		tp_make_printable(text));
}

void print_error(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_line("", format, args);
	va_end(args);
}

void print_note(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_line("", format, args);
	va_end(args);
}

void print_warning(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_line("warning: ", format, args);
	va_end(args);
}

static void warn_on_stderr(void *data, const char *message)
{
	print_warning("%s", message);
}

const struct tp_log stderr_log = { .warn = warn_on_stderr };
