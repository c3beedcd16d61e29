// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/settings/settings.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define MAX_SPELLING 32
#define MAX_PID 4194304
#define HOUR_NS (3600 * TP_NS_PER_S)
#define QUOTED(text) #text
#define TEXT_OF(macro) QUOTED(macro)
#define FOLDER_WANTED "a folder whose whole path has up to 1023 bytes"

static const struct tp_option_limits rate_limits = {
	1, TICKPROF_MAX_HZ, .wanted = "a whole number from 1 to 100000"
};

const struct tp_option_limits tp_folder_limits = { 1, TP_SETTINGS_MAX_PATH,
						   .wanted = FOLDER_WANTED };

/* A default in a row's help, not after it, is one that the setting's user applies. */
const struct tp_option tp_settings_table[] = {
	{ "hz", 'F', TP_RATE(tp_settings, hz), "N",
	  "samples a second on each CPU", TEXT_OF(TP_DEFAULT_HZ),
	  .limits = &rate_limits },
	{ "tick", 0, TP_FLAG(tp_settings, tick),
	  .help = "sample on the kernel's own tick instead" },
	{ "wall", 0, TP_FLAG(tp_settings, wall),
	  .help = "also sample threads that wait, or want a CPU" },
	{ "arguments", 0, TP_FLAG(tp_settings, arguments),
	  .help = "store each process's arguments, secrets and all" },
	{ "boot", 0, TP_FLAG(tp_settings, boot),
	  .help = "collect what was sampled under tickprof.boot=1" },
	{ "idle-hz", 0, TP_RATE(tp_settings, idle_hz), "N",
	  "slow to this rate on a CPU that is idle", .limits = &rate_limits },
	{ "event", 'e', TP_COPY(tp_settings, events[0]), "SPEC,...",
	  "count an event too: name[:count[:unitmask[:kernel[:user]]]]",
	  TP_LIMITS(1, TP_SETTINGS_MAX_EVENT,
		    "an event of up to 127 bytes, such as cycles",
		    TICKPROF_MAX_EVENTS,
		    offsetof(struct tp_settings, nr_events), true) },
	{ "events-dir", 0, TP_FOLDER(tp_settings, events_dirs[0]), "DIR",
	  "a further folder of event tables",
	  TP_LIMITS(1, TP_SETTINGS_MAX_PATH, FOLDER_WANTED,
		    TP_SETTINGS_MAX_EVENTS_DIRS,
		    offsetof(struct tp_settings, nr_events_dirs)) },
	{ "window", 0, TP_TIME(tp_settings, window_ns), "TIME",
	  "credit events by this long a window; 0 for none",
	  TP_LIMITS(0, TP_NS_PER_S,
		    "0, or a time of up to 1s in us, ms or s, such as 20us") },
	{ "depth", 0, TP_NUMBER(tp_settings, depth), "N",
	  "the most frames in a stack (256)",
	  TP_LIMITS(1, TICKPROF_MAX_DEPTH, "a whole number from 1 to 1024") },
	{ "unwind", 0, TP_CHOICE(tp_settings, unwind), "auto|fp",
	  "use unwind tables and code, or frame pointers alone",
	  TP_WANTED("auto or fp") },
	{ "stacks", 'g', TP_FLAG(tp_settings, stacks) },
	{ "pid", 'p', TP_NUMBER(tp_settings, pids.items[0]), "PID,...",
	  "only these processes and their descendants",
	  TP_LIMITS(1, MAX_PID, "a process id", TP_MAX_PIDS,
		    offsetof(struct tp_settings, pids.count), true) },
	{ "image", 0, TP_COPY(tp_settings, images), "PATH,...",
	  "only these programs and libraries",
	  TP_LIMITS(1, TP_SETTINGS_MAX_IMAGES,
		    "paths parted by commas, of up to 4095 bytes in all") },
	{ "source", 0, TP_CHOICE(tp_settings, source), "auto|driver|perf",
	  "sample with the driver, or with perf_event",
	  TP_WANTED("auto, driver or perf") },
	{ "buffer-size", 0, TP_SIZE(tp_settings, ring_bytes), "SIZE",
	  "the kernel's buffer for each CPU",
	  TP_LIMITS(4 << 10, 64 << 20, "a size from 4K to 64M") },
	{ "max-overhead", 0, TP_PERMILLE(tp_settings, max_overhead_permille),
	  "PERCENT", "the most of a CPU that recording may take", "10",
	  TP_LIMITS(1, 500, "a percentage from 0.1 to 50") },
	{ "slice", 0, TP_TIME(tp_settings, slice_ns), "TIME",
	  "sum samples over this long; 0 keeps each time", "100ms",
	  TP_LIMITS(
		  0, HOUR_NS,
		  "0, or a time of up to 3600s in us, ms or s, such as 100ms") },
	{ "flush", 0, TP_TIME(tp_settings, flush_ns), "TIME",
	  "write and sync this often", "5s",
	  TP_LIMITS(10 * TP_NS_PER_MS, 24 * HOUR_NS,
		    "a time from 10ms to 24h, with its unit, such as 5s") },
	{ "session-dir", 0, TP_FOLDER(tp_settings, session_dir), "DIR",
	  "where sessions live", TP_DEFAULT_SESSION_DIR,
	  .limits = &tp_folder_limits },
	{ "max-size", 0, TP_SIZE(tp_settings, max_size), "SIZE",
	  "drop a session's oldest part beyond this (8M)",
	  TP_LIMITS(TP_LEAST_MAX_SIZE, 1ULL << 40,
		    "a size from 32K to 1024G") },
	{ "ram", 0, TP_SIZE(tp_settings, ram_size), "SIZE",
	  "keep the recent past in memory, until a snapshot",
	  TP_LIMITS(TP_LEAST_MAX_SIZE, 1 << 30, "a size from 32K to 1G") },
	{ "trigger-load", 0, TP_PERMILLE(tp_settings, trigger_load_permille),
	  "PERCENT", "take a snapshot when the CPUs are this busy",
	  TP_LIMITS(10, 1000, "a percentage from 1 to 100") },
	{ "trigger-time", 0, TP_TIME(tp_settings, trigger_time_ns), "TIME",
	  "average that load over this long", "5s",
	  TP_LIMITS(100 * TP_NS_PER_MS, HOUR_NS,
		    "a time from 100ms to 1h, with its unit") },
	{ "trigger-region", 0, TP_COPY(tp_settings, trigger_region), "NAME",
	  "take a snapshot when this region overruns",
	  TP_LIMITS(1, TP_SETTINGS_MAX_REGION, "a name of up to 39 bytes") },
	{ "longer-than", 0, TP_TIME(tp_settings, longer_than_ns), "TIME",
	  "the time that it may take",
	  TP_LIMITS(1, HOUR_NS, "a time of up to 1h, such as 20ms") },
	{ "trigger-keep", 0, TP_NUMBER(tp_settings, trigger_keep), "N",
	  "keep this many snapshots of each trigger", "4",
	  TP_LIMITS(1, 1000, "a whole number from 1 to 1000") },
	{ "separate", 0, TP_NUMBER(tp_settings, separate), "N",
	  TP_LIMITS(0, 31, "a number from 0 to 31") },
	{ "config", 0, TP_COPY(tp_settings, config), "FILE",
	  "read settings from a file; options win over it",
	  TP_LIMITS(1, TP_SETTINGS_MAX_PATH,
		    "a file's path, of up to 1023 bytes") },
	{ 0 }
};

