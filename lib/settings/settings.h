/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The settings of a recording. Command lines, the configuration file and the
 * control protocol all spell them as a name and a value, read by one parser.
 * To add one, give it a field here and a row in settings.c.
 */
#ifndef TP_SETTINGS_SETTINGS_H
#define TP_SETTINGS_SETTINGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "include/uapi/tickprof.h"
#include "lib/base/proc.h"
#include "lib/options/option.h"

#define TP_DEFAULT_SESSION_DIR "/var/lib/tickprof"
#define TP_DEFAULT_HZ 1000
#define TP_DEFAULT_MAX_SIZE (8U << 20)
#define TP_LEAST_MAX_SIZE (32U << 10)

#define TP_SETTINGS_MAX_PATH 1024
#define TP_SETTINGS_MAX_EVENT 128
#define TP_SETTINGS_MAX_EVENTS_DIRS 4
#define TP_SETTINGS_MAX_REGION 40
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
	bool wall; /* also sample threads while they are off the CPU */
	bool arguments; /* store each process's command line */
	uint32_t idle_hz;
	uint32_t nr_events;
	uint32_t nr_events_dirs;
	uint64_t window_ns; /* TP_WINDOW_DEFAULT if not given; 0 for none */
	uint32_t depth;
	bool stacks; /* for perf's -g; they are recorded anyway */
	uint32_t unwind; /* enum tp_unwind_mode */
	struct tp_pids pids;
	uint32_t source; /* enum tp_source_kind */
	uint64_t ring_bytes;
	uint32_t max_overhead_permille;
	uint64_t slice_ns; /* 0 keeps each sample's time */
	uint64_t flush_ns;
	uint64_t max_size;
	uint64_t ram_size;
	uint32_t trigger_load_permille;
	uint64_t trigger_time_ns;
	uint64_t longer_than_ns; /* a region that triggers a snapshot */
	uint32_t trigger_keep;
	uint32_t separate; /* for opcontrol: see struct tp_segment */
	uint32_t given; /* private: a bit for each setting that was set */
	/* Arrays come last, since a near field takes less code to reach. */
	char trigger_region[TP_SETTINGS_MAX_REGION];
	char session_dir[TP_SETTINGS_MAX_PATH];
	char events[TICKPROF_MAX_EVENTS][TP_SETTINGS_MAX_EVENT];
	char events_dirs[TP_SETTINGS_MAX_EVENTS_DIRS][TP_SETTINGS_MAX_PATH];
	char images[TP_SETTINGS_MAX_IMAGES]; /* paths, parted by commas */
	char config[TP_SETTINGS_MAX_PATH];
};

void tp_settings_init(struct tp_settings *settings);

/*
 * Sets "hz" to "500", say. Only a flag takes a NULL value. Relative folders
 * are made absolute. -ENOENT: there is no such setting; -EINVAL: a bad value.
 */
int tp_settings_set(struct tp_settings *settings, const char *name,
		    const char *value, struct tp_error *error);

/*
 * Reads "name = value" lines, and alters `text`. What `settings` has been given
 * already wins. `file` is for messages.
 */
int tp_settings_read_text(struct tp_settings *settings, char *text,
			  const char *file, struct tp_error *error);

/* Refuses settings that contradict each other. */
int tp_settings_check(const struct tp_settings *settings,
		      struct tp_error *error);

static inline bool tp_settings_have_trigger(const struct tp_settings *settings)
{
	return settings->trigger_load_permille || settings->trigger_region[0];
}

bool tp_settings_given(const struct tp_settings *settings, const char *name);

/*
 * Visits each setting that was given, spelt so that tp_settings_set() reads it
 * back. A callback's non-zero result ends the visit and is returned.
 */
int tp_settings_for_each(const struct tp_settings *settings,
			 int (*visit)(void *data, const char *name,
				      const char *value),
			 void *data);

#define TP_SETTINGS_TITLE \
	"Settings (TIME takes us, ms or s; SIZE takes K, M or G)"

extern const struct tp_option tp_settings_table[];
/* After the last option, this reads the --config file and checks the whole. */
extern const struct tp_option_group tp_settings_group;
/* For an option that names a folder, in TP_SETTINGS_MAX_PATH bytes. */
extern const struct tp_option_limits tp_folder_limits;

#endif
