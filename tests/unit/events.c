// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdio.h>
#include <string.h>

#include "lib/events/choice.h"
#include "lib/events/parser.h"
#include "tests/unit/unit.h"

static struct tp_catalog catalog;
static struct tp_error error;

static void load(const struct tp_grammar *grammar, const char *text)
{
	struct tp_parser parser = {
		.catalog = &catalog,
		.error = &error,
		.grammar = grammar,
		.place.path = "table",
	};
	char *copy = tp_catalog_copy(&catalog, text, strlen(text));

	ck_assert_msg(!tp_parse_table_text(&parser, copy, strlen(text)), "%s",
		      error.text);
}

static void load_example(void)
{
	load(&tp_masks_grammar, "name:way type:bitmask default:0x3\n"
				"\t0x1 extra: in Inbound\n"
				"\t0x2 extra: out Outbound\n"
				"name:far type:bitmask default:0x8\n"
				"\t0x8 Remote\n"
				"name:edge type:exclusive default:rising\n"
				"\t0x1 extra: level\n"
				"\t0x1 extra:edge,cmask=2 rising Edges\n");
	load(&tp_events_grammar,
	     "event:2a counters:0,1 um:way minimum:500 name:BEATS : Beats\n"
	     "event:0x2b um:way,far name:ALL_BEATS :\n"
	     "name:EDGES um:edge event:0x2c :Edges\n"
	     "event:0x2d name:PLAIN : Plain\n");
}

static const struct {
	const char *spec;
	uint64_t count;
	uint32_t code, unit_mask, extra, modes;
} good_specs[] = {
	{ "BEATS", 500, 0x2a, 3, 0, 0 },
	{ "beats:1", 1, 0x2a, 3, 0, 0 },
	{ "Beats:0x10:OUT", 16, 0x2a, 2, 0, 0 },
	{ "beats:7:0:0:1", 7, 0x2a, 3, 0, TICKPROF_COUNTER_NO_KERNEL },
	{ "beats::::0", 500, 0x2a, 3, 0, TICKPROF_COUNTER_NO_USER },
	{ "all_beats", 1, 0x2b, 11, 0, 0 },
	{ "all_beats:1:9", 1, 0x2b, 9, 0, 0 },
	{ "edges", 1, 0x2c, 1, 0x2040000, 0 },
	{ "edges:1:level", 1, 0x2c, 1, 0, 0 },
	{ "0x77:9", 9, 0x77, 0, 0, 0 },
};

START_TEST(specs_are_read)
{
	struct tp_choice choice;

	load_example();
	ck_assert_msg(!tp_choice_parse(&catalog, NULL, good_specs[_i].spec,
				       &choice, &error),
		      "%s", error.text);
	ck_assert_uint_eq(choice.count, good_specs[_i].count);
	ck_assert_uint_eq(choice.kind.code, good_specs[_i].code);
	ck_assert_uint_eq(choice.unit_mask, good_specs[_i].unit_mask);
	ck_assert_uint_eq(choice.extra, good_specs[_i].extra);
	ck_assert_uint_eq(choice.modes, good_specs[_i].modes);
	tp_catalog_close(&catalog);
}
END_TEST

static const char *const bad_specs[][2] = {
	{ "", "is not NAME[" },
	{ "beats:1:1:1:1:1", "is not NAME[" },
	{ "beets", "the nearest names are BEATS, ALL_BEATS" },
	{ "beats:many", "COUNT must be" },
	{ "beats:-1", "COUNT must be" },
	{ "beats:1:4", "any sum of 0x1 (in), 0x2 (out)" },
	{ "beats:1:up", "'up' of BEATS is unknown" },
	{ "edges:1:1", "is ambiguous" },
	{ "plain:1:1", "takes no unit mask" },
	{ "plain:1:0:2", "KERNEL must be 0 or 1" },
	{ "plain:1:0:0:0", "would count nothing" },
};

START_TEST(bad_specs_are_explained)
{
	struct tp_choice choice;

	load_example();
	ck_assert_int_lt(tp_choice_parse(&catalog, NULL, bad_specs[_i][0],
					 &choice, &error),
			 0);
	ck_assert_msg(strstr(error.text, bad_specs[_i][1]), "%s", error.text);
	tp_catalog_close(&catalog);
}
END_TEST

/* The most that can be placed, by trying every way. */
static size_t most_that_fit(const struct tp_choice *choices, size_t count,
			    uint32_t taken)
{
	size_t most;

	if (!count)
		return 0;
	most = most_that_fit(choices + 1, count - 1, taken);
	for (uint32_t bit = 1; bit <= choices->kind.counters; bit <<= 1) {
		size_t fit;

		if (!(bit & choices->kind.counters & ~taken))
			continue;
		fit = 1 + most_that_fit(choices + 1, count - 1, taken | bit);
		most = TP_MAX(most, fit);
	}
	return most;
}

static void check_placement(const struct tp_choice *choices, size_t count)
{
	uint32_t taken = 0;

	for (size_t i = 0; i < count; i++) {
		uint32_t bit = 1U << choices[i].counter;

		ck_assert(bit & choices[i].kind.counters & ~taken);
		taken |= bit;
	}
}