_Static_assert(ARRAY_SIZE(tp_settings_table) <= 32,
	       "`given` has a bit for each setting");

void tp_settings_init(struct tp_settings *settings)
{
	memset(settings, 0, sizeof(*settings));
	settings->window_ns = TP_WINDOW_DEFAULT;
	tp_options_set_defaults(tp_settings_table, settings);
}

static const struct tp_option *find(const char *name)
{
	for (const struct tp_option *setting = tp_settings_table; setting->name;
	     setting++)
		if (!strcmp(setting->name, name))
			return setting;
	return NULL;
}

static uint32_t given_bit(const struct tp_option *setting)
{
	return 1U << (setting - tp_settings_table);
}

bool tp_settings_given(const struct tp_settings *settings, const char *name)
{
	const struct tp_option *setting = find(name);

	return setting && settings->given & given_bit(setting);
}

int tp_settings_set(struct tp_settings *settings, const char *name,
		    const char *value, struct tp_error *error)
{
	const struct tp_option *setting = find(name);
	int err;

	if (!setting)
		return tp_fail(
			error, -ENOENT,
			"there is no setting '%.64s'; `tickctl start --help` lists them",
			name);
	/* These are perf's names for what we always sample. */
	if (setting->letter == 'e' && value &&
	    tp_choice_index("cpu-clock|task-clock", value) >= 0)
		return 0;
	err = tp_option_set(settings, setting, value, error);
	if (!err)
		settings->given |= given_bit(setting);
	return err;
}

