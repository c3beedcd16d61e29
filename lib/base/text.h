/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads text files from any editor, and makes text safe for a terminal. */
#ifndef TP_BASE_TEXT_H
#define TP_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>

#include "lib/base/buffer.h"

struct tp_lines {
	char *next;
	unsigned int number; /* of the last line returned, from 1 */
};

/*
 * Splits `text`, in place. It may start with a byte-order mark, end its lines
 * in LF, CRLF or CR, and lack the last line end.
 */
struct tp_lines tp_lines_over(char *text);
/* The next line, without white space at its end, or NULL. */
char *tp_lines_next(struct tp_lines *lines);

/* Cuts white space off both ends, in place. */
char *tp_trim(char *text);
bool tp_starts_with(const char *text, const char *prefix);
bool tp_ends_with(const char *text, const char *suffix);
/* What follows the last slash. */
const char *tp_basename(const char *path);

/* The length of the well-formed UTF-8 character at `text`, or 0. */
size_t tp_utf8_length(const char *text);
/* Appends `text`, with '_' for each control character or ill-formed byte. */
void tp_put_printable(struct tp_buffer *buffer, const char *text);
/* The same, in place. */
char *tp_make_printable(char *text);
/* Appends two lower-case digits for each byte. */
void tp_put_hex(struct tp_buffer *buffer, const void *bytes, size_t size);

#endif
