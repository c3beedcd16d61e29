// SPDX-License-Identifier: GPL-2.0-or-later
/* `ophelp`: the event tables, with OProfile's options and in its layout. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "oprofile/control/opcontrol.h"
#include "utils/common/message.h"
#include "utils/tickctl/event_options.h"
#include "utils/tickctl/verbs.h"

#define TAB_WIDTH 8
#define LINE_WIDTH 80

struct options {
	const char *cpu_type;
	int action; /* the letter of its option, or 0 */
	const char *callgraph;
	bool ignore_count;
};

/* Prints words at *column, going on under `indent` when a line is full. */
static void print_wrapped(const char *text, size_t indent, size_t *column)
{
	while (*(text += strspn(text, " "))) {
		size_t length = strcspn(text, " ");

		if (*column > indent && *column + 1 + length > LINE_WIDTH) {
			printf("\n\t%*s", (int)(indent - TAB_WIDTH), "");
			*column = indent;
		}
		*column += (size_t)printf("%s%.*s", *column > indent ? " " : "",
					  (int)length, text);
		text += length;
	}
}

static void print_counters(uint32_t counters, uint32_t all)
{
	const char *separator = "";

	if (counters == all) {
		fputs("all", stdout);
		return;
	}
	for (uint32_t counter = 0; counter < 32; counter++)
		if (counters >> counter & 1) {
			printf("%s%u", separator, counter);
			separator = ", ";
		}
}

static void print_masks(const struct tp_mask_set *set)
{
	if (tp_mask_set_is_empty(set))
		return;
	printf("\tUnit masks (default 0x%x)\n\t----------\n",
	       set->default_value);
	tp_vec_for_each(mask, &set->masks) {
		size_t indent = TAB_WIDTH - 1 +
				(size_t)printf("\t0x%02x: ", mask->value);
		size_t column = indent;

		if (mask->name)
			column += (size_t)printf("(name=%s)", mask->name);
		print_wrapped(mask->description, indent, &column);
		putchar('\n');
	}
}

static void print_event(const struct tp_catalog *catalog,
			const struct tp_event_kind *kind, uint32_t counters,
			uint32_t all)
{
	size_t column = TAB_WIDTH;

	printf("%s: (counter: ", kind->name);
	print_counters(kind->source == TICKPROF_COUNTER_PMU ? counters : all,
		       all);
	fputs(")\n\t", stdout);
	print_wrapped(kind->description, TAB_WIDTH, &column);
	printf(" (min count: %u)\n", kind->minimum);
	print_masks(tp_catalog_masks(catalog, kind));
}

static void print_attribute(const char *name, const char *text)
{
	printf(" %s=\"", name);
	for (; *text; text++) {
		if (strchr("<>&\"", *text))
			printf("&#%d;", *text);
		else
			putchar(*text);
	}
	putchar('"');
}

static void print_xml_event(const struct tp_catalog *catalog,
			    const struct tp_event_kind *kind, uint32_t counters)
{
	static const char *const types[] = { "mandatory", "exclusive",
					     "bitmask" };
	const struct tp_mask_set *set = tp_catalog_masks(catalog, kind);

	printf("<event event_name=\"%s\"", kind->name);
	print_attribute("desc", kind->description);
	printf(" counter_mask=\"%u\" min_count=\"%u\"", counters,
	       kind->minimum);
	if (tp_mask_set_is_empty(set)) {
		puts("/>");
		return;
	}
	printf(">\n<unit_masks default=\"%u\" category=\"%s\">\n",
	       set->default_value, types[set->type]);
	tp_vec_for_each(mask, &set->masks) {
		fputs("<unit_mask", stdout);
		if (mask->name)
			print_attribute("name", mask->name);
		printf(" mask=\"%u\"", mask->value);
		print_attribute("desc", mask->description);
		puts("/>");
	}
	puts("</unit_masks>\n</event>");
}

static const char *cpu_name(const struct tp_catalog *catalog)
{
	return catalog->cpu_type ? catalog->cpu_description : "unknown";
}

static void list_events(const struct tp_selection *selection, bool xml)
{
	const struct tickprof_counter_info *pmu = tp_selection_pmu(selection);
	const struct tp_catalog *catalog = &selection->catalog;
	uint32_t all = 0;

	tp_vec_for_each(kind, &catalog->events)
		if (kind->source == TICKPROF_COUNTER_PMU)
			all |= tp_event_counters(kind, pmu);
	if (xml) {
		fputs("<?xml version=\"1.0\"?>\n<help_events>\n<header",
		      stdout);
		print_attribute("title", cpu_name(catalog));
		puts(" schemaversion=\"2.0\" doc=\"\"/>");
	} else {
		printf("oprofile: available events for CPU type \"%s\"\n\n"
		       "See the CPU's reference manual, and tickprof-events(5)\n\n",
		       cpu_name(catalog));
	}
	tp_vec_for_each(kind, &catalog->events) {
		uint32_t counters = tp_event_counters(kind, pmu);

		if (counters && xml)
			print_xml_event(catalog, kind, counters);
		else if (counters)
			print_event(catalog, kind, counters, all);
	}
	if (xml)
		puts("</help_events>");
}

