// SPDX-License-Identifier: GPL-2.0-or-later
/* The lines of an `events` file. */
#include <string.h>

#include "lib/events/parser.h"

enum tag {
	EVENT,
	COUNTERS,
	EXT,
	UM,
	MINIMUM,
	NAME,
	FILTER,
	ALSO,
	NR_TAGS
};

static const char *const tags[] = {
	"event", "counters", "ext",  "um", "minimum",
	"name",	 "filter",   "also", NULL,
};

static int parse_counters(const struct tp_parser *parser, char *list,
			  uint32_t *counters)
{
	/* "cpuid" leaves it to the CPU, as does no tag at all. */
	if (list && !strcasecmp(list, "cpuid"))
		return 0;
	while (list) {
		uint64_t number;
		int result = tp_parse_tag_number(parser, tags[COUNTERS],
						 strsep(&list, ","), 10, 31,
						 &number);

		if (result)
			return result;
		*counters |= 1U << number;
	}
	return 0;
}

static int parse_numbers(const struct tp_parser *parser, char **values,
			 struct tp_event_kind *kind)
{
	uint64_t code, minimum = 1, filter;
	int result = tp_parse_tag_number(parser, tags[EVENT], values[EVENT], 16,
					 UINT32_MAX, &code);

	if (!result)
		result = tp_parse_tag_number(parser, tags[MINIMUM],
					     values[MINIMUM], 10, UINT32_MAX,
					     &minimum);
	/* perf, which owns every x86 PMU, knows what filter: would hide. */
	if (!result)
		result = tp_parse_tag_number(parser, tags[FILTER],
					     values[FILTER], 10, 31, &filter);
	if (result)
		return result;
	kind->code = (uint32_t)code;
	kind->minimum = (uint32_t)minimum;
	return parse_counters(parser, values[COUNTERS], &kind->counters);
}

static int parse_event(struct tp_parser *parser, char *line)
{
	struct tp_event_kind kind = { .source = TICKPROF_COUNTER_PMU };
	char *values[NR_TAGS];
	int result =
		tp_parse_tags(parser, line, tags, values, &kind.description);

	if (result)
		return result;
	if (!values[EVENT] || !values[NAME])
		return tp_parser_fail(parser, "the event has no %s: tag",
				      tags[values[EVENT] ? NAME : EVENT]);
	if (values[COUNTERS] && values[EXT])
		return tp_parser_fail(parser,
				      "give counters: or ext:, not both");
	if (parser->catalog->events.count >= TP_MAX_TABLE_ITEMS)
		return tp_parser_fail(parser, "more than %d events",
				      TP_MAX_TABLE_ITEMS);
	kind.name = values[NAME];
	kind.mechanism = values[EXT];
	kind.generic = values[ALSO];
	result = tp_check_event_name(parser, kind.name);
	if (!result)
		result = parse_numbers(parser, values, &kind);
	if (!result && values[UM])
		result =
			tp_resolve_mask_set(parser, values[UM], &kind.mask_set);
	if (!result && !tp_vec_push(&parser->catalog->events, kind))
		return tp_parser_no_memory(parser);
	return result;
}

const struct tp_grammar tp_events_grammar = {
	.file_name = "events",
	.line = parse_event,
};
