// SPDX-License-Identifier: GPL-2.0-or-later
/* The lines of a .conf file: "cpu:" rules and "counter:" descriptions. */
#include <inttypes.h>
#include <string.h>

#include "lib/base/parse.h"
#include "lib/base/text.h"
#include "lib/events/parser.h"
#include "portable/arch/list.h"
#include "portable/counter_arith.h"

/* Both kinds of line start with their own name and the tests of a machine. */
enum shared_tag {
	OWN,
	ARCH,
	PMU,
	ID,
	CPUINFO,
	COMPATIBLE,
	NR_SHARED_TAGS
};
enum cpu_tag {
	CYCLES = NR_SHARED_TAGS,
	INSTRUCTIONS,
	NR_CPU_TAGS
};
enum counter_tag {
	SOURCE = NR_SHARED_TAGS,
	ADDRESS,
	WIDTH,
	RATE,
	REGISTER,
	SHIFT,
	DIRECTION,
	ENABLE,
	STEADY,
	NR_COUNTER_TAGS
};

#define FAMILY_OR(name) name " or "
#define PMU_OR(pmu, name) name " or "

#define TEST_TAGS "arch", "pmu", "id", "cpuinfo", "compatible"

static const char *const cpu_tags[] = {
	"cpu", TEST_TAGS, "cycles", "instructions", NULL,
};

static const char *const counter_tags[] = {
	"counter",  TEST_TAGS, "source",    "address", "width",	 "rate",
	"register", "shift",   "direction", "enable",  "steady", NULL,
};

/* Returns the place of `text` in "a or b or c", 0 if it is NULL, or an error. */
static int parse_choice(const struct tp_parser *parser, const char *tag,
			const char *text, const char *choices)
{
	const char *choice = choices;

	for (int place = 0; text; place++) {
		size_t length = strcspn(choice, " ");

		if (!strncasecmp(choice, text, length) && !text[length])
			return place;
		if (!choice[length])
			return tp_parser_fail(parser, "%s: '%.64s' is not %s",
					      tag, text, choices);
		choice += length + strlen(" or ");
	}
	return 0;
}

/* VALUE or VALUE/MASK. */
static int parse_masked(const struct tp_parser *parser, const char *tag,
			char *text, uint64_t max, uint64_t *value,
			uint64_t *mask)
{
	int result = tp_parse_tag_number(parser, tag, strsep(&text, "/"), 0,
					 max, value);

	*mask = max;
	return result ? result :
			tp_parse_tag_number(parser, tag, text, 0, max, mask);
}

static int parse_test(const struct tp_parser *parser, char **values,
		      struct tp_machine_test *test)
{
	int result = parse_choice(parser, "arch", values[ARCH],
				  TP_FOR_EACH_FAMILY(FAMILY_OR) "other");

	if (result >= 0)
		result = parse_choice(parser, "pmu", values[PMU],
				      TP_FOR_EACH_PMU(PMU_OR) "none");
	if (result < 0)
		return result;
	test->arch = values[ARCH];
	test->pmu = values[PMU];
	test->cpuinfo = values[CPUINFO];
	test->compatible = values[COMPATIBLE];
	if (!values[ID])
		return 0;
	return parse_masked(parser, "id", values[ID], UINT64_MAX, &test->id,
			    &test->id_mask);
}

static int parse_cpu(const struct tp_parser *parser, char *line)
{
	struct tp_cpu_rule rule = { 0 };
	char *values[NR_CPU_TAGS];
	int result = tp_parse_tags(parser, line, cpu_tags, values,
				   &rule.description);

	if (!result)
		result = parse_test(parser, values, &rule.test);
	if (result)
		return result;
	rule.type = tp_make_printable(values[OWN]);
	rule.cycles = values[CYCLES];
	rule.instructions = values[INSTRUCTIONS];
	if (!tp_vec_push(&parser->catalog->cpu_rules, rule))
		return tp_parser_no_memory(parser);
	return 0;
}

/* "101000" could be decimal or hexadecimal, and a wrong address can hang a bus. */
static int parse_address(const struct tp_parser *parser, const char *tag,
			 const char *text, unsigned int bits, __u64 *address)
{
	uint64_t value;
	int result;

	if (strncasecmp(text, "0x", 2) != 0)
		return tp_parser_fail(
			parser, "%s: the address '%.64s' must start with 0x",
			tag, text);
	result = tp_parse_tag_number(parser, tag, text, 16, UINT64_MAX, &value);
	if (result)
		return result;
	if (value % (bits / 8))
		return tp_parser_fail(
			parser, "%s: %s is not aligned for a %u-bit register",
			tag, text, bits);
	*address = value;
	return 0;
}

static int parse_writes(const struct tp_parser *parser, char *list,
			struct tickprof_mmio *mmio)
{
	while (list) {
		char *setting = strsep(&list, ",");
		const char *address = strsep(&setting, "=");
		struct tickprof_mmio_write *write;
		uint64_t value, mask;
		int result;

		if (!setting)
			return tp_parser_fail(
				parser,
				"enable: '%.64s' is not ADDRESS=VALUE or ADDRESS=VALUE/MASK",
				address);
		if (mmio->nr_writes == TICKPROF_MAX_MMIO_WRITES)
			return tp_parser_fail(parser,
					      "enable: more than %d writes",
					      TICKPROF_MAX_MMIO_WRITES);
		write = &mmio->writes[mmio->nr_writes++];
		result = parse_address(parser, "enable", address, 32,
				       &write->address);
		if (!result)
			result = parse_masked(parser, "enable", setting,
					      UINT32_MAX, &value, &mask);
		if (result)
			return result;
		write->value = (uint32_t)value;
		write->mask = (uint32_t)mask;
	}
	return 0;
}

