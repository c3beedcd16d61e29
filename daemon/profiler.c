// SPDX-License-Identifier: GPL-2.0-or-later
#include "daemon/profiler.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/io.h"

/* Whoever asked for a dump is about to list and copy the files. */
#define CALM_AFTER_DUMP_NS (5 * TP_NS_PER_S)

void profiler_init(struct profiler *profiler, const struct tp_log *log,
		   int recording_fd)
{
	memset(profiler, 0, sizeof(*profiler));
	profiler->log = log;
	profiler->storage.settings = &profiler->settings;
	profiler->storage.output_fd = recording_fd;
	profiler->storage.sessions.fd = -1;
	profiler->recorder.board = &profiler->board;
	tp_settings_init(&profiler->settings);
}

bool profiler_is_sampling(const struct profiler *profiler)
{
	return profiler->recorder.source;
}

bool profiler_is_recording(const struct profiler *profiler)
{
	return profiler->storage.output_fd >= 0;
}

static uint32_t cost_ppm(const struct recorder *recorder, uint64_t cost_ns)
{
	uint64_t until_ns = recorder->pacing.reviewed_ns;

	if (until_ns <= recorder->run_start_ns)
		return 0;
	return (uint32_t)(cost_ns * 1000 /
			  ((until_ns - recorder->run_start_ns) / 1000 + 1));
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
	status->cost_ppm = cost_ppm(&profiler->recorder, counts.cost_ns);
	if (profiler->storage.store)
		store_describe(profiler->storage.store,
			       profiler_is_recording(profiler) ? "the profile" :
								 "the session",
			       status);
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
	pacing_stop(&profiler->recorder.pacing);
	profiler->recorder.source = NULL;
	generated_uninit(&profiler->recorder.generated);
	audit_free(profiler->recorder.audit);
	profiler->recorder.audit = NULL;
	regions_free(profiler->recorder.regions);
	profiler->recorder.regions = NULL;
	profiler->recorder.store = NULL;
	storage_release(&profiler->storage);
}

