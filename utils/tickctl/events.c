// SPDX-License-Identifier: GPL-2.0-or-later
/* `tickctl events`: what this CPU, or another, can count. */
#include <stdio.h>
#include <string.h>

#include "utils/tickctl/event_options.h"
#include "utils/tickctl/verbs.h"

#define MAX_NAME_COLUMN 28

struct options {
	struct event_options events;
	const char *cpu_type;
	uint32_t control_fd; /* from tickprofd; else 0 */
};

static void print_pmu(const struct tickprof_counter_info *pmu)
{
	int fixed = __builtin_popcount(pmu->fixed_counters);

	if (pmu->pmu == TICKPROF_PMU_NONE)
		puts("Counters: this CPU has no performance counters (PMU)");
	else if (pmu->pmu == TICKPROF_PMU_X86)
		puts("Counters: as many as perf's driver grants");
	else
		printf("Counters: %d programmable and %d fixed, %s\n",
		       __builtin_popcount(pmu->counters) - fixed, fixed,
		       pmu->flags & TICKPROF_PMU_THROUGH_PERF ?
			       "through perf's driver" :
			       "driven directly");
}

static void print_masks(const struct tp_mask_set *set)
{
	if (tp_mask_set_is_empty(set))
		return;
	printf("    unit mask, by default 0x%x; %s:\n", set->default_value,
	       set->type == TP_MASK_BITMASK ? "any sum of" : "one of");
	tp_vec_for_each(mask, &set->masks)
		printf("      0x%05x  %-18s%s\n", mask->value,
		       mask->name ? mask->name : "", mask->description);
}

static void print_event(const struct tp_catalog *catalog,
			const struct tp_event_kind *kind, int width)
{
	char code[16];

	if (kind->source == TICKPROF_COUNTER_PMU)
		snprintf(code, sizeof(code), "0x%02x", kind->code);
	else
		snprintf(code, sizeof(code), "%s",
			 kind->mmio ? "memory" : "clock");
	printf("%-*s  %-7s  %s", width, kind->name, code, kind->description);
	if (kind->alias && strcasecmp(kind->alias, kind->name) != 0)
		printf(" (also \"%s\")", kind->alias);
	if (kind->generic)
		printf(" (also \"%s\")", kind->generic);
	putchar('\n');
	print_masks(tp_catalog_masks(catalog, kind));
}

static void print_events(const struct tp_selection *selection)
{
	const struct tickprof_counter_info *pmu = tp_selection_pmu(selection);
	const struct tp_catalog *catalog = &selection->catalog;
	size_t width = 0;

	if (catalog->cpu_type)
		printf("CPU: %s (%s)\n", catalog->cpu_description,
		       catalog->cpu_type);
	else
		puts("CPU: no table matches it; give events by code, such as 0x11");
	if (pmu)
		print_pmu(pmu);
	tp_vec_for_each(kind, &catalog->events)
		if (tp_event_counters(kind, pmu))
			width = TP_MAX(width, strlen(kind->name));
	if (!width)
		return;
	width = TP_MAX(TP_MIN(width, MAX_NAME_COLUMN), strlen("Event"));
	printf("\n%-*s  %-7s  What it counts\n", (int)width, "Event", "Code");
	tp_vec_for_each(kind, &catalog->events)
		if (tp_event_counters(kind, pmu))
			print_event(catalog, kind, (int)width);
}

static int list_cpus(const struct event_options *options)
{
	struct tp_catalog catalog;
	struct tp_error error;
	int result = tp_catalog_open(&catalog, options->dirs.items,
				     options->dirs.count, &error);

	if (!result)
		tp_vec_for_each(rule, &catalog.cpu_rules)
			printf("%-24s  %s\n", rule->type, rule->description);
	tp_catalog_close(&catalog);
	return exit_status(result, &error);
}

static int run(void *values, const struct tp_arguments *arguments)
{
	const struct options *options = values;
	struct tp_selection selection;
	struct tp_error error;
	int result;

	if (options->control_fd) {
		result = select_events_for_daemon((int)options->control_fd,
						  &error);
		return exit_status(result, &error);
	}
	if (options->cpu_type && !strcmp(options->cpu_type, "list"))
		return list_cpus(&options->events);
	result = open_listing(&selection, &options->events, options->cpu_type,
			      &error);
	if (!result)
		print_events(&selection);
	close_selection(&selection);
	return exit_status(result, &error);
}

static const struct tp_option table[] = {
	{ "cpu", 0, TP_TEXT(options, cpu_type), "TYPE",
	  "list another CPU's, such as arm/armv7-ca9, or check the table in a folder whose path starts with . or /; `list` lists the CPUs that have tables" },
	{ "control-fd", 0, TP_NUMBER(options, control_fd), "N" },
	{ TP_GROUP(events_dir_group, offsetof(struct options, events)) },
	{ 0 }
};

const struct verb events_verb = {
	.command.name = "tickctl events",
	.command.synopsis = "[--cpu TYPE] [--events-dir DIR]",
	.command.description =
		"Lists the events that this CPU can count, for --event.\n",
	.command.examples = "  tickctl events --cpu arm/armv7-ca9\n",
	.command.options = table,
	.summary = "list what this CPU can count",
	.options_size = sizeof(struct options),
	.run = run,
};