START_TEST(events_are_placed_whenever_there_is_a_way)
{
	static const char *const names[] = { "a", "b", "c", "d", "e", "f" };
	unsigned int refused = 0;
	uint64_t seed = 3;

	for (unsigned int round = 0; round < 1000; round++) {
		struct tp_choice choices[ARRAY_SIZE(names)] = { 0 };
		size_t count = 1 + random_below(&seed, ARRAY_SIZE(names)), fit;
		char wanted[64];

		for (size_t i = 0; i < count; i++) {
			choices[i].kind.name = names[i];
			choices[i].kind.counters = 1U << random_below(&seed, 5);
			choices[i].kind.counters |= 1U
						    << random_below(&seed, 5);
		}
		fit = most_that_fit(choices, count, 0);
		if (!tp_choices_assign(choices, count, NULL, &error)) {
			check_placement(choices, count);
			continue;
		}
		refused++;
		snprintf(wanted, sizeof(wanted), "%zu of these %zu", fit,
			 count);
		ck_assert_msg(fit < count && strstr(error.text, wanted), "%s",
			      error.text);
	}
	ck_assert(refused > 100 && refused < 900);
}
END_TEST

START_TEST(unlike_cpus_do_not_add_up_their_private_events)
{
	struct tickprof_counter_info pmu = { .pmu = TICKPROF_PMU_ARMV8,
					     .counters = 0x7f };
	struct tp_choice choice;

	ck_assert(!tp_choice_parse(&catalog, &pmu, "0xc0", &choice, &error));
	pmu.flags = TICKPROF_PMU_MIXED;
	ck_assert(!tp_choice_parse(&catalog, &pmu, "0xbf", &choice, &error));
	ck_assert(!tp_choice_parse(&catalog, &pmu, "0x4004", &choice, &error));
	ck_assert(tp_choice_parse(&catalog, &pmu, "0xc0", &choice, &error));
	ck_assert_msg(strstr(error.text, "several kinds"), "%s", error.text);
}
END_TEST

START_TEST(a_memory_mapped_counter_is_described)
{
	struct tp_machine machine = { .arch = "arm" };
	const struct tp_event_kind *kind;

	load(&tp_conf_grammar,
	     "counter:DDR address:0x4a008010 width:24 shift:8 rate:1.5MHz direction:down enable:0x10=5,0x14=0x80/0xf0 steady:no : Bursts\n"
	     "counter:WIDE address:0x8 width:56 rate:24000000 : Wide\n"
	     "counter:ELSEWHERE arch:mips address:0x8 width:16 rate:1 : No\n");
	ck_assert_int_eq(tp_catalog_load_machine(&catalog, &machine, &error),
			 0);
	kind = tp_catalog_find(&catalog, "ddr");
	ck_assert_uint_eq(kind->flags,
			  TICKPROF_COUNTER_DOWN | TICKPROF_COUNTER_BURSTY);
	ck_assert_mem_eq(kind->mmio,
			 (&(struct tickprof_mmio){
				 .address = 0x4a008010,
				 .max_hz = 1500000,
				 .register_bits = 32,
				 .shift = 8,
				 .width = 24,
				 .nr_writes = 2,
				 .writes = { { 0x10, 5, UINT32_MAX },
					     { 0x14, 0x80, 0xf0 } },
			 }),
			 sizeof(*kind->mmio));
	ck_assert_uint_eq(
		tp_catalog_find(&catalog, "wide")->mmio->register_bits, 64);
	ck_assert_ptr_null(tp_catalog_find(&catalog, "elsewhere"));
	tp_catalog_close(&catalog);
}
END_TEST

START_TEST(every_test_of_a_machine_must_hold)
{
	struct tp_machine machine = {
		.arch = "arm",
		.info = { .pmu = TICKPROF_PMU_ARMV7, .cpu_id = 0x413fc090 },
	};
	char verdicts[16] = "", *next = verdicts;

	tp_put_bytes(&machine.cpuinfo, "model : Big Core\n", 18);
	tp_put_bytes(&machine.compatible, "acme,board\0acme,soc", 20);
	load(&tp_conf_grammar,
	     "cpu:a : y\n"
	     "cpu:a id:0x4100c090/0xff00fff0 pmu:armv7 arch:arm : y\n"
	     "cpu:a cpuinfo:\"Big Core\" compatible:acme,soc : y\n"
	     "cpu:a id:0x4100c090 : n\n"
	     "cpu:a pmu:armv8 : n\n"
	     "cpu:a arch:mips : n\n"
	     "cpu:a cpuinfo:Little : n\n"
	     "cpu:a arch:arm compatible:acme : n\n");
	tp_vec_for_each(rule, &catalog.cpu_rules)
		*next++ = tp_machine_passes(&machine, &rule->test) ? 'y' : 'n';
	ck_assert_str_eq(verdicts, "yyynnnnn");
	tp_machine_free(&machine);
	tp_catalog_close(&catalog);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, specs_are_read, 0, ARRAY_SIZE(good_specs));
	tcase_add_loop_test(tests, bad_specs_are_explained, 0,
			    ARRAY_SIZE(bad_specs));
	tcase_add_test(tests, events_are_placed_whenever_there_is_a_way);
	tcase_add_test(tests, unlike_cpus_do_not_add_up_their_private_events);
	tcase_add_test(tests, a_memory_mapped_counter_is_described);
	tcase_add_test(tests, every_test_of_a_machine_must_hold);
}
