/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The daemon's state, and what may be asked of it. While stopped it holds
 * neither the driver nor any file, only what --ram has kept.
 */
#ifndef TICKPROFD_PROFILER_H
#define TICKPROFD_PROFILER_H

#include "daemon/recorder.h"
#include "daemon/snapshot.h"
#include "lib/control/status.h"

#define NO_DEADLINE UINT64_MAX

/* What `tickctl record` adds to the settings. */
struct recording {
	int fd; /* -1: write a session instead */
	char name[TP_SETTINGS_MAX_PATH];
	char command[256];
	struct source_target target;
};

struct profiler {
	const struct tp_log *log;
	struct tp_settings settings;
	struct recording recording;
	struct board board;
	struct tp_sessions sessions;
	struct store *store;
	bool store_is_ram;
	struct recorder recorder; /* its source is NULL while stopped */
	struct trigger trigger;
	uint64_t next_flush_ns;
	uint64_t next_trigger_ns;
	struct tp_status status; /* as of the last stop */
	int failure; /* why sampling ended of itself, until the next start */
	struct tp_error failure_text;
};

void profiler_init(struct profiler *profiler, const struct tp_log *log,
		   int recording_fd);
void profiler_free(struct profiler *profiler);

bool profiler_is_sampling(const struct profiler *profiler);
/* Takes a round, so that the status is up to date. */
void profiler_catch_up(struct profiler *profiler);
void profiler_status(struct profiler *profiler, struct tp_status *status);

/* Takes settings for the next start. */
int profiler_setup(struct profiler *profiler,
		   const struct tp_settings *settings, struct tp_error *error);
int profiler_start(struct profiler *profiler, struct tp_error *error);
/* These two also report a failure that has ended sampling. */
int profiler_stop(struct profiler *profiler, struct tp_error *error);
int profiler_dump(struct profiler *profiler, struct tp_error *error);

/* What to poll: a descriptor or -1, and a time or NO_DEADLINE. */
int profiler_poll_fd(const struct profiler *profiler);
uint64_t profiler_deadline(const struct profiler *profiler);
void profiler_work(struct profiler *profiler, bool readable);

/* For sessions.c. Sampling goes on in between, into the rings. */
int profiler_open_store(struct profiler *profiler, struct tp_error *error);
void profiler_close_store(struct profiler *profiler);
/* Stops sampling for good if the recorder has failed, and says why. */
int profiler_check(struct profiler *profiler, struct tp_error *error);

#endif