static int parse_rate(const struct tp_parser *parser, char *text,
		      struct tickprof_mmio *mmio)
{
	static const char prefixes[] = "kMG";
	size_t digits = strspn(text, "0123456789.");
	const char *unit = text + digits;
	const char *prefix = *unit ? strchr(prefixes, *unit) : NULL;
	uint64_t scale = 1, hz = 0;

	if (prefix) {
		for (const char *at = prefixes; at <= prefix; at++)
			scale *= 1000;
		unit++;
	}
	if (!*unit || !strcasecmp(unit, "Hz")) {
		char first_letter = text[digits];

		text[digits] = '\0';
		if (tp_parse_scaled(text, scale, &hz))
			hz = 0;
		text[digits] = first_letter;
	}
	if (!hz || hz > TP_COUNTER_MAX_HZ)
		return tp_parser_fail(
			parser,
			"rate: '%.64s' is not from 1 to 1000GHz, such as 32768 or 24MHz",
			text);
	mmio->max_hz = hz;
	return 0;
}

static int parse_layout(const struct tp_parser *parser, char **values,
			struct tickprof_mmio *mmio)
{
	uint64_t width, shift = 0, bits;
	int result = tp_parse_tag_number(parser, "width", values[WIDTH], 10, 64,
					 &width);

	if (!result)
		result = tp_parse_tag_number(parser, "shift", values[SHIFT], 10,
					     63, &shift);
	if (!result)
		result = parse_choice(parser, "register", values[REGISTER],
				      "16 or 32 or 64");
	if (result < 0)
		return result;
	if (values[REGISTER])
		bits = 16U << result;
	else
		bits = shift + width > 32 ? 64 : 32;
	if (width < TICKPROF_MIN_COUNTER_WIDTH)
		return tp_parser_fail(parser,
				      "width: must be from %d to 64 bits",
				      TICKPROF_MIN_COUNTER_WIDTH);
	if (shift + width > bits)
		return tp_parser_fail(parser,
				      "%" PRIu64 " bits from bit %" PRIu64
				      " do not fit a %" PRIu64 "-bit register",
				      width, shift, bits);
	mmio->width = (uint8_t)width;
	mmio->shift = (uint8_t)shift;
	mmio->register_bits = (uint8_t)bits;
	return parse_address(parser, "address", values[ADDRESS],
			     mmio->register_bits, &mmio->address);
}

static int parse_mmio(const struct tp_parser *parser, char **values,
		      struct tp_event_kind *kind)
{
	struct tickprof_mmio mmio = { 0 };
	int down, bursty, result;

	for (size_t tag = ADDRESS; tag <= RATE; tag++)
		if (!values[tag])
			return tp_parser_fail(
				parser,
				"the counter has no %s: tag; it needs address:, width: and rate:",
				counter_tags[tag]);
	down = parse_choice(parser, "direction", values[DIRECTION],
			    "up or down");
	if (down < 0)
		return down;
	bursty = parse_choice(parser, "steady", values[STEADY], "yes or no");
	if (bursty < 0)
		return bursty;
	result = parse_layout(parser, values, &mmio);
	if (!result)
		result = parse_rate(parser, values[RATE], &mmio);
	if (!result)
		result = parse_writes(parser, values[ENABLE], &mmio);
	if (result)
		return result;
	kind->source = TICKPROF_COUNTER_MMIO;
	kind->flags = (down ? TICKPROF_COUNTER_DOWN : 0U) |
		      (bursty ? TICKPROF_COUNTER_BURSTY : 0U);
	kind->mmio = tp_catalog_copy(parser->catalog, &mmio, sizeof(mmio));
	return kind->mmio ? 0 : tp_parser_no_memory(parser);
}

static int parse_clock(const struct tp_parser *parser, char **values,
		       struct tp_event_kind *kind)
{
	for (size_t tag = ADDRESS; tag < NR_COUNTER_TAGS; tag++)
		if (values[tag])
			return tp_parser_fail(parser,
					      "source:clock takes no %s: tag",
					      counter_tags[tag]);
	kind->source = TICKPROF_COUNTER_CLOCK;
	return 0;
}

static int parse_counter(const struct tp_parser *parser, char *line)
{
	struct tp_counter_rule rule = { .kind.minimum = 1 };
	char *values[NR_COUNTER_TAGS];
	int result = tp_parse_tags(parser, line, counter_tags, values,
				   &rule.kind.description);

	if (!result)
		result = tp_check_event_name(parser, values[OWN]);
	if (!result)
		result = parse_test(parser, values, &rule.test);
	if (!result)
		result = parse_choice(parser, "source", values[SOURCE],
				      "memory or clock");
	if (result < 0)
		return result;
	rule.kind.name = values[OWN];
	result =
		(result ? parse_clock : parse_mmio)(parser, values, &rule.kind);
	if (!result && !tp_vec_push(&parser->catalog->counter_rules, rule))
		return tp_parser_no_memory(parser);
	return result;
}

static int parse_line(struct tp_parser *parser, char *line)
{
	const struct tp_catalog *catalog = parser->catalog;

	if (catalog->cpu_rules.count + catalog->counter_rules.count >=
	    TP_MAX_TABLE_ITEMS)
		return tp_parser_fail(parser, "more than %d CPUs and counters",
				      TP_MAX_TABLE_ITEMS);
	if (!strncasecmp(line, "cpu:", strlen("cpu:")))
		return parse_cpu(parser, line);
	if (!strncasecmp(line, "counter:", strlen("counter:")))
		return parse_counter(parser, line);
	return tp_parser_fail(parser,
			      "a line must start with cpu:, counter: or #");
}

const struct tp_grammar tp_conf_grammar = {
	.line = parse_line,
};
