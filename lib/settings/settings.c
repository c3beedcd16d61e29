// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/settings/settings.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "lib/base/parse.h"
#include "lib/base/text.h"

#define MAX_NAME 32
#define MAX_PID 4194304
#define HOUR_NS (3600 * TP_NS_PER_S)

enum kind {
	KIND_FLAG,
	KIND_NUMBER,
	KIND_PERCENT, /* kept in thousandths */
	KIND_CHOICE,
	KIND_TIME,
	KIND_SIZE,
	KIND_TEXT,
	KIND_FOLDER,
};

struct setting {
	const char *name;
	enum kind kind;
	size_t offset;
	uint64_t min;
	uint64_t max; /* of a text: the size of its field */
	const char *wanted; /* completes "give ..." */
	const char *const *choices;
	size_t count_offset; /* of a text that may be repeated... */
	uint32_t max_count; /* ...so many times */
};

static const char *const source_names[] = { "auto", "driver", "perf", NULL };
static const char *const unwind_names[] = { "auto", "fp", NULL };

#define FIELD(member) offsetof(struct tp_settings, member)
#define SETTING(name_, kind_, member, min_, max_, wanted_)              \
	.name = (name_), .kind = KIND_##kind_, .offset = FIELD(member), \
	.min = (min_), .max = (max_), .wanted = (wanted_)

static const struct setting table[] = {
	{ SETTING("hz", NUMBER, hz, 1, TICKPROF_MAX_HZ,
		  "a whole number from 1 to 100000") },
	{ SETTING("tick", FLAG, tick, 0, 1, "yes or no") },
	{ SETTING("boot", FLAG, boot, 0, 1, "yes or no") },
	{ SETTING("idle-hz", NUMBER, idle_hz, 1, TICKPROF_MAX_HZ,
		  "a whole number from 1 to 100000") },
	{ SETTING("event", TEXT, events, 1, TP_SETTINGS_MAX_EVENT,
		  "an event of up to 127 bytes, such as cycles"),
	  .count_offset = FIELD(nr_events), .max_count = TICKPROF_MAX_EVENTS },
	{ SETTING("events-dir", FOLDER, events_dirs, 1, TP_SETTINGS_MAX_PATH,
		  "a folder whose whole path has up to 1023 bytes"),
	  .count_offset = FIELD(nr_events_dirs),
	  .max_count = TP_SETTINGS_MAX_EVENTS_DIRS },
	{ SETTING("window", TIME, window_ns, 0, TP_NS_PER_S,
		  "0, or a time of up to 1s in us, ms or s, such as 20us") },
	{ SETTING("depth", NUMBER, depth, 1, TICKPROF_MAX_DEPTH,
		  "a whole number from 1 to 1024") },
	{ SETTING("unwind", CHOICE, unwind, 0, 1, "auto or fp"),
	  .choices = unwind_names },
	{ SETTING("pid", NUMBER, pid, 1, MAX_PID, "a process id") },
	{ SETTING("image", TEXT, images, 1, TP_SETTINGS_MAX_IMAGES,
		  "paths parted by commas, of up to 4095 bytes in all") },
	{ SETTING("source", CHOICE, source, 0, 2, "auto, driver or perf"),
	  .choices = source_names },
	{ SETTING("buffer-size", SIZE, ring_bytes, 4 << 10, 64 << 20,
		  "a size from 4K to 64M") },
	{ SETTING("max-overhead", PERCENT, max_overhead_permille, 1, 500,
		  "a percentage from 0.1 to 50") },
	{ SETTING(
		"slice", TIME, slice_ns, 0, HOUR_NS,
		"0, or a time of up to 3600s in us, ms or s, such as 100ms") },
	{ SETTING("flush", TIME, flush_ns, 10 * TP_NS_PER_MS, 24 * HOUR_NS,
		  "a time from 10ms to 24h, with its unit, such as 5s") },
	{ SETTING("session-dir", FOLDER, session_dir, 1, TP_SETTINGS_MAX_PATH,
		  "a folder whose whole path has up to 1023 bytes") },
	{ SETTING("max-size", SIZE, max_size, TP_LEAST_MAX_SIZE, 1ULL << 40,
		  "a size from 32K to 1024G") },
	{ SETTING("ram", SIZE, ram_size, TP_LEAST_MAX_SIZE, 1 << 30,
		  "a size from 32K to 1G") },
	{ SETTING("trigger-load", PERCENT, trigger_load_permille, 10, 1000,
		  "a percentage from 1 to 100") },
	{ SETTING("trigger-time", TIME, trigger_time_ns, 100 * TP_NS_PER_MS,
		  HOUR_NS, "a time from 100ms to 1h, with its unit") },
	{ SETTING("trigger-keep", NUMBER, trigger_keep, 1, 1000,
		  "a whole number from 1 to 1000") },
	{ SETTING("separate", NUMBER, separate, 0, 31,
		  "a number from 0 to 31") },
	{ SETTING("config", TEXT, config, 1, TP_SETTINGS_MAX_PATH,
		  "a file's path, of up to 1023 bytes") },
};

