// SPDX-License-Identifier: GPL-2.0-or-later
#include "oprofile/files/spec.h"

#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/parse.h"
#include "lib/base/text.h"
#include "oprofile/files/old_path.h"

#define ANY "all"

static const char *const prefixes[TP_SPEC_BARE] = {
	[TP_SPEC_ARCHIVE] = "archive:",
	[TP_SPEC_SESSION] = "session:",
	[TP_SPEC_SESSION_EXCLUDE] = "session-exclude:",
	[TP_SPEC_IMAGE] = "image:",
	[TP_SPEC_LIB_IMAGE] = "lib-image:",
	[TP_SPEC_IMAGE_EXCLUDE] = "image-exclude:",
	[TP_SPEC_EVENT] = "event:",
	[TP_SPEC_COUNT] = "count:",
	[TP_SPEC_UNIT_MASK] = "unit-mask:",
	[TP_SPEC_TGID] = "tgid:",
	[TP_SPEC_TID] = "tid:",
	[TP_SPEC_CPU] = "cpu:",
};

int tp_split_list(const char *list, struct tp_names *names)
{
	struct tp_buffer part = { 0 };
	int err = 0;

	for (const char *next = list; !err; next++) {
		const char *text;

		if (next[0] == '\\' && next[1] == ',') {
			tp_put_u8(&part, ',');
			next++;
			continue;
		}
		if (*next && *next != ',') {
			tp_put_u8(&part, (uint8_t)*next);
			continue;
		}
		text = tp_buffer_string(&part);
		if (part.failed || (*text && tp_names_add(names, text)))
			err = -ENOMEM;
		tp_buffer_clear(&part);
		if (!*next)
			break;
	}
	tp_buffer_free(&part);
	return err;
}

bool tp_names_hold(const struct tp_names *names, const char *name)
{
	tp_vec_for_each(held, &names->list)
		if (!strcmp(*held, name))
			return true;
	return false;
}

static bool is_numeric(enum tp_spec_tag tag)
{
	return tag >= TP_SPEC_COUNT && tag <= TP_SPEC_CPU;
}

/* A path may be relative, or go through a link, so add what it comes to. */
static int add_bare_word(struct tp_names *names, const char *word)
{
	char path[PATH_MAX], folder[PATH_MAX];
	int err = tp_names_add(names, word);

	if (!err && realpath(word, path))
		err = tp_names_add(names, path);
	if (!err && word[0] != '/' && getcwd(folder, sizeof(folder)) &&
	    !tp_format_path(path, "%s/%s", folder, word))
		err = tp_names_add(names, path);
	return err;
}

static int add_word(struct tp_spec *spec, const char *word,
		    struct tp_error *error)
{
	enum tp_spec_tag tag = 0;
	struct tp_names *values;
	uint64_t number;
	size_t first;
	int err;

	while (tag < TP_SPEC_BARE && !tp_starts_with(word, prefixes[tag]))
		tag++;
	values = &spec->values[tag];
	first = values->list.count;
	if (tag == TP_SPEC_BARE)
		err = add_bare_word(values, word);
	else if (tag == TP_SPEC_ARCHIVE)
		err = tp_names_add(values, word + strlen(prefixes[tag]));
	else
		err = tp_split_list(word + strlen(prefixes[tag]), values);
	if (err)
		return tp_fail_errno(error, err, "cannot read '%s'", word);
	if (values->list.count == first || !*values->list.items[first])
		return tp_fail(error, -EINVAL, "'%s' needs a value", word);
	for (size_t i = first; is_numeric(tag) && i < values->list.count; i++)
		if (strcmp(values->list.items[i], ANY) != 0 &&
		    tp_parse_u64(values->list.items[i], 0, &number))
			return tp_fail(error, -EINVAL,
				       "'%s' takes numbers, or 'all'", word);
	return 0;
}

enum part {
	COMMON,
	OLD,
	BETWEEN,
	NEW,
	AFTER,
	MISPLACED
};

static bool is_brace(const char *word)
{
	return !strcmp(word, "{") || !strcmp(word, "}") || !strcmp(word, "{}");
}

