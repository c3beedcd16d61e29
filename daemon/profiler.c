// SPDX-License-Identifier: GPL-2.0-or-later
#include "daemon/profiler.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "daemon/sessions.h"
#include "lib/base/io.h"

void profiler_init(struct profiler *profiler, const struct tp_log *log,
		   int recording_fd)
{
	memset(profiler, 0, sizeof(*profiler));
	profiler->log = log;
	profiler->recording.fd = recording_fd;
	profiler->sessions.fd = -1;
	profiler->recorder.board = &profiler->board;
	tp_settings_init(&profiler->settings);
}

bool profiler_is_sampling(const struct profiler *profiler)
{
	return profiler->recorder.source;
}

static bool is_recording(const struct profiler *profiler)
{
	return profiler->recording.fd >= 0;
}

void profiler_close_store(struct profiler *profiler)
{
	if (profiler->store)
		profiler->store->ops->close(profiler->store);
	profiler->store = NULL;
	profiler->store_is_ram = false;
	profiler->recorder.store = NULL;
}

static int open_ram(struct profiler *profiler, struct tp_error *error)
{
	int err;

	if (profiler->store)
		return 0;
	err = ram_store_open(&profiler->store, profiler->settings.ram_size,
			     error);
	profiler->store_is_ram = !err;
	return err;
}

int profiler_open_store(struct profiler *profiler, struct tp_error *error)
{
	const struct tp_settings *settings = &profiler->settings;
	int err = 0;

	if (settings->ram_size) {
		err = open_ram(profiler, error);
	} else if (is_recording(profiler)) {
		err = stream_store_open(
			&profiler->store, profiler->recording.fd,
			profiler->recording.name, settings->max_size, error);
	} else {
		if (profiler->sessions.fd < 0)
			err = tp_sessions_open(&profiler->sessions,
					       settings->session_dir, true,
					       error);
		if (!err)
			err = folder_store_open(&profiler->store,
						&profiler->sessions,
						settings->max_size, error);
	}
	profiler->recorder.store = profiler->store;
	return err;
}

static void update_status(struct profiler *profiler)
{
	const struct source *source = profiler->recorder.source;
	struct recorder_counts counts = recorder_counts(&profiler->recorder);
	struct tp_status *status = &profiler->status;

	if (source) {
		snprintf(status->source, sizeof(status->source), "%s",
			 source->name);
		status->period_ns = source->period_ns;
	}
	status->taken = counts.taken;
	status->stored = counts.stored;
	status->lost = counts.lost;
	if (profiler->store) {
		status->size = profiler->store->size;
		status->cap = profiler->store->cap;
	}
}

void profiler_status(struct profiler *profiler, struct tp_status *status)
{
	update_status(profiler);
	*status = profiler->status;
	status->state = profiler_is_sampling(profiler) ? TP_STATE_SAMPLING :
			profiler->failure	       ? TP_STATE_FAILED :
							 TP_STATE_STOPPED;
	status->pid = (uint32_t)getpid();
	status->in_ram = profiler->settings.ram_size;
	memcpy(status->session_dir, profiler->settings.session_dir,
	       sizeof(status->session_dir));
	if (profiler->failure)
		status->failure = profiler->failure_text;
}

/* Lets go of the driver, and of the file system. */
static void release(struct profiler *profiler)
{
	struct source *source = profiler->recorder.source;

	update_status(profiler);
	if (source)
		source->ops->close(source);
	profiler->recorder.source = NULL;
	if (!profiler->store_is_ram)
		profiler_close_store(profiler);
	tp_sessions_close(&profiler->sessions);
}

static void note_failure(struct profiler *profiler, int err, const char *name)
{
	struct tp_error cause;

	if (err == -EDOM) {
		tp_warn(profiler->log,
			"%s has reached --max-size, so sampling has ended; --ram keeps the newest samples instead",
			name);
		return;
	}
	fail_to_write(&cause, err, name);
	profiler->failure = tp_fail(
		&profiler->failure_text, err,
		"%s (sampling has stopped; what was written before is kept)",
		cause.text);
}

