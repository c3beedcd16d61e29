// SPDX-License-Identifier: GPL-2.0-or-later
/* Parses filters; match.c applies them. */
#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <strings.h>

#include "host/query/private.h"
#include "lib/base/buffer.h"
#include "lib/base/parse.h"

/* The first name of a key is the one that is shown. */
static const struct {
	const char *name;
	enum tp_key key;
} key_names[] = {
	{ "process", TP_KEY_PROCESS },
	{ "thread", TP_KEY_THREAD },
	{ "comm", TP_KEY_COMM },
	{ "application", TP_KEY_APPLICATION },
	{ "cpu", TP_KEY_CPU },
	{ "context", TP_KEY_CONTEXT },
	{ "stack", TP_KEY_CUT },
	{ "image", TP_KEY_IMAGE },
	{ "symbol", TP_KEY_SYMBOL },
	{ "file", TP_KEY_FILE },
	{ "line", TP_KEY_LINE },
	{ "address", TP_KEY_ADDRESS },
	/* The names that other profilers use. */
	{ "pid", TP_KEY_PROCESS },
	{ "tid", TP_KEY_THREAD },
	{ "task", TP_KEY_COMM },
	{ "dso", TP_KEY_IMAGE },
	{ "sym", TP_KEY_SYMBOL },
	{ "function", TP_KEY_SYMBOL },
	{ "srcfile", TP_KEY_FILE },
	{ "srcline", TP_KEY_LINE },
};

enum tp_key tp_key_by_name(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(key_names); i++)
		if (!strcasecmp(name, key_names[i].name))
			return key_names[i].key;
	return 0;
}

const char *tp_key_name(enum tp_key key)
{
	for (size_t i = 0; i < ARRAY_SIZE(key_names); i++)
		if (key == key_names[i].key)
			return key_names[i].name;
	return "";
}

static bool take_number(const char **text, unsigned long *number)
{
	char *end;

	if (!isdigit((unsigned char)**text))
		return false;
	*number = strtoul(*text, &end, 10);
	*text = end;
	return true;
}

int tp_cpu_list_has(const char *list, uint32_t cpu)
{
	int found = 0;

	do {
		unsigned long first, last;

		if (!take_number(&list, &first))
			return -EINVAL;
		last = first;
		if (*list == '-') {
			list++;
			if (!take_number(&list, &last) || last < first)
				return -EINVAL;
		}
		found |= cpu >= first && cpu <= last;
	} while (*list++ == ',');
	return list[-1] ? -EINVAL : found;
}

static int refuse_context(const char *name, struct tp_error *error)
{
	struct tp_buffer names = { 0 };

	for (unsigned int i = 0; i < TICKPROF_NR_CONTEXTS; i++) {
		if (i)
			tp_put_text(&names, i + 1 < TICKPROF_NR_CONTEXTS ?
						    ", " :
						    " or ");
		tp_put_text(&names, tp_context_name(i));
	}
	tp_fail(error, -EINVAL, "'%s' is not a context; use %s", name,
		tp_buffer_string(&names));
	tp_buffer_free(&names);
	return -EINVAL;
}

static bool is_file_and_line(const char *text)
{
	const char *colon = strrchr(text, ':');
	uint32_t line;

	return colon && !tp_parse_u32(colon + 1, UINT32_MAX, &line);
}

static int check_pattern(enum tp_key key, const char *pattern,
			 struct tp_error *error)
{
	if (key == TP_KEY_CPU && tp_cpu_list_has(pattern, 0) < 0)
		return tp_fail(
			error, -EINVAL,
			"'%s' is not a list of CPUs; write it like 0,2-3",
			pattern);
	if (key == TP_KEY_CONTEXT && !tp_kind_by_name(pattern))
		return refuse_context(pattern, error);
	if (key == TP_KEY_CUT && strcasecmp(pattern, "complete") != 0 &&
	    strcasecmp(pattern, "cut") != 0)
		return tp_fail(
			error, -EINVAL,
			"'%s' is not a kind of stack; use complete or cut",
			pattern);
	if (key == TP_KEY_LINE && !is_file_and_line(pattern))
		return tp_fail(
			error, -EINVAL,
			"'%s' is not a source line; write it like main.c:42",
			pattern);
	if (key == TP_KEY_ADDRESS)
		return tp_fail(
			error, -EINVAL,
			"samples cannot be chosen by address; use a symbol or a line");
	return 0;
}

int tp_filter_add(struct tp_filter *filter, enum tp_key key, unsigned int flags,
		  const char *pattern, struct tp_error *error)
{
	struct tp_filter_rule rule = { .key = key, .flags = flags };
	int err = check_pattern(key, pattern, error);

	if (err)
		return err;
	rule.pattern = strdup(pattern);
	if (rule.pattern && tp_vec_push(&filter->rules, rule))
		return 0;
	free(rule.pattern);
	return tp_fail_errno(error, -ENOMEM, "cannot add a filter");
}

int tp_filter_drop_idle(struct tp_filter *filter, struct tp_error *error)
{
	int err = 0;

	for (unsigned int i = 0; !err && i < TP_NR_KINDS; i++)
		if (tp_kind_of(i)->is_idle)
			err = tp_filter_add(filter, TP_KEY_CONTEXT,
					    TP_RULE_EXCLUDE, tp_context_name(i),
					    error);
	return err;
}

int tp_filter_drop_off_cpu(struct tp_filter *filter, struct tp_error *error)
{
	int err = 0;

	for (unsigned int i = 0; !err && i < TP_NR_KINDS; i++)
		if (!tp_kind_of(i)->is_cpu_time)
			err = tp_filter_add(filter, TP_KEY_CONTEXT,
					    TP_RULE_EXCLUDE, tp_context_name(i),
					    error);
	return err;
}

bool tp_filter_chooses(const struct tp_filter *filter, enum tp_key key)
{
	tp_vec_for_each(rule, &filter->rules)
		if (rule->key & key && !(rule->flags & TP_RULE_EXCLUDE))
			return true;
	return false;
}

void tp_filter_uninit(struct tp_filter *filter)
{
	tp_vec_for_each(rule, &filter->rules)
		free(rule->pattern);
	tp_vec_free(&filter->rules);
}