static void fail_to_store(struct profiler *profiler, int err, const char *name)
{
	struct tp_error cause;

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

/* `cause` is as for recorder_end_run(). */
static void end_run(struct profiler *profiler, uint32_t cause)
{
	struct recorder *recorder = &profiler->recorder;
	struct store *store = profiler->storage.store;
	const char *name =
		store ? store->name : profiler->storage.sessions.path;
	uint64_t past_end_ns = recorder->source->past_end_ns, end_ns;
	int err;

	pacing_review(&recorder->pacing, EXPENSE_UPKEEP);
	pacing_stop(&recorder->pacing);
	recorder->source->ops->stop(recorder->source);
	end_ns = tp_clock_ns(CLOCK_MONOTONIC);
	end_ns = TP_MIN(end_ns, recorder->source->end_ns);
	err = recorder_end_run(recorder, past_end_ns ?: end_ns,
			       past_end_ns ? 0 : cause);
	if (!err && recorder->ending.kind == TP_GAP_NO_ROOM)
		err = -ENOSPC;
	if (!err) {
		err = storage_finish(&profiler->storage);
		name = err ? profiler->storage.output_name : name;
	}
	if (err == STORE_DELETED)
		profiler->failure = storage_rescue(&profiler->storage,
						   &profiler->failure_text);
	else if (err)
		fail_to_store(profiler, err, name);
	else if (recorder->ending.kind == TP_GAP_SIZE_LIMIT)
		tp_warn(profiler->log,
			"%s has reached --max-size, so sampling has ended; --ram keeps the newest samples instead",
			name);
	else if (cause == TP_GAP_SIGNAL)
		profiler->failure = tp_fail(
			&profiler->failure_text, -EINTR,
			"a signal ended tickprofd early (what it had sampled is kept)");
	if (profiler->failure && store)
		store_describe_last_gap(store, &profiler->failure_text);
	release(profiler);
}

int profiler_check_run(struct profiler *profiler, struct tp_error *error)
{
	const struct recorder *recorder = &profiler->recorder;
	/* Sample a command to its end, to count what the full store misses. */
	bool ended = recorder->ending.kind && !*profiler->recording.command;

	if (profiler_is_sampling(profiler) && (recorder->error || ended))
		end_run(profiler, recorder->ending.kind);
	return report_failure(profiler, error);
}

int profiler_stop(struct profiler *profiler, struct tp_error *error)
{
	if (profiler_is_sampling(profiler))
		end_run(profiler, 0);
	return report_failure(profiler, error);
}

int profiler_interrupt(struct profiler *profiler, struct tp_error *error)
{
	if (profiler_is_sampling(profiler))
		end_run(profiler, TP_GAP_SIGNAL);
	return report_failure(profiler, error);
}

void profiler_free(struct profiler *profiler)
{
	profiler_stop(profiler, NULL);
	storage_drop(&profiler->storage);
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
	int err;

	if (profiler_is_sampling(profiler))
		return refuse_while_sampling(error);
	err = storage_accept(&profiler->storage, settings, error);
	if (err)
		return err;
	if (profiler_is_recording(profiler) &&
	    tp_settings_have_trigger(settings))
		return tp_fail(
			error, -EINVAL,
			"--trigger-%s takes snapshots of a session: use it with `tickctl start`",
			settings->trigger_load_permille ? "load" : "region");
	if (!profiler_is_recording(profiler) && settings->boot)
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
	    !profiler_is_recording(profiler) || settings->nr_events ||
	    settings->tick || settings->boot)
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
	uint64_t duration_ns = profiler->recording.target.duration_ns, now_ns;
	int err;

	recorder->source->end_ns = NO_DEADLINE;
	recorder->store = profiler->storage.store;
	board_inspect(&profiler->board);
	board_forget_interrupts(&profiler->board);
	recorder->audit = audit_new(recorder->source, &profiler->settings,
				    &profiler->recording.target);
	if (!profiler->settings.boot)
		recorder->regions = regions_new(&profiler->settings,
						&profiler->recording.target,
						recorder->source->period_ns);
	now_ns = tp_clock_ns(CLOCK_MONOTONIC);
	if (duration_ns && !recorder->source->past_end_ns)
		recorder->source->end_ns = now_ns + duration_ns;
	err = recorder->source->ops->start(recorder->source, error);
	if (err)
		return err;
	recorder_new_run(recorder, recorder->source->past_end_ns ?
					   recorder->source->past_start_ns :
					   now_ns);
	err = recorder_begin_segment(recorder);
	if (err)
		return fail_to_write(error, err, profiler->storage.store->name);
	pacing_start(&recorder->pacing, recorder->source,
		     profiler->settings.max_overhead_permille);
	profiler->next_flush_ns = now_ns + profiler->settings.flush_ns;
	profiler->next_trigger_ns = now_ns + profiler->settings.trigger_time_ns;
	return 0;
}

int profiler_start(struct profiler *profiler, struct tp_error *error)
{
	struct recorder *recorder = &profiler->recorder;
	bool had_store = profiler->storage.store;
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
		err = storage_open(&profiler->storage, error);
	if (!err)
		err = begin_run(profiler, error);
	if (!err) {
		profiler->failure = 0;
		return 0;
	}
	release(profiler);
	/* A new store was made for settings that the caller will now undo. */
	if (!had_store)
		storage_drop(&profiler->storage);
	return err;
}

int profiler_dump(struct profiler *profiler, struct tp_error *error)
{
	storage_warn_of_dump(&profiler->storage, profiler->log);
	pacing_review(&profiler->recorder.pacing, EXPENSE_UPKEEP);
	if (profiler_is_sampling(profiler))
		recorder_flush(&profiler->recorder, true);
	profiler->next_tidy_ns =
		tp_clock_ns(CLOCK_MONOTONIC) + CALM_AFTER_DUMP_NS;
	return profiler_check_run(profiler, error);
}

