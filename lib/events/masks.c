// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The lines of a `unit_masks` file. Events refer to a set by its index plus
 * one, so that 0 is the set "zero", which needs no file.
 */
#include <ctype.h>
#include <string.h>

#include "lib/base/text.h"
#include "lib/events/parser.h"

#define MAX_MASKS 64
#define MAX_SETS 1024
#define EXTRA "extra:"
#define CMASK "cmask="

enum tag {
	NAME,
	TYPE,
	DEFAULT,
	NR_TAGS
};

static const char *const tags[] = { "name", "type", "default", NULL };
static const char *const types[] = { "mandatory", "exclusive", "bitmask" };

static struct tp_mask_set *find_set(const struct tp_catalog *catalog,
				    const char *name, size_t length)
{
	tp_vec_for_each(set, &catalog->mask_sets)
		if (!strncasecmp(set->name, name, length) && !set->name[length])
			return set;
	return NULL;
}

static struct tp_mask_set *last_set(const struct tp_catalog *catalog)
{
	return &catalog->mask_sets.items[catalog->mask_sets.count - 1];
}

static int add_set(const struct tp_parser *parser, struct tp_mask_set set)
{
	set.place = parser->place;
	if (parser->catalog->mask_sets.count >= MAX_SETS)
		return tp_parser_fail(parser, "more than %d sets of unit masks",
				      MAX_SETS);
	if (!tp_vec_push(&parser->catalog->mask_sets, set))
		return tp_parser_no_memory(parser);
	return 0;
}

static int add_mask(const struct tp_parser *parser, struct tp_unit_mask mask)
{
	struct tp_mask_set *set = last_set(parser->catalog);

	if (set->masks.count >= MAX_MASKS)
		return tp_parser_fail(parser, "'%s' has more than %d entries",
				      set->name, MAX_MASKS);
	return tp_vec_push(&set->masks, mask) ? 0 : tp_parser_no_memory(parser);
}

static bool settle_default(struct tp_mask_set *set)
{
	uint32_t covered = 0;

	if (set->type == TP_MASK_MANDATORY && !set->default_name) {
		set->default_value = set->masks.items[0].value;
		return true;
	}
	tp_vec_for_each(mask, &set->masks) {
		if (set->default_name) {
			if (!mask->name ||
			    strcasecmp(mask->name, set->default_name) != 0)
				continue;
			set->default_value = mask->value;
			return true;
		}
		if (mask->value == set->default_value)
			return true;
		if (!(mask->value & ~set->default_value))
			covered |= mask->value;
	}
	return !set->default_name && set->type == TP_MASK_BITMASK &&
	       covered == set->default_value;
}

static int end_set(struct tp_parser *parser)
{
	struct tp_parser header = *parser;
	struct tp_mask_set *set;

	if (!parser->in_mask_set)
		return 0;
	parser->in_mask_set = false;
	set = last_set(parser->catalog);
	header.place = set->place;
	if (!set->masks.count)
		return tp_parser_fail(&header, "'%s' has no entries",
				      set->name);
	if (set->type == TP_MASK_MANDATORY && set->masks.count > 1)
		return tp_parser_fail(
			&header,
			"'%s' is mandatory, so it takes just one entry",
			set->name);
	if (!settle_default(set))
		return tp_parser_fail(
			&header, "the default of '%s' is not among its entries",
			set->name);
	return 0;
}

static int parse_default(const struct tp_parser *parser, const char *text,
			 struct tp_mask_set *set)
{
	uint64_t value = 0;
	int result = 0;

	if (text && strncasecmp(text, "0x", 2) != 0 && strcmp(text, "0") != 0)
		set->default_name = text;
	else
		result = tp_parse_tag_number(parser, tags[DEFAULT], text, 16,
					     UINT32_MAX, &value);
	set->default_value = (uint32_t)value;
	return result;
}

static int parse_header(struct tp_parser *parser, char *line)
{
	struct tp_mask_set set = { 0 };
	char *values[NR_TAGS];
	int result = end_set(parser);

	if (!result)
		result = tp_parse_tags(parser, line, tags, values, NULL);
	if (result)
		return result;
	if (!values[NAME] || !values[TYPE])
		return tp_parser_fail(parser, "the set has no %s: tag",
				      tags[values[NAME] ? TYPE : NAME]);
	set.name = tp_make_printable(values[NAME]);
	if (find_set(parser->catalog, set.name, strlen(set.name)))
		return tp_parser_fail(parser, "there is already a set '%s'",
				      set.name);
	while (strcasecmp(types[set.type], values[TYPE]) != 0)
		if (++set.type == ARRAY_SIZE(types))
			return tp_parser_fail(
				parser,
				"type: '%.64s' is not mandatory, exclusive or bitmask",
				values[TYPE]);
	result = parse_default(parser, values[DEFAULT], &set);
	if (!result)
		result = add_set(parser, set);
	parser->in_mask_set = !result;
	return result;
}

