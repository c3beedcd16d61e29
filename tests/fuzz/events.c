// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * An input is a .conf file, unit_masks, events, a table of reasons and then
 * event specs, with a NUL after each.
 */
#include <stdlib.h>
#include <string.h>

#include "include/uapi/tickprof_span.h"
#include "lib/events/choice.h"
#include "lib/events/parser.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static char *next_part(char **rest, const char *end)
{
	char *part = *rest;

	*rest += strlen(part);
	*rest += *rest < end;
	return part;
}

static int parse_tables(struct tp_catalog *catalog, char **rest,
			const char *end)
{
	const struct tp_grammar *grammars[] = {
		&tp_conf_grammar,
		&tp_masks_grammar,
		&tp_events_grammar,
		&tp_reason_grammars[TICKPROF_SPAN_SYSCALL],
	};
	struct tp_error error;
	int result = 0;

	for (size_t i = 0; i < ARRAY_SIZE(grammars) && !result; i++) {
		struct tp_parser parser = {
			.catalog = catalog,
			.error = &error,
			.grammar = grammars[i],
			.place.path = "table",
		};
		char *text = next_part(rest, end);

		result = tp_parse_table_text(&parser, text, strlen(text));
	}
	/* Every refusal names its file and line. */
	if (result && strncmp(error.text, "table:", strlen("table:")) != 0)
		abort();
	return result;
}

static void choose(struct tp_catalog *catalog, char *rest, const char *end)
{
	struct tp_choice choices[TICKPROF_MAX_EVENTS];
	struct tp_error error;
	uint32_t taken = 0;
	size_t count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(choices) && rest < end; i++)
		count += !tp_choice_parse(catalog, NULL, next_part(&rest, end),
					  &choices[count], &error);
	if (tp_choices_assign(choices, count, NULL, &error))
		return;
	for (size_t i = 0; i < count; i++) {
		uint32_t bit = 1U << choices[i].counter;

		if (choices[i].kind.source != TICKPROF_COUNTER_PMU)
			continue;
		if (!(bit & choices[i].allowed & ~taken))
			abort();
		taken |= bit;
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct tp_machine machine = { .arch = "arm" };
	struct tp_catalog catalog = { 0 };
	char *rest = tp_catalog_copy(&catalog, data, size);
	const char *end = rest + size;
	struct tp_error error;

	if (!parse_tables(&catalog, &rest, end)) {
		tp_catalog_load_machine(&catalog, &machine, &error);
		choose(&catalog, rest, end);
	}
	tp_catalog_close(&catalog);
	return 0;
}