_Static_assert(ARRAY_SIZE(table) <= 32, "`given` has a bit for each setting");

const char tp_settings_help[] =
	"Settings:\n"
	"  --hz N                  samples a second on each CPU (1000)\n"
	"  --tick                  sample on the kernel's own tick instead\n"
	"  --idle-hz N             slow to this rate on a CPU that is idle\n"
	"  --event SPEC            count an event too: name[:count[:unitmask[:kernel[:user]]]]\n"
	"  --events-dir DIR        a further folder of event tables\n"
	"  --window TIME           credit events by this long a window; 0 for none\n"
	"  --depth N               the most frames in a stack (256)\n"
	"  --unwind auto|fp        use unwind tables and code, or frame pointers alone\n"
	"  --pid PID               only this process and its descendants\n"
	"  --image PATH,...        only these programs and libraries\n"
	"  --source auto|driver|perf\n"
	"  --buffer-size SIZE      the kernel's buffer for each CPU\n"
	"  --max-overhead PERCENT  lower the rate when sampling takes more of a CPU (10)\n"
	"  --slice TIME            sum samples over this long; 0 keeps each time (100ms)\n"
	"  --flush TIME            write and sync this often (5s)\n"
	"  --session-dir DIR       where sessions live (" TP_DEFAULT_SESSION_DIR
	")\n"
	"  --max-size SIZE         drop a session's oldest part beyond this (8M)\n"
	"  --ram SIZE              keep the recent past in memory, until a snapshot\n"
	"  --trigger-load PERCENT  take a snapshot when the CPUs are this busy\n"
	"  --trigger-time TIME     on average over this long (5s)\n"
	"  --trigger-keep N        and keep this many such snapshots (4)\n"
	"  --config FILE           read settings from a file; options win over it\n"
	"TIME takes us, ms or s. SIZE takes K, M or G.\n";

void tp_settings_init(struct tp_settings *settings)
{
	memset(settings, 0, sizeof(*settings));
	settings->hz = TP_DEFAULT_HZ;
	settings->window_ns = TP_WINDOW_DEFAULT;
	settings->slice_ns = 100 * TP_NS_PER_MS;
	settings->flush_ns = 5 * TP_NS_PER_S;
	settings->trigger_time_ns = 5 * TP_NS_PER_S;
	settings->trigger_keep = 4;
	strcpy(settings->session_dir, TP_DEFAULT_SESSION_DIR);
}

static const struct setting *find(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(table); i++)
		if (!strcmp(table[i].name, name))
			return &table[i];
	return NULL;
}

static uint32_t given_bit(const struct setting *setting)
{
	return 1U << (setting - table);
}

bool tp_settings_given(const struct tp_settings *settings, const char *name)
{
	const struct setting *setting = find(name);

	return setting && settings->given & given_bit(setting);
}