/*
 * Ends the segment, and leaves new samples in the kernel until resume(). False
 * if the session turns out to have been deleted.
 */
static bool suspend(struct profiler *profiler)
{
	pacing_review(&profiler->recorder.pacing, EXPENSE_UPKEEP);
	return !profiler_is_sampling(profiler) ||
	       recorder_end_segment(&profiler->recorder,
				    tp_clock_ns(CLOCK_MONOTONIC)) !=
		       STORE_DELETED;
}

/* Passes on `err`, the result of what was done meanwhile, or else its own. */
static int resume(struct profiler *profiler, int err, struct tp_error *error)
{
	struct recorder *recorder = &profiler->recorder;
	int failure = 0;

	if (profiler_is_sampling(profiler)) {
		if (!recorder->error)
			recorder->error =
				storage_open(&profiler->storage, NULL);
		recorder->store = profiler->storage.store;
		if (!recorder->error && !recorder->ending.kind)
			recorder_begin_segment(recorder);
		failure = profiler_check_run(profiler, err ? NULL : error);
	}
	storage_end_operation(&profiler->storage);
	return err ? err : failure;
}

static void start_afresh(struct profiler *profiler)
{
	recorder_new_run(&profiler->recorder, profiler->recorder.boundary_ns);
	profiler->status.size = 0;
	profiler->status.rotated_out = 0;
	profiler->status.overrun = 0;
	profiler->status.gaps[0] = 0;
}

int profiler_reset(struct profiler *profiler, struct tp_error *error)
{
	int err = storage_prepare_reset(&profiler->storage, error);

	if (err)
		return err == -ENOENT ? 0 : err;
	suspend(profiler);
	err = storage_reset(&profiler->storage, error);
	if (!err) {
		start_afresh(profiler);
		/* The room that a reset frees may cure a failure to write. */
		profiler->recorder.error = 0;
		profiler->failure = 0;
	}
	return resume(profiler, err, error);
}

int profiler_save(struct profiler *profiler, const char *name,
		  struct tp_error *error)
{
	int err = storage_prepare_name(&profiler->storage, name, error);

	if (err)
		return err;
	if (!suspend(profiler))
		return profiler_check_run(profiler, error);
	err = storage_save(&profiler->storage, name, error);
	if (!err)
		start_afresh(profiler);
	return resume(profiler, err, error);
}

int profiler_snapshot(struct profiler *profiler, const char *name,
		      struct tp_error *error)
{
	int err = storage_prepare_name(&profiler->storage, name, error);

	if (err)
		return err;
	if (!suspend(profiler))
		return profiler_check_run(profiler, error);
	err = storage_snapshot(&profiler->storage, name, error);
	return resume(profiler, err, error);
}

void profiler_snapshot_on_trigger(struct profiler *profiler, const char *prefix,
				  const char *cause)
{
	struct storage *storage = &profiler->storage;
	char name[SNAPSHOT_NAME_SIZE];
	struct tp_error error;
	int err = storage_prepare_numbered(storage, prefix, name, &error);

	if (!err) {
		if (!suspend(profiler))
			return;
		err = storage_snapshot(storage, name, &error);
		if (!err)
			storage_prune(storage, prefix,
				      profiler->settings.trigger_keep);
		err = resume(profiler, err, &error);
	}
	if (err)
		tp_warn(profiler->log, "%s, but %s", cause, error.text);
	else
		tp_warn(profiler->log, "%s: saved %s/%s", cause,
			storage->sessions.path, name);
}

void profiler_catch_up(struct profiler *profiler)
{
	if (profiler_is_sampling(profiler))
		recorder_catch_up(&profiler->recorder);
	pacing_review(&profiler->recorder.pacing, EXPENSE_SAMPLING);
	profiler_check_run(profiler, NULL);
}

void profiler_end_request(struct profiler *profiler)
{
	pacing_charge(&profiler->recorder.pacing, EXPENSE_UPKEEP);
}