int tp_settings_check(const struct tp_settings *settings,
		      struct tp_error *error)
{
	if (settings->tick && tp_settings_given(settings, "hz"))
		return tp_fail(
			error, -EINVAL,
			"--hz and --tick each set the rate: give only one");
	if (settings->boot &&
	    (settings->tick || settings->wall ||
	     tp_settings_given(settings, "hz") || settings->nr_events ||
	     settings->pids.count || settings->depth || settings->ring_bytes ||
	     settings->source == TP_SOURCE_PERF))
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
	if (!settings->trigger_region[0] != !settings->longer_than_ns)
		return tp_fail(
			error, -EINVAL,
			"--trigger-region and --longer-than go together: give both");
	if ((!settings->trigger_load_permille &&
	     tp_settings_given(settings, "trigger-time")) ||
	    (!tp_settings_have_trigger(settings) &&
	     tp_settings_given(settings, "trigger-keep")))
		return tp_fail(
			error, -EINVAL,
			"--trigger-time and --trigger-keep need a --trigger-load");
	return 0;
}

/* The value in `field`, as tp_option_set() reads it. */
static const char *spell(const struct tp_option *setting, const void *field,
			 char text[MAX_SPELLING])
{
	const uint32_t *narrow = field;
	const uint64_t *wide = field;
	const char *word = setting->argument;

	switch (setting->kind) {
	case TP_OPTION_FLAG:
		return *(const bool *)field ? "yes" : "no";
	case TP_OPTION_COPY:
	case TP_OPTION_FOLDER:
		return field;
	case TP_OPTION_CHOICE:
		for (uint32_t i = 0; i < *narrow; i++)
			word += strcspn(word, "|") + 1;
		snprintf(text, MAX_SPELLING, "%.*s", (int)strcspn(word, "|"),
			 word);
		break;
	case TP_OPTION_PERMILLE:
		snprintf(text, MAX_SPELLING, "%u.%u", *narrow / 10,
			 *narrow % 10);
		break;
	case TP_OPTION_TIME:
	case TP_OPTION_SECONDS:
		snprintf(text, MAX_SPELLING, "%" PRIu64 ".%03uus", *wide / 1000,
			 (unsigned int)(*wide % 1000));
		break;
	default:
		snprintf(text, MAX_SPELLING, "%" PRIu64,
			 setting->kind == TP_OPTION_SIZE ? *wide : *narrow);
	}
	return text;
}

int tp_settings_for_each(const struct tp_settings *settings,
			 int (*visit)(void *data, const char *name,
				      const char *value),
			 void *data)
{
	const char *base = (const char *)settings;
	char text[MAX_SPELLING];
	int result = 0;

	for (const struct tp_option *setting = tp_settings_table;
	     setting->name && !result; setting++) {
		const struct tp_option_limits *limits = setting->limits;
		const char *field = base + setting->offset;
		uint32_t count = 1;
		size_t stride = 0;

		if (!(settings->given & given_bit(setting)) ||
		    setting->offset == offsetof(struct tp_settings, config))
			continue;
		if (limits && limits->max_count) {
			memcpy(&count, base + limits->count_offset,
			       sizeof(count));
			stride = tp_option_stride(setting);
		}
		for (; count && !result; count--, field += stride)
			result = visit(data, setting->name,
				       spell(setting, field, text));
	}
	return result;
}
