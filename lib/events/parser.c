// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/events/parser.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "lib/base/io.h"
#include "lib/base/parse.h"
#include "lib/base/text.h"
#include "lib/device/trust.h"

#define MAX_FILE_SIZE (1 << 20)
#define MAX_FILES 64
#define SPACE " \t\v\f"
#define INCLUDE "include:"

int tp_parser_fail(const struct tp_parser *parser, const char *format, ...)
{
	char cause[TP_MESSAGE_SIZE];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(cause, sizeof(cause), format, arguments);
	va_end(arguments);
	return tp_fail(parser->error, -EINVAL, "%s:%u: %s", parser->place.path,
		       parser->place.line, cause);
}

int tp_parser_no_memory(const struct tp_parser *parser)
{
	return tp_fail_errno(parser->error, -ENOMEM,
			     "cannot load event tables");
}

char *tp_next_word(char **rest)
{
	char *word = *rest + strspn(*rest, SPACE);
	char *from = word, *to = word;
	bool quoted = false;

	if (!*word)
		return NULL;
	for (; *from && (quoted || !strchr(SPACE, *from)); from++) {
		if (*from == '"')
			quoted = !quoted;
		else
			*to++ = *from;
	}
	*rest = *from ? from + 1 : from;
	*to = '\0';
	return word;
}

static int fail_unknown_tag(const struct tp_parser *parser, const char *tag,
			    const char *const *names)
{
	struct tp_buffer known = { 0 };
	int result;

	for (size_t i = 0; names[i]; i++)
		tp_put_format(&known, " %s:", names[i]);
	result = tp_parser_fail(parser,
				"unknown tag '%.64s:'; this line takes%s", tag,
				tp_buffer_string(&known));
	tp_buffer_free(&known);
	return result;
}

static int take_tag(const struct tp_parser *parser, char *word,
		    const char *const *names, char **values)
{
	char *value = strchr(word, ':');
	size_t i = 0;

	if (!value)
		return tp_parser_fail(
			parser,
			"'%.64s' is not tag:value; a description goes after ' : '",
			word);
	*value++ = '\0';
	while (names[i] && strcasecmp(names[i], word) != 0)
		i++;
	if (!names[i])
		return fail_unknown_tag(parser, word, names);
	if (values[i])
		return tp_parser_fail(parser, "%s: is given twice", names[i]);
	if (!*value)
		return tp_parser_fail(
			parser,
			"%s: has no value; it must follow with no space",
			names[i]);
	values[i] = value;
	return 0;
}

int tp_parse_tags(const struct tp_parser *parser, char *line,
		  const char *const *names, char **values,
		  const char **description)
{
	for (size_t i = 0; names[i]; i++)
		values[i] = NULL;
	for (;;) {
		int result;

		line += strspn(line, SPACE);
		if (description && *line == ':') {
			*description = tp_make_printable(tp_trim(line + 1));
			return 0;
		}
		if (!*line || *line == '#')
			break;
		result = take_tag(parser, tp_next_word(&line), names, values);
		if (result)
			return result;
	}
	if (description)
		return tp_parser_fail(
			parser, "the line must end in ' : ' and a description");
	return 0;
}

int tp_parse_tag_number(const struct tp_parser *parser, const char *tag,
			const char *text, unsigned int base, uint64_t max,
			uint64_t *value)
{
	int result = text ? tp_parse_u64(text, base, value) : 0;

	if (result == -EINVAL)
		return tp_parser_fail(parser, "%s: '%.64s' is not a %snumber",
				      tag, text,
				      base == 16 ? "hexadecimal " : "");
	if (result || (text && *value > max))
		return tp_parser_fail(parser,
				      base == 16 ?
					      "%s: %.64s is above %#" PRIx64 :
					      "%s: %.64s is above %" PRIu64,
				      tag, text, max);
	return 0;
}

int tp_check_event_name(const struct tp_parser *parser, const char *name)
{
	size_t length = 0;

	while (isalnum((unsigned char)name[length]) || name[length] == '_' ||
	       name[length] == '-' || name[length] == '+')
		length++;
	if (name[length])
		return tp_parser_fail(
			parser,
			"the name '%.64s' may hold only letters, digits, '_', '-' and '+'",
			name);
	if (length >= TICKPROF_EVENT_NAME_SIZE)
		return tp_parser_fail(parser,
				      "the name '%.64s' is over %d characters",
				      name, TICKPROF_EVENT_NAME_SIZE - 1);
	return 0;
}

