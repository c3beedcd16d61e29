// SPDX-License-Identifier: GPL-2.0-or-later
/* `tickctl events`: what this CPU, or another, can count. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "utils/common/message.h"
#include "utils/tickctl/event_options.h"
#include "utils/tickctl/verbs.h"

#define MAX_NAME_COLUMN 28

static const char help[] =
	"Usage: tickctl events [--cpu TYPE] [--events-dir DIR]\n\n"
	"Lists the events that this CPU can count, for --event.\n\n"
	"  --cpu TYPE        list another CPU's, such as arm/armv7-ca9, or check the\n"
	"                    table in a folder whose path starts with . or /\n"
	"  --cpu list        list the CPUs that have tables\n" EVENTS_DIR_HELP
	"\nExample:\n"
	"  tickctl events --cpu arm/armv7-ca9\n";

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
	int result = tp_catalog_open(&catalog, options->dirs, options->nr_dirs,
				     &error);

	if (!result)
		tp_vec_for_each(rule, &catalog.cpu_rules)
			printf("%-24s  %s\n", rule->type, rule->description);
	tp_catalog_close(&catalog);
	return exit_status(result, &error);
}

int verb_events(int argc, char **argv)
{
	struct event_options options = { 0 };
	struct tp_selection selection;
	const char *cpu_type = NULL;
	struct tp_error error;
	int result;

	for (int i = 1; i < argc; i++) {
		int taken = take_events_dir(&options, argv, &i);

		if (!taken)
			taken = take_value(argv, &i, "--cpu", &cpu_type);
		if (taken < 0)
			return EXIT_USAGE;
		if (taken)
			continue;
		if (!is_help_option(argv[i]))
			return refuse_argument(argv[0], argv[i]);
		fputs(help, stdout);
		return EXIT_SUCCESS;
	}
	if (cpu_type && !strcmp(cpu_type, "list"))
		return list_cpus(&options);
	result = open_listing(&selection, &options, cpu_type, &error);
	if (!result)
		print_events(&selection);
	close_selection(&selection);
	return exit_status(result, &error);
}