static int report_failure(const struct profiler *profiler,
			  struct tp_error *error)
{
	if (profiler->failure && error)
		*error = profiler->failure_text;
	return profiler->failure;
}

static void end_run(struct profiler *profiler)
{
	struct recorder *recorder = &profiler->recorder;
	int err;

	recorder->source->ops->stop(recorder->source);
	err = recorder_end_segment(recorder,
				   recorder->source->past_end_ns ?:
					   tp_clock_ns(CLOCK_MONOTONIC));
	if (err) {
		note_failure(profiler, err,
			     profiler->store ? profiler->store->name :
					       profiler->sessions.path);
	} else if (profiler->store_is_ram && is_recording(profiler)) {
		err = ram_store_write_to(profiler->store,
					 profiler->recording.fd);
		if (err)
			note_failure(profiler, err, profiler->recording.name);
	}
	release(profiler);
}

int profiler_check(struct profiler *profiler, struct tp_error *error)
{
	if (profiler_is_sampling(profiler) && profiler->recorder.error)
		end_run(profiler);
	return report_failure(profiler, error);
}

int profiler_stop(struct profiler *profiler, struct tp_error *error)
{
	if (profiler_is_sampling(profiler))
		end_run(profiler);
	return report_failure(profiler, error);
}

void profiler_free(struct profiler *profiler)
{
	profiler_stop(profiler, NULL);
	profiler_close_store(profiler);
	board_free(&profiler->board);
}

static int refuse_while_sampling(struct tp_error *error)
{
	return tp_fail(
		error, -EALREADY,
		"tickprofd is sampling already; run `tickctl stop` first");
}

int profiler_setup(struct profiler *profiler,
		   const struct tp_settings *settings, struct tp_error *error)
{
	if (profiler_is_sampling(profiler))
		return refuse_while_sampling(error);
	if (profiler->store && profiler->store->cap != settings->ram_size) {
		if (profiler->store->size)
			return tp_fail(
				error, -EEXIST,
				"another --ram would drop the samples in memory; run `tickctl save NAME` or `tickctl reset` first");
		profiler_close_store(profiler);
	}
	if (is_recording(profiler) && settings->trigger_load_permille)
		return tp_fail(
			error, -EINVAL,
			"--trigger-load takes snapshots of a session: use it with `tickctl start`");
	if (!is_recording(profiler) && settings->boot)
		return tp_fail(
			error, -EINVAL,
			"--boot collects one file: use it with `tickctl record`");
	profiler->settings = *settings;
	return 0;
}

static int open_source(struct profiler *profiler, struct source **source,
		       struct tp_error *error)
{
	const struct source_target *target = &profiler->recording.target;
	const struct tp_settings *settings = &profiler->settings;
	struct tp_error driver_error, perf_error;
	int err;

	if (settings->source == TP_SOURCE_PERF)
		return perf_source_open(source, settings, target, profiler->log,
					error);
	err = driver_source_open(source, settings, target, profiler->log,
				 error);
	if (err != -ENODEV || settings->source == TP_SOURCE_DRIVER ||
	    !is_recording(profiler) || settings->nr_events || settings->tick ||
	    settings->boot)
		return err;

	driver_error = *error;
	err = perf_source_open(source, settings, target, NULL, &perf_error);
	if (err == -ENODEV)
		return err;
	if (err)
		return tp_fail(error, err, "%s. As for perf_event: %s",
			       driver_error.text, perf_error.text);
	tp_warn(profiler->log,
		"falling back to perf_event's cpu-clock%s, as %.*s",
		(*source)->segment_flags & TP_SEGMENT_USER_ONLY ?
			" (user code only)" :
			"",
		(int)strcspn(driver_error.text, ";"), driver_error.text);
	return 0;
}