static enum part part_after(enum part part, const char *word)
{
	if (!is_brace(word))
		return part;
	for (; *word && part != MISPLACED; word++) {
		bool inside = part == OLD || part == NEW;

		part = inside == (*word == '}') ? part + 1 : MISPLACED;
	}
	return part;
}

static bool is_repeated(const char *const *words, size_t index, enum part where)
{
	enum part part = COMMON;

	for (size_t i = 0; i < index; i++) {
		part = part_after(part, words[i]);
		if (!strcmp(words[i], words[index]) &&
		    !(part == OLD && where == NEW))
			return true;
	}
	return false;
}

int tp_specs_parse(struct tp_specs *specs, const char *const *words,
		   struct tp_error *error)
{
	size_t nr_words[MISPLACED] = { 0 };
	enum part part = COMMON;
	int err = 0;

	*specs = (struct tp_specs){ 0 };
	for (size_t i = 0; !err && part != MISPLACED && words[i]; i++) {
		part = part_after(part, words[i]);
		if (is_brace(words[i]))
			continue;
		if (is_repeated(words, i, part))
			return tp_fail(error, -EINVAL, "'%s' is given twice",
				       words[i]);
		nr_words[part]++;
		if (part != NEW)
			err = add_word(&specs->old, words[i], error);
		if (!err && part != OLD)
			err = add_word(&specs->current, words[i], error);
	}
	if (err)
		return err;
	specs->differential = part == AFTER;
	if (part != COMMON && part != AFTER)
		return tp_fail(
			error, -EINVAL,
			"a comparison needs exactly two groups, with the braces as words of their own: { OLD } { NEW }");
	if (!nr_words[OLD] && nr_words[NEW])
		return tp_fail(
			error, -EINVAL,
			"the first group is empty; write { OLD } { } to compare with the current session");
	return 0;
}

void tp_specs_uninit(struct tp_specs *specs)
{
	for (size_t tag = 0; tag < TP_NR_SPEC_TAGS; tag++) {
		tp_names_free(&specs->current.values[tag]);
		tp_names_free(&specs->old.values[tag]);
	}
}

static bool says(const struct tp_spec *spec, enum tp_spec_tag tag)
{
	return spec->values[tag].list.count;
}

static bool matches(const struct tp_spec *spec, enum tp_spec_tag tag,
		    const char *text)
{
	tp_vec_for_each(pattern, &spec->values[tag].list)
		if (!strcmp(*pattern, text) || !fnmatch(*pattern, text, 0))
			return true;
	return false;
}

static bool allows(const struct tp_spec *spec, enum tp_spec_tag tag,
		   const char *text)
{
	return !says(spec, tag) || matches(spec, tag, text);
}

bool tp_spec_takes_images(const struct tp_spec *spec, const char *application,
			  const char *image)
{
	return allows(spec, TP_SPEC_IMAGE, application) &&
	       allows(spec, TP_SPEC_LIB_IMAGE, image) &&
	       (allows(spec, TP_SPEC_BARE, application) ||
		allows(spec, TP_SPEC_BARE, image)) &&
	       !matches(spec, TP_SPEC_IMAGE_EXCLUDE, application) &&
	       !matches(spec, TP_SPEC_IMAGE_EXCLUDE, image);
}

static bool allows_number(const struct tp_spec *spec, enum tp_spec_tag tag,
			  uint64_t number, bool known)
{
	tp_vec_for_each(text, &spec->values[tag].list) {
		uint64_t wanted;

		if (!strcmp(*text, ANY) ||
		    (known && !tp_parse_u64(*text, 0, &wanted) &&
		     wanted == number))
			return true;
	}
	return !says(spec, tag);
}

bool tp_spec_takes_event(const struct tp_spec *spec, const char *name,
			 uint64_t count, uint64_t unit_mask)
{
	return (allows(spec, TP_SPEC_EVENT, name) ||
		tp_names_hold(&spec->values[TP_SPEC_EVENT], ANY)) &&
	       allows_number(spec, TP_SPEC_COUNT, count, true) &&
	       allows_number(spec, TP_SPEC_UNIT_MASK, unit_mask, true);
}

bool tp_spec_takes_id(const struct tp_spec *spec, enum tp_spec_tag tag,
		      uint32_t id)
{
	return allows_number(spec, tag, id, id != TP_OLD_ALL);
}
