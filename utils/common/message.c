// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/common/message.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/base/text.h"

static const char *program_name = PACKAGE;
static void (*wipe_line)(void);

void name_messages_after(const char *program)
{
	program_name = tp_basename(program);
}

void wipe_before_messages(void (*wipe)(void))
{
	wipe_line = wipe;
}

static void TP_PRINTF(2, 0)
	print_line(const char *prefix, const char *format, va_list args)
{
	char text[2 * TP_MESSAGE_SIZE];

	vsnprintf(text, sizeof(text), format, args);
	if (wipe_line)
		wipe_line();
	fprintf(stderr, "%s: %s%s\n", program_name, prefix,
		tp_make_printable(text));
}

void print_error(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_line("", format, args);
	va_end(args);
}

int print_failure(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_line("", format, args);
	va_end(args);
	return EXIT_FAILURE;
}

int print_misuse(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_line("", format, args);
	va_end(args);
	return EXIT_USAGE;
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