static int parse_include(const struct tp_parser *parser, char *rest)
{
	const char *file_name = parser->grammar->file_name;
	const char *type = tp_next_word(&rest);
	const char *more = tp_next_word(&rest);
	struct tp_parser inner = {
		.catalog = parser->catalog,
		.error = parser->error,
		.grammar = parser->grammar,
		.includer = parser,
	};
	char path[PATH_MAX];

	if (!type || (more && *more != '#'))
		return tp_parser_fail(
			parser, "write include:ARCH/CPU alone on its line");
	if (!tp_catalog_locate(parser->catalog, type, file_name, path))
		return tp_parser_fail(
			parser, "include: no folder of tables has %.200s/%s",
			type, file_name);
	for (const struct tp_parser *outer = parser; outer;
	     outer = outer->includer)
		if (!strcmp(outer->place.path, path))
			return tp_parser_fail(
				parser, "include: %s ends up including itself",
				type);
	if (parser->catalog->loaded.count >= MAX_FILES)
		return tp_parser_fail(parser, "include: more than %d files",
				      MAX_FILES);
	return tp_parse_table_file(&inner, path);
}

/* Word processors and web pages turn spaces into U+00A0; tabs are spaces too. */
static char *plain_spaces(char *line)
{
	char *to = line;

	for (const char *from = line; *from; from++) {
		bool no_break = from[0] == '\xc2' && from[1] == '\xa0';

		from += no_break;
		*to++ = no_break || *from == '\t' ? ' ' : *from;
	}
	*to = '\0';
	return tp_trim(line);
}

static int end_of_part(struct tp_parser *parser)
{
	return parser->grammar->end ? parser->grammar->end(parser) : 0;
}

static int parse_line(struct tp_parser *parser, char *line)
{
	int result;

	if (!*line || *line == '#')
		return 0;
	if (!parser->grammar->file_name ||
	    strncasecmp(line, INCLUDE, strlen(INCLUDE)) != 0)
		return parser->grammar->line(parser, line);
	result = end_of_part(parser);
	return result ? result : parse_include(parser, line + strlen(INCLUDE));
}

int tp_parse_table_text(struct tp_parser *parser, char *text, size_t size)
{
	size_t length = strlen(text);
	struct tp_lines lines;
	char *line;

	if (length != size) {
		parser->place.line = 1;
		for (size_t i = 0; i < length; i++)
			parser->place.line += text[i] == '\n';
		return tp_parser_fail(
			parser,
			"a NUL byte; if the file is UTF-16, save it as UTF-8");
	}
	lines = tp_lines_over(text);
	while ((line = tp_lines_next(&lines))) {
		int result;

		parser->place.line = lines.number;
		result = parse_line(parser, plain_spaces(line));
		if (result)
			return result;
	}
	return end_of_part(parser);
}

int tp_parse_table_file(struct tp_parser *parser, const char *path)
{
	struct tp_catalog *catalog = parser->catalog;
	struct tp_buffer text = { 0 };
	int result;

	/* Two tables may include the same third. */
	tp_vec_for_each(loaded, &catalog->loaded)
		if (!strcmp(*loaded, path))
			return 0;
	/* A table can make the driver read and write any physical address. */
	result = tp_check_trusted(path, parser->error);
	if (result)
		return result;
	result = tp_read_file(path, MAX_FILE_SIZE, &text);
	if (result) {
		tp_buffer_free(&text);
		return tp_fail_errno(parser->error, result, "cannot read %s",
				     path);
	}
	if (!tp_vec_push(&catalog->owned, text.data)) {
		tp_buffer_free(&text);
		return tp_parser_no_memory(parser);
	}
	parser->place.path = tp_catalog_copy(catalog, path, strlen(path));
	if (!parser->place.path ||
	    !tp_vec_push(&catalog->loaded, parser->place.path))
		return tp_parser_no_memory(parser);
	return tp_parse_table_text(parser, (char *)text.data, text.size);
}