static int parse_extra_flag(const struct tp_parser *parser, const char *flag,
			    uint32_t *extra)
{
	static const struct {
		const char *name;
		unsigned int bit;
	} flags[] = {
		{ "edge", 18 },
		{ "pebs", 19 },
		{ "any", 21 },
		{ "inv", 23 },
	};

	if (tp_starts_with(flag, CMASK)) {
		uint64_t value = 0;
		int result = tp_parse_tag_number(parser, "cmask",
						 flag + strlen(CMASK), 16, 0xff,
						 &value);

		*extra |= (uint32_t)value << 24;
		return result;
	}
	for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
		if (!strcasecmp(flag, flags[i].name)) {
			*extra |= 1U << flags[i].bit;
			return 0;
		}
	return tp_parser_fail(
		parser,
		"extra: '%.64s' is not edge, pebs, any, inv or cmask=HEX",
		flag);
}

static int parse_extra(const struct tp_parser *parser, char **rest,
		       struct tp_unit_mask *mask)
{
	char *flags = tp_next_word(rest) + strlen(EXTRA);
	char *name = tp_next_word(rest);

	while (flags && *flags) {
		int result = parse_extra_flag(parser, strsep(&flags, ","),
					      &mask->extra);

		if (result)
			return result;
	}
	if (!name)
		return tp_parser_fail(parser,
				      "extra: must be followed by a name");
	mask->name = tp_make_printable(name);
	return 0;
}

static int parse_entry(struct tp_parser *parser, char *line)
{
	struct tp_unit_mask mask = { 0 };
	uint64_t value;
	int result;

	if (!parser->in_mask_set)
		return tp_parser_fail(
			parser,
			"an entry needs a 'name:SET type:TYPE' line above");
	result = tp_parse_tag_number(parser, "the value", tp_next_word(&line),
				     16, UINT32_MAX, &value);
	if (result)
		return result;
	mask.value = (uint32_t)value;
	line = tp_trim(line);
	if (!strncasecmp(line, EXTRA, strlen(EXTRA)))
		result = parse_extra(parser, &line, &mask);
	mask.description = tp_make_printable(tp_trim(line));
	return result ? result : add_mask(parser, mask);
}

/* Tells a set's header from an entry by its text, as editors change indents. */
static int parse_line(struct tp_parser *parser, char *line)
{
	return isdigit((unsigned char)*line) ? parse_entry(parser, line) :
					       parse_header(parser, line);
}

const struct tp_grammar tp_masks_grammar = {
	.file_name = "unit_masks",
	.line = parse_line,
	.end = end_set,
};

static int fail_no_set(const struct tp_parser *parser, const char *name,
		       size_t length)
{
	return tp_parser_fail(parser, "um: unit_masks has no set '%.*s'",
			      (int)length, name);
}

/* Adds a part's entries to the last set. */
static int join_part(const struct tp_parser *parser, const char *name,
		     size_t length)
{
	struct tp_mask_set *part = find_set(parser->catalog, name, length);
	struct tp_mask_set *joined = last_set(parser->catalog);
	int result = 0;

	if (!part || part == joined)
		return fail_no_set(parser, name, length);
	if (part->type == TP_MASK_MANDATORY ||
	    (joined->masks.count && part->type != joined->type))
		return tp_parser_fail(
			parser,
			"um: sets in a list must all be bitmask, or all exclusive");
	part->used = true;
	joined->type = part->type;
	joined->default_value |= part->default_value;
	for (size_t i = 0; i < part->masks.count && !result; i++)
		result = add_mask(parser, part->masks.items[i]);
	return result;
}

static int join_sets(const struct tp_parser *parser, const char *names)
{
	int result = add_set(parser, (struct tp_mask_set){ .name = names });

	while (!result) {
		size_t length = strcspn(names, ",");

		result = join_part(parser, names, length);
		if (!names[length])
			break;
		names += length + 1;
	}
	return result;
}

int tp_resolve_mask_set(const struct tp_parser *parser, const char *names,
			size_t *set)
{
	struct tp_catalog *catalog = parser->catalog;
	struct tp_mask_set *found = find_set(catalog, names, strlen(names));

	*set = 0;
	if (!found && !strcasecmp(names, "zero"))
		return 0;
	if (!found) {
		int result = strchr(names, ',') ?
				     join_sets(parser, names) :
				     fail_no_set(parser, names, strlen(names));

		if (result)
			return result;
		found = last_set(catalog);
	}
	found->used = true;
	*set = (size_t)(found - catalog->mask_sets.items) + 1;
	return 0;
}

/* An unused set most often means a misspelt or a missing um: tag. */
int tp_check_mask_sets_used(const struct tp_parser *parser)
{
	struct tp_parser header = *parser;

	tp_vec_for_each(set, &parser->catalog->mask_sets) {
		if (set->used || tp_mask_set_is_empty(set))
			continue;
		header.place = set->place;
		return tp_parser_fail(&header, "no event uses the set '%s'",
				      set->name);
	}
	return 0;
}
