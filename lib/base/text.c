// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/base/text.h"

#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define WHITE_SPACE " \t\r\n\v\f"

static char *trim_end(char *text)
{
	size_t length = strlen(text);

	while (length && strchr(WHITE_SPACE, text[length - 1]))
		length--;
	text[length] = 0;
	return text;
}

struct tp_lines tp_lines_over(char *text)
{
	if (tp_starts_with(text, BYTE_ORDER_MARK))
		text += strlen(BYTE_ORDER_MARK);
	return (struct tp_lines){ .next = text };
}

char *tp_lines_next(struct tp_lines *lines)
{
	char *line = lines->next;
	char *end = line + strcspn(line, "\r\n");

	if (!*line)
		return NULL;
	lines->next = *end ? end + 1 : end;
	if (end[0] == '\r' && end[1] == '\n')
		lines->next++;
	*end = 0;
	lines->number++;
	return trim_end(line);
}

char *tp_trim(char *text)
{
	return trim_end(text + strspn(text, WHITE_SPACE));
}

bool tp_starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

bool tp_ends_with(const char *text, const char *suffix)
{
	size_t length = strlen(text), suffix_length = strlen(suffix);

	return length >= suffix_length &&
	       !strcmp(text + length - suffix_length, suffix);
}

const char *tp_basename(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

size_t tp_utf8_length(const char *text)
{
	static const uint32_t smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const uint8_t *bytes = (const uint8_t *)text;
	size_t length;
	uint32_t code;

	if (bytes[0] < 0x80)
		return 1;
	if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
		return 0;
	length = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
	code = bytes[0] & (0x7fU >> length);
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (bytes[i] & 0x3fU);
	}
	if (code < smallest[length] || code > 0x10ffff ||
	    (code >= 0xd800 && code <= 0xdfff))
		return 0;
	return length;
}

static size_t printable_length(const char *text)
{
	const uint8_t *bytes = (const uint8_t *)text;

	/* Terminals also obey the second set of controls, U+0080 to U+009F. */
	if (bytes[0] < 0x20 || bytes[0] == 0x7f ||
	    (bytes[0] == 0xc2 && bytes[1] < 0xa0))
		return 0;
	return tp_utf8_length(text);
}

char *tp_make_printable(char *text)
{
	for (char *next = text; *next;) {
		size_t length = printable_length(next);

		if (length)
			next += length;
		else
			*next++ = '_';
	}
	return text;
}

void tp_put_printable(struct tp_buffer *buffer, const char *text)
{
	size_t length = strlen(text);
	char *out = (char *)tp_buffer_reserve(buffer, length + 1);

	if (!out)
		return;
	memcpy(out, text, length + 1);
	tp_make_printable(out);
	buffer->size += length;
}

void tp_put_hex(struct tp_buffer *buffer, const void *bytes, size_t size)
{
	static const uint8_t digits[] = "0123456789abcdef";
	const uint8_t *next = bytes;

	for (size_t i = 0; i < size; i++) {
		tp_put_u8(buffer, digits[next[i] >> 4]);
		tp_put_u8(buffer, digits[next[i] & 0xf]);
	}
}
