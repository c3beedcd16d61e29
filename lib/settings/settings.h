/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The settings of a recording. Command lines, the configuration file and the
 * control protocol all spell them as a name and a value, read by one parser.
 */
#ifndef TP_SETTINGS_SETTINGS_H
#define TP_SETTINGS_SETTINGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "kernel/uapi/tickprof.h"
#include "lib/base/error.h"

#define TP_DEFAULT_SESSION_DIR "/var/lib/tickprof"
#define TP_DEFAULT_HZ 1000
#define TP_DEFAULT_MAX_SIZE (8U << 20)
#define TP_LEAST_MAX_SIZE (32U << 10)

#define TP_SETTINGS_MAX_PATH 1024
#define TP_SETTINGS_MAX_EVENT 128
#define TP_SETTINGS_MAX_EVENTS_DIRS 4
#define TP_SETTINGS_MAX_IMAGES 4096
#define TP_WINDOW_DEFAULT UINT64_MAX

enum tp_source_kind {
	TP_SOURCE_AUTO,
	TP_SOURCE_DRIVER,
	TP_SOURCE_PERF
};
enum tp_unwind_mode {
	TP_UNWIND_AUTO,
	TP_UNWIND_FP
};

/* Owns no memory, so it may be copied. Zero or "" is "not given". */
struct tp_settings {
	uint32_t hz;
	bool tick;
	bool boot; /* collect what the driver sampled while the kernel started */
	uint32_t idle_hz;
	uint32_t nr_events;
	char events[TICKPROF_MAX_EVENTS][TP_SETTINGS_MAX_EVENT];
	uint32_t nr_events_dirs;
	char events_dirs[TP_SETTINGS_MAX_EVENTS_DIRS][TP_SETTINGS_MAX_PATH];
	uint64_t window_ns; /* TP_WINDOW_DEFAULT if not given; 0 for none */
	uint32_t depth;
	uint32_t unwind; /* enum tp_unwind_mode */
	uint32_t pid;
	char images[TP_SETTINGS_MAX_IMAGES]; /* paths, parted by commas */
	uint32_t source; /* enum tp_source_kind */
	uint64_t ring_bytes;
	uint32_t max_overhead_permille;
	uint64_t slice_ns; /* 0 keeps each sample's time */
	uint64_t flush_ns;
	char session_dir[TP_SETTINGS_MAX_PATH];
	uint64_t max_size;
	uint64_t ram_size;
	uint32_t trigger_load_permille;
	uint64_t trigger_time_ns;
	uint32_t trigger_keep;
	uint32_t separate; /* for opcontrol: see struct tp_segment */
	char config[TP_SETTINGS_MAX_PATH];
	uint32_t given; /* private: a bit for each setting that was set */
};

void tp_settings_init(struct tp_settings *settings);

/*
 * Sets "hz" to "500", say. Only "tick" takes a NULL value. Relative folders
 * are made absolute. -ENOENT: there is no such setting; -EINVAL: a bad value.
 */
int tp_settings_set(struct tp_settings *settings, const char *name,
		    const char *value, struct tp_error *error);

/*
 * Takes one setting from the front of a NULL-terminated argument list. Returns
 * how many words it took, 0 if the first is not a setting, or a negative errno.
 */
int tp_settings_take_option(struct tp_settings *settings, char *const *argv,
			    struct tp_error *error);

/* After the last option: reads the --config file, if any, and checks it all. */
int tp_settings_finish(struct tp_settings *settings, struct tp_error *error);

/*
 * Reads "name = value" lines, and alters `text`. What `settings` has been given
 * already wins. `file` is for messages.
 */
int tp_settings_read_text(struct tp_settings *settings, char *text,
			  const char *file, struct tp_error *error);

/* Refuses settings that contradict each other. */
int tp_settings_check(const struct tp_settings *settings,
		      struct tp_error *error);

bool tp_settings_given(const struct tp_settings *settings, const char *name);

/*
 * Visits each setting that was given, spelt so that tp_settings_set() reads it
 * back. A callback's non-zero result ends the visit and is returned.
 */
int tp_settings_for_each(const struct tp_settings *settings,
			 int (*visit)(void *data, const char *name,
				      const char *value),
			 void *data);

/* The part of a --help that lists the settings. */
extern const char tp_settings_help[];

#endif
