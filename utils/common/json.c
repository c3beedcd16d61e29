// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/common/json.h"

#include <string.h>

#include "lib/base/text.h"

static void write_string(FILE *file, const char *text)
{
	putc_unlocked('"', file);
	while (*text) {
		unsigned char first = (unsigned char)*text;
		size_t size = first < 0x80 ? 1 : tp_utf8_length(text);

		if (!size)
			fputs("\\ufffd", file);
		else if (first == '"' || first == '\\')
			fprintf(file, "\\%c", first);
		else if (first < ' ' || first == 0x7f || first == '<')
			fprintf(file, "\\u%04x", first);
		else if (first == 0xc2 && (unsigned char)text[1] < 0xa0)
			fprintf(file, "\\u%04x", (unsigned char)text[1]);
		else
			fwrite_unlocked(text, 1, size, file);
		text += size ? size : 1;
	}
	putc_unlocked('"', file);
}

static void new_line(const struct json *json)
{
	fprintf(json->file, "\n%*s", 2 * (int)json->depth, "");
}

static void begin_item(struct json *json, const char *key)
{
	if (json->follows)
		putc_unlocked(',', json->file);
	if (json->depth && json->depth <= json->lines)
		new_line(json);
	else if (json->follows && json->lines)
		putc_unlocked(' ', json->file);
	if (key) {
		write_string(json->file, key);
		fputs(json->lines ? ": " : ":", json->file);
	}
	json->follows = true;
}

static void begin_group(struct json *json, const char *key, char bracket)
{
	begin_item(json, key);
	putc_unlocked(bracket, json->file);
	json->depth++;
	json->follows = false;
}

static void end_group(struct json *json, char bracket)
{
	json->depth--;
	if (json->follows && json->depth < json->lines)
		new_line(json);
	putc_unlocked(bracket, json->file);
	if (!json->depth)
		putc_unlocked('\n', json->file);
	json->follows = true;
}

void json_begin_object(struct json *json, const char *key)
{
	begin_group(json, key, '{');
}

void json_end_object(struct json *json)
{
	end_group(json, '}');
}

void json_begin_array(struct json *json, const char *key)
{
	begin_group(json, key, '[');
}

void json_end_array(struct json *json)
{
	end_group(json, ']');
}

void json_string(struct json *json, const char *key, const char *value)
{
	begin_item(json, key);
	if (value)
		write_string(json->file, value);
	else
		fputs("null", json->file);
}

/* Exports hold millions of these, so not through printf. */
void json_uint(struct json *json, const char *key, uint64_t value)
{
	char digits[20];
	size_t first = sizeof(digits);

	begin_item(json, key);
	do
		digits[--first] = (char)('0' + value % 10);
	while (value /= 10);
	fwrite_unlocked(digits + first, 1, sizeof(digits) - first, json->file);
}

void json_double(struct json *json, const char *key, double value)
{
	begin_item(json, key);
	fprintf(json->file, "%.9g", value);
}

void json_fixed(struct json *json, const char *key, double value, int decimals)
{
	begin_item(json, key);
	fprintf(json->file, "%.*f", decimals, value);
}

void json_bool(struct json *json, const char *key, bool value)
{
	begin_item(json, key);
	fputs(value ? "true" : "false", json->file);
}
