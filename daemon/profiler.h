/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The daemon's state, and what may be asked of it. While stopped it holds
 * neither the driver nor any file, only what --ram has kept.
 */
#ifndef TICKPROFD_PROFILER_H
#define TICKPROFD_PROFILER_H

#include "daemon/recorder.h"
#include "daemon/store/storage.h"
#include "lib/control/status.h"

#define NO_DEADLINE UINT64_MAX

/* What `tickctl record` adds to the settings. */
struct record_request {
	char command[256];
	struct source_target target;
};

/* The large members come last, since a near field takes less code to reach. */
struct profiler {
	struct recorder recorder; /* its source is NULL while stopped */
	const struct tp_log *log;
	struct trigger trigger;
	uint64_t next_flush_ns;
	uint64_t next_trigger_ns;
	uint64_t
		next_overrun_ns; /* no region triggers a snapshot before this */
	uint64_t next_tidy_ns;
	uint64_t next_backlog_ns; /* when to look for time to work it off */
	bool backlog_is_overdue; /* a flush has had to leave it out */
	int failure; /* why sampling ended of itself, until the next start */
	struct storage storage;
	struct record_request recording;
	struct board board;
	struct tp_status status; /* as of the last stop */
	struct tp_error failure_text;
	struct tp_settings settings;
};

void profiler_init(struct profiler *profiler, const struct tp_log *log,
		   int recording_fd);
void profiler_free(struct profiler *profiler);

bool profiler_is_sampling(const struct profiler *profiler);
/* Whether it serves `tickctl record`, and so has no session. */
bool profiler_is_recording(const struct profiler *profiler);
/* Takes a round, so that the status is up to date. */
void profiler_catch_up(struct profiler *profiler);
void profiler_status(struct profiler *profiler, struct tp_status *status);

/* Takes settings for the next start. */
int profiler_setup(struct profiler *profiler,
		   const struct tp_settings *settings, struct tp_error *error);
int profiler_start(struct profiler *profiler, struct tp_error *error);
/* These three also report a failure that has ended sampling. */
int profiler_stop(struct profiler *profiler, struct tp_error *error);
/* Stops early because of a signal, which counts as a failure. */
int profiler_interrupt(struct profiler *profiler, struct tp_error *error);
int profiler_dump(struct profiler *profiler, struct tp_error *error);

/* These three work on the session, whether or not sampling goes on. */
int profiler_reset(struct profiler *profiler, struct tp_error *error);
int profiler_save(struct profiler *profiler, const char *name,
		  struct tp_error *error);
int profiler_snapshot(struct profiler *profiler, const char *name,
		      struct tp_error *error);

/* Books the time that a request took, so that it is not put down to samples. */
void profiler_end_request(struct profiler *profiler);

/* For agenda.c. Ends the run if the recorder can store no more, and says why. */
int profiler_check_run(struct profiler *profiler, struct tp_error *error);
/* `prefix` starts the name of the snapshot, and `cause` the line in the log. */
void profiler_snapshot_on_trigger(struct profiler *profiler, const char *prefix,
				  const char *cause);

/* agenda.c: what the daemon does unasked, while it samples. */

/* What to poll: a descriptor or -1, and a time or NO_DEADLINE. */
int profiler_poll_fd(const struct profiler *profiler);
uint64_t profiler_deadline(const struct profiler *profiler);
void profiler_work(struct profiler *profiler, bool readable);

/* requests.c: does what a checked message of the control protocol asks. */
int request_handle(struct profiler *profiler, const struct tp_message *request,
		   struct tp_error *error);

#endif