static bool is_text(const struct setting *setting)
{
	return setting->kind == KIND_TEXT || setting->kind == KIND_FOLDER;
}

static bool is_wide(const struct setting *setting)
{
	return setting->kind == KIND_TIME || setting->kind == KIND_SIZE;
}

static int parse_word(const char *text, const char *const *words,
		      uint64_t *index)
{
	for (*index = 0; words[*index]; ++*index)
		if (!strcasecmp(words[*index], text))
			return 0;
	return -EINVAL;
}

static int parse_flag(const char *text, uint64_t *value)
{
	static const char *const pairs[] = { "no",   "yes", "false",
					     "true", "off", "on",
					     "0",    "1",   NULL };
	int err = parse_word(text, pairs, value);

	*value %= 2;
	return err;
}

static int parse_percent(const char *text, uint64_t *permille)
{
	size_t length = strlen(text) - tp_ends_with(text, "%");
	char number[MAX_NAME];

	if (length >= sizeof(number))
		return -ERANGE;
	memcpy(number, text, length);
	number[length] = '\0';
	return tp_parse_scaled(tp_trim(number), 10, permille);
}

static int parse_value(const struct setting *setting, const char *text,
		       uint64_t *value)
{
	switch (setting->kind) {
	case KIND_FLAG:
		return parse_flag(text, value);
	case KIND_PERCENT:
		return parse_percent(text, value);
	case KIND_CHOICE:
		return parse_word(text, setting->choices, value);
	case KIND_TIME:
		return tp_parse_time(text, 0, value);
	case KIND_SIZE:
		return tp_parse_size(text, value);
	default:
		return tp_parse_u64(text, 0, value);
	}
}

static int set_value(struct tp_settings *settings,
		     const struct setting *setting, const char *text)
{
	void *field = (char *)settings + setting->offset;
	uint64_t value;

	if (parse_value(setting, text, &value) || value < setting->min ||
	    value > setting->max)
		return -EINVAL;
	if (setting->kind == KIND_FLAG)
		*(bool *)field = value;
	else if (is_wide(setting))
		*(uint64_t *)field = value;
	else
		*(uint32_t *)field = (uint32_t)value;
	return 0;
}

static int set_text(struct tp_settings *settings, const struct setting *setting,
		    const char *text)
{
	void *counter = (char *)settings + setting->count_offset;
	uint32_t index = setting->max_count ? *(uint32_t *)counter : 0;
	size_t size = (size_t)setting->max;
	char here[PATH_MAX] = "";

	if (setting->max_count && index == setting->max_count)
		return -E2BIG;
	/* The daemon has another working folder. */
	if (setting->kind == KIND_FOLDER && text[0] != '/') {
		if (!getcwd(here, sizeof(here) - 1))
			return -EINVAL;
		if (here[1])
			here[strlen(here)] = '/';
	}
	if (!text[0] || strlen(here) + strlen(text) >= size)
		return -EINVAL;
	stpcpy(stpcpy((char *)settings + setting->offset + index * size, here),
	       text);
	if (setting->max_count)
		++*(uint32_t *)counter;
	return 0;
}

int tp_settings_set(struct tp_settings *settings, const char *name,
		    const char *value, struct tp_error *error)
{
	const struct setting *setting = find(name);
	int err;

	if (!setting)
		return tp_fail(
			error, -ENOENT,
			"there is no setting '%.64s'; `tickctl start --help` lists them",
			name);
	if (!value && setting->kind != KIND_FLAG)
		return tp_fail(error, -EINVAL, "--%s needs a value: give %s",
			       name, setting->wanted);
	if (!value)
		value = "yes";
	err = is_text(setting) ? set_text(settings, setting, value) :
				 set_value(settings, setting, value);
	if (err == -E2BIG)
		return tp_fail(error, -EINVAL,
			       "--%s may be given at most %" PRIu32 " times",
			       name, setting->max_count);
	if (err)
		return tp_fail(error, -EINVAL,
			       "--%s cannot be '%.64s': give %s", name, value,
			       setting->wanted);
	settings->given |= given_bit(setting);
	return 0;
}

