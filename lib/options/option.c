// SPDX-License-Identifier: GPL-2.0-or-later
/* Turns an option's text into its value. */
#include "lib/options/option.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "lib/base/parse.h"

/* Each "no" comes before its "yes". */
#define FLAG_WORDS "no|yes|false|true|off|on|0|1"

int tp_choice_index(const char *choices, const char *word)
{
	for (int index = 0; *choices; index++) {
		size_t length = strcspn(choices, "|");

		if (!strncasecmp(choices, word, length) && !word[length])
			return index;
		choices += length + (choices[length] == '|');
	}
	return -EINVAL;
}

static int parse_number(const struct tp_option *option, const char *text,
			uint64_t *value)
{
	switch (option->kind) {
	case TP_OPTION_RATE:
		return tp_parse_rate(text, value);
	case TP_OPTION_PERMILLE:
		return tp_parse_percent(text, 10, value);
	case TP_OPTION_TIME:
		return tp_parse_time(text, 0, value);
	case TP_OPTION_SECONDS:
		return tp_parse_time(text, TP_NS_PER_S, value);
	case TP_OPTION_SIZE:
		return tp_parse_size(text, value);
	default:
		return tp_parse_u64(text, 0, value);
	}
}

static const struct tp_option_limits *limits_of(const struct tp_option *option)
{
	static const struct tp_option_limits none = { .max = UINT32_MAX };

	return option->kind != TP_OPTION_MODE && option->limits ?
		       option->limits :
		       &none;
}

static int set_number(void *field, const struct tp_option *option,
		      const char *text)
{
	const struct tp_option_limits *limits = limits_of(option);
	uint64_t value;

	if (parse_number(option, text, &value) || value < limits->min ||
	    value > limits->max)
		return -EINVAL;
	if (option->kind == TP_OPTION_NUMBER ||
	    option->kind == TP_OPTION_RATE ||
	    option->kind == TP_OPTION_PERMILLE)
		*(uint32_t *)field = (uint32_t)value;
	else
		*(uint64_t *)field = value;
	return 0;
}

static int set_word(void *field, const struct tp_option *option,
		    const char *text)
{
	int index = tp_choice_index(
		option->argument ? option->argument : FLAG_WORDS, text);

	if (index < 0)
		return index;
	if (option->kind == TP_OPTION_CHOICE)
		*(uint32_t *)field = (uint32_t)index;
	else if (option->kind == TP_OPTION_FLAG)
		*(bool *)field = index % 2;
	else if (index % 2)
		*(int *)field = option->code;
	return 0;
}

static int append(tp_option_list *list, size_t max_count, const char *text)
{
	if (max_count && list->count == max_count)
		return -E2BIG;
	if (!tp_vec_reserve(list, list->count + 2))
		return -ENOMEM;
	list->items[list->count++] = text;
	list->items[list->count] = NULL;
	return 0;
}

static int copy(char *field, const struct tp_option *option, const char *text)
{
	char here[PATH_MAX] = "";

	/* The daemon has another working folder. */
	if (option->kind == TP_OPTION_FOLDER && text[0] != '/') {
		if (!getcwd(here, sizeof(here) - 1))
			return -EINVAL;
		if (here[1])
			here[strlen(here)] = '/';
	}
	if (!text[0] || strlen(here) + strlen(text) >= option->limits->max)
		return -EINVAL;
	stpcpy(stpcpy(field, here), text);
	return 0;
}

size_t tp_option_stride(const struct tp_option *option)
{
	return option->kind == TP_OPTION_NUMBER ? sizeof(uint32_t) :
						  (size_t)option->limits->max;
}

static int fill(void *field, const struct tp_option *option, const char *text)
{
	switch (option->kind) {
	case TP_OPTION_FLAG:
	case TP_OPTION_MODE:
	case TP_OPTION_CHOICE:
		return set_word(field, option, text);
	case TP_OPTION_TEXT:
		*(const char **)field = text;
		return 0;
	case TP_OPTION_LIST:
		return append(field, limits_of(option)->max_count, text);
	case TP_OPTION_COPY:
	case TP_OPTION_FOLDER:
		return copy(field, option, text);
	default:
		return set_number(field, option, text);
	}
}

/* An option that may be repeated fills an array, of which this is the next item. */
static int store_one(char *values, const struct tp_option *option,
		     const char *text)
{
	const struct tp_option_limits *limits = limits_of(option);
	uint32_t *count = (void *)(values + limits->count_offset);
	char *field = values + option->offset;
	int err;

	if (!limits->max_count || option->kind == TP_OPTION_LIST)
		return fill(field, option, text);
	if (*count == limits->max_count)
		return -E2BIG;
	err = fill(field + *count * tp_option_stride(option), option, text);
	*count += !err;
	return err;
}

static int store(void *values, const struct tp_option *option, const char *text)
{
	char *items, *rest;
	int err = 0;

	if (!limits_of(option)->splits)
		return store_one(values, option, text);
	items = strdup(text);
	if (!items)
		return -ENOMEM;
	for (rest = items; rest && !err;)
		err = store_one(values, option, strsep(&rest, ","));
	free(items);
	return err;
}

static const char *wanted(const struct tp_option *option)
{
	if (limits_of(option)->wanted)
		return limits_of(option)->wanted;
	if (option->kind == TP_OPTION_NUMBER)
		return "a whole number";
	return option->argument ? option->argument : "yes or no";
}

int tp_option_set(void *values, const struct tp_option *option,
		  const char *text, struct tp_error *error)
{
	int err;

	if (!text && option->argument)
		return tp_fail(error, -EINVAL, "--%s needs a value: give %s",
			       option->name, wanted(option));
	err = store(values, option, text ? text : "yes");
	if (err == -E2BIG)
		return tp_fail(error, -EINVAL,
			       "--%s may be given at most %u times",
			       option->name, option->limits->max_count);
	if (err == -EINVAL)
		return tp_fail(error, err, "--%s cannot be '%.64s': give %s",
			       option->name, text, wanted(option));
	return err ? tp_fail_errno(error, err, "--%s", option->name) : 0;
}

void tp_options_set_defaults(const struct tp_option *options, void *values)
{
	for (; options->name; options++)
		if (options->fallback)
			store(values, options, options->fallback);
}