static int print_of_events(struct tp_selection *selection, int action,
			   const char **specs, struct tp_error *error)
{
	const struct tp_choice *first = selection->choices;
	int result = 0;

	if (!*specs || (specs[1] && action != 'e'))
		return tp_fail(error, -EINVAL, "give %s",
			       action == 'e' ? "the events to check" :
					       "one event");
	for (; *specs && !result; specs++)
		result = tp_selection_add(selection, *specs, error);
	if (!result)
		result = tp_choices_assign(selection->choices, selection->count,
					   tp_selection_pmu(selection), error);
	if (result)
		return result;
	if (action == 'e')
		for (size_t i = 0; i < selection->count; i++)
			printf("%u ", first[i].counter);
	else if (action == 'u')
		printf("%u", first->unit_mask);
	else
		printf("%u", action == 'E' ? first->extra : first->kind.code);
	putchar('\n');
	return 0;
}

static int print_default(struct tp_selection *selection, struct tp_error *error)
{
	int result = tp_selection_add(selection, "default", error);

	if (!result)
		printf("%s:%d:%u:1:1\n", selection->choices[0].kind.name,
		       TP_DEFAULT_CYCLES_COUNT,
		       selection->choices[0].unit_mask);
	return result;
}

static int act(struct tp_selection *selection, int action, const char **specs,
	       struct tp_error *error)
{
	const struct tickprof_counter_info *pmu = tp_selection_pmu(selection);
	bool timer_mode = pmu && pmu->pmu == TICKPROF_PMU_NONE;

	if (action == 'r')
		puts(timer_mode ? "CPU with timer interrupt" :
				  cpu_name(&selection->catalog));
	else if (timer_mode && !*specs && (!action || action == 'd'))
		puts("Using timer interrupt.");
	else if (action == 'd')
		return print_default(selection, error);
	else if (action == 'X' || (!action && !*specs))
		list_events(selection, action == 'X');
	else
		return print_of_events(selection, action, specs, error);
	return 0;
}

static int run(const char *cpu_type, int action, const char **specs)
{
	const char *folder = getenv("OPROFILE_EVENTS_DIR");
	struct event_options options = { .dirs.items = &folder,
					 .dirs.count = folder && *folder };
	struct tp_selection selection;
	struct tp_error error;
	int result;

	if (cpu_type && !strcmp(cpu_type, "timer")) {
		puts(action == 'r' ? "CPU with timer interrupt" :
				     "Using timer interrupt.");
		return EXIT_SUCCESS;
	}
	result = open_listing(&selection, &options, cpu_type, &error);
	if (!result)
		result = act(&selection, action, specs, &error);
	close_selection(&selection);
	return exit_status(result, &error);
}

static int ophelp_main(char **argv)
{
	const struct tp_command *command = &ophelp_verb.command;
	struct options options = { 0 };
	struct tp_arguments arguments;
	struct tp_error error;
	int result =
		tp_command_parse(command, argv, &options, &arguments, &error);

	if (result == -ENOENT)
		tp_fail(&error, result,
			"'%s' is unknown or lacks its value; see `ophelp --help`",
			arguments.last_word);
	result = result ? verb_answer(&ophelp_verb, result, &error) :
			  run(options.cpu_type, options.action,
			      arguments.operands);
	tp_command_release(command, &options, &arguments);
	return result;
}

#define ACTION(name, letter, help_) \
	name, letter, TP_MODE(options, action), .help = help_, .code = letter

static const struct tp_option table[] = {
	{ "cpu-type", 'c', TP_TEXT(options, cpu_type), "TYPE",
	  "use this table, such as arm/armv7-ca9" },
	{ ACTION("get-cpu-type", 'r', "print the CPU's name") },
	{ ACTION("get-default-event", 'd', "print the default event") },
	{ ACTION("check-events", 'e',
		 "print the counter that each EVENT would get") },
	{ ACTION("unit-mask", 'u', "print the unit mask of EVENT") },
	{ ACTION("extra-mask", 'E', "print the extra bits of that mask") },
	{ ACTION("xml", 'X', "list the events as XML") },
	{ "ignore-count", 'i', TP_FLAG(options, ignore_count),
	  .help = "accepted; no count is too small" },
	{ "callgraph", 0, TP_TEXT(options, callgraph), "N",
	  "accepted; no count is too small" },
	{ 0 }
};

const struct verb ophelp_verb = {
	.command.name = "ophelp",
	.command.synopsis = "[OPTION]... [EVENT]...",
	.command.description =
		"Lists the events, or prints the code of one. See also `tickctl events`.\n",
	.command.examples = "  ophelp --check-events CPU_CYCLES:100000\n",
	.command.version =
		"ophelp: oprofile 0.9.9 compatible, tickprof " PACKAGE_VERSION,
	.command.options = table,
	.command.operands = TP_ANY_OPERANDS,
	.main = ophelp_main,
	.misuse_status = EXIT_FAILURE,
};