static int begin_run(struct profiler *profiler, struct tp_error *error)
{
	struct recorder *recorder = &profiler->recorder;
	uint64_t now_ns;
	int err;

	board_inspect(&profiler->board);
	board_forget_interrupts(&profiler->board);
	now_ns = tp_clock_ns(CLOCK_MONOTONIC);
	err = recorder->source->ops->start(recorder->source, error);
	if (err)
		return err;
	recorder_new_run(recorder, recorder->source->past_end_ns ?
					   recorder->source->past_start_ns :
					   now_ns);
	err = recorder_begin_segment(recorder);
	if (err)
		return fail_to_write(error, err, profiler->store->name);
	profiler->next_flush_ns = now_ns + profiler->settings.flush_ns;
	profiler->next_trigger_ns = now_ns + profiler->settings.trigger_time_ns;
	return 0;
}

int profiler_start(struct profiler *profiler, struct tp_error *error)
{
	struct recorder *recorder = &profiler->recorder;
	bool had_store = profiler->store;
	int err = 0;

	if (profiler_is_sampling(profiler))
		return refuse_while_sampling(error);
	*recorder = (struct recorder){
		.settings = &profiler->settings,
		.command = profiler->recording.command,
		.board = &profiler->board,
	};
	if (profiler->settings.trigger_load_permille)
		err = trigger_init(&profiler->trigger, error);
	if (!err)
		err = open_source(profiler, &recorder->source, error);
	if (!err)
		err = profiler_open_store(profiler, error);
	if (!err)
		err = begin_run(profiler, error);
	if (!err) {
		profiler->failure = 0;
		return 0;
	}
	release(profiler);
	/* The settings that it was made for are about to be taken back. */
	if (!had_store)
		profiler_close_store(profiler);
	return err;
}

int profiler_dump(struct profiler *profiler, struct tp_error *error)
{
	if (profiler->store_is_ram)
		tp_warn(profiler->log,
			"under --ram the samples stay in memory; `tickctl snapshot NAME` writes them");
	if (profiler_is_sampling(profiler))
		recorder_flush(&profiler->recorder, true);
	return profiler_check(profiler, error);
}

void profiler_catch_up(struct profiler *profiler)
{
	if (profiler_is_sampling(profiler))
		recorder_round(&profiler->recorder);
	profiler_check(profiler, NULL);
}

int profiler_poll_fd(const struct profiler *profiler)
{
	return profiler_is_sampling(profiler) ?
		       profiler->recorder.source->poll_fd :
		       -1;
}

uint64_t profiler_deadline(const struct profiler *profiler)
{
	if (!profiler_is_sampling(profiler))
		return NO_DEADLINE;
	if (!profiler->settings.trigger_load_permille)
		return profiler->next_flush_ns;
	return TP_MIN(profiler->next_flush_ns, profiler->next_trigger_ns);
}

/* Deadlines keep to their grid, so that equal periods share one wake-up. */
static bool is_due(uint64_t *deadline_ns, uint64_t period_ns, uint64_t now_ns)
{
	if (now_ns < *deadline_ns)
		return false;
	*deadline_ns += ((now_ns - *deadline_ns) / period_ns + 1) * period_ns;
	return true;
}

void profiler_work(struct profiler *profiler, bool readable)
{
	const struct tp_settings *settings = &profiler->settings;
	uint64_t now_ns = tp_clock_ns(CLOCK_MONOTONIC);

	if (!profiler_is_sampling(profiler))
		return;
	if (is_due(&profiler->next_flush_ns, settings->flush_ns, now_ns))
		recorder_flush(&profiler->recorder, false);
	else if (readable)
		recorder_round(&profiler->recorder);
	if (!profiler->recorder.error && settings->trigger_load_permille &&
	    is_due(&profiler->next_trigger_ns, settings->trigger_time_ns,
		   now_ns) &&
	    trigger_fires(&profiler->trigger, settings->trigger_load_permille))
		sessions_snapshot_load(profiler);
	if (profiler_check(profiler, NULL) && !is_recording(profiler))
		tp_warn(profiler->log, "%s", profiler->failure_text.text);
}