int tp_settings_take_option(struct tp_settings *settings, char *const *argv,
			    struct tp_error *error)
{
	const struct setting *setting;
	const char *value = NULL;
	char name[MAX_NAME];
	size_t length;
	int words = 1;
	int err;

	if (!argv[0] || !tp_starts_with(argv[0], "--"))
		return 0;
	length = strcspn(argv[0] + 2, "=");
	if (length >= sizeof(name))
		return 0;
	memcpy(name, argv[0] + 2, length);
	name[length] = '\0';
	setting = find(name);
	if (!setting)
		return 0;

	if (argv[0][2 + length] == '=')
		value = argv[0] + 3 + length;
	else if (setting->kind != KIND_FLAG && argv[1] &&
		 !tp_starts_with(argv[1], "--"))
		value = argv[words++];
	err = tp_settings_set(settings, name, value, error);
	return err ? err : words;
}

int tp_settings_check(const struct tp_settings *settings,
		      struct tp_error *error)
{
	if (settings->tick && tp_settings_given(settings, "hz"))
		return tp_fail(
			error, -EINVAL,
			"--hz and --tick each set the rate: give only one");
	if (settings->boot &&
	    (settings->tick || tp_settings_given(settings, "hz") ||
	     settings->nr_events || settings->pid || settings->depth ||
	     settings->ring_bytes || settings->source == TP_SOURCE_PERF))
		return tp_fail(
			error, -EINVAL,
			"--boot collects samples that the driver has already taken, so it cannot choose how; the kernel's command line does");
	if (settings->ram_size && settings->max_size)
		return tp_fail(
			error, -EINVAL,
			"--ram writes no session for --max-size to cap: give only one");
	if (settings->window_ns && settings->window_ns != TP_WINDOW_DEFAULT &&
	    !settings->nr_events)
		return tp_fail(error, -EINVAL,
			       "--window credits events: add an --event");
	if (!settings->trigger_load_permille &&
	    (tp_settings_given(settings, "trigger-time") ||
	     tp_settings_given(settings, "trigger-keep")))
		return tp_fail(
			error, -EINVAL,
			"--trigger-time and --trigger-keep need a --trigger-load");
	return 0;
}

static const char *spell(const struct setting *setting, const void *field,
			 char text[MAX_NAME])
{
	uint64_t value;

	if (setting->kind == KIND_FLAG)
		return *(const bool *)field ? "yes" : "no";
	value = is_wide(setting) ? *(const uint64_t *)field :
				   *(const uint32_t *)field;
	if (setting->kind == KIND_CHOICE)
		return setting->choices[value];
	if (setting->kind == KIND_PERCENT)
		snprintf(text, MAX_NAME, "%" PRIu64 ".%u", value / 10,
			 (unsigned int)(value % 10));
	else if (setting->kind == KIND_TIME)
		snprintf(text, MAX_NAME, "%" PRIu64 ".%03uus", value / 1000,
			 (unsigned int)(value % 1000));
	else
		snprintf(text, MAX_NAME, "%" PRIu64, value);
	return text;
}

int tp_settings_for_each(const struct tp_settings *settings,
			 int (*visit)(void *data, const char *name,
				      const char *value),
			 void *data)
{
	const char *base = (const char *)settings;
	char text[MAX_NAME];
	int result = 0;

	for (size_t i = 0; i < ARRAY_SIZE(table) && !result; i++) {
		const struct setting *setting = &table[i];
		const char *field = base + setting->offset;
		uint32_t count = 1;

		if (!(settings->given & given_bit(setting)) ||
		    setting->offset == FIELD(config))
			continue;
		if (setting->max_count)
			memcpy(&count, base + setting->count_offset,
			       sizeof(count));
		for (uint32_t n = 0; n < count && !result; n++)
			result = visit(data, setting->name,
				       is_text(setting) ?
					       field + n * setting->max :
					       spell(setting, field, text));
	}
	return result;
}
