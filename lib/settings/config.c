// SPDX-License-Identifier: GPL-2.0-or-later
/* Settings as people write them: in a configuration file, and as options. */
#include <ctype.h>
#include <errno.h>
#include <string.h>

#include "lib/base/io.h"
#include "lib/base/text.h"
#include "lib/settings/settings.h"

#define MAX_FILE_SIZE (64 << 10)
#define NO_BREAK_SPACE "\xc2\xa0"

/* Takes off quotes and a trailing comment. NULL: the quoting is broken. */
static char *clean_value(char *value)
{
	char *end;

	if (*value == '"' || *value == '\'') {
		end = strchr(value + 1, *value);
		if (!end)
			return NULL;
		*end = '\0';
		end = tp_trim(end + 1);
		return !*end || *end == '#' ? value + 1 : NULL;
	}
	for (end = value; *end; end++)
		if (*end == '#' &&
		    (end == value || isspace((unsigned char)end[-1])))
			break;
	*end = '\0';
	return tp_trim(value);
}

/* "--max-size", "max_size" and "MAX_SIZE" are all one name. */
static char *clean_name(char *name)
{
	for (char *c = name; *c; c++)
		*c = (char)(*c == '_' ? '-' : tolower((unsigned char)*c));
	return tp_starts_with(name, "--") ? name + 2 : name;
}

/* An option also wins over a line that would contradict it. */
static bool is_overridden(const struct tp_settings *options, const char *name)
{
	static const char *const rivals[] = { "hz", "tick", "ram", "max-size" };

	for (size_t i = 0; i < ARRAY_SIZE(rivals); i++)
		if (!strcmp(name, rivals[i]) &&
		    tp_settings_given(options, rivals[i ^ 1]))
			return true;
	return tp_settings_given(options, name);
}

/* Text pasted from a web page has these for spaces. Quotes keep them. */
static char *without_no_break_spaces(char *line)
{
	char *at;

	while ((at = strstr(line, NO_BREAK_SPACE)) &&
	       at < line + strcspn(line, "\"'")) {
		*at = ' ';
		memmove(at + 1, at + 2, strlen(at + 1));
	}
	return line;
}

static int read_line(struct tp_settings *settings,
		     const struct tp_settings *options, char *line,
		     struct tp_error *error)
{
	char *name_end = line + strcspn(line, "=: \t");
	char *value = name_end + strspn(name_end, " \t");
	const char *name;

	if (*value == '=' || *value == ':')
		value++;
	else if (!*value || *value == '#')
		value = NULL;
	*name_end = '\0';
	name = clean_name(line);
	if (value) {
		value = clean_value(tp_trim(value));
		if (!value)
			return tp_fail(
				error, -EINVAL,
				"the quotes around %.64s's value don't pair up",
				name);
	}
	if (!strcmp(name, "config"))
		return tp_fail(error, -EINVAL,
			       "one configuration file cannot name another");
	if (is_overridden(options, name))
		return 0;
	return tp_settings_set(settings, name, value, error);
}

int tp_settings_read_text(struct tp_settings *settings, char *text,
			  const char *file, struct tp_error *error)
{
	const struct tp_settings options = *settings;
	struct tp_lines lines = tp_lines_over(text);
	struct tp_error cause;
	char *line;

	while ((line = tp_lines_next(&lines))) {
		line = tp_trim(without_no_break_spaces(line));
		if (!*line || *line == '#' || *line == ';')
			continue;
		if (read_line(settings, &options, line, &cause))
			return tp_fail(error, -EINVAL, "%s:%u: %s", file,
				       lines.number,
				       cause.text + strspn(cause.text, "-"));
	}
	return 0;
}

static int read_file(struct tp_settings *settings, struct tp_error *error)
{
	const char *path = settings->config;
	struct tp_buffer text = { 0 };
	int err = tp_read_file(path, MAX_FILE_SIZE, &text);

	if (err == -EFBIG)
		tp_fail(error, err,
			"%s is over 64K, too large for a configuration file",
			path);
	else if (err)
		tp_fail_errno(error, err, "cannot read %s", path);
	else if (strlen((char *)text.data) != text.size)
		err = tp_fail(
			error, -EINVAL,
			"%s is not plain text (UTF-16?); save it as UTF-8",
			path);
	else
		err = tp_settings_read_text(settings, (char *)text.data, path,
					    error);
	tp_buffer_free(&text);
	return err;
}

static int finish_group(void *values, struct tp_error *error)
{
	struct tp_settings *settings = values;
	int err = settings->config[0] ? read_file(settings, error) : 0;

	return err ? err : tp_settings_check(settings, error);
}

static void init_group(void *settings)
{
	tp_settings_init(settings);
}

static int set_in_group(void *settings, const struct tp_option *setting,
			const char *value, struct tp_error *error)
{
	return tp_settings_set(settings, setting->name, value, error);
}

const struct tp_option_group tp_settings_group = {
	.options = tp_settings_table,
	.title = TP_SETTINGS_TITLE,
	.init = init_group,
	.set = set_in_group,
	.finish = finish_group,
};
